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
    Material,
    Plane,
    Solver,
    SpringSolver,
    block_cage,
    upright_axes,
)
from ...splats.arrays import Doubles, Mask
from .anatomy import Anatomy
from .placing import strays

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
    def __init__(self, anatomy: Anatomy) -> None:
        self._anatomy = anatomy
        self.rest = anatomy.standard_cage.vertices
        self.floor: float | None = None
        """A height along up, in the scene's units, once the body has been dropped."""
        self.solver: Solver = (
            SpringSolver(anatomy.standard_cage)
            if anatomy.kind == "box"
            else anatomy.elastic_solver()
        )
        self.asleep = True
        self._still_at, self._still_steps = self.rest, 0

    def drop(self, floor: float) -> None:
        """Springs tie a box to its rest place, so it too turns elastic in order to fall."""
        falling = self._anatomy.elastic_solver()
        falling.positions, falling.velocities = self.solver.positions, self.solver.velocities
        falling.gravity = -GRAVITY * self._anatomy.up
        falling.planes = [Plane(self._anatomy.up, floor / self._anatomy.size, _FLOOR_FRICTION)]
        self.solver, self.floor = falling, floor

    def step(
        self, preset: str, stiffness: float, retention: float, pinned: Mask, hand: Hand | None
    ) -> None:
        solver = self.solver
        solver.pinned, solver.hand = pinned, hand
        if isinstance(solver, SpringSolver):
            solver.stiffness, solver.retention = stiffness, retention
        elif isinstance(solver, ElasticSolver):
            modulus = stiffness / DEFAULT_STIFFNESS * self._anatomy.firmness
            solver.material = _material(preset, modulus, retention)
        solver.step()
        self._resist_rocking()

        if strays(solver.positions, self._still_at, _STILL) or solver.recovering:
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
        arms, up = self.solver.positions - self.solver.positions.mean(axis=0), self._anatomy.up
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
            clearance = (
                solver.positions @ self._anatomy.up
            ).min() - self.floor / self._anatomy.size
            if clearance < _STILL:
                solver.velocities = solver.velocities * _ROCKING_RETENTION

    def _sleep(self) -> None:
        self.asleep = True
        self.solver.velocities = np.zeros_like(self.rest)
        if self.floor is None and not strays(self.solver.positions, self.rest, _NEARLY_HOME):
            self.solver.positions = self.rest.copy()


@functools.lru_cache
def _material(preset: str, modulus: float, retention: float) -> Material:
    """`modulus` multiplies the preset's."""
    plain = PRESETS[preset]
    return replace(plain, young=plain.young * modulus, damping=-math.log(retention) / STEP)


@functools.cache
def compile_solver() -> None:
    """So that the first touch does not wait for it."""
    solver = ElasticSolver(block_cage((1, 1, 1), 1), PRESETS["jelly"])
    solver.step()
    strays(solver.positions, solver.cage.vertices, _STILL)
