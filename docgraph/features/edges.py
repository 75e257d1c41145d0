"""What the edge lists of both graphs share."""

import numpy as np

# Where there are more points, neighbours are sought among so many before and after, by height.
_REACH = 256


def with_loops(edges: np.ndarray, node_count: int) -> np.ndarray:
    """Give each node a loop to hear itself by."""
    return np.concatenate([edges, np.arange(node_count).repeat(2).reshape(-1, 2)])


def nearest(points: np.ndarray, count: int) -> list[tuple[int, int]]:
    """Each point, which is a row of x and y, paired with so many of the nearest others."""
    by_height = np.argsort(points[:, 1], kind="stable")
    pairs = []
    for start in range(0, len(points), _REACH):
        own = by_height[start : start + _REACH]
        others = by_height[max(start - _REACH, 0) : start + 2 * _REACH]
        distances = np.square(points[own, None] - points[others]).sum(-1)
        found = others[distances.argsort(kind="stable")[:, : count + 1]]
        pairs += [
            (a, b) for a, near in zip(own.tolist(), found.tolist(), strict=True) for b in near
        ]
    return [(a, b) for a, b in pairs if a != b]
