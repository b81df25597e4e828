"""The deformation gradient at each vertex, as a weighted sum over its neighbours."""

from typing import NamedTuple

import numpy as np

from ..splats.arrays import Doubles, Floats, Indices, Ints
from ..splats.binding import Pose
from ..splats.jit import kernel
from ..splats.lane_maths import dot


class Stencil(NamedTuple):
    starts: Indices
    """(v + 1,): where each vertex's entries begin."""
    neighbours: Indices
    """(entries,); a vertex is among its own."""
    slopes: Doubles
    """(entries, 3): what a unit value at the neighbour adds to the gradient at the vertex."""

    @classmethod
    def of(cls, tets: Ints, shares: Doubles, weight_gradients: Doubles, count: int) -> "Stencil":
        """`shares` (m, 4) is how much each tetrahedron counts at each of its corners."""
        pairs = tets[:, :, None].astype(np.int64) * count + tets[:, None, :]
        distinct, entry_of_pair = np.unique(pairs.ravel(), return_inverse=True)
        terms = (shares[:, :, None, None] * weight_gradients[:, None]).reshape(-1, 3)
        sums = [np.bincount(entry_of_pair, column) for column in terms.T]
        slopes = np.stack(sums, axis=1, dtype=np.float64)
        vertices, neighbours = np.divmod(distinct, count)
        return cls(np.searchsorted(vertices, np.arange(count + 1)), neighbours, slopes)

    def pose(self, rest: Doubles, positions: Doubles) -> Pose:
        """Its gradients are exactly the identity at rest."""
        vertices, maps = positions.astype(np.float32), np.empty((len(rest), 3, 4), np.float32)
        _write_maps(self, rest, positions - rest, vertices, maps)
        return Pose(vertices, maps)


@kernel
def _write_maps(
    stencil: Stencil, rest: Doubles, displacements: Doubles, vertices: Floats, maps: Floats
) -> None:
    starts, neighbours, slopes = stencil
    for vertex in range(len(maps)):
        xx = yy = zz = 1.0
        xy = xz = yx = yz = zx = zy = 0.0
        for entry in range(np.uint64(starts[vertex]), np.uint64(starts[vertex + 1])):
            other = np.uint64(neighbours[entry])
            x, y, z = displacements[other, 0], displacements[other, 1], displacements[other, 2]
            a, b, c = slopes[entry, 0], slopes[entry, 1], slopes[entry, 2]
            xx, xy, xz = xx + x * a, xy + x * b, xz + x * c
            yx, yy, yz = yx + y * a, yy + y * b, yz + y * c
            zx, zy, zz = zx + z * a, zy + z * b, zz + z * c
        place = rest[vertex, 0], rest[vertex, 1], rest[vertex, 2]
        for axis, row in enumerate(((xx, xy, xz), (yx, yy, yz), (zx, zy, zz))):
            maps[vertex, axis, 0], maps[vertex, axis, 1], maps[vertex, axis, 2] = row
            maps[vertex, axis, 3] = vertices[vertex, axis] - 0.5 * dot(row, place)
