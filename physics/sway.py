"""Measures how slowly an elastic body sways on its pins."""

import numpy as np

from ..splats.arrays import Doubles
from .elastic import ElasticSolver
from .solver import STEP

_NUDGE = 0.005
"""Of the speed of the material's waves: gentle enough for the sway to be linear."""
_FEWEST_STEPS, _MOST_STEPS = 3, 90
"""A quicker swing cannot be measured in whole steps, and a slower one is not waited for."""
_PATIENCE = 20
"""Steps to watch for a slower swing, once one has ended."""


def swing_seconds(solver: ElasticSolver, direction: Doubles) -> float:
    """Half a period: how long the body, nudged from rest along a unit vector, takes to return.

    A quick vibration may carry it back early, so the return that counts is the one at which its
    lean, summed over time, is greatest.
    """
    cage = solver.cage
    volumes = cage.vertex_sums(cage.volumes[:, None])
    solver.positions = cage.vertices
    solver.velocities = np.outer(~solver.pinned, _NUDGE * solver.material.wave_speed * direction)
    leans, last = [0.0], 0
    while len(leans) < min(last + _PATIENCE, _MOST_STEPS):
        solver.step()
        leans.append(float(volumes @ (solver.positions - cage.vertices) @ direction))
        last = int(np.cumsum(leans).argmax())
    if last < _FEWEST_STEPS or last + 1 == len(leans):
        return STEP * max(last, _FEWEST_STEPS)
    return STEP * (last + leans[last] / (leans[last] - leans[last + 1]))
