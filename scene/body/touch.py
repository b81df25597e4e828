"""Which vertices a finger touches, and how a grab moves."""

from collections import deque

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...physics import STEP, Hand, Solver
from ...splats.arrays import Doubles, Ints
from .anatomy import Anatomy

_SAMPLE = 8000
_REMEMBERED_STEPS = 5
_FASTEST_THROW = 6
"""Body lengths a second."""


def touch(anatomy: Anatomy, positions: Doubles, point: Doubles, radius: float) -> Doubles:
    """(v,): a soft falloff round `point`, from 1 at the nearest vertex to 0 at `radius`.

    It spreads only through the cage, so a finger on a wing does not hold the body behind it.
    """
    distances = np.linalg.norm(positions - point, axis=1)
    corners = _corners_under(anatomy, positions, point)
    seed = corners[distances[corners].argmin()]
    radius = max(radius, 2 * distances[seed], 1e-9)
    inside = distances < radius
    edges = anatomy.cage.edges[inside[anatomy.cage.edges].all(axis=1)]
    graph = sparse.coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(inside),) * 2)
    pieces = csgraph.connected_components(graph, directed=False)[1]
    falloff = np.where(pieces == pieces[seed], (1 - (distances / radius) ** 2) ** 2, 0)
    return falloff / falloff.max()


def _corners_under(anatomy: Anatomy, positions: Doubles, point: Doubles) -> Ints:
    """The tetrahedron that carries the splats nearest to `point`."""
    some = slice(None, None, len(anatomy.members) // _SAMPLE + 1)
    corners = anatomy.cage.tets[anatomy.binding.tet_of_splat[some]]
    centres = np.einsum(
        "nk,nki->ni", anatomy.binding.weights[some], positions.take(corners, axis=0)
    )
    return corners[np.square(centres - point).sum(axis=1).argmin()]


class Grab:
    """A hand on a body, in the solver's units."""

    def __init__(self, falloff: Doubles, solver: Solver, point: Doubles) -> None:
        self.falloff = falloff
        self.point = point
        self._trail = deque([point], _REMEMBERED_STEPS + 1)
        # By mass, or the lightest vertices would fly off to make up for the rest.
        vertices = np.flatnonzero(falloff)
        weights = (falloff * solver.masses)[vertices]
        self._hand = Hand(vertices, weights / weights.sum(), point)
        self._offset = self._hand.mean(solver.positions) - point

    def advance(self) -> Hand | None:
        """The hand for the next step, unless it found nothing free to hold."""
        self._trail.append(self.point)
        vertices, weights, _ = self._hand
        return Hand(vertices, weights, self.point + self._offset) if len(vertices) else None

    def thrown(self, velocities: Doubles) -> Doubles:
        """`velocities` with the held part moving as the hand did.

        Pointers report unevenly, so the hand's speed is taken over a few steps.
        """
        speed = (self._trail[-1] - self._trail[0]) / (max(1, len(self._trail) - 1) * STEP)
        speed *= _FASTEST_THROW / max(_FASTEST_THROW, np.linalg.norm(speed))
        return velocities + self.falloff[:, None] * (speed - velocities)
