"""The deformation gradient at each vertex, as a weighted sum over its neighbours."""

from typing import NamedTuple

import numpy as np

from ..splats.arrays import Doubles, Floats, Indices, Ints
from ..splats.binding import Pose
from ..splats.jit import kernel
from ..splats.lane_maths import dot, load_rows, plus, spread
from ..splats.lanes import WIDTH, aligned, gather_columns, store

_NEGLIGIBLE = 1e-6
"""Of a vertex's steepest slope. In a lattice, many neighbours' terms cancel."""


class Stencil(NamedTuple):
    """Sixteen vertices make a group, whose entries each hold one neighbour of every vertex."""

    rest: Floats
    """(v, 3)"""
    starts: Indices
    """(groups + 1,): where each group's entries begin. The first names the vertices themselves."""
    neighbours: Ints
    """(entries, WIDTH)"""
    slopes: Floats
    """(entries, 3, WIDTH): what a unit difference from the vertex adds to its gradient."""

    @classmethod
    def of(cls, rest: Doubles, tets: Ints, shares: Doubles, weight_gradients: Doubles) -> "Stencil":
        """`shares` (m, 4) is how much each tetrahedron counts at each of its corners."""
        count = len(rest)
        vertices, others, slopes = _terms(tets, shares, weight_gradients, count)
        # Vertices with as many neighbours share a group, so that few lanes are left empty.
        degrees = np.bincount(vertices, minlength=count)
        order = np.argsort(degrees, kind="stable")
        members = np.pad(order, (0, -count % WIDTH), "edge").reshape(-1, WIDTH)
        lengths = 1 + degrees[members[:, -1]]
        starts = np.concatenate([[0], lengths.cumsum()])
        groups = np.arange(len(members)).repeat(lengths)
        ranks, owners = (np.arange(starts[-1]) - starts[groups] - 1)[:, None], members[groups]
        used = (ranks >= 0) & (ranks < degrees[owners])
        terms = np.where(used, np.searchsorted(vertices, owners) + ranks, 0)
        return cls(
            rest.astype(np.float32),
            starts,
            np.where(used, others[terms], owners).astype(np.int32),
            aligned(np.moveaxis(slopes[terms] * used[..., None], 1, 2).astype(np.float32)),
        )

    def pose(self, vertices: Floats) -> Pose:
        """Its gradients are exactly the identity at rest."""
        maps = np.empty((len(vertices), 3, 4), np.float32)
        _write_maps(self, vertices, maps)
        return Pose(vertices, maps)


def _terms(
    tets: Ints, shares: Doubles, weight_gradients: Doubles, count: int
) -> tuple[Indices, Indices, Doubles]:
    """A vertex, a neighbour and a slope for each, ordered by vertex."""
    pairs = tets[:, :, None].astype(np.int64) * count + tets[:, None, :]
    distinct, term_of_pair = np.unique(pairs.ravel(), return_inverse=True)
    parts = (shares[:, :, None, None] * weight_gradients[:, None]).reshape(-1, 3)
    sums = [np.bincount(term_of_pair, column) for column in parts.T]
    slopes = np.stack(sums, axis=1, dtype=np.float64)
    vertices, neighbours = np.divmod(distinct, count)
    sizes, steepest = np.abs(slopes).max(axis=1), np.zeros(count)
    np.maximum.at(steepest, vertices, sizes)
    kept = (vertices != neighbours) & (sizes > _NEGLIGIBLE * steepest[vertices])
    return vertices[kept], neighbours[kept], slopes[kept]


@kernel
def _write_maps(stencil: Stencil, vertices: Floats, maps: Floats) -> None:
    rest, starts, neighbours, slopes = stencil
    moves, gradients = np.zeros((len(rest), 4), np.float32), np.empty((9, WIDTH), np.float32)
    for vertex in range(len(rest)):
        for axis in range(3):
            moves[vertex, axis] = vertices[vertex, axis] - rest[vertex, axis]
    for group in range(len(starts) - 1):
        own = gather_columns(moves, neighbours, (starts[group], 0), 0)
        x, y, z = spread((1.0, 0.0, 0.0)), spread((0.0, 1.0, 0.0)), spread((0.0, 0.0, 1.0))
        for entry in range(starts[group] + 1, starts[group + 1]):
            other, slope = (
                gather_columns(moves, neighbours, (entry, 0), 0),
                load_rows(slopes, entry, 0),
            )
            x, y = plus(x, slope, other[0] - own[0]), plus(y, slope, other[1] - own[1])
            z = plus(z, slope, other[2] - own[2])
        for index, value in enumerate(x + y + z):
            store(gradients, (index, 0), value)
        for lane in range(WIDTH):
            vertex = np.uint32(neighbours[starts[group], lane])
            place = rest[vertex, 0], rest[vertex, 1], rest[vertex, 2]
            for axis in range(3):
                row = (
                    gradients[3 * axis, lane],
                    gradients[3 * axis + 1, lane],
                    gradients[3 * axis + 2, lane],
                )
                maps[vertex, axis, 0], maps[vertex, axis, 1], maps[vertex, axis, 2] = row
                maps[vertex, axis, 3] = vertices[vertex, axis] - 0.5 * dot(row, place)
