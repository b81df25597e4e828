"""What is under a pixel."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..splats import Binding, Camera, Pose, Splats
from ..splats.arrays import Doubles, Mask
from .tracing import Patch, candidates, trace
from .view.framing import distances, is_solid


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
    patch = Patch(float(x), float(y), 1.0, 1, 1)
    among = candidates(splats, camera, patch, binding, pose, hidden)
    found, depths = trace(splats, camera, patch, among, binding, pose)
    splat, depth = int(found.item()), float(depths.item())
    return Hit(splat, camera.unproject(x, y, depth), depth) if splat >= 0 else None


def nearest_splat(splats: Splats, point: ArrayLike, *, hidden: Mask | None = None) -> int | None:
    """The solid splat nearest to a point in the frame of `Splats.positions`, if any is shown."""
    shown = np.arange(len(splats)) if hidden is None else np.flatnonzero(~hidden)
    solid = shown[is_solid(splats.opacities[shown])]
    gaps = distances(splats.positions.take(solid, axis=0), np.asarray(point, np.float64))
    return int(solid[gaps.argmin()]) if len(solid) else None
