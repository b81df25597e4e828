"""The window on the desktop: moderngl-window's GLFW one, with its events sent to an `Input`."""

import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import glfw
from moderngl_window.context.glfw.window import Window

from ..splats import JellysplatError
from .input import MIDDLE, Input, Key, Move, Scroll, Text

DEFAULT_SIZE = (1360, 850)
# Some drivers give exactly the version asked for, so ask first for one with compute shaders.
_GL_VERSIONS = ((4, 3), (3, 3))
_SIGNAL_DELAY = 0.25
"""Python hears of Ctrl-C only when GLFW returns, so no wait is longer than this."""
_BACKLOG = 32
_WITHOUT_A_WINDOW = "`jellysplat record` and `jellysplat render` work without a window"


def open_window(size: tuple[int, int] | None) -> "DesktopWindow":
    """`size` is in points; by default it suits the screen."""
    glfw.ERROR_REPORTING = "ignore"  # pyright: ignore[reportAttributeAccessIssue]
    if not glfw.init() or not glfw.get_primary_monitor():
        raise JellysplatError(f"there is no display to open the viewer on; {_WITHOUT_A_WINDOW}")
    size = size or _size_for_screen()
    for version in _GL_VERSIONS:
        try:
            return DesktopWindow(title="jellysplat", size=size, gl_version=version)
        except ValueError:
            continue
    raise JellysplatError(f"the viewer needs OpenGL 3.3, which is missing; {_WITHOUT_A_WINDOW}")


def _size_for_screen() -> tuple[int, int]:
    monitor = glfw.get_primary_monitor()
    room = glfw.get_monitor_workarea(monitor)[2:]
    # macOS and Wayland measure the screen in points already.
    in_pixels = glfw.get_platform() in (glfw.PLATFORM_X11, glfw.PLATFORM_WIN32)
    scale = glfw.get_monitor_content_scale(monitor)[0] if in_pixels else 1
    width, height = (
        min(wanted, int(0.92 * side / scale))
        for wanted, side in zip(DEFAULT_SIZE, room, strict=True)
    )
    return width, height


class DesktopWindow(Window):
    def __init__(self, **options: Any) -> None:
        self.input = Input()
        self.on_drop: Callable[[Sequence[Path]], object] = lambda paths: None
        self.on_close: Callable[[], object] = lambda: None
        self._roused = self._destroyed = False
        self._life = threading.Lock()
        self._cursor_shape = glfw.ARROW_CURSOR
        self._cursors: dict[int, Any] = {}
        super().__init__(**options)
        glfw.set_window_refresh_callback(self._window, self.wake)
        glfw.set_framebuffer_size_callback(self._window, self.wake)
        glfw.set_window_iconify_callback(self._window, self.wake)
        glfw.set_drop_callback(self._window, self._dropped)  # pyright: ignore[reportArgumentType]
        refresh_rate = glfw.get_video_mode(glfw.get_primary_monitor()).refresh_rate
        self._shortest_frame = 0.75 / (refresh_rate or 60)
        self._woke = 0.0

    @property
    def buffer_size(self) -> tuple[int, int]:
        """Asked afresh: the base class's copy is stale on a scaled screen until a resize."""
        return glfw.get_framebuffer_size(self._window)

    @property
    def scale(self) -> float:
        """Pixels to a point."""
        return glfw.get_window_content_scale(self._window)[0] or 1

    @property
    def minimised(self) -> bool:
        return bool(glfw.get_window_attrib(self._window, glfw.ICONIFIED)) or 0 in self.buffer_size

    def read_clipboard(self) -> str:
        text = cast(bytes | None, glfw.get_clipboard_string(self._window))
        return (text or b"").decode(errors="replace")

    def write_clipboard(self, text: str) -> None:
        glfw.set_clipboard_string(self._window, text)

    def show_cursor(self, shape: int) -> None:
        if shape != self._cursor_shape:
            if shape not in self._cursors:
                self._cursors[shape] = glfw.create_standard_cursor(shape)
            glfw.set_cursor(self._window, self._cursors[shape])
            self._cursor_shape = shape

    def wake(self, *_: object) -> None:
        """End `wait`. Any thread may call it, even after `destroy`."""
        self._roused = True
        with self._life:
            if not self._destroyed:
                glfw.post_empty_event()

    def wait(self, seconds: float) -> None:
        """Sleep until there is something new to show, or for this long."""
        deadline = time.perf_counter() + seconds
        while not (self._roused or self.input.events) and time.perf_counter() < deadline:
            glfw.wait_events_timeout(min(max(deadline - time.perf_counter(), 0), _SIGNAL_DELAY))
        if len(self.input.events) < _BACKLOG:
            # Where swapping does not wait for the screen, the HUD would starve the renderer.
            time.sleep(max(self._woke + self._shortest_frame - time.perf_counter(), 0))
        glfw.poll_events()
        self._roused, self._woke = False, time.perf_counter()

    def destroy(self) -> None:
        with self._life:
            self._destroyed = True
            super().destroy()

    def swap_buffers(self) -> None:
        """Unlike the base class's, it leaves the events for `wait`."""
        glfw.swap_buffers(self._window)

    def glfw_mouse_event_callback(self, window: Any, xpos: float, ypos: float) -> None:
        points = self.buffer_size[0] / max(glfw.get_window_size(window)[0], 1) / self.scale
        self.input.events.append(Move(xpos * points, ypos * points))

    def glfw_mouse_button_callback(self, window: Any, button: int, action: int, mods: int) -> None:
        if button <= MIDDLE:
            self.input.click(button, action == glfw.PRESS)

    def glfw_mouse_scroll_callback(self, window: Any, x_offset: float, y_offset: float) -> None:
        self.input.events.append(Scroll(y_offset))

    def glfw_key_event_callback(
        self, window: Any, key: int, scancode: int, action: int, mods: int
    ) -> None:
        if key == glfw.KEY_F11 and action == glfw.PRESS:
            self.fullscreen = not self.fullscreen
        elif key != glfw.KEY_UNKNOWN and action != glfw.REPEAT:
            printed = (glfw.get_key_name(key, scancode) or "").upper()
            code = ord(printed) if len(printed) == 1 and "A" <= printed <= "Z" else key
            self.input.events.append(Key(code, key, action == glfw.PRESS))

    def glfw_char_callback(self, window: Any, codepoint: int) -> None:
        self.input.events.append(Text(codepoint))

    def glfw_cursor_enter(self, window: Any, enter: int) -> None:
        if enter:
            self.glfw_mouse_event_callback(window, *glfw.get_cursor_pos(window))
        elif not any(glfw.get_mouse_button(window, button) for button in range(MIDDLE + 1)):
            self.input.leave()

    def glfw_window_close(self, window: Any) -> None:
        self.is_closing = False
        if self.minimised:  # There may be a question to answer.
            glfw.restore_window(window)
        self.on_close()
        self.wake()

    def _dropped(self, window: Any, names: list[str]) -> None:
        self.on_drop([Path(name) for name in names])
        self.wake()
