"""One frame of the viewer, in any moderngl-window window."""

import math
import time
from collections.abc import Callable
from typing import Any

import glfw
import imgui

from ..physics import STEP
from ..splats.errors import notices
from . import theme
from .cage_overlay import CageLines, ScreenCages
from .desk import Desk
from .exports import Exporter
from .gl import Viewport
from .gui import Gui
from .hud import Hud
from .input import Input
from .marks import MarkPainter
from .pace import FRAME_BUDGET
from .session import Session
from .tooltips import tips

LONGEST_STEP = 0.1
"""Seconds; a longer hitch is cut short."""
SETTLING_FRAMES = 2
"""imgui sizes a window by what the frame before put in it."""
PROGRESS_INTERVAL = 0.1
HUD_INTERVAL = 0.2
"""Seconds between layouts of the HUD while only its figures can change."""


class Viewer:
    def __init__(
        self, window: Any, keys: Input, wake: Callable[[], None], backend: str, exporter: Exporter
    ) -> None:
        self.window, self.keys = window, keys
        self.gui = Gui(window.ctx, keys)
        self.session = Session(window.ctx, wake, backend)
        self.desk = Desk(self.session, exporter)
        self.hud = Hud(self.desk)
        self.screen: ScreenCages | None = None
        self._lines = CageLines(window.ctx)
        self._marks = MarkPainter(window.ctx)
        self._last_frame = self._laid_out_at = time.perf_counter()
        self._laid_out_for: tuple[tuple[int, int], float] | None = None
        self._unsettled = SETTLING_FRAMES
        notices.addHandler(self.session.toasts)

    def frame(self, scale: float = 1) -> None:
        """`scale` is the screen's pixels to a point."""
        session, keys = self.session, self.keys
        seconds = self._tick()
        lays_out = self._begin_hud(scale)
        viewport = self.hud.viewport()
        session.picture.pixels = viewport.pixels

        session.collect()
        self.hud.take_keys(keys, seconds)
        session.attempt(self.desk.pointer.update, keys, self._on_screen(viewport))
        session.navigator.glide(seconds)
        session.update_picture(seconds)

        self._draw_scene(viewport)
        if lays_out:
            self._lay_out_hud(viewport)
        self._present()

    def rest(self) -> None:
        """In place of `frame` while minimised: time stands still, and background work goes on."""
        self.desk.pointer.cancel()
        self.keys.drain(self.gui.io)
        self.session.collect()

    def patience(self) -> float:
        """How many seconds may pass before the next frame, if nothing happens meanwhile."""
        session, picture = self.session, self.session.picture
        if self._unsettled or self.keys.events:
            return 0
        if session.in_motion or not picture.shows(session.scene.moment):
            # A worker's finished frame wakes the window, so until then there is no hurry.
            return FRAME_BUDGET if picture.awaits_worker else 0
        if session.dialogs.fading_in:
            return 0
        if self._laid_out_at < self._last_frame:
            return self._laid_out_at + HUD_INTERVAL - time.perf_counter()
        if session.busy:
            return PROGRESS_INTERVAL
        expiry = min((toast.expires for toast in session.toasts.showing()), default=math.inf)
        return min(expiry, tips.due) - time.monotonic()

    @property
    def cursor(self) -> int:
        """The GLFW cursor that suits what is under the pointer."""
        if imgui.get_mouse_cursor() == imgui.MOUSE_CURSOR_TEXT_INPUT:
            return glfw.IBEAM_CURSOR
        return self.desk.pointer.cursor

    def close(self) -> None:
        notices.removeHandler(self.session.toasts)
        self.session.close()
        self.gui.close()

    def _tick(self) -> float:
        now = time.perf_counter()
        seconds, self._last_frame = now - self._last_frame, now
        # If nothing moved, the time since the last frame was spent asleep.
        return min(seconds, LONGEST_STEP if self.session.in_motion else STEP)

    def _begin_hud(self, scale: float) -> bool:
        """Take in the input, and start an imgui frame unless the last one can be shown again."""
        keys, window = self.keys, (self.window.buffer_size, scale)
        in_picture = self.desk.pointer.gesture is not None and keys.only_moves
        touched = bool(keys.events) and not in_picture
        age = self._last_frame - self._laid_out_at
        stale = touched or self._unsettled or age >= HUD_INTERVAL or window != self._laid_out_for
        if not stale and self._hud_is_idle():
            keys.feed(self.gui.io)
            return False
        self._unsettled = SETTLING_FRAMES if touched else max(self._unsettled - 1, 0)
        self._laid_out_at, self._laid_out_for = self._last_frame, window
        self.gui.begin(*window, age)
        return True

    def _hud_is_idle(self) -> bool:
        """Whether frames come for the picture's sake, while imgui draws nothing that moves."""
        session, desk = self.session, self.desk
        if session.busy or session.dialogs.top or session.scene.replay:
            return False
        return session.in_motion if desk.pointer.gesture is None else not desk.toolbox.tool.selects

    def _lay_out_hud(self, viewport: Viewport) -> None:
        self.desk.pointer.draw(self.keys, viewport)
        self.hud.draw(self.keys, viewport)
        if self.gui.end():
            self._unsettled = SETTLING_FRAMES

    def _on_screen(self, viewport: Viewport) -> ScreenCages | None:
        shown, screen = self.session.picture.shown, self.screen
        if shown is None:
            self.screen = None
        elif screen is None or screen.moment is not shown.moment or screen.viewport != viewport:
            self.screen = ScreenCages(shown.moment, viewport)
        return self.screen

    def _draw_scene(self, viewport: Viewport) -> None:
        """The picture, and over it the cages in the same view and pose."""
        target, pointer = self.window.fbo, self.desk.pointer
        target.use()
        # The docked panels' background: far cheaper than blending it, on software GL above all.
        target.clear(*theme.PANEL)
        target.viewport = viewport.gl_rectangle
        if (screen := self._on_screen(viewport)) is None:
            target.clear(*theme.BACKDROP, viewport=viewport.gl_rectangle)
            return
        self.session.picture.blit()
        if pointer.shows_cage and screen.cages.bodies:
            self._lines.draw(screen, pointer.resting_place)
        self._marks.draw(pointer.marks(screen), viewport)

    def _present(self) -> None:
        self.window.fbo.viewport = (0, 0, *self.window.buffer_size)
        self.gui.paint()
        self.window.swap_buffers()
        self.session.picture.presented()
