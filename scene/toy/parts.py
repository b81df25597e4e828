"""A painted shape, and the ways of mixing paint."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...splats.arrays import Doubles
from .shapes import Blob, Discs, Vector

Paint = Vector | Callable[[Doubles, Doubles, Doubles], Doubles]
"""One colour, or colours (n, 3) as a function of x, y and z on the shape's unit sphere."""


class Part(NamedTuple):
    """One piece of the scene."""

    shape: Blob
    paint: Paint
    spacing: float = 0.012
    """Between its discs."""
    gloss: float = 1
    glow: float = 0
    """From 0 to 1: how far it ignores the lighting."""


class Coat(NamedTuple):
    """The painted discs of a part, before they are lit."""

    positions: Doubles
    normals: Doubles
    paints: Doubles
    finishes: Doubles
    """(n, 4) spacing, gloss, glow and opacity."""


def coat(part: Part, discs: Discs, solids: list[Part]) -> Coat:
    """Paints the discs that no other solid buries, and a margin that keeps the joins closed."""
    keep = np.ones(len(discs.positions), bool)
    for other in solids:
        apart = math.dist(part.shape.centre, other.shape.centre)
        if other is not part and apart < max(part.shape.radii) + max(other.shape.radii):
            keep &= ~other.shape.buries(discs.positions, part.spacing)
    positions, normals, unit_points = (column[keep] for column in discs)
    paints = part.paint(*unit_points.T) if callable(part.paint) else part.paint
    finishes = np.tile([part.spacing, part.gloss, part.glow, 0.99], (len(positions), 1))
    return Coat(positions, normals, np.broadcast_to(paints, positions.shape), finishes)


def ramp(values: NDArray[Any], start: float, end: float) -> NDArray[Any]:
    """A smooth step from 0 at `start` to 1 at `end`."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def over(below: ArrayLike, colour: ArrayLike, cover: Doubles) -> Doubles:
    """Colours (n, 3) with `colour` laid on top, where `cover` (n,) is 1."""
    return np.asarray(below) + cover[:, None] * np.subtract(colour, below)
