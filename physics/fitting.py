"""A cage that follows the shape of a set of splats."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from ..splats.arrays import Doubles, Indices, Ints, Mask
from ..splats.splats import Splats
from .cage import Cage
from .lattice import CORNERS, TETS_PER_CELL, Bounds, cut_cells
from .solid import labelled, solid_voxels, voxel_indices

_VOXELS = 3
"""Along the side of a cell. Gaps of two voxels or more always keep parts apart."""
_MOST_CELLS_ALONG = 64
_MOST_VOXELS = 3_000_000
_SLENDER = 2.2
"""A subject is slender if more cells lie along it than this many times a cube's."""
_TRIES = 4
_CLOSE_ENOUGH = 0.1

_SAMPLED_SPLATS = 50_000
_SOLID_OPACITY = 0.2
_WIDEST_SPLAT = 0.04
"""A share of the subject's size. Wider splats are haze, and count as this wide."""


class _Grid(NamedTuple):
    """A solid on a grid of voxels."""

    corner: Doubles
    voxel: float
    cells: Ints
    """Each voxel's cell, or -1. Parts that only pass by each other in one cube get a cell each."""

    @property
    def cell_count(self) -> int:
        return int(self.cells.max()) + 1


def fit_cage(splats: Splats, members: Indices, bounds: Bounds, tet_count: int) -> tuple[Cage, Ints]:
    """A solid cage of about `tet_count` tetrahedra, and one near each member for `bind`."""
    samples = _surface_samples(splats, members, bounds)
    grid = _grid_with(samples, bounds, tet_count / TETS_PER_CELL)
    voxels = np.argwhere(grid.cells >= 0)
    places = np.empty((grid.cell_count, 3), np.int64)
    places[grid.cells[tuple(voxels.T)]] = voxels // _VOXELS
    corners = _shared_corners(grid)
    vertices = np.empty((corners.max() + 1, 3))
    vertices[corners] = grid.corner + (places[:, None] + CORNERS) * (_VOXELS * grid.voxel)
    cage = Cage(bounds.to_scene(vertices), cut_cells(places, corners))
    upright = (bounds.axes @ splats.positions.take(members, axis=0).T).T
    return cage, _nearest_cells(grid, voxels, upright) * TETS_PER_CELL


def _surface_samples(splats: Splats, members: Indices, bounds: Bounds) -> Doubles:
    """Upright points on the solid members: each centre, and the ends of its two longer axes."""
    opacities = splats.opacities[members]
    solid = members[opacities >= min(_SOLID_OPACITY, np.median(opacities))]
    if len(solid) > _SAMPLED_SPLATS:
        solid = np.random.default_rng(0).choice(solid, _SAMPLED_SPLATS, replace=False)
    scales = np.minimum(splats.scales[solid], _WIDEST_SPLAT * bounds.size)
    axes = Rotation.from_quat(splats.wxyz[solid], scalar_first=True).as_matrix() * scales[:, None]
    arms = axes[np.arange(len(solid))[:, None], :, np.argsort(scales)[:, 1:]]
    centres = splats.positions[solid][:, None]
    points = np.concatenate([centres, centres + arms, centres - arms], axis=1).reshape(-1, 3)
    points = points @ bounds.axes.T - bounds.low
    slack = 1e-4 * bounds.size
    inside = ((points > -slack) & (points < bounds.high - bounds.low + slack)).all(axis=1)
    return points[inside]


def _grid_with(samples: Doubles, bounds: Bounds, cell_count: float) -> _Grid:
    """Search for the size of cell that gives about `cell_count` of them."""
    extent = np.maximum(bounds.high - bounds.low, bounds.size / _MOST_CELLS_ALONG)
    finest = max(extent.max() / _MOST_CELLS_ALONG, _VOXELS * np.cbrt(extent.prod() / _MOST_VOXELS))
    cell = max(finest, np.cbrt(0.45 * extent.prod() / cell_count))
    tried: list[tuple[float, _Grid]] = []
    for _ in range(_TRIES):
        grid = _grid(samples, bounds, float(cell))
        # Substeps multiply as cells shrink, so a slender subject gets fewer for the same cost.
        slenderness = bounds.size / cell / (_SLENDER * np.cbrt(cell_count))
        excess = grid.cell_count / cell_count * max(1, slenderness)
        tried.append((abs(np.log(excess)), grid))
        if tried[-1][0] < _CLOSE_ENOUGH or (excess < 1 and cell == finest):
            break
        # The count goes with the square of 1 / cell for a sheet, and with its cube for a lump.
        cell = max(finest, cell * excess ** (1 / 2.5))
    return min(tried, key=lambda attempt: attempt[0])[1]


def _grid(samples: Doubles, bounds: Bounds, cell: float) -> _Grid:
    extent = bounds.high - bounds.low
    counts = np.floor(extent / cell).astype(int) + 1
    # Centred sideways, and flush with the subject's base so that it stands on a floor.
    margin = (counts * cell - extent) * (0.5, 0.5, 0)
    voxel = cell / _VOXELS
    solid = solid_voxels((samples + margin) / voxel, tuple(counts * _VOXELS))
    return _Grid(bounds.low - margin, voxel, _cells_of(solid))


def _cells_of(solid: Mask) -> Ints:
    """Number the connected pieces of `solid` within each cube of the lattice."""
    cubes = solid.reshape([n for side in solid.shape for n in (side // _VOXELS, _VOXELS)])
    cubes = cubes.transpose(0, 2, 4, 1, 3, 5)
    within = np.zeros((3,) * 4, bool)
    within[1] = ndimage.generate_binary_structure(3, 1)
    labels = labelled(cubes.reshape(-1, *cubes.shape[3:]), within)
    return labels.reshape(cubes.shape).transpose(0, 3, 1, 4, 2, 5).reshape(solid.shape) - 1


def _shared_corners(grid: _Grid) -> Indices:
    """(c, 8) vertices. Two cells share a face's corners only if the solid crosses that face."""
    links = []
    for axis in range(3):
        layers = np.moveaxis(grid.cells, axis, 0)
        before, after = layers[_VOXELS - 1 : -1 : _VOXELS], layers[_VOXELS::_VOXELS]
        joined = (before >= 0) & (after >= 0)
        far, near = (np.flatnonzero(CORNERS[:, axis] == side) for side in (1, 0))
        links.append([8 * before[joined][:, None] + far, 8 * after[joined][:, None] + near])
    ends = np.concatenate(links, axis=1).reshape(2, -1)
    count = 8 * grid.cell_count
    graph = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1].reshape(-1, 8)


def _nearest_cells(grid: _Grid, filled: Indices, upright: Doubles) -> Ints:
    shape = grid.cells.shape
    hits = voxel_indices((upright - grid.corner) / grid.voxel, shape)
    cells = grid.cells.flatten()
    empty = np.flatnonzero((np.bincount(hits, minlength=cells.size) > 0) & (cells < 0))
    nearest = KDTree(filled).query(np.transpose(np.unravel_index(empty, shape)))[1]
    cells[empty] = grid.cells[tuple(filled[nearest].T)]
    return cells[hits]
