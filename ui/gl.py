"""What the window's own GL passes share."""

from pathlib import Path
from typing import Any, NamedTuple

import moderngl

from .input import Point


class Viewport(NamedTuple):
    """The part of the window that shows the scene, in points from the top left corner."""

    left: float
    top: float
    width: float
    height: float
    scale: float
    """Pixels to a point."""

    @property
    def pixels(self) -> tuple[int, int]:
        return max(round(self.width * self.scale), 1), max(round(self.height * self.scale), 1)

    @property
    def gl_rectangle(self) -> tuple[int, int, int, int]:
        """It always reaches the window's bottom, from where GL measures."""
        return round(self.left * self.scale), 0, *self.pixels

    def at(self, across: float, down: float) -> Point:
        """The place in the window at these fractions of the viewport."""
        return self.left + across * self.width, self.top + down * self.height

    def local(self, place: Point) -> Point:
        return place[0] - self.left, place[1] - self.top

    def pixel(self, place: Point) -> Point:
        """Where a place in the window is in the full-size picture."""
        x, y = self.local(place)
        return x * self.scale, y * self.scale


def blend_over(context: moderngl.Context) -> None:
    """What is drawn next covers what is there, by its straight alpha."""
    context.enable_only(moderngl.BLEND)
    context.blend_func = (moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA)


def refill(buffer: moderngl.Buffer, data: Any) -> None:
    """Replace a buffer's content, without waiting for the draws that still read the old."""
    buffer.orphan(memoryview(data).nbytes)
    buffer.write(data)


def load_program(context: moderngl.Context, name: str) -> moderngl.Program:
    folder = Path(__file__).parent / "shaders"
    return context.program(
        vertex_shader=(folder / f"{name}.vert.glsl").read_text("utf-8"),
        fragment_shader=(folder / f"{name}.frag.glsl").read_text("utf-8"),
    )
