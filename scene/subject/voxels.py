"""A coarse, even picture of one ball of a capture, on which planes and objects are found."""

from typing import NamedTuple

import numpy as np

from ...splats import Splats
from ...splats.arrays import Doubles, Floats, Indices, Mask
from ..view.framing import Sphere, distances, is_solid, spread_sample

_CELLS_PER_RADIUS = 44
_MOST_SPLATS = 120_000
_SPLATS_PER_VOXEL = 2.5


class Voxels(NamedTuple):
    """The occupied cells of a grid. They count area evenly, however densely it was captured."""

    points: Doubles
    """(m, 3) the mean of the splats in each."""
    counts: Indices
    """(m,) of a sample of the splats."""
    stride: float
    """How many splats each of those stands for."""
    size: float
    window: Sphere
    samples: Floats
    """(m, 3) one splat's centre from each, which keeps the roughness that a mean smooths away."""

    @property
    def weights(self) -> Doubles:
        """Between counting area and counting splats: what was captured well is trusted more."""
        return np.sqrt(self.counts)

    def at_edge(self, points: Doubles) -> Mask:
        return distances(points, self.window.centre) > self.window.radius - 2 * self.size


def most_crowded(voxels: Voxels, weights: Doubles | Indices) -> Doubles:
    """The place round which the voxels' weights gather, with a leaning to the window's middle."""
    drawn = np.searchsorted(np.cumsum(weights), (np.arange(400) + 0.5) / 400 * weights.sum())
    points = voxels.samples[drawn].astype(np.float64)
    crowding = np.exp(-((distances(points[:, None], points) / (8 * voxels.size)) ** 2)).sum(axis=1)
    off_centre = distances(points, voxels.window.centre) / voxels.window.radius
    return points[np.argmax(crowding * np.exp(-3 * off_centre**2))]


def solid_positions(splats: Splats, hidden: Mask | None) -> Floats:
    """The centres of the splats that are shown and are not haze."""
    shown = slice(None) if hidden is None else np.flatnonzero(~hidden)
    return splats.positions[shown].compress(is_solid(splats.opacities[shown]), axis=0)


def inside(positions: Floats, window: Sphere) -> Indices:
    """Which of the positions lie in a ball."""
    centre = window.centre.astype(np.float32)
    slab = np.flatnonzero(np.abs(positions[:, 0] - centre[0]) <= window.radius)
    return slab[distances(positions.take(slab, axis=0), centre) <= window.radius]


def voxelise(positions: Floats, window: Sphere) -> Voxels:
    """The voxels of those positions that are in `window`; coarser where they are too sparse."""
    probe = positions.take(spread_sample(len(positions), 20_000), axis=0)
    stride = max(len(inside(probe, window)) / max(len(probe), 1) * len(positions) / _MOST_SPLATS, 1)
    if stride > 1:
        positions = positions.take(spread_sample(len(positions), int(len(positions) / stride)), 0)
    positions = positions.take(inside(positions, window), axis=0)
    size = window.radius / _CELLS_PER_RADIUS
    voxel_of_splat, points, counts = group_in_cells(positions, window, size)
    while len(positions) and size < window.radius / 6:
        if np.median(counts[voxel_of_splat]) >= _SPLATS_PER_VOXEL:
            break
        size *= 1.4
        voxel_of_splat, points, counts = group_in_cells(positions, window, size)
    samples = np.empty(points.shape, np.float32)
    samples[voxel_of_splat] = positions
    return Voxels(points, counts, stride, size, window, samples)


def group_in_cells(
    positions: Floats, window: Sphere, size: float
) -> tuple[Indices, Doubles, Indices]:
    """For positions in `window`: the cell of each, and the mean and count of each cell."""
    side = int(2 * window.radius / size) + 3
    corner = (window.centre - window.radius - size).astype(np.float32)
    x, y, z = ((positions - corner) / np.float32(size)).astype(np.int32).clip(0, side - 1).T
    keys = (x * side + y) * side + z
    occupied = np.zeros(side**3, bool)
    occupied[keys] = True
    used = np.flatnonzero(occupied)
    cell_of_key = np.empty(side**3, np.int32)
    cell_of_key[used] = np.arange(len(used))
    cells = cell_of_key[keys].astype(np.int64)
    counts = np.bincount(cells)
    sums = np.stack([np.bincount(cells, column) for column in positions.T], axis=1)
    return cells, sums / counts[:, None], counts
