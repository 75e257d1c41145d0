"""Ridge regression on a sparse matrix that comes in blocks of rows, and need not fit in memory.

It takes the steps of scikit-learn's `sparse_cg`, but for all targets in each pass over the blocks.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

_TOLERANCE = 1e-4


def times(blocks: Sequence[Any], weights: np.ndarray) -> np.ndarray:
    return np.concatenate([block @ weights for block in blocks])


def _transposed_times(blocks: Sequence[Any], by_row: np.ndarray) -> np.ndarray:
    total: Any = 0
    for block in blocks:
        own, by_row = np.split(by_row, [block.shape[0]])
        total += block.T @ own
    return total


def ridge(
    blocks: Sequence[Any], targets: np.ndarray, importance: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, a column a target, and the bias. A row of no importance is left out."""
    shares, scale = importance / importance.sum(), np.sqrt(importance)[:, None]
    mean_row, mean_target = _transposed_times(blocks, shares), shares @ targets
    wanted = scale * (targets - mean_target)

    # The matrix, centred and scaled.
    def forward(weights: np.ndarray) -> np.ndarray:
        return scale * (times(blocks, weights) - mean_row @ weights)

    def backward(by_row: np.ndarray) -> np.ndarray:
        scaled = scale * by_row
        return _transposed_times(blocks, scaled) - np.outer(mean_row, scaled.sum(0))

    if len(mean_row) > np.count_nonzero(importance):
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
