"""The one plane that a whole scene stands on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...splats import Splats
from ...splats.arrays import Doubles, Floats, Mask
from ..view.framing import Sphere, bulk_sphere
from .planes import Plane, Slab, find_planes, settle
from .voxels import Voxels, most_crowded, solid_positions, voxelise

UPRIGHT = 0.64
"""The cosine of the largest tilt, about 50°, at which the stated up axis still counts as right."""
_BLURRED_VOXEL_SPLATS = 400
_MOST_ZOOMS = 3


class Survey(NamedTuple):
    """A whole scene at a glance."""

    positions: Floats
    """Of the solid splats that are shown."""
    voxels: Voxels
    planes: list[Plane]
    ground: Slab | None
    up: Doubles
    """As stated, unless the ground shows that to be wrong."""


def find_ground(splats: Splats, up: ArrayLike, *, hidden: Mask | None = None) -> Plane | None:
    """The scene's floor or table top, if it has one. `up` only settles doubtful cases."""
    scene = closer_look(survey(splats, up, hidden))
    return scene.ground and scene.ground.plane


def survey(splats: Splats, up: ArrayLike, hidden: Mask | None) -> Survey:
    """Looks at the bulk of a scene, with room for a ground that was captured more thinly."""
    up = np.asarray(up) / np.linalg.norm(np.asarray(up))
    centre, radius = bulk_sphere(splats, None if hidden is None else ~hidden)
    return _survey_of(solid_positions(splats, hidden), Sphere(centre, 1.3 * radius), up)


def closer_look(scene: Survey) -> Survey:
    """In a landscape one voxel holds a whole bush: zooms in on the best-captured part."""
    for _ in range(_MOST_ZOOMS):
        voxels = scene.voxels
        if voxels.stride * np.sum(voxels.counts**2) <= _BLURRED_VOXEL_SPLATS * voxels.counts.sum():
            break
        window = Sphere(most_crowded(voxels, voxels.counts), voxels.window.radius / 2.5)
        closer = _survey_of(scene.positions, window, scene.up)
        if not (closer.ground and closer.ground.plane.normal @ scene.up > UPRIGHT):
            break
        scene = closer
    return scene


def _survey_of(positions: Floats, window: Sphere, up: Doubles) -> Survey:
    voxels = voxelise(positions, window)
    planes = find_planes(voxels, up)
    sides = planes + [plane.flipped() for plane in planes]
    scores = [_likeness(plane, voxels, up) for plane in sides]
    if not any(scores):
        return Survey(positions, voxels, planes, None, up)
    ground = settle(sides[np.argmax(scores)], voxels)
    normal = ground.plane.normal
    return Survey(positions, voxels, planes, ground, up if normal @ up > UPRIGHT else normal)


def _likeness(plane: Plane, voxels: Voxels, up: Doubles) -> float:
    """A ground is large, has little under it, faces up, and reaches out round what it carries."""
    heights = plane.heights(voxels.points) / voxels.size
    above = (heights > 3) & (voxels.counts > 1)
    area, under = np.count_nonzero(np.abs(heights) < 1), np.count_nonzero(heights < -3)
    upright, loaded = plane.normal @ up > UPRIGHT, np.count_nonzero(above) > 0.01 * area
    openness = area / (area + under + 1)
    if loaded:
        feet = voxels.points[above & (heights <= np.quantile(heights[above], 0.2))]
        if plane.surrounds(voxels, feet) and (upright or openness > 0.7):
            return area * openness * (1 if upright else 0.2)
    return area * (0.5 if loaded else 0.1) if upright and openness > 0.7 else 0
