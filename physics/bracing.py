"""Braces the thin necks of a cage.

A heavy crown on a slim trunk would sway once in several seconds, and more slowly the finer its
cage. Stiffening the whole body would multiply the substeps. Making only the trunk stiffer, and
heavier in the same ratio, costs nothing, because waves cross it at the same speed.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..splats.arrays import Doubles, Indices, Mask
from .cage import NO_NEIGHBOUR, Cage

_BRACING = 0.35
"""Sets how slowly a part may swing on its neck: 1 to 2 Hz for jelly. Per square metre."""
_MOST_HEFT = 300
_SLICE = 1.5
"""The thickness of a cross-section, in cells."""


def bracing(cage: Cage, base: Mask, cell: float) -> Doubles:
    """(m,) `heft` for a cage about one metre long, that stands on its `base` vertices."""
    thickness = _SLICE * cell
    levels = (_distances_from(cage, base)[cage.tets].mean(axis=1) / thickness).astype(np.int64)
    sections = _sections(cage, levels)
    centres = cage.vertices[cage.tets].mean(axis=1)
    terms = np.column_stack([np.ones(len(centres)), centres, np.square(centres).sum(axis=1)])
    own = _graph(sections, np.arange(len(sections)), cage.volumes) @ terms

    # Each section carries its own moments and its share of all those beyond it.
    carried, passed_on, supports = own.copy(), own, _supports(cage, levels, sections)
    for _ in range(levels.max()):
        passed_on = supports @ passed_on
        carried += passed_on

    # Twice the volume over the skin is a rod's radius, or a plate's thickness.
    skin = np.bincount(sections, _skin_areas(cage))
    radii = 2 * own[:, 0] / np.maximum(skin, 1e-9)
    bending = own[:, 0] / thickness * (radii**2 + cell**2 / 2)
    heft = _BRACING * _inertia(carried, own[:, 1:4] / own[:, :1]) / bending
    return np.clip(heft, 1, _MOST_HEFT)[sections]


def _inertia(moments: Doubles, pivots: Doubles) -> Doubles:
    """∫ |x - pivot|², from the integrals of 1, x and |x|²."""
    return moments[:, 4] + (pivots * (moments[:, :1] * pivots - 2 * moments[:, 1:4])).sum(axis=1)


def _skin_areas(cage: Cage) -> Doubles:
    face_areas = 3 * cage.volumes[:, None] * np.linalg.norm(cage.weight_gradients, axis=2)
    return (face_areas * (cage.neighbours == NO_NEIGHBOUR)).sum(axis=1)


def _distances_from(cage: Cage, base: Mask) -> Doubles:
    starts, ends = cage.edges.T
    lengths = np.linalg.norm(cage.vertices[starts] - cage.vertices[ends], axis=1)
    graph = sparse.csr_array((lengths, (starts, ends)), shape=(len(base),) * 2)
    distances = csgraph.dijkstra(graph, False, np.flatnonzero(base), min_only=True)
    return np.where(np.isfinite(distances), distances, 0.0)


def _sections(cage: Cage, levels: Indices) -> Indices:
    """Number the groups of tetrahedra that are at one level and touch."""
    keys = (levels[:, None] * len(cage.vertices) + cage.tets).ravel()
    touches = _graph(np.arange(len(keys)) // 4, np.unique(keys, return_inverse=True)[1], 1.0)
    return csgraph.connected_components(touches @ touches.T)[1]


def _supports(cage: Cage, levels: Indices, sections: Indices) -> sparse.csr_array:
    """(s, s): the share of each column's load that rests on each row."""
    outer, face = np.nonzero((cage.neighbours >= 0) & (levels[cage.neighbours] < levels[:, None]))
    inner, outer = sections[cage.neighbours[outer, face]], sections[outer]
    shares = 1 / np.bincount(outer)[outer]
    return sparse.csr_array((shares, (inner, outer)), shape=(sections.max() + 1,) * 2)


def _graph(rows: Indices, columns: Indices, values: Doubles | float) -> sparse.csr_array:
    return sparse.csr_array((np.broadcast_to(values, rows.shape), (rows, columns)))
