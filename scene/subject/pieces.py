"""Groups voxels into objects. Lengths here are in voxels."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ...splats.arrays import Doubles, Indices, Mask
from ..view.framing import distances

_HULL_AXES = np.array(list(np.ndindex(3, 3, 3))[:13]) - 1.0
_LINK = 1.75
_LOOSE_LINK = 4
_NEIGHBOURHOOD = 150
_HOST_RATIO = 3
"""A piece belongs to a neighbour only if that has this many times its area."""
_CRUMB = 0.01
"""A piece under this share of the area, inside the hull, belongs even if it is on the ground."""
_DEEPEST_DIP = 0.8
"""Two mounds are one if the pass between them is above this share of the smaller one's height."""
_NARROWEST_NECK = 3
"""In links, for a mound whose area is one; it grows with the mound's width."""


def sparseness(points: Doubles, counts: Indices, gaps_to_seed: Doubles) -> float:
    """From 1 to 3: how much longer links must be to hold the surface round the seed together."""
    if len(points) <= _NEIGHBOURHOOD:
        return 1
    nearest = np.argpartition(gaps_to_seed, _NEIGHBOURHOOD)[:_NEIGHBOURHOOD]
    if counts[nearest].mean() > 4:
        return 1  # Full voxels leave no holes: what is sparse here is floaters.
    near = points[nearest]
    to_sixth_nearest = np.sort(distances(near[:, None], near))[:, 6]
    return float(np.clip(np.median(to_sixth_nearest) / 1.45, 1, 3))


def object_around(points: Doubles, seed: int, anchored: Mask) -> Mask:
    """The connected piece at `seed`, with the small pieces that float near it, such as hands.

    If the piece at `seed` is itself one of those, the answer is the whole that it belongs to.
    """
    labels = _components(_links(points), len(points))
    areas = np.bincount(labels)
    floating = np.bincount(labels, anchored) == 0
    means = np.stack([np.bincount(labels, column) for column in points.T], axis=1) / areas[:, None]
    spreads = np.bincount(labels, np.sum((points - means[labels]) ** 2, axis=1)) / areas
    reaches = np.maximum(2.5 * np.sqrt(spreads), _LOOSE_LINK)

    piece = labels[seed]
    while floating[piece]:
        hosts = np.flatnonzero((areas >= _HOST_RATIO * areas[piece])[labels])
        gaps = _gaps(points[labels == piece], points[hosts], float(reaches[piece]))
        if not np.isfinite(gaps).any():
            break
        piece = labels[hosts[gaps.argmin()]]

    taken = np.arange(len(areas)) == piece
    loose = floating & (_HOST_RATIO * areas <= areas[piece])
    others = np.flatnonzero((loose | (areas < _CRUMB * areas[piece]))[labels])
    taken[labels[others[within_hull(points[labels == piece], points[others])]]] = True
    for _ in range(2):
        others = np.flatnonzero((loose & ~taken)[labels])
        if len(others):
            gaps = _gaps(points[taken[labels]], points[others], reaches[labels[others]].max())
            taken[labels[others[gaps < reaches[labels[others]]]]] = True
    return taken[labels]


def within_hull(piece: Doubles, points: Doubles) -> Mask:
    """Which points lie within the piece's bounds along the 13 axes of a cube."""
    bounds, along = _HULL_AXES @ piece.T, _HULL_AXES @ points.T
    lowest, highest = bounds.min(axis=1, keepdims=True), bounds.max(axis=1, keepdims=True)
    return np.asarray(((along >= lowest) & (along <= highest)).all(axis=0))


def mound_around(points: Doubles, seed: int, heights: Doubles, anchored: Mask) -> Mask:
    """The part at `seed` of a thicket of things that touch, cut at dips and at narrow necks.

    Every voxel climbs to its summit. Then, in rounds, each mound joins the neighbour that it
    touches most, if it hangs in the air, or if that neighbour is larger and neither a dip nor a
    neck parts them.
    """
    links = _links(points)
    links = np.concatenate([links, links[:, ::-1]])
    labels = _components(_steepest(points, heights, links), len(points))
    while len(links := links[labels[links[:, 0]] != labels[links[:, 1]]]):
        areas, hanging = np.bincount(labels), np.bincount(labels, anchored) == 0
        count = len(areas)
        pairs, pair_of_link = np.unique(labels[links] @ (count, 1), return_inverse=True)
        own, other = np.divmod(pairs, count)
        contacts = np.bincount(pair_of_link)
        passes = _largest(heights[links].min(axis=1), pair_of_link)
        no_dip = passes > _DEEPEST_DIP * _largest(heights, labels)[own] - _LINK
        no_neck = contacts > _NARROWEST_NECK * np.sqrt(areas[own])
        most = contacts == _largest(contacts, own)[own]
        joins = most & (hanging[own] | (no_dip & no_neck & (areas[own] <= areas[other])))
        if not joins.any():
            break
        labels = _components(np.stack([own[joins], other[joins]], axis=1), count)[labels]
    return _without_skirt(points, heights, labels == labels[seed], seed)


def _without_skirt(points: Doubles, heights: Doubles, mound: Mask, seed: int) -> Mask:
    """Low growth round a bush climbs to the same summit; only what is under the bush stays."""
    crown = mound & (heights >= min(0.45 * heights[mound].max(), heights[seed]))
    low = np.flatnonzero(mound & ~crown)
    up: Doubles = np.linalg.lstsq(points - points[seed], heights - heights[seed])[0].astype(float)
    plan = points - heights[:, None] * up
    crown[low] = np.isfinite(_gaps(plan[crown], plan[low], _LINK))
    return crown


def _steepest(points: Doubles, heights: Doubles, links: Indices) -> Indices:
    """Of the links from each voxel, the one that rises most steeply; short ones are favoured."""
    start, end = links.T
    slopes = (heights[end] - heights[start]) / distances(points[end], points[start]) ** 3
    return links[(slopes > 0) & (slopes == _largest(slopes, start)[start])]


def _largest(values: Doubles | Indices, groups: Indices) -> Doubles:
    """The largest positive value in each group, or zero."""
    largest = np.zeros(groups.max(initial=0) + 1)
    np.maximum.at(largest, groups, values.astype(np.float64))
    return largest


def _links(points: Doubles) -> Indices:
    return KDTree(points, balanced_tree=False).query_pairs(_LINK, output_type="ndarray")


def _components(links: Indices, count: int) -> Indices:
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def _gaps(piece: Doubles, others: Doubles, reach: float) -> Doubles:
    """From each of `others` to the piece; infinite beyond `reach`."""
    return np.asarray(
        KDTree(piece, balanced_tree=False).query(others, distance_upper_bound=reach)[0]
    )
