import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from docgraph.nn.ridge import gram_of, ridge


@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize("columns", [12, 200])
def test_blocks_of_rows_give_scikit_learns_solution(columns, direct):
    chance = np.random.default_rng(columns)
    rows = sparse.csr_array(chance.random((60, columns)) * (chance.random((60, columns)) < 0.2))
    # The last class has no row.
    targets = np.eye(4)[chance.integers(3, size=60)]
    importance = chance.random(60) * (used := np.arange(60) % 5 > 0)
    blocks = [rows[:7], rows[7:40], rows[40:]]
    weights, bias = ridge(blocks, targets, importance, 0.15, gram_of(blocks) if direct else None)
    theirs = Ridge(0.15, solver="sparse_cg").fit(rows[used], targets[used], importance[used])
    assert weights == pytest.approx(theirs.coef_.T, abs=2e-4)
    assert bias == pytest.approx(theirs.intercept_, abs=2e-4)
