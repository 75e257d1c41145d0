"""Ridge regression on a sparse matrix that comes in blocks of rows, and need not fit in memory.

It takes the steps of scikit-learn's `sparse_cg`, but for all targets in each pass over the blocks.
Few rows are solved directly, from their products with each other.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

_TOLERANCE = 1e-4
_MOST_GRAM_ROWS = 2000


def times(blocks: Sequence[Any], weights: np.ndarray) -> np.ndarray:
    return np.concatenate([block @ weights for block in blocks])


def transposed_times(blocks: Sequence[Any], by_row: np.ndarray) -> np.ndarray:
    total: Any = 0
    for block in blocks:
        own, by_row = np.split(by_row, [block.shape[0]])
        total += block.T @ own
    return total


def gram_of(blocks: Sequence[Any]) -> np.ndarray | None:
    """The rows' products, which make each `ridge` on them quick. None if they are too many."""
    from scipy import sparse

    if (count := sum(block.shape[0] for block in blocks)) > _MOST_GRAM_ROWS:
        return None
    columns = sparse.vstack(list(blocks), format="csc")
    is_full = np.diff(columns.indptr) > count / 10
    full, rare = columns[:, is_full].toarray(), columns[:, ~is_full].tocsr()
    return full @ full.T + (rare @ rare.T).toarray()


def ridge(
    blocks: Sequence[Any],
    targets: np.ndarray,
    importance: np.ndarray,
    penalty: float,
    gram: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, a column a target, and the bias. A row of no importance is left out."""
    shares, scale = importance / importance.sum(), np.sqrt(importance)[:, None]
    mean_row, mean_target = transposed_times(blocks, shares), shares @ targets
    wanted = scale * (targets - mean_target)

    # The matrix, centred and scaled.
    def forward(weights: np.ndarray) -> np.ndarray:
        return scale * (times(blocks, weights) - mean_row @ weights)

    def backward(by_row: np.ndarray) -> np.ndarray:
        scaled = scale * by_row
        return transposed_times(blocks, scaled) - np.outer(mean_row, scaled.sum(0))

    if gram is not None:
        from scipy.linalg import cho_factor, cho_solve

        with_mean = gram @ shares
        system = scale * scale.T * (gram - with_mean - with_mean[:, None] + shares @ with_mean)
        system.flat[:: len(system) + 1] += penalty
        weights = backward(cho_solve(cho_factor(system, overwrite_a=True), wanted))
    elif len(mean_row) > np.count_nonzero(importance):
        weights = backward(_solve(lambda x: forward(backward(x)) + penalty * x, wanted))
    else:
        weights = _solve(lambda x: backward(forward(x)) + penalty * x, backward(wanted))
    return weights, mean_target - mean_row @ weights


def _solve(apply: Callable[[np.ndarray], np.ndarray], wanted: np.ndarray) -> np.ndarray:
    """Conjugate gradients, for each column by itself."""
    solution, residual, direction = np.zeros_like(wanted), wanted.copy(), wanted.copy()
    error = (residual**2).sum(0)
    enough = _TOLERANCE**2 * error
    for _ in range(10 * len(wanted)):
        if not (going := error > enough).any():
            break
        own = direction[:, going]
        applied = apply(own)
        step = error[going] / (own * applied).sum(0)
        solution[:, going] += step * own
        residual[:, going] -= step * applied
        before, error = error, (residual**2).sum(0)
        direction[:, going] = residual[:, going] + error[going] / before[going] * own
    return solution
