"""A mesh of tetrahedra that carries splats."""

from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..splats.arrays import Doubles, Ints
from ..splats.binding import Pose
from ..splats.errors import JellysplatError
from .stencil import Stencil

NO_NEIGHBOUR = -1

_OPPOSITE_FACES = [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]
_FLAT = 1e-9
"""A tetrahedron with less volume than this share of its extent cubed has no inside."""


class Cage:
    """Tetrahedra at rest. It never changes, so threads may share it."""

    def __init__(self, vertices: ArrayLike, tets: ArrayLike) -> None:
        """`vertices` is (v, 3); `tets` is (m, 4) vertex indices, in either orientation."""
        self.vertices: Doubles = np.array(vertices, np.float64, order="C")
        if self.vertices.shape[1:] != (3,) or not np.isfinite(self.vertices).all():
            raise JellysplatError("a cage's vertices must be finite, with shape (v, 3)")
        self.tets: Ints = _checked_tets(np.asarray(tets), len(self.vertices))
        """(m, 4), reordered so that each has a positive volume."""

        sides = self._sides(self.vertices)
        volumes = np.linalg.det(sides) / 6
        flat = np.abs(volumes) <= _FLAT * np.abs(sides).max(axis=(1, 2)) ** 3
        if flat.any():
            raise JellysplatError(f"tetrahedron {flat.argmax()} of the cage has no volume")
        self.tets[volumes < 0] = self.tets[volumes < 0][:, [0, 1, 3, 2]]
        self.volumes: Doubles = np.abs(volumes)

    @cached_property
    def weight_gradients(self) -> Doubles:
        """(m, 4, 3): the gradient of each barycentric weight at rest."""
        inverses = np.linalg.inv(self._sides(self.vertices))
        first = -inverses.sum(axis=1, keepdims=True)
        return np.concatenate([first, inverses], axis=1, dtype=np.float64)

    @cached_property
    def neighbours(self) -> Ints:
        """(m, 4): the tetrahedron across the face opposite each corner, or `NO_NEIGHBOUR`."""
        faces = np.sort(self.tets[:, _OPPOSITE_FACES].reshape(-1, 3))
        order = np.lexsort(faces.T)
        twins = np.flatnonzero((faces[order[1:]] == faces[order[:-1]]).all(axis=1))
        first, second = order[twins], order[twins + 1]
        neighbours = np.full(len(faces), NO_NEIGHBOUR, np.int32)
        neighbours[first], neighbours[second] = second // 4, first // 4
        return neighbours.reshape(-1, 4)

    @cached_property
    def edges(self) -> Ints:
        """(e, 2) vertex indices."""
        return self._edges_of(self.tets)

    @cached_property
    def surface_edges(self) -> Ints:
        """(e, 2): the edges of the faces that lie outside."""
        return self._edges_of(self.tets[:, _OPPOSITE_FACES][self.neighbours == NO_NEIGHBOUR])

    def vertex_sums(self, amounts: Doubles) -> Doubles:
        """(v,): the total of `amounts`, one for each corner (m, 4) or tetrahedron (m, 1)."""
        amounts = np.broadcast_to(amounts, self.tets.shape)
        sums = np.bincount(self.tets.ravel(), amounts.ravel(), len(self.vertices))
        return np.asarray(sums, np.float64)

    def volume_ratios(self, positions: ArrayLike) -> Doubles:
        """(m,): each tetrahedron's volume over its volume at rest; negative if inverted."""
        return np.linalg.det(self._sides(self.checked(positions))) / 6 / self.volumes

    def pose(self, positions: ArrayLike) -> Pose:
        """What a renderer needs to draw splats with the vertices at `positions` (v, 3)."""
        return self._stencil.pose(self.checked(np.array(positions, np.float32), np.float32))

    def checked(self, vectors: ArrayLike, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """`vectors` as kernels take them, if there is one for each vertex."""
        vectors = np.ascontiguousarray(vectors, dtype)
        if vectors.shape != self.vertices.shape:
            raise JellysplatError(
                f"this cage needs positions and velocities of shape {self.vertices.shape}, "
                f"not {vectors.shape}"
            )
        return vectors

    @cached_property
    def _stencil(self) -> Stencil:
        volumes = self.volumes[:, None]
        shares = volumes / self.vertex_sums(volumes)[self.tets]
        return Stencil.of(self.vertices, self.tets, shares, self.weight_gradients)

    def _sides(self, positions: Doubles) -> Doubles:
        """(m, 3, 3): the edges that leave each first corner, as columns."""
        corners = positions[self.tets]
        return (corners[:, 1:] - corners[:, :1]).swapaxes(1, 2)

    def _edges_of(self, simplices: Ints) -> Ints:
        ends = list(combinations(range(simplices.shape[1]), 2))
        pairs = np.sort(simplices[:, ends].reshape(-1, 2)).astype(np.int64)
        count = len(self.vertices)
        keys = np.unique(pairs[:, 0] * count + pairs[:, 1])
        return np.stack(np.divmod(keys, count), axis=1).astype(np.int32)


def _checked_tets(tets: np.ndarray, vertex_count: int) -> Ints:
    if tets.shape[1:] != (4,) or tets.dtype.kind not in "iu" or len(tets) == 0:
        raise JellysplatError("a cage needs at least one tetrahedron, as four integers each")
    if tets.min() < 0 or tets.max() >= vertex_count:
        raise JellysplatError("a tetrahedron names a vertex that its cage does not have")
    return np.array(tets, np.int32, order="C")
