"""The cages drawn over a picture with Pillow, so that clips need no GL."""

import numpy as np
from PIL import Image, ImageDraw

from ..scene import cage_style as style
from ..scene.moment import Moment
from ..splats import Camera
from ..splats.arrays import Bytes, Doubles, Floats

# Pillow's lines are jagged, so they are drawn larger and averaged down.
_SUPERSAMPLING = 3
_POINTS_ON_SHORTER_SIDE = 800
_SMALLEST_POINT = 0.85
# The window brightens a fitted cage under the pointer. A clip has no pointer.
_FITTED_BOOST = 2


def with_cage(picture: Bytes, moment: Moment, camera: Camera) -> Bytes:
    """`picture`, RGB or straight RGBA, with the moment's cages on it."""
    cages = moment.shape.cages
    view = style.CageView.of(moment.shape, camera.relative_to(moment.splats.origin))
    ahead = view.points[:, 2] > 0
    edges = cages.edges[ahead[cages.edges].any(axis=1)]
    if not len(edges):
        return picture
    size = (camera.width, camera.height)
    point = max(_SMALLEST_POINT, min(size) / _POINTS_ON_SHORTER_SIDE)
    lines, margin = (
        _pixels(_in_front(view.points[edges]), camera),
        2 * style.BOX_HANDLE_RADIUS * point,
    )
    corner = np.clip(lines.min(axis=(0, 1)) - margin, 0, size).astype(int)
    extent = np.clip(lines.max(axis=(0, 1)) + margin, 0, size).astype(int) - corner
    if not extent.all():
        return picture

    layer = Image.new("RGBA", tuple(extent * _SUPERSAMPLING))
    draw, point = ImageDraw.Draw(layer), point * _SUPERSAMPLING
    opacities = (view.line_ends[:, 3] * np.where(view.of_box, 1, _FITTED_BOOST))[edges].mean(axis=1)
    _draw_lines(draw, (lines - corner) * _SUPERSAMPLING, opacities, point)
    shown = ahead & (view.facing >= style.HANDLE_FACING)
    for vertex in cages.handles[shown[cages.handles]]:
        radius = style.BOX_HANDLE_RADIUS if view.of_box[vertex] else style.FITTED_HANDLE_RADIUS
        centre = (_pixels(view.points[vertex], camera) - corner) * _SUPERSAMPLING
        _draw_handle(draw, centre, radius, point)

    image = Image.fromarray(picture).convert("RGBA")
    image.alpha_composite(layer.reduce(_SUPERSAMPLING), tuple(corner.tolist()))
    return np.asarray(image)[:, :, : picture.shape[2]]


def _in_front(ends: Floats) -> Doubles:
    """(e, 2, 3): an end behind the camera slides along its line until it is in front."""
    others = ends[:, ::-1]
    shortfall = np.maximum(0.01 * others[..., 2:] - ends[..., 2:], 0)
    span = np.where(shortfall > 0, others[..., 2:] - ends[..., 2:], 1)
    return ends + shortfall / span * (others - ends)


def _pixels(seen: Floats | Doubles, camera: Camera) -> Doubles:
    """Held within a range that Pillow can draw in reasonable time."""
    offsets = seen[..., :2] / seen[..., 2:] * np.array([camera.fx, camera.fy])
    reach = np.abs(offsets).max(axis=-1, keepdims=True) / (100 * max(camera.width, camera.height))
    return offsets / np.maximum(reach, 1) + (camera.width / 2, camera.height / 2)


def _draw_lines(
    draw: ImageDraw.ImageDraw, lines: Doubles, opacities: Doubles, point: float
) -> None:
    """Faintest first, since Pillow replaces what it draws over."""
    colour = _bytes(style.LINE_COLOUR)
    alphas, width = (255 * opacities).astype(int), round(style.LINE_WIDTH * point)
    order = np.argsort(alphas)[np.count_nonzero(alphas == 0) :]
    for line, alpha in zip(
        lines[order].reshape(-1, 4).tolist(), alphas[order].tolist(), strict=True
    ):
        draw.line(line, (*colour, alpha), width)


def _draw_handle(draw: ImageDraw.ImageDraw, centre: Doubles, radius: float, point: float) -> None:
    for reach, colour in (
        (radius + style.HANDLE_OUTLINE_WIDTH, style.HANDLE_OUTLINE_COLOUR),
        (radius, style.HANDLE_COLOUR),
    ):
        draw.regular_polygon((*centre.tolist(), reach * point), 4, 45, _bytes(colour))


def _bytes(colour: tuple[float, ...]) -> tuple[int, ...]:
    return tuple(round(255 * channel) for channel in colour)
