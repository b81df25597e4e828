"""The simplest solver: every vertex on a spring of its own."""

import numpy as np

from .cage import Cage
from .solver import STEP, Solver


class SpringSolver(Solver):
    """Pulls each vertex, of 1 kg, to its rest place."""

    def __init__(self, cage: Cage, *, stiffness: float = 180, retention: float = 0.92) -> None:
        super().__init__(cage)
        self.stiffness = stiffness
        """N/m."""
        self.retention = retention
        """The share of its velocity that a vertex keeps over a step."""

    def step(self) -> None:
        pull = self.stiffness * (self.cage.vertices - self.positions)
        velocities = self.retention * (self.velocities + pull * STEP)
        velocities[self.pinned] = 0
        if (hand := self.hand) is not None:
            # The smallest change of velocity that brings the held point to the hand.
            missing = (hand.target - hand.mean(self.positions)) / STEP - hand.mean(velocities)
            shares = hand.weights / (hand.weights @ hand.weights)
            velocities[hand.vertices] += np.outer(shares, missing)
        self.velocities = velocities
        self.positions = self.positions + velocities * STEP
