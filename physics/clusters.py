"""A cage's tetrahedra as the force kernel takes them: in clusters, sixteen clusters to a block.

Fetching vertices and adding up their forces costs more than the elasticity itself. The five
tetrahedra of a cell have twenty corners but only eight vertices, so they go together.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..splats.arrays import Doubles, Floats, Indices, Ints, Mask
from ..splats.lanes import WIDTH, aligned
from .cage import Cage

# A cell's vertices are the middle tetrahedron's four, then the tip opposite each of those.
_CELL = np.array([[0, 1, 2, 3], [4, 1, 2, 3], [5, 0, 2, 3], [6, 0, 1, 3], [7, 0, 1, 2]], np.uint32)


class Blocks(NamedTuple):
    pattern: NDArray[np.uint32]
    """(k, 4): each tetrahedron's corners, among its cluster's vertices."""
    vertices: Ints
    """(blocks, 4 or 8, WIDTH): where each vertex's row starts in a (v, 4) array."""
    shapes: Floats
    """(blocks × k, 10, WIDTH): the gradients of the last three weights, then minus the volume."""
    scratch: Floats
    """(4 or 8, 6, WIDTH): room for a block's displacements and forces."""


class Clusters(NamedTuple):
    """The same, with a row for each cluster."""

    pattern: NDArray[np.uint32]
    vertices: Ints
    shapes: Floats

    @classmethod
    def of(cls, cage: Cage, volumes: Doubles) -> "Clusters":
        singles = _CELL[:1], cage.tets, np.arange(len(cage.tets))[:, None]
        pattern, vertices, tets = _cells(cage.tets) or singles
        corners = (vertices[:, pattern, None] == cage.tets[tets][:, :, None]).argmax(axis=3)
        gradients = cage.weight_gradients[tets[..., None], corners[..., 1:]]
        shapes = np.dstack([gradients.reshape(*tets.shape, 9), -volumes[tets]])
        return cls(pattern, vertices, shapes.astype(np.float32))

    def blocks(self, movable: Mask) -> Blocks:
        """Without the clusters in which no vertex is `movable`."""
        # Each lane takes its own stretch of the mesh, so that the lanes of one block seldom add
        # to the same vertex and wait for each other.
        kept = np.flatnonzero(movable[self.vertices].any(axis=1))
        slots = np.arange(len(kept) + -len(kept) % WIDTH).reshape(WIDTH, -1).T
        clusters = kept.take(slots, mode="wrap")
        shapes = self.shapes[clusters]
        shapes[slots >= len(kept), :, 9] = 0
        return Blocks(
            self.pattern,
            np.ascontiguousarray(np.moveaxis(4 * self.vertices[clusters], 1, -1)),
            aligned(np.moveaxis(shapes, 1, -1)).reshape(-1, 10, WIDTH),
            aligned(np.zeros((self.vertices.shape[1], 6, WIDTH), np.float32)),
        )


def _cells(tets: Ints) -> tuple[NDArray[np.uint32], Ints, Indices] | None:
    """The pattern, each cell's vertices and its tetrahedra, if every five in a row make a cell."""
    if len(tets) % 5:
        return None
    corners = tets.reshape(-1, 20)
    is_tip = ((corners[:, :, None] == corners[:, None]).sum(axis=2) == 1).reshape(-1, 4)
    order = np.argsort(is_tip.any(axis=1).reshape(-1, 5), kind="stable")
    members = order + np.arange(0, len(tets), 5)[:, None]
    tips, sums = (tets * is_tip).sum(axis=1)[members[:, 1:]], tets.sum(axis=1)[members]
    opposites = sums[:, :1] - (sums[:, 1:] - tips)
    vertices = np.hstack([opposites, tips]).astype(np.int32)
    if not np.array_equal(np.sort(vertices[:, _CELL]), np.sort(tets[members])):
        return None
    return _CELL, vertices, members
