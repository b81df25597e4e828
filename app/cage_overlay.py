"""The cages drawn over a picture with Pillow, so that clips need no GL."""

import numpy as np
from PIL import Image, ImageDraw

from ..scene import cage_lines as style
from ..scene.moment import Moment
from ..splats import Camera
from ..splats.arrays import Bytes, Doubles, Floats

# Pillow's lines are jagged, so they are drawn larger and averaged down.
_SUPERSAMPLING = 3
_POINTS_ON_SHORTER_SIDE = 720
# The window brightens a fitted cage under the pointer. A clip has no pointer.
_FITTED_BOOST = 2


def with_cage(picture: Bytes, moment: Moment, camera: Camera) -> Bytes:
    """`picture`, RGB or straight RGBA, with the moment's cages on it."""
    cages = moment.shape.cages
    seen, of_box = style.seen_vertices(moment, camera), style.of_box(cages)
    point = max(0.75, min(camera.width, camera.height) / _POINTS_ON_SHORTER_SIDE)
    edges = cages.edges[seen[cages.edges, 2].max(axis=1, initial=0) > 0]
    if not len(edges):
        return picture
    lines = _pixels(_in_front(seen[edges, :3]), camera)
    margin = 2 * style.BOX_HANDLE_RADIUS * point
    size = (camera.width, camera.height)
    corner = np.clip(lines.min(axis=(0, 1)) - margin, 0, size).astype(int)
    extent = np.clip(lines.max(axis=(0, 1)) + margin, 0, size).astype(int) - corner
    if not extent.all():
        return picture

    layer = Image.new("RGBA", tuple(extent * _SUPERSAMPLING))
    draw, point = ImageDraw.Draw(layer), point * _SUPERSAMPLING
    strengths = np.where(of_box, style.BOX_STRENGTH, _FITTED_BOOST * style.FITTED_STRENGTH)
    opacities = (seen[:, 3] * strengths)[edges].mean(axis=1)
    _draw_lines(draw, (lines - corner) * _SUPERSAMPLING, opacities, point)
    shown = (seen[:, 2] > 0) & (seen[:, 3] >= style.LEAST_HANDLE_OPACITY)
    for vertex in cages.handles[shown[cages.handles]]:
        radius = style.BOX_HANDLE_RADIUS if of_box[vertex] else style.FITTED_HANDLE_RADIUS
        _draw_handle(
            draw, (_pixels(seen[vertex, :3], camera) - corner) * _SUPERSAMPLING, radius, point
        )

    image = Image.fromarray(picture).convert("RGBA")
    image.alpha_composite(layer.reduce(_SUPERSAMPLING), tuple(corner.tolist()))
    return np.asarray(image)[:, :, : picture.shape[2]]


def _in_front(ends: Floats) -> Floats:
    """(e, 2, 3): an end behind the camera slides along its line until it is in front."""
    others = ends[:, ::-1]
    shortfall = np.maximum(0.01 * others[..., 2:] - ends[..., 2:], 0)
    span = np.where(shortfall > 0, others[..., 2:] - ends[..., 2:], 1)
    return ends + shortfall / span * (others - ends)


def _pixels(seen: Floats, camera: Camera) -> Doubles:
    """Held within a range that Pillow can draw in reasonable time."""
    offsets = seen[..., :2] / seen[..., 2:] * np.array([camera.fx, camera.fy])
    reach = np.abs(offsets).max(axis=-1, keepdims=True) / (100 * max(camera.width, camera.height))
    return offsets / np.maximum(reach, 1) + (camera.width / 2, camera.height / 2)


def _draw_lines(
    draw: ImageDraw.ImageDraw, lines: Doubles, opacities: Doubles, point: float
) -> None:
    """Faintest first, since Pillow replaces what it draws over."""
    *colour, alpha = _bytes(style.LINE_COLOUR)
    alphas, width = np.minimum(alpha * opacities, 255).astype(int), round(style.LINE_WIDTH * point)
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
