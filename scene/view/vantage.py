"""A side from which the subject can be seen, in a room or a garden full of things in the way."""

from dataclasses import replace

import numpy as np

from ...splats import Splats
from ...splats.arrays import Doubles
from .framing import spread_sample
from .orbit import Orbit, Vector

_SAMPLE_SIZE = 100_000
_GRID = 12
_CLEAR_ENOUGH = 0.05
_TURNS = (0, *(side * degrees for degrees in range(30, 180, 30) for side in (1, -1)), 180)
_LIFTS = (0, 20, 40)
_LIFTS_FROM_BELOW = (-35, -60)
# The sine of the lowest angle above a ground that is upside down, and above one on its side.
_OVER_CEILING, _OVER_WALL = 0.3, 0.65
# Of the view's distance: the subject's ball, with some room for what it stands on.
_SUBJECT_REACH = 0.35


def clearest(view: Orbit, splats: Splats, ground: Vector | None = None) -> Orbit:
    """The view nearest to this one, round the same target, that has little in the way.

    `ground` is the normal of a ground that does not face up. The view then looks down on it.
    """
    sample = spread_sample(len(splats), _SAMPLE_SIZE)
    offsets = (splats.origin - view.target + splats.positions[sample]) / view.distance
    reach = np.linalg.norm(offsets, axis=1)
    between = (reach > _SUBJECT_REACH) & (reach < 1.1)
    others = sample[between]
    sides = np.sort(splats.scales[others].astype(np.float64), axis=1)[:, 1:] / view.distance
    areas = (
        2
        * np.pi
        * sides.prod(axis=1)
        * splats.opacities[others]
        * max(1, len(splats) / _SAMPLE_SIZE)
    )

    best, least = view, np.inf
    for candidate in _candidates(view, ground):
        blocked = _blocked(candidate, offsets[between], areas)
        if blocked < _CLEAR_ENOUGH:
            return candidate
        if blocked < least:
            best, least = candidate, blocked
    return best


def _candidates(view: Orbit, ground: Vector | None) -> list[Orbit]:
    lifts = _LIFTS if ground is None else _LIFTS + _LIFTS_FROM_BELOW
    views = [view.orbited(turn, lift) for lift in lifts for turn in _TURNS]
    if ground is None:
        return views
    lowest = _OVER_CEILING if np.dot(ground, view.up) < -0.9 else _OVER_WALL
    return [each for each in views if -each.rotation[:, 2] @ ground > lowest]


def _blocked(view: Orbit, offsets: Doubles, areas: Doubles) -> float:
    """The share of the picture that these splats cover in front of the target."""
    camera = replace(view, target=(0, 0, 0), distance=1).camera(_GRID, _GRID)
    pixels, depths = camera.project(offsets)
    ahead = (depths > 0) & (depths < 1 - _SUBJECT_REACH)
    covers = areas[ahead] * (camera.fx / depths[ahead]) ** 2
    thickness = np.histogramdd(pixels[ahead], _GRID, [(0, _GRID)] * 2, weights=covers)[0]
    return float(1 - np.exp(-thickness).mean())
