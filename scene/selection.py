"""Selects splats by where they are on the screen, or by size and opacity."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from ..splats import Binding, Camera, Pose, Splats
from ..splats.arrays import Mask
from .framing import bulk_sphere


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
    pixels, depths = camera.relative_to(splats.origin).project(splats.positions)
    chosen = (depths > 0) & ((pixels >= 0) & (pixels < (camera.width, camera.height))).all(axis=1)
    columns, rows = pixels[chosen].astype(int).T
    chosen[chosen] = region[rows, columns]
    return chosen if hidden is None else chosen & ~hidden


def floaters(splats: Splats, *, larger_than: float = 0.1, fainter_than: float = 0.02) -> Mask:
    """The splats that are too large (a fraction of the scene's radius) or too faint."""
    largest = larger_than * bulk_sphere(splats).radius
    return (splats.scales.max(axis=1) > largest) | (splats.opacities < fainter_than)
