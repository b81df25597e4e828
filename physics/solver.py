"""What every solver has in common."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..splats.arrays import Doubles, Indices, Mask
from ..splats.errors import JellysplatError
from .cage import Cage

STEP = 1 / 60
"""Seconds. Solvers always advance by this much, whatever the frame rate."""


class Hand(NamedTuple):
    """Pulls the weighted mean of some vertices to a target. What it holds is free to turn."""

    vertices: Indices
    """None of them pinned."""
    weights: Doubles
    """They sum to one."""
    target: Doubles
    """(3,): where the mean should be at the end of the next step."""

    def mean(self, values: Doubles) -> Doubles:
        return self.weights @ values[self.vertices]


class Plane(NamedTuple):
    """A floor or a wall. Vertices stay where `normal` · x ≥ `height`."""

    normal: ArrayLike
    """A unit vector."""
    height: float = 0
    friction: float = 0


class Solver(ABC):
    """Moves a cage's vertices. Its attributes may be changed between steps.

    A step makes new arrays, so `positions` can be kept without a copy.
    """

    def __init__(self, cage: Cage, *, pinned: ArrayLike | None = None) -> None:
        self.cage = cage
        self.positions: Doubles = cage.vertices.copy()
        """(v, 3), in the cage's order."""
        self.velocities: Doubles = np.zeros_like(self.positions)
        count = len(self.positions)
        self.pinned: Mask = np.zeros(count, bool) if pinned is None else np.array(pinned, bool)
        """(v,): the vertices that stay where they are."""
        if self.pinned.shape != (count,):
            raise JellysplatError(f"pinned needs one bool for each of the {count} vertices")
        self.hand: Hand | None = None

    @property
    def masses(self) -> Doubles:
        """(v,) kg."""
        return np.ones(len(self.positions))

    @property
    def recovering(self) -> bool:
        """Whether the body will move again by itself, even if it is still now."""
        return False

    @abstractmethod
    def step(self) -> None:
        """Advance by `STEP`."""
