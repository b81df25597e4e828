"""Finds each point's tetrahedron and barycentric weights."""

import numpy as np
from numpy.typing import ArrayLike

from ..splats.arrays import Doubles, Floats, Ints
from ..splats.binding import Binding
from ..splats.errors import JellysplatError
from ..splats.jit import kernel
from .cage import NO_NEIGHBOUR, Cage


def bind(cage: Cage, points: ArrayLike, *, near: ArrayLike | None = None) -> Binding:
    """Bind every one of `points` (n, 3). Those outside follow a tetrahedron close by.

    `near` (n,) names a tetrahedron to search from, for each point. It saves time, and settles
    which part a point belongs to where two parts of the cage overlap.
    """
    points = np.require(points, np.float32, ["C", "W"])
    if points.shape[1:] != (3,) or not np.isfinite(points).all():
        raise JellysplatError("points to bind must be finite, with shape (n, 3)")
    if near is None:
        from scipy.spatial import KDTree

        near = KDTree(cage.vertices[cage.tets].mean(axis=1)).query(points)[1]
    # Binding checks the starting places before the kernel fills it in.
    weights = np.empty((len(points), 4), np.float32)
    binding = Binding(cage.tets, np.maximum(near, 0), weights, len(cage.vertices))
    origins = cage.vertices[cage.tets[:, 0]]
    _walk(points, origins, cage.weight_gradients, cage.neighbours, binding.tet_of_splat, weights)
    return binding


@kernel
def _walk(
    points: Floats,
    origins: Doubles,
    gradients: Doubles,
    neighbours: Ints,
    tet_of_point: Ints,
    weights: Floats,
) -> None:
    """Cross faces towards each point, and keep the tetrahedron that it is least outside of."""
    for point in range(len(points)):
        tet, previous, least_outside = tet_of_point[point], NO_NEIGHBOUR, np.inf
        for _ in range(32):
            x = points[point, 0] - origins[tet, 0]
            y = points[point, 1] - origins[tet, 1]
            z = points[point, 2] - origins[tet, 2]
            slope = gradients[tet]
            b = slope[1, 0] * x + slope[1, 1] * y + slope[1, 2] * z
            c = slope[2, 0] * x + slope[2, 1] * y + slope[2, 2] * z
            d = slope[3, 0] * x + slope[3, 1] * y + slope[3, 2] * z
            here = (1 - b - c - d, b, c, d)

            outside, lowest, onward = 0.0, 0.0, NO_NEIGHBOUR
            for corner in range(4):
                outside += max(0.0, -here[corner])
                across = neighbours[tet, corner]
                if here[corner] < lowest and across != NO_NEIGHBOUR and across != previous:
                    lowest, onward = here[corner], across
            if outside < least_outside:
                least_outside, tet_of_point[point] = outside, tet
                for corner in range(4):
                    weights[point, corner] = here[corner]
            if onward == NO_NEIGHBOUR:
                break
            tet, previous = onward, tet
