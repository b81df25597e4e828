"""imgui's context and its frame, drawn with moderngl."""

import sys
from collections.abc import Callable

import imgui
import moderngl

from .fonts import fonts
from .gui_painter import GuiPainter
from .input import Input, map_keys
from .theme import apply_theme
from .tooltips import tips


class Gui:
    """imgui works in points; only the fonts and the last step know the screen's pixels."""

    def __init__(self, context: moderngl.Context, events: Input) -> None:
        self._context = imgui.create_context()
        self.io = imgui.get_io()
        self.io.ini_file_name = None
        self.io.config_mac_osx_behaviors = sys.platform == "darwin"
        self.io.config_cursor_blink = False  # A blinking cursor would keep the window awake.
        self.input = events
        self._windows = 0
        map_keys(self.io)
        apply_theme()
        self._painter = GuiPainter(context)

    def begin(self, pixels: tuple[int, int], scale: float, seconds: float) -> None:
        """Start a frame of that many `pixels`, `scale` to a point, `seconds` after the last."""
        if not fonts.is_built(scale):
            fonts.build(scale)
            self._painter.refresh_font_texture()
        self.io.display_size = (pixels[0] / scale, pixels[1] / scale)
        self.io.display_fb_scale = (scale, scale)
        self.io.delta_time = max(seconds, 1e-6)
        self.input.feed(self.io)
        tips.new_frame()
        imgui.new_frame()

    def end(self) -> bool:
        """End the frame. True if windows came or went, or new letters wait for the atlas."""
        imgui.render()
        self._painter.upload(imgui.get_draw_data())
        before, self._windows = self._windows, self.io.metrics_active_windows
        return before != self._windows or not fonts.is_built(self.io.display_fb_scale.x)

    def paint(self) -> None:
        """Draw the last frame that was ended."""
        self._painter.paint()

    def use_clipboard(self, read: Callable[[], str], write: Callable[[str], None]) -> None:
        self.io.get_clipboard_text_fn, self.io.set_clipboard_text_fn = read, write

    def close(self) -> None:
        self._painter.shutdown()
        imgui.destroy_context(self._context)
        fonts.forget()
