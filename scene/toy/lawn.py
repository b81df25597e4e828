"""A round lawn with daisies, which fades out at its edge."""

import math

import numpy as np

from .parts import Coat, Part, over, ramp
from .shapes import Blob, turn

_RADIUS = 1.35
_SPACING = 0.02
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_GRASS, _MOWN_GRASS, _EDGE_GRASS = (0.4, 0.78, 0.38), (0.48, 0.84, 0.4), (0.16, 0.55, 0.42)
_PETALS = 6
_PETAL_COLOURS = ((1, 1, 0.97), (1, 0.7, 0.8), (1, 1, 0.97))


def turf() -> Coat:
    """The ground: discs on a sunflower spiral, mown in stripes."""
    count = int(math.pi * (_RADIUS / _SPACING) ** 2)
    reach, angles = np.sqrt((np.arange(count) + 0.5) / count), np.arange(count) * _GOLDEN_ANGLE
    x, z = _RADIUS * reach * np.cos(angles), _RADIUS * reach * np.sin(angles)
    stripes = over(_GRASS, _MOWN_GRASS, ramp(np.sin(11 * (x + 0.6 * z)), -0.4, 0.4))
    finishes = np.tile([_SPACING, 0, 0, 0], (count, 1))
    finishes[:, 3] = ramp(reach, 1.02, 0.78) ** 3
    return Coat(
        np.stack([x, np.zeros(count), z], axis=1),
        np.tile([0.0, 1, 0], (count, 1)),
        over(stripes, _EDGE_GRASS, ramp(reach, 0.5, 1.05)),
        finishes,
    )


def daisies() -> list[Part]:
    """Flowers that lie flat, so that they read as part of the ground."""
    parts = []
    for index in range(9):
        size = 0.8 + 0.2 * (index * 2 % 3)
        bearing = 20 + math.degrees(index * _GOLDEN_ANGLE)
        centre = turn((0, bearing, 0)) @ (0, 0.02, 0.78 + 0.03 * index)
        heart = Blob((0.024 * size, 0.016, 0.024 * size), np.add(centre, (0, 0.008, 0)))
        parts.append(Part(heart, (1, 0.78, 0.15), 0.008, gloss=0.3))
        for petal in range(_PETALS):
            degrees = (86, 17 * index + 360 * petal / _PETALS, 0)
            middle = centre + turn(degrees) @ (0, 0.048 * size, 0)
            shape = Blob((0.02 * size, 0.034 * size, 0.007), middle, 0.3, None, degrees)
            parts.append(Part(shape, _PETAL_COLOURS[index % 3], 0.008, gloss=0, glow=0.5))
    return parts
