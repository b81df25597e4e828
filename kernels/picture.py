"""The numbers that define the picture, for Numba and GLSL alike.

Projection turns a splat into a footprint: its centre (x, y) in pixels, `x_gain`, `shear`, `y_gain`
and `level`. At an offset (dx, dy) from the centre,

    v = y_gain · dy,  u = x_gain · dx - shear · v,  alpha = 2^(level - u² - v²) / 255,

so the splat is skipped outside the circle u² + v² = level.
"""

import math
from typing import NamedTuple

import numpy as np

from ..splats import Splats

BLUR = 0.3
"""Added to each footprint's variance, in square pixels."""
FRUSTUM_MARGIN = 1.3
"""The projection is linearised no farther out than this many half-pictures."""
MAX_ALPHA = 0.99
MAX_SIGMAS = 3.33
"""Where an opaque splat's alpha falls to 1/255."""
SPENT = 1 / 256
"""Blending ends where less light than this is left, which is under one step of an 8-bit channel."""
FALLOFF = 0.5 / math.log(2)
"""exp(-x / 2) = 2^(-FALLOFF x)"""
MAX_COLOUR = 15.99
"""Colours may exceed one; red and green travel as 4.12 fixed point."""
TINT = (1.0, 0.2, 0.9)
TINT_SHARE = 0.45
"""Selected splats are this much magenta, a hue that few captures have."""
TILE = 32
"""Splats are binned and sorted in square tiles, each blended as 8×8 blocks of 4×4 pixels."""

# The real spherical harmonics' constants above degree 0, in the order that files store them.
_SH_SQUARES = (
    (-3 / 4, 3 / 4, -3 / 4),
    (15 / 4, -15 / 4, 5 / 16, -15 / 4, 15 / 16),
    (-35 / 32, 105 / 4, -21 / 32, 7 / 16, -21 / 32, 105 / 16, -35 / 32),
)
SH_WEIGHTS = tuple(
    math.copysign(math.sqrt(abs(square) / math.pi), square)
    for degree in _SH_SQUARES
    for square in degree
)


class View(NamedTuple):
    """A camera in the splats' own frame, with the options that shape the picture."""

    eye: tuple[float, ...]
    right: tuple[float, ...]
    down: tuple[float, ...]
    forward: tuple[float, ...]
    background: tuple[float, ...]
    fx: float
    fy: float
    near: float
    width: int
    height: int
    antialiased: bool
    opacity_follows_volume: bool
    alpha: bool


def near_plane(splats: Splats) -> float:
    """A small share of the scene's size, so that units do not matter."""
    if not len(splats):
        return 1.0
    stride = max(1, len(splats) // 4096)
    positions = splats.positions[::stride].astype(np.float64)
    spread = np.median(np.linalg.norm(positions - np.median(positions, axis=0), axis=1))
    return 0.002 * float(spread + np.median(splats.scales[::stride].max(axis=1)))
