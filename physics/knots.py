"""Undoes the knots that elasticity cannot.

Tetrahedra that have been inside out can come right again wound twice round an edge, which is a
stable shape. So a body that was inverted, and stays strained although nothing holds it, is eased
into its rest shape.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..splats.arrays import Doubles
from .rigid import rigid_fit
from .solver import Plane, Solver

_COLLAPSED = 0.02
_CALM_VOLUME = 0.85
_CALM_STIFFENING = 1.25
_PATIENCE = 45
_PATIENCE_AFTER_A_GRAB = 150
"""Steps. A hard pull should be seen to swing out by itself."""
_EASING_STEPS = 20
_PIN_SLACK = 0.01
"""A share of the body's length."""


class Strain(NamedTuple):
    """The worst that any tetrahedron met during a step."""

    stiffening: float
    least_volume: float


class Untangler:
    def __init__(self) -> None:
        self.busy = False
        """Whether it is waiting to see if the body recovers by itself, or is easing it."""
        self._suspect = False
        self._steps, self._patience = 0, _PATIENCE

    def after_step(
        self, solver: Solver, strain: Strain, shares: Doubles, planes: Sequence[Plane]
    ) -> None:
        """`shares` (v,) are those of the mass."""
        calm = strain.least_volume > _CALM_VOLUME and strain.stiffening < _CALM_STIFFENING
        if calm and self._steps <= self._patience:
            self._suspect, self._patience = False, _PATIENCE
        if solver.hand is not None:
            self._patience = _PATIENCE_AFTER_A_GRAB
        self._suspect |= strain.least_volume < _COLLAPSED
        shape = self._rest_shape(solver, shares) if self._suspect and solver.hand is None else None
        self.busy = shape is not None and self._patience <= _PATIENCE_AFTER_A_GRAB
        if shape is None:
            self._steps = 0
            return
        self._steps += 1
        if self._steps > self._patience:
            self._ease(solver, shape, shares, planes)

    def _ease(
        self, solver: Solver, shape: Doubles, shares: Doubles, planes: Sequence[Plane]
    ) -> None:
        pinned = solver.pinned.any()
        for plane in () if pinned else planes:
            normal = np.asarray(plane.normal)
            shape = shape + normal * max(0, plane.height - (shape @ normal).min())
        progress = (self._steps - self._patience) / _EASING_STEPS
        blend = progress**2 * (~solver.pinned & (shares > 0))[:, None]
        drift = 0 if pinned else shares @ solver.velocities
        solver.positions = solver.positions + blend * (shape - solver.positions)
        solver.velocities = solver.velocities + blend * (drift - solver.velocities)
        if progress == 1:
            # A body that its own weight crushes again must not heave for ever.
            self._suspect, self._steps, self._patience = False, 0, 4 * self._patience

    @staticmethod
    def _rest_shape(solver: Solver, shares: Doubles) -> Doubles | None:
        """Where the body would rest, or None if pins hold it in a pose."""
        rest, pinned = solver.cage.vertices, solver.pinned
        shape = rigid_fit(rest, solver.positions, shares + 1e6 * pinned)
        slack = _PIN_SLACK * np.ptp(rest, axis=0).max()
        return shape if np.abs(shape - solver.positions)[pinned].max(initial=0) < slack else None
