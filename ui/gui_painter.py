"""Draws what imgui made, as many times as it is asked to."""

from ctypes import string_at
from typing import Any, cast

import imgui
import moderngl
import numpy as np
from moderngl_window.integrations.imgui import ModernGLRenderer

from .gl import blend_over, refill


class GuiPainter(ModernGLRenderer):
    """moderngl-window's shaders and font texture, with a whole frame kept in the buffers."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(ctx=context)
        self._batches: list[tuple[tuple[int, int, int, int], int, int]] = []
        """A scissor rectangle, a first index and a count of indices for each draw call."""

    def upload(self, draw_data: Any) -> None:
        (width, height), scale = self.io.display_size, self.io.display_fb_scale.x
        self.projMat.value = (2 / width, 0, 0, 0, 0, -2 / height, 0, 0, 0, 0, -1, 0, -1, 1, 0, 1)
        vertices, indices, first = bytearray(), bytearray(), 0
        self._batches = []
        for window in draw_data.commands_lists:
            own = string_at(window.idx_buffer_data, window.idx_buffer_size * imgui.INDEX_SIZE)
            start = len(vertices) // imgui.VERTEX_SIZE
            indices += (np.frombuffer(own, np.uint32) + start).data
            vertices += string_at(
                window.vtx_buffer_data, window.vtx_buffer_size * imgui.VERTEX_SIZE
            )
            for command in window.commands:
                left, top, right, bottom = (round(edge * scale) for edge in command.clip_rect)
                scissor = (left, round(height * scale) - bottom, right - left, bottom - top)
                if right > left and bottom > top:
                    self._batches.append((scissor, first, command.elem_count))
                first += command.elem_count
        if self._batches:
            refill(cast(Any, self._vertex_buffer), vertices)
            refill(cast(Any, self._index_buffer), indices)

    def paint(self) -> None:
        """Draw the last upload. The font's is the only texture that the HUD uses."""
        context, triangles = cast(Any, self.ctx), cast(Any, self._vao)
        blend_over(context)
        cast(Any, self._font_texture).use(0)
        target = context.fbo
        for scissor, first, count in self._batches:
            target.scissor = scissor
            triangles.render(moderngl.TRIANGLES, count, first)
        target.scissor = None
