"""What is under a pixel."""

from typing import NamedTuple

import numpy as np

from ..splats import Binding, Camera, Pose, Splats
from ..splats.arrays import Doubles, Mask


class Hit(NamedTuple):
    """The visible surface under a pixel. Points are in the frame of `Splats.positions`."""

    splat: int
    point: Doubles
    """On the pixel's ray, in the current pose."""
    depth: float
    """Of `point`, along the camera's forward axis."""


def pick(
    splats: Splats,
    camera: Camera,
    x: float,
    y: float,
    *,
    binding: Binding | None = None,
    pose: Pose | None = None,
    hidden: Mask | None = None,
) -> Hit | None:
    """The surface seen at pixel coordinates (x, y), or None over the background."""
    camera = camera.relative_to(splats.origin)
    pixels, depths = camera.project(splats.positions)
    near = (np.abs(pixels - (x, y)).max(axis=1) < 4) & (depths > 0) & (splats.opacities > 0.3)
    found = np.flatnonzero(near if hidden is None else near & ~hidden)
    if not len(found):
        return None
    splat = int(found[depths[found].argmin()])
    return Hit(splat, camera.unproject(x, y, depths[splat]), float(depths[splat]))
