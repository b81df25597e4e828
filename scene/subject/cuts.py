"""Separates one object from what it rests against, first in voxels and then splat by splat."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...splats import Splats
from ...splats.arrays import Doubles, Floats, Indices, Mask
from ...splats.sh import SH_C0
from ..view.framing import Sphere, distances, spread_sample
from .pieces import mound_around, object_around, sparseness, within_hull
from .planes import Slab
from .voxels import Voxels, group_in_cells, inside

_HALO = 6
"""In voxels: how far from the solid surface an object's fur may reach."""
_FEWEST_VOXELS = 4
_COLOUR_LEVELS = 8
_RARE_COLOUR = 0.002
"""A colour that has a smaller share of the object than this is taken for the support's."""


class Cut(NamedTuple):
    """One window's voxels, split into an object, its neighbours and its supports."""

    voxels: Voxels
    supports: list[Slab]
    """What it stands on, if anything, and then the walls behind it."""
    free: Mask
    """The voxels that are clear of the supports."""
    members: Mask

    @property
    def points(self) -> Doubles:
        return self.voxels.points[self.members]

    @property
    def bounds(self) -> Sphere:
        points = self.points
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        return Sphere(centre, float(distances(points, centre).max()) + self.voxels.size)

    @property
    def enclosed(self) -> bool:
        """Whether the object ends before the window does."""
        return not self.voxels.at_edge(self.points).any()

    @property
    def feet(self) -> Doubles:
        """The object's voxels that touch what it stands on."""
        points = self.points
        return points[_clearance(self.supports[:1], points) < 3 * self.voxels.size]


def cut_out(
    voxels: Voxels, supports: list[Slab], seed: Doubles, *, fitted: bool = False
) -> Cut | None:
    """The object at the seed once the supports are taken away; None if the seed goes with them.

    A `fitted` window is known to hold the whole object, so what crosses its edge is a neighbour.
    """
    clearance = _clearance(supports, voxels.points)
    free = clearance > voxels.size / 2
    if not free.any() or _clearance(supports, seed[None])[0] <= 0:
        return None
    points = voxels.points[free]
    gaps = distances(points, seed)
    if supports and gaps.min() > 3 * voxels.size:
        return None
    # A plain toy can have far fewer splats for its area than the desk under it.
    coarser = sparseness(points / voxels.size, voxels.counts[free], gaps)
    voxels = voxels._replace(size=voxels.size * coarser)
    anchored = clearance[free] < 2.5 * voxels.size
    if fitted:
        anchored |= voxels.at_edge(points)
    members = free.copy()
    members[free] = object_around(points / voxels.size, int(gaps.argmin()), anchored)
    too_small = supports and np.count_nonzero(members) < _FEWEST_VOXELS
    return None if too_small else Cut(voxels, supports, free, members)


def narrowed_to_mound(cut: Cut, seed: Doubles) -> Cut:
    """Of an object that is really a thicket, only the part at the seed."""
    points, size = cut.points, cut.voxels.size
    heights = cut.supports[0].plane.heights(points)
    anchored = (_clearance(cut.supports, points) < 3 * size) | cut.voxels.at_edge(points)
    nearest = int(distances(points, seed).argmin())
    members = cut.members.copy()
    members[cut.members] = mound_around(points / size, nearest, heights / size, anchored)
    return cut._replace(members=members)


def splats_of(splats: Splats, cut: Cut) -> Mask:
    """Every splat, however faint, that is clear of the supports and nearest to the object."""
    size, (centre, radius) = cut.voxels.size, cut.bounds
    window = Sphere(centre, radius + _HALO * size)
    near = inside(splats.positions, window)
    positions = splats.positions.take(near, axis=0)
    cells, means, _ = group_in_cells(positions, window, size)

    # Inside the hull lie the large splats that fill a body; outside it, only fur.
    clearance = _clearance(cut.supports, means)
    reaches = np.clip(clearance + size, 2 * size, _HALO * size)
    reaches[within_hull(cut.points, means)] = np.inf
    tree = KDTree(cut.voxels.points[cut.free], balanced_tree=False)
    gaps, nearest = np.full(len(means), np.inf), np.zeros(len(means), int)
    asked = clearance > -3 * size
    gaps[asked], nearest[asked] = tree.query(means[asked], eps=0.2)
    ours = (cut.members[cut.free][nearest] & (gaps < reaches))[cells]

    chosen = np.zeros(len(splats), bool)
    chosen[near] = ours & (_clearance(cut.supports[1:], positions) > 0)
    if cut.supports:
        bare = (gaps > 2 * size)[cells] & ~ours
        chosen[near] &= _above(cut.supports[0], size, splats, near, ours, bare)
    return chosen


def _above(
    support: Slab, size: float, splats: Splats, near: Indices, ours: Mask, bare: Mask
) -> Mask:
    """Which of the splats `near` are off the support. Where height leaves doubt, colour decides.

    Those marked `ours` are at the object; those marked `bare` are far from every object.
    """
    heights = support.plane.heights(splats.positions.take(near, axis=0))
    doubt = max(support.thickness, size)
    doubtful = np.flatnonzero(ours & (heights > -doubt) & (heights < 3 * doubt))
    of_object = ours & (heights > 1.5 * doubt) & (heights < 1.5 * doubt + 6 * size)
    of_support = bare & (np.abs(heights) < doubt)
    if not of_object.any() or np.count_nonzero(of_support) < 30:
        return heights > support.thickness
    bins = _colour_bins(splats, near[doubtful])
    like_object = _colour_shares(splats, near[of_object])[bins]
    like_support = _colour_shares(splats, near[of_support])[bins] + _RARE_COLOUR
    evidence = (like_object - like_support) / (like_object + like_support)
    heights[doubtful] += 2 * doubt * evidence * np.abs(evidence)
    middle, high = np.quantile(heights[of_support], [0.5, 0.84])
    return heights > min(middle + 2.5 * (high - middle), doubt)


def _colour_bins(splats: Splats, which: Indices) -> Indices:
    levels = (0.5 + SH_C0 * splats.sh[which, 0]) * _COLOUR_LEVELS
    return levels.clip(0, _COLOUR_LEVELS - 1).astype(int) @ _COLOUR_LEVELS ** np.arange(3)


def _colour_shares(splats: Splats, which: Indices) -> Doubles:
    bins = _colour_bins(splats, which[spread_sample(len(which), 20_000)])
    return np.bincount(bins, minlength=_COLOUR_LEVELS**3) / len(bins)


def _clearance(supports: list[Slab], points: Floats | Doubles) -> Doubles:
    """The height over the nearest support's rough top; infinite where there is no support."""
    clearance = np.full(len(points), np.inf)
    for plane, thickness in supports:
        np.minimum(clearance, plane.heights(points) - thickness, out=clearance)
    return clearance
