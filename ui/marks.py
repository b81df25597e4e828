"""Discs and diamonds over the picture. They follow every frame, which imgui's do not."""

from array import array
from itertools import chain
from typing import Any, cast

import moderngl

from .gl import Viewport, blend_over, load_program, refill
from .theme import Colour

Mark = tuple[float, ...]
"""One instance for the shader: make it with `disc` or `diamond`. Lengths are in points."""


def disc(x: float, y: float, radius: float, fill: Colour, rim: Colour, rim_width: float) -> Mark:
    return (x, y, radius, rim_width, 0, *fill, *rim)


def diamond(x: float, y: float, radius: float, fill: Colour, rim: Colour, rim_width: float) -> Mark:
    return (x, y, radius, rim_width, 1, *fill, *rim)


class MarkPainter:
    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._program = cast(Any, load_program(context, "marks"))
        self._instances = context.buffer(reserve=64, dynamic=True)
        layout = (self._instances, "2f 3f 4f 4f/i", "centre", "form", "fill", "rim")
        self._squares = context.vertex_array(self._program, [layout])
        self._viewport: Viewport | None = None

    def draw(self, marks: list[Mark], viewport: Viewport) -> None:
        """Draw into GL's current viewport, which is `viewport`."""
        if not marks:
            return
        if viewport != self._viewport:
            program, self._viewport = self._program, viewport
            program["corner"], program["scale"] = (viewport.left, viewport.top), viewport.scale
            program["size"] = (viewport.width, viewport.height)
        refill(self._instances, array("f", chain.from_iterable(marks)))
        blend_over(self._context)
        self._squares.render(moderngl.TRIANGLE_STRIP, 4, instances=len(marks))
