"""The length of a net that is not routed."""

import numpy as np

# A rectilinear Steiner tree of scattered pins is this much of their spanning tree.
_STEINER = 0.89


def steiner_length(points: np.ndarray) -> float:
    """About that of the shortest rectilinear tree. It is exact for up to three points."""
    half_perimeter = float((points.max(axis=0) - points.min(axis=0)).sum())
    if len(points) <= 3:
        return half_perimeter
    # Prim's method, which is much quicker than SciPy's on a dozen points.
    distances = abs(points[:, None] - points).sum(axis=2)
    nearest, total, last = np.full(len(points), np.inf), 0.0, 0
    for _ in points[1:]:
        distances[:, last] = nearest[last] = np.inf
        nearest = np.minimum(nearest, distances[last])
        last = nearest.argmin()
        total += nearest[last]
    return max(half_perimeter, _STEINER * float(total))
