"""Selects splats by where they are on the screen, or by size and opacity."""

import math

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from ..splats import Binding, Camera, JellysplatError, Pose, Splats
from ..splats.arrays import Floats, Mask
from .view.framing import bulk_sphere

_MOST_RAYS = 200_000
_SKIN = 0.015
"""A captured surface is several splats thick: this share of its depth counts as visible too."""


def box_region(camera: Camera, corner: ArrayLike, opposite: ArrayLike) -> Mask:
    """The pixels (height, width) between two corners, given as (x, y)."""
    (left, top), (right, bottom) = np.asarray(corner), np.asarray(opposite)
    return lasso_region(camera, [(left, top), (right, top), (right, bottom), (left, bottom)])


def lasso_region(camera: Camera, outline: ArrayLike) -> Mask:
    """The pixels (height, width) inside a closed outline of (x, y) points."""
    canvas = Image.new("1", (camera.width, camera.height))
    points = np.reshape(outline, (-1, 2))
    if len(points) >= 3:
        ImageDraw.Draw(canvas).polygon(points.ravel().tolist(), fill=1)
    return np.array(canvas)


def brush_region(camera: Camera, stroke: ArrayLike, radius: float) -> Mask:
    """The pixels (height, width) within `radius` of a stroke of one or more (x, y) points."""
    canvas = Image.new("1", (camera.width, camera.height))
    pen = ImageDraw.Draw(canvas)
    points = np.reshape(stroke, (-1, 2))
    pen.line(points.ravel().tolist(), fill=1, width=round(2 * radius))
    for point in points.tolist():
        pen.circle(point, radius, fill=1)
    return np.array(canvas)


def splats_in_region(
    splats: Splats,
    camera: Camera,
    region: Mask,
    *,
    through: bool = False,
    binding: Binding | None = None,
    pose: Pose | None = None,
    hidden: Mask | None = None,
) -> Mask:
    """The splats centred in `region`: those of the visible surface, or all if `through`."""
    from .tracing import Patch, candidates, trace  # Late, since it loads Numba.

    if region.shape != (camera.height, camera.width):
        raise JellysplatError("the region was drawn for a picture of another size")
    chosen = np.zeros(len(splats), bool)
    if not region.any():
        return chosen
    camera = camera.relative_to(splats.origin)
    patch = Patch(*_grid_over(region))
    among = candidates(splats, camera, patch, binding, pose, hidden)
    pixels, depths = camera.project(among.centres)
    x, y = pixels.T
    within = (x >= 0) & (y >= 0) & (x < camera.width) & (y < camera.height)
    within[within] = region[y[within].astype(int), x[within].astype(int)]
    indices, pixels, depths = among.indices[within], pixels[within], depths[within]
    if not through:
        surface, surface_depths = trace(splats, camera, patch, among, binding, pose)
        cells = np.rint((pixels - (patch.left, patch.top)) / patch.step).astype(int)
        columns, rows = cells.clip(0, (patch.columns - 1, patch.rows - 1)).T
        sizes = [_longest(splats.scales[which]) for which in (indices, surface[rows, columns])]
        skin = 2 * np.minimum(*sizes) + _SKIN * depths
        indices = indices[depths <= surface_depths[rows, columns] + skin]
    chosen[indices] = True
    return chosen


def _grid_over(region: Mask) -> tuple[float, float, float, int, int]:
    """Left, top, step, columns and rows of a grid that covers the region: coarser if it is big."""
    top, bottom = np.flatnonzero(region.any(axis=1))[[0, -1]].tolist()
    left, right = np.flatnonzero(region.any(axis=0))[[0, -1]].tolist()
    width, height = right - left + 1, bottom - top + 1
    step = max(1.0, math.sqrt(width * height / _MOST_RAYS))
    return left + step / 2, top + step / 2, step, math.ceil(width / step), math.ceil(height / step)


def floaters(splats: Splats, *, larger_than: float = 0.1, fainter_than: float = 0.02) -> Mask:
    """The splats that are too large (a fraction of the scene's radius) or too faint."""
    largest = larger_than * bulk_sphere(splats).radius
    return (_longest(splats.scales) > largest) | (splats.opacities < fainter_than)


def _longest(scales: Floats) -> Floats:
    """Several times faster than `max(axis=1)`."""
    return np.maximum(np.maximum(scales[:, 0], scales[:, 1]), scales[:, 2])
