"""Bakes studio light into discs: soft shadows into their colour, and gloss into their SH."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...splats.arrays import Doubles, Floats
from ...splats.sh import SH_C0, sh_basis
from .parts import ramp
from .shapes import unit

_KEY = unit((-0.5, 0.8, 0.75)).astype(np.float32)
_BACK = unit((0.7, 0.55, -0.65)).astype(np.float32)
_KEY_COLOUR = (0.6, 0.56, 0.46)
_BACK_COLOUR = (0.34, 0.33, 0.36)
_SKY_COLOUR = (0.46, 0.46, 0.56)
_BOUNCE_COLOUR = (0.66, 0.54, 0.54)

# SH cannot hold a sharp highlight, so the broad one is boosted on a few small spots of the surface.
_KEY_GLINTS = unit([(-0.45, 0.6, 0.75), (-0.8, 0.6, -0.1)]).astype(np.float32)
_BACK_GLINTS = unit([(0.3, 0.5, -0.85), (0.85, 0.5, 0.0)]).astype(np.float32)

# Functions of the angle to one axis, as weights of the Legendre polynomials of degree 0 to 3.
_HIGHLIGHT = (0.075, 0.22, 0.34, 0.365)
"""About the narrowest lobe that degree 3 can hold, with a peak of one."""
_GLINT = (0.1875, 0.1875, 0.3125, 0.3125)
"""A lobe that never goes below zero, so that a glint seen from aside is no dark spot."""
_FRESNEL = (2, -3.6, 2, -0.4)
"""(1 - cos)³."""


class Occluder(NamedTuple):
    """An ellipsoid that stands in for a part when shadows are cast."""

    centre: Floats
    axes: Floats
    """(3, 3), one in each row."""
    radii: Floats
    own_discs: slice

    @classmethod
    def around(cls, surface: Doubles, own_discs: slice) -> "Occluder":
        points = surface.astype(np.float32)
        centre = points.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(points.T, dtype=np.float32))
        return cls(centre, axes.T, np.sqrt(3 * variances), own_discs)


def visibility(positions: Floats, normals: Floats, occluders: list[Occluder]) -> Floats:
    """(3, n) shares of the ambient, key and back light that reach each disc."""
    points, normals = np.ascontiguousarray(positions.T), np.ascontiguousarray(normals.T)
    reaching = np.ones_like(points)
    for centre, axes, radii, own_discs in occluders:
        # Space is stretched until the occluder is the unit sphere.
        to_sphere = axes / radii[:, None]
        towards = to_sphere @ (centre[:, None] - points)
        squared = np.maximum(_dot(towards, towards), 1)
        tilted = (axes * radii[:, None]) @ normals
        facing = _dot(towards, tilted) / np.sqrt(squared * _dot(tilted, tilted))
        passing = [1 - 0.9 * np.clip(facing + 0.3 / squared, 0, 1) / squared]
        for light in (_KEY, _BACK):
            along = np.maximum(unit(to_sphere @ light) @ towards, 0)
            miss = np.sqrt(np.maximum(squared - along * along, 0))
            passing.append(ramp((miss - 1) / (0.25 * along + 0.02), -1, 1))
        for row, share in zip(reaching, passing, strict=True):
            share[own_discs] = 1
            row *= share
    return reaching


def shade(paints: Floats, normals: Floats, reaching: Floats, glow: Floats) -> Doubles:
    """Matte colours (n, 3). Light in shadow has bounced off the paint, and so is more colourful."""
    ambient, key, back = reaching
    skyward = 0.5 + 0.5 * normals[:, 1]
    strengths = [
        ambient * skyward,
        ambient * (1 - skyward),
        key * np.maximum(0.85 * (normals @ _KEY) + 0.15, 0),
        back * np.maximum(normals @ _BACK, 0),
    ]
    light = np.transpose(strengths) @ [_SKY_COLOUR, _BOUNCE_COLOUR, _KEY_COLOUR, _BACK_COLOUR]
    light *= 1 - (0.75 * (1 - ambient) * skyward**4)[:, None]  # Deepens the contact shadow.
    light += (1 - ambient)[:, None] * paints * paints * paints * (0.4, 0.26, 0.28)
    light += glow[:, None] * (1 - light)
    return paints * np.sqrt(light)  # Near enough to sRGB's curve.


def harmonics(
    colours: Doubles, normals: Floats, reaching: Floats, gloss: Floats, to_file: Floats
) -> Floats:
    """(n, 16, 3) coefficients: the matte colours, two moving highlights and a sheen at the rim."""
    ambient, key, back = reaching * gloss
    shine = _lobe(normals * to_file, 0.16 * np.outer(ambient, _FRESNEL))
    for light, share, halfway_normals in ((_KEY, key, _KEY_GLINTS), (_BACK, back, _BACK_GLINTS)):
        cosines = normals @ light
        glint = ramp((halfway_normals @ normals.T).max(axis=0), 0.982, 0.994)
        weights = 0.38 * np.array(_HIGHLIGHT) + 0.5 * np.outer(glint, _GLINT)
        mirrored = 2 * cosines[:, None] * normals - light
        shine += _lobe(mirrored * to_file, weights * (share * ramp(cosines, 0, 0.5))[:, None])
    # Shine fades towards white, so that it does not clip on pale paint.
    sh = shine[:, :, None] * (1.25 - colours).astype(np.float32)[:, None]
    sh[:, 0] += (colours - 0.5) / SH_C0
    return sh


def _lobe(axes: Floats, legendre_weights: Doubles) -> Floats:
    """(n, 16) coefficients of a lobe that is seen from along `axes`, by the addition theorem."""
    orders = 2 * np.arange(4) + 1
    weights = (legendre_weights * (4 * np.pi / orders)).astype(np.float32)
    return sh_basis(-axes, 3) * np.repeat(weights, orders, axis=1)


def _dot(first: ArrayLike, second: ArrayLike) -> Floats:
    return np.einsum("in,in->n", np.asarray(first), np.asarray(second))
