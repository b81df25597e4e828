"""The cages over the picture: their lines, their handles and the pins."""

from functools import cached_property
from typing import Any, NamedTuple, cast

import moderngl
import numpy as np

from ..scene import cage_style as style
from ..scene.cages import Cages
from ..scene.moment import Moment
from ..splats.arrays import Indices
from . import theme
from .cameras import camera_of, local_camera_of
from .gl import Viewport, blend_over, load_program, refill
from .input import Point
from .marks import Mark, diamond, disc

PICK_RADIUS = 11
_TEXELS_A_ROW = 1024
_LIT_HANDLE = (1, 0.96, 0.75, 1)
_GLOW = (*style.HANDLE_COLOUR[:3], 0.3)


class Marker(NamedTuple):
    """A cage vertex on the screen, in the window's points."""

    vertex: int
    x: float
    y: float


class ScreenCages:
    """A moment's cages, placed in a viewport."""

    def __init__(self, moment: Moment, viewport: Viewport) -> None:
        self.moment, self.viewport, self.cages = moment, viewport, moment.shape.cages
        self.camera = camera_of(moment.view, viewport.pixels)
        self.focal = self.camera.fx / viewport.scale

    @cached_property
    def view(self) -> style.CageView:
        camera = local_camera_of(self.moment.view, self.viewport.pixels, self.moment.splats)
        return style.CageView.of(self.moment.shape, camera)

    @cached_property
    def handles(self) -> list[Marker]:
        return self.markers(self.cages.handles, style.HANDLE_FACING)

    def markers(self, vertices: Indices, least_facing: float = 0) -> list[Marker]:
        (x, y), view = self.viewport.at(0.5, 0.5), self.view
        ends, facings = view.line_ends.take(vertices, axis=0), view.facing.take(vertices)
        points = zip(vertices.tolist(), ends.tolist(), facings.tolist(), strict=True)
        return [
            Marker(vertex, x + self.focal * right / depth, y + self.focal * down / depth)
            for vertex, (right, down, depth, _), facing in points
            if depth > 0 and facing >= least_facing
        ]


def marker_at(markers: list[Marker], place: Point) -> Marker | None:
    """The marker under the pointer, if any."""
    best, least = None, PICK_RADIUS**2
    for marker in markers:
        if (squared := (marker.x - place[0]) ** 2 + (marker.y - place[1]) ** 2) < least:
            best, least = marker, squared
    return best


def handle_marks(screen: ScreenCages, lit: int | None) -> list[Mark]:
    """Gold diamonds; the one at vertex `lit` glows."""
    marks, of_box = [], screen.view.of_box
    outline = (style.HANDLE_OUTLINE_COLOUR, style.HANDLE_OUTLINE_WIDTH)
    for vertex, x, y in screen.handles:
        fill = style.HANDLE_COLOUR
        radius = style.BOX_HANDLE_RADIUS if of_box[vertex] else style.FITTED_HANDLE_RADIUS
        if vertex == lit:
            radius, fill = radius + 3, _LIT_HANDLE
            marks.append(disc(x, y, radius + 8, _GLOW, _GLOW, 0))
        marks.append(diamond(x, y, radius, fill, *outline))
    return marks


def pin_marks(pins: list[Marker], lit: Marker | None) -> list[Mark]:
    return [disc(pin.x, pin.y, 8 if pin == lit else 5, theme.RED, theme.TEXT, 2) for pin in pins]


class CageLines:
    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._program = cast(Any, load_program(context, "lines"))
        self._program["tint"] = style.LINE_COLOUR
        self._corners, self._triangles = context.buffer(reserve=32), context.buffer(reserve=24)
        layout = (self._corners, "2i", "line")
        self._strips = context.vertex_array(self._program, [layout], self._triangles)
        self._ends = context.texture((1, 1), 4, dtype="f4")
        self._texels = np.zeros((0, 4), np.float32)
        self._cages: Cages | None = None
        self._uploaded: ScreenCages | None = None
        self._setting: tuple[Viewport, float, Point] | None = None

    def draw(self, screen: ScreenCages, pointer: Point) -> None:
        """Draw into the current viewport. Lines are brighter around `pointer`."""
        if screen.cages is not self._cages:
            self._lay_out(screen.cages)
        if screen is not self._uploaded:
            self._texels[: len(screen.view.line_ends)] = screen.view.line_ends
            self._ends.write(self._texels)
            self._uploaded = screen
        program, viewport = self._program, screen.viewport
        if (setting := (viewport, screen.focal, pointer)) != self._setting:
            program["size"], program["scale"] = (viewport.width, viewport.height), viewport.scale
            program["focal"], program["pointer"] = screen.focal, viewport.local(pointer)
            program["reach"] = (style.LINE_WIDTH + 1 / viewport.scale) / 2
            self._setting = setting
        blend_over(self._context)
        self._ends.use(0)
        self._strips.render(moderngl.TRIANGLES, 6 * len(screen.cages.edges))

    def _lay_out(self, cages: Cages) -> None:
        firsts = 4 * np.arange(len(cages.edges), dtype=np.int32)[:, None]
        refill(self._corners, cages.edges.repeat(4, axis=0).astype(np.int32))
        refill(self._triangles, firsts + np.array([0, 1, 2, 2, 1, 3], np.int32))
        rows = len(cages.rest) // _TEXELS_A_ROW + 1
        self._ends.release()
        self._ends = self._context.texture((_TEXELS_A_ROW, rows), 4, dtype="f4")
        self._ends.filter = (moderngl.NEAREST, moderngl.NEAREST)
        self._texels, self._cages = np.zeros((_TEXELS_A_ROW * rows, 4), np.float32), cages
