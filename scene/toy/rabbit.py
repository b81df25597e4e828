"""A vinyl rabbit with a bow tie and a carrot, modelled with Y up, facing +Z, sitting on y = 0."""

import numpy as np

from ...splats.arrays import Doubles
from .parts import Part, over, ramp
from .shapes import Blob, curl, turn

COAT = (0.66, 0.5, 1.0)
CREAM = (1.0, 0.96, 0.91)
WHITE = (1.0, 1.0, 1.0)
PINK = (1.0, 0.62, 0.74)
ROSE = (1.0, 0.38, 0.55)
WINE = (0.4, 0.05, 0.16)
PLUM = (0.1, 0.04, 0.16)
BLUE = (0.25, 0.6, 1.0)
RED = (1.0, 0.22, 0.27)
BUTTER = (1.0, 0.92, 0.6)
ORANGE = (1.0, 0.55, 0.08)
RUST = (0.88, 0.33, 0.03)
GREEN = (0.36, 0.85, 0.25)

SIDES = (-1, 1)
HEAD = Blob((0.51, 0.41, 0.42), (0, 1.16, 0.02), taper=-0.15)
BODY = Blob((0.39, 0.45, 0.35), (0, 0.45, 0), taper=-0.26)


def rabbit() -> list[Part]:
    """Every part of the toy."""
    return [
        Part(HEAD, _head_paint, 0.0105),
        Part(BODY, _body_paint),
        Part(Blob((0.15, 0.15, 0.15), (0, 0.24, -0.42)), CREAM, gloss=0.4),
        *_ears(),
        *_eyes(),
        *_muzzle(),
        *_arms(),
        *_legs(),
        *_bow_tie(),
        *_carrot(),
    ]


def _oval(x: Doubles, y: Doubles, width: float, height: float, blur: float = 0.06) -> Doubles:
    """One inside an oval round x = y = 0, and zero outside."""
    return ramp(np.hypot(x / width, y / height), 1 + blur, 1 - blur)


def _head_paint(x: Doubles, y: Doubles, z: Doubles) -> Doubles:
    front = ramp(z, 0, 0.2)
    muzzle = _oval(x, y + 0.52, 0.43, 0.43)
    blush = _oval(np.abs(x) - 0.63, y + 0.29, 0.16, 0.125, blur=0.6)
    return over(over(COAT, CREAM, muzzle * front), (1, 0.52, 0.72), blush * front)


def _body_paint(x: Doubles, y: Doubles, z: Doubles) -> Doubles:
    return over(COAT, CREAM, _oval(x, y + 0.05, 0.62, 0.64) * ramp(z, 0, 0.2))


def _ears() -> list[Part]:
    """One stands up, and the other has flopped over."""

    def hollowed(points: Doubles) -> Doubles:
        points[..., 2] += 2.4 * points[..., 0] ** 2
        return points

    def upright(points: Doubles) -> Doubles:
        return curl(hollowed(points), -0.2, 2, 90)

    def flopped(points: Doubles) -> Doubles:
        return curl(hollowed(points), 0.02, 0.2, 105)

    def paint(x: Doubles, y: Doubles, z: Doubles) -> Doubles:
        pinks = over(PINK, ROSE, 0.45 * _oval(x, y, 0.3, 0.45, blur=0.9))
        return over(COAT, pinks, _oval(x, y - 0.08, 0.6, 0.74) * (z > 0))

    radii = (0.16, 0.56, 0.075)
    return [
        Part(Blob(radii, (-0.29, 1.82, -0.03), 0.22, upright, (-4, -6, 15)), paint, 0.0105),
        Part(Blob(radii, (0.3, 1.83, -0.04), 0.22, flopped, (6, 28, -16)), paint, 0.0105),
    ]


def _eyes() -> list[Part]:
    def paint(x: Doubles, y: Doubles, _: Doubles) -> Doubles:
        iris = _oval(x, y, 0.84, 0.84, 0.1) * (1 - _oval(x, y - 0.2, 0.72, 0.72, 0.25))
        glints = _oval(x + 0.26, y - 0.42, 0.34, 0.28) + _oval(x - 0.36, y + 0.2, 0.15, 0.12, 0.15)
        return over(over(PLUM, BLUE, iris * ramp(y, 0.1, -0.55)), WHITE, glints)

    parts = []
    for side in SIDES:
        centre = HEAD.towards(0.44 * side, 0.04, 1, depth=0.008)
        eye = Blob((0.078, 0.096, 0.034), centre, degrees=(-11, 20 * side, 0))
        parts.append(Part(eye, paint, 0.0036, gloss=0.2, glow=1))
    return parts


def _muzzle() -> list[Part]:
    def mouth_paint(x: Doubles, y: Doubles, _: Doubles) -> Doubles:
        return over(WINE, ROSE, _oval(x, y + 0.85, 0.68, 0.68, 0.1))

    nose = Blob((0.048, 0.034, 0.034), HEAD.towards(0, -0.15, 1, depth=-0.035), taper=0.45)
    mouth = Blob((0.066, 0.082, 0.022), HEAD.towards(0, -0.52, 1, depth=0.004), degrees=(22, 0, 0))
    parts = [Part(nose, ROSE, 0.0045), Part(mouth, mouth_paint, 0.0048, gloss=0.2, glow=0.6)]
    for side in SIDES:
        cheek = Blob((0.08, 0.058, 0.055), HEAD.towards(0.13 * side, -0.3, 1, depth=0.008))
        tooth = Blob((0.019, 0.03, 0.01), (0.016 * side, 0.99, 0.45), degrees=(12, 0, 0))
        parts += [Part(cheek, CREAM, 0.0065, glow=0.25), Part(tooth, WHITE, 0.004, glow=0.7)]
    return parts


def _arms() -> list[Part]:
    """One waves, and the other holds the carrot."""

    def paint(_: Doubles, y: Doubles, __: Doubles) -> Doubles:
        return over(COAT, CREAM, ramp(y, 0.44, 0.52))

    waving = Blob((0.1, 0.28, 0.095), (0.43, 0.71, 0.08), 0.22, degrees=(14, 0, -64))
    holding = Blob((0.1, 0.27, 0.095), (-0.39, 0.58, 0.16), 0.22, degrees=(36, 0, 100))
    return [Part(waving, paint, 0.01), Part(holding, paint, 0.01)]


def _legs() -> list[Part]:
    """The feet point up, to show their pads."""

    def sole_paint(x: Doubles, y: Doubles, z: Doubles) -> Doubles:
        pads = _oval(x, y + 0.25, 0.48, 0.4) + _oval(x, y - 0.62, 0.19, 0.16, 0.12)
        pads += _oval(np.abs(x) - 0.48, y - 0.42, 0.18, 0.15, 0.12)
        return over(over(COAT, CREAM, ramp(z, 0.15, 0.3)), PINK, pads * (z > 0))

    parts = []
    for side in SIDES:
        leg = Blob((0.165, 0.16, 0.3), (0.25 * side, 0.16, 0.12), degrees=(0, 20 * side, 0))
        centre, degrees = (0.37 * side, 0.19, 0.41), (-16, 16 * side, -10 * side)
        foot = Blob((0.135, 0.19, 0.085), centre, 0.14, degrees=degrees)
        parts += [Part(leg, COAT), Part(foot, sole_paint, 0.0078, gloss=0.6)]
    return parts


def _bow_tie() -> list[Part]:
    def ring(points: Doubles) -> Doubles:
        upright = curl(points, -1, 0.24, 720)
        return np.subtract(upright, (0, -1, 0.24)) @ turn((0, 0, 90))

    def dots(x: Doubles, y: Doubles, _: Doubles) -> Doubles:
        return over(RED, BUTTER, ramp(np.cos(5.5 * x) * np.cos(6.5 * (y - 0.1)), 0.55, 0.75))

    collar = Blob((0.06, 1, 0.06), (0, 0.765, 0.01), mould=ring, degrees=(0, 180, 0))
    knot = Blob((0.055, 0.06, 0.055), (0, 0.725, 0.33))
    parts = [Part(collar, RED, 0.011), Part(knot, RED, 0.0075)]
    for side in SIDES:
        centre, degrees = (0.12 * side, 0.715, 0.32), (0, 8 * side, -96 * side)
        parts.append(Part(Blob((0.075, 0.11, 0.045), centre, 0.55, degrees=degrees), dots, 0.006))
    return parts


def _carrot() -> list[Part]:
    def paint(x: Doubles, y: Doubles, z: Doubles) -> Doubles:
        grooves = ramp(np.sin(21 * y + x), 0.7, 1) * ramp(np.sin(10.5 * y + 2 * x + z), -0.4, 0.3)
        return over(ORANGE, RUST, 0.8 * grooves * ramp(y, 0.85, 0.7))

    root = Blob((0.072, 0.27, 0.072), (-0.625, 0.64, 0.29), 0.62, degrees=(4, 0, 18))
    parts = [Part(root, paint, 0.008)]
    for degrees in ((8, 0, 52), (-10, 0, 20), (24, 0, -6)):
        centre = root.towards(0, 1, 0) + turn(degrees) @ (0, 0.1, 0)
        parts.append(Part(Blob((0.04, 0.14, 0.022), centre, 0.55, degrees=degrees), GREEN, 0.0075))
    return parts
