"""Runs the right solver for a body, and lets it sleep. Lengths are in body lengths."""

import functools
import math
from dataclasses import replace

import numpy as np

from ...physics import (
    PRESETS,
    STEP,
    ElasticSolver,
    Hand,
    Plane,
    Solver,
    SpringSolver,
    block_cage,
    upright_axes,
)
from ...splats.arrays import Doubles, Mask
from .rig import Rig

DEFAULT_STIFFNESS = 180.0
GRAVITY = 9.81

_JIGGLE_SPEED = 1.5
_FLOOR_FRICTION = 0.6
_ROCKING_SPEED = 0.3
_ROCKING_RETENTION = 0.96
_STILL = 3e-4
_STILL_STEPS = 30
"""A body sleeps when no vertex has strayed by `_STILL` for this long."""
_NEARLY_HOME = 2e-3
"""One that falls asleep this near its rest shape is put exactly there."""


class Motion:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self.rest = rig.standard_cage.vertices
        self.floor: float | None = None
        """A height along up, in the scene's units, once the body has been dropped."""
        self.solver: Solver = (
            SpringSolver(rig.standard_cage) if rig.kind == "box" else self._elastic()
        )
        # A coarse cage is fatter than what it holds, and its tetrahedra bend less readily.
        self._softening = min(1, 1.5 / (1 + 8 * min(rig.cell / rig.size, 0.25)))
        self.asleep = True
        self._still_at, self._still_steps = self.rest, 0

    def drop(self, floor: float) -> None:
        """Springs tie a box to its rest place, so it too turns elastic in order to fall."""
        falling = self._elastic()
        falling.positions, falling.velocities = self.solver.positions, self.solver.velocities
        falling.gravity = -GRAVITY * self._rig.up
        falling.planes = [Plane(self._rig.up, floor / self._rig.size, _FLOOR_FRICTION)]
        self.solver, self.floor = falling, floor

    def step(
        self, preset: str, stiffness: float, retention: float, pinned: Mask, hand: Hand | None
    ) -> None:
        solver = self.solver
        solver.pinned, solver.hand = pinned, hand
        if isinstance(solver, SpringSolver):
            solver.stiffness, solver.retention = stiffness, retention
        elif isinstance(solver, ElasticSolver):
            young = PRESETS[preset].young * stiffness / DEFAULT_STIFFNESS * self._softening
            damping = -math.log(retention) / STEP
            solver.material = replace(PRESETS[preset], young=young, damping=damping)
        solver.step()
        self._resist_rocking()

        if np.abs(solver.positions - self._still_at).max() > _STILL or solver.recovering:
            self.wake()
        self._still_steps += 1
        if self._still_steps >= _STILL_STEPS:
            self._sleep()

    def kick(self, velocities: Doubles) -> None:
        self.solver.velocities = self.solver.velocities + velocities
        self.wake()

    def jiggle_velocities(self) -> Doubles:
        """Away from the middle for springs.

        An elastic body keeps its volume and would hardly show that, so it gets a slanting pat.
        """
        arms, up = self.solver.positions - self.solver.positions.mean(axis=0), self._rig.up
        if isinstance(self.solver, SpringSolver):
            return arms * (_JIGGLE_SPEED / np.abs(arms).max())
        heights = arms @ up
        outwards = arms - np.outer(heights, up)
        slant = np.array([0.7, 0.7, -2]) @ upright_axes(up)
        return _JIGGLE_SPEED * (outwards + np.outer(heights - heights.min(), slant))

    def wake(self) -> None:
        self.asleep = False
        self._still_at, self._still_steps = self.solver.positions, 0

    def _resist_rocking(self) -> None:
        """Damping spares rigid motion, so a body would rock on the floor for minutes."""
        solver = self.solver
        if self.floor is not None and np.abs(solver.velocities).max() < _ROCKING_SPEED:
            clearance = (solver.positions @ self._rig.up).min() - self.floor / self._rig.size
            if clearance < _STILL:
                solver.velocities = solver.velocities * _ROCKING_RETENTION

    def _sleep(self) -> None:
        self.asleep = True
        self.solver.velocities = np.zeros_like(self.rest)
        if self.floor is None and np.abs(self.solver.positions - self.rest).max() < _NEARLY_HOME:
            self.solver.positions = self.rest.copy()

    def _elastic(self) -> ElasticSolver:
        return ElasticSolver(self._rig.standard_cage, PRESETS["jelly"], heft=self._rig.heft)


@functools.cache
def compile_solver() -> None:
    """So that the first touch does not wait for it."""
    ElasticSolver(block_cage((1, 1, 1), 1), PRESETS["jelly"]).step()
