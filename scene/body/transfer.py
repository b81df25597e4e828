"""Carries a pose and its pins from one cage to another round the same splats, or some of them."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...physics import bind
from ...splats import Binding
from ...splats.arrays import Doubles, Floats
from .anatomy import Anatomy
from .pins import Pins

_SAMPLE = 50_000


def transferred(old: Anatomy, new: Anatomy, positions: Floats, pins: Pins) -> tuple[Doubles, Pins]:
    """How far `new`'s vertices move when `old`'s are at `positions`, and which are then pinned."""
    from ...splats.deform import deformed_positions

    rest, ties = new.cage.vertices.astype(np.float32), _ties(old, new)
    moves = np.zeros(rest.shape)
    if not np.array_equal(positions, old.cage.vertices):
        moves += deformed_positions(rest, ties, old.cage.pose(positions)) - rest
    base = new.base & (pins.mask & ~pins.by_user).any()
    moves[base] = 0

    corners, carried = old.cage.tets[ties.tet_of_splat], Pins.of_base(base)
    for marker in pins.markers:
        shares = (ties.weights.clip(0, 1) * pins.of_marker(marker)[corners]).sum(axis=1)
        gaps = np.linalg.norm(rest - old.cage.vertices[marker], axis=1)
        held = (shares > 0.5) & ~carried.mask
        # A pin may fall between the vertices of a coarser cage.
        nearest = np.lexsort((gaps, ~held, carried.mask))[0]
        falloff = 0.5 * held
        falloff[nearest] = 1
        carried = carried.with_pin(falloff)
    return moves, carried


def _ties(old: Anatomy, new: Anatomy) -> Binding:
    """`new`'s vertices in `old`'s cage. Splats settle which part each is in, where two are near."""
    old_tet_of_splat = np.full(old.members.max() + 1, -1, np.int32)
    old_tet_of_splat[old.members] = old.binding.tet_of_splat
    some = slice(None, None, len(new.members) // _SAMPLE + 1)
    near = np.full(len(new.cage.vertices), -1, np.int32)
    near[new.cage.tets[new.binding.tet_of_splat[some]]] = old_tet_of_splat[new.members[some], None]
    # A vertex with no splat beside it asks the one that is the fewest edges away.
    edges, known = new.cage.edges, np.flatnonzero(near >= 0)
    graph = sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(near),) * 2)
    sources = csgraph.dijkstra(graph, False, known, return_predecessors=True, min_only=True)[2]
    return bind(old.cage, new.cage.vertices, near=near[sources])
