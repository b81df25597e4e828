"""Spherical harmonics, in the order and with the signs that splat trainers use."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Doubles, Floats

SH_C0 = 0.28209479177387814
"""The constant basis function: a splat's base colour is 0.5 + SH_C0 * sh[0]."""


def sh_basis(directions: ArrayLike, degree: int) -> NDArray[Any]:
    """The basis (..., (degree + 1)²) at unit `directions` (..., 3), in their precision."""
    x, y, z = np.moveaxis(np.asarray(directions), -1, 0)
    terms = [SH_C0 + 0 * x]
    for band in range(1, degree + 1):
        terms += _band(band, x, y, z)
    return np.stack(terms, axis=-1)


def rotate_sh(sh: Floats, rotations: ArrayLike) -> Floats:
    """Coefficients (n, terms, 3) that show along R d what `sh` shows along d.

    `rotations` is one matrix R (3, 3), or one for each splat (n, 3, 3). A mirror works too.
    """
    rotated = sh.copy()
    matrices = np.asarray(rotations, np.float32).reshape(-1, 3, 3)
    for band in range(1, math.isqrt(sh.shape[1])):
        # A band is closed under rotation: sample it along Rᵀ d, and fit it again along d.
        directions, fit = _probes(band)
        turned = (matrices[:, :, axis] @ directions.T.astype(np.float32) for axis in range(3))
        samples = np.stack(_band(band, *turned), axis=-1)
        terms = slice(band**2, (band + 1) ** 2)
        rotated[:, terms] = fit.astype(np.float32) @ samples @ sh[:, terms]
    return rotated


def _band(band: int, x: NDArray[Any], y: NDArray[Any], z: NDArray[Any]) -> list[NDArray[Any]]:
    def norm(numerator: int, denominator: int) -> float:
        return math.sqrt(numerator / denominator / math.pi)

    if band == 1:
        return [-norm(3, 4) * y, norm(3, 4) * z, -norm(3, 4) * x]
    xx, yy, zz = x * x, y * y, z * z
    if band == 2:
        return [
            norm(15, 4) * x * y,
            -norm(15, 4) * y * z,
            norm(5, 16) * (2 * zz - xx - yy),
            -norm(15, 4) * x * z,
            norm(15, 16) * (xx - yy),
        ]
    return [
        -norm(35, 32) * y * (3 * xx - yy),
        norm(105, 4) * x * y * z,
        -norm(21, 32) * y * (4 * zz - xx - yy),
        norm(7, 16) * z * (2 * zz - 3 * xx - 3 * yy),
        -norm(21, 32) * x * (4 * zz - xx - yy),
        norm(105, 16) * z * (xx - yy),
        -norm(35, 32) * x * (xx - 3 * yy),
    ]


@functools.cache
def _probes(band: int) -> tuple[Doubles, Doubles]:
    """Directions spread over a hemisphere, and the matrix from values there to coefficients."""
    steps = np.arange(2 * band + 4) + 0.5
    z, angles = steps / len(steps), steps * math.pi * (3 - math.sqrt(5))
    x, y = np.sqrt(1 - z * z) * (np.cos(angles), np.sin(angles))
    return np.stack([x, y, z], axis=1), np.linalg.pinv(np.stack(_band(band, x, y, z), axis=1))
