"""The cages over the picture: lines with GL, handles and pins with imgui."""

from functools import cached_property
from typing import Any, NamedTuple, cast

import imgui
import moderngl
import numpy as np

from ..scene import cage_style as style
from ..scene.moment import Moment
from ..splats.arrays import Indices
from . import theme
from .gl import Viewport, load_program
from .input import Point
from .theme import packed

PICK_RADIUS = 11
_LIT_HANDLE = (1, 0.96, 0.75, 1)


class Marker(NamedTuple):
    """A cage vertex on the screen, in the window's points."""

    vertex: int
    x: float
    y: float


class ScreenCages:
    """A moment's cages, placed in a viewport."""

    def __init__(self, moment: Moment, viewport: Viewport) -> None:
        self.moment, self.viewport, self.cages = moment, viewport, moment.shape.cages
        self.camera = moment.view.camera(*viewport.pixels)
        self.focal = self.camera.fx / viewport.scale

    @cached_property
    def view(self) -> style.CageView:
        camera = self.camera.relative_to(self.moment.splats.origin)
        return style.CageView.of(self.moment.shape, camera)

    @cached_property
    def handles(self) -> list[Marker]:
        handles = self.cages.handles
        return self.markers(handles[self.view.facing[handles] >= style.HANDLE_FACING])

    def markers(self, vertices: Indices) -> list[Marker]:
        x, y = self.viewport.at(0.5, 0.5)
        points = zip(vertices.tolist(), self.view.points[vertices].tolist(), strict=True)
        return [
            Marker(vertex, x + self.focal * right / depth, y + self.focal * down / depth)
            for vertex, (right, down, depth) in points
            if depth > 0
        ]


def marker_at(markers: list[Marker], place: Point) -> Marker | None:
    """The marker under the pointer, if any."""
    best, least = None, PICK_RADIUS**2
    for marker in markers:
        if (squared := (marker.x - place[0]) ** 2 + (marker.y - place[1]) ** 2) < least:
            best, least = marker, squared
    return best


def draw_handles(screen: ScreenCages, lit: int | None) -> None:
    """Gold diamonds; the one at vertex `lit` glows."""
    draw = imgui.get_background_draw_list()
    gold, outline = packed(style.HANDLE_COLOUR), packed(style.HANDLE_OUTLINE_COLOUR)
    for vertex, x, y in screen.handles:
        of_box, fill = screen.view.of_box[vertex], gold
        radius = style.BOX_HANDLE_RADIUS if of_box else style.FITTED_HANDLE_RADIUS
        if vertex == lit:
            radius, fill = radius + 3, packed(_LIT_HANDLE)
            draw.add_circle_filled(x, y, radius + 8, packed(style.HANDLE_COLOUR, 0.3), 24)
        draw.add_ngon_filled(x, y, radius + style.HANDLE_OUTLINE_WIDTH, outline, 4)
        draw.add_ngon_filled(x, y, radius, fill, 4)


def draw_pins(pins: list[Marker], lit: Marker | None) -> None:
    draw = imgui.get_background_draw_list()
    for pin in pins:
        radius = 8 if pin == lit else 5
        draw.add_circle_filled(pin.x, pin.y, radius + 2, packed(theme.TEXT), 20)
        draw.add_circle_filled(pin.x, pin.y, radius, packed(theme.RED), 20)


class CageLines:
    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._program = cast(Any, load_program(context, "lines"))
        self._program["tint"] = style.LINE_COLOUR
        self._ends = context.buffer(reserve=32, dynamic=True)
        layout = (self._ends, "4f 4f/i", "start", "end")
        self._strips = context.vertex_array(self._program, [layout])
        self._uploaded: ScreenCages | None = None

    def draw(self, screen: ScreenCages, pointer: Point) -> None:
        """Draw into the current viewport. Lines are brighter around `pointer`."""
        if screen is not self._uploaded:
            vertices = np.column_stack([screen.view.points, screen.view.line_opacities])
            ends = vertices.take(screen.cages.edges.ravel(), axis=0)
            self._ends.orphan(ends.nbytes)
            self._ends.write(ends)
            self._uploaded = screen
        program, viewport = self._program, screen.viewport
        program["size"], program["scale"] = (viewport.width, viewport.height), viewport.scale
        program["focal"], program["pointer"] = screen.focal, viewport.local(pointer)
        program["reach"] = (style.LINE_WIDTH + 1 / viewport.scale) / 2
        self._context.enable_only(moderngl.BLEND)
        self._context.blend_func = (moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA)
        self._strips.render(moderngl.TRIANGLE_STRIP, 4, instances=len(screen.cages.edges))
