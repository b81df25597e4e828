"""The viewer in this process, with no display, fed the events that a window would send."""

import ctypes
import itertools
import threading
import time
from dataclasses import replace

import glfw
import numpy as np
from jellysplat.app.window_exports import FileExporter
from jellysplat.ui.input import LEFT, Button, Input, Key, Move, Scroll, Text
from jellysplat.ui.viewer import Viewer
from moderngl_window.context.headless import Window
from window_queries import is_quiet, place_of

PATIENCE = 240
SIZE = (760, 720)
_KEYS = {
    "Ctrl": glfw.KEY_LEFT_CONTROL,
    "Shift": glfw.KEY_LEFT_SHIFT,
    "Alt": glfw.KEY_LEFT_ALT,
    "Esc": glfw.KEY_ESCAPE,
}


def small_toy():
    """The built-in scene with few and large splats, as a capture."""
    from jellysplat.scene.toy import toy_scene

    splats, _ = toy_scene()
    kept = splats.subset(np.random.default_rng(0).random(len(splats)) < 0.06)
    return replace(kept, scales=kept.scales * 3, sh=kept.sh[:, :1])


class HeadlessWindow:
    """It claims any `size`, yet keeps one pixel: software GL would spend its time on the rest."""

    def __init__(self):
        self.real = Window(size=(1, 1), gl_version=(4, 3), backend="egl")
        self.ctx, self.fbo, self.swap_buffers = self.real.ctx, self.real.fbo, self.real.swap_buffers
        self.size = SIZE

    @property
    def buffer_size(self):
        return self.size


class HeadlessViewer:
    def __init__(self, spy, window, backend="cpu"):
        self.spy, self.window, self.scale = spy, window, 1
        self.woken = threading.Event()
        self.keys = Input()
        self._clock = itertools.count(1)
        self.viewer = Viewer(window, self.keys, self.woken.set, backend, FileExporter())
        self.session, self.desk = self.viewer.session, self.viewer.desk

    @property
    def scene(self):
        return self.session.scene

    @property
    def toasts(self):
        return " | ".join(toast.text for toast in self.session.toasts.showing())

    @property
    def dialog(self):
        return self.session.dialogs.top and self.session.dialogs.top.title

    def frame(self):
        self.woken.clear()
        self.viewer.frame(self.scale)

    def flush(self):
        """Handle all that is queued."""
        self.frame()
        while self.keys.events:
            self.frame()

    def run_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        self.flush()
        while not condition():
            assert time.monotonic() < deadline, f"it never happened: {self.toasts}"
            self.woken.wait(min(max(self.viewer.patience(), 0.005), 0.1))
            self.frame()

    def settle(self):
        self.run_until(lambda: is_quiet(self.viewer))

    def open(self, *paths):
        self.desk.documents.open(paths)
        self.settle()

    def move(self, place):
        self.keys.events.append(Move(*place))

    def press(self, place, button=LEFT):
        self.move(place)
        # Each press is a long while after the last: `double_click` is the exception.
        self.keys.events.append(Button(button, True, next(self._clock)))

    def release(self, button=LEFT):
        self.keys.click(button, False)

    def click_at(self, place, button=LEFT):
        self.press(place, button)
        self.release(button)
        self.flush()

    def double_click(self, place):
        self.move(place)
        now = next(self._clock)
        self.keys.events.extend(Button(LEFT, down, now) for down in (True, False, True, False))
        self.flush()

    def click(self, name, along=0.5):
        for _ in range(3):  # A window finds its size and place in its first frames.
            self.frame()
        self.click_at(self.spy.place(name, along))

    def hold_and_move(self, start, *places, button=LEFT):
        self.press(start, button)
        for place in places:
            self.flush()
            self.move(place)
        self.flush()

    def drag(self, start, *places, button=LEFT):
        self.hold_and_move(start, *places, button=button)
        self.release(button)
        self.flush()

    def scroll(self, place, ticks):
        self.keys.events.extend([Move(*place), Scroll(ticks)])
        self.flush()

    def set_key(self, name, down):
        code = _KEYS.get(name) or getattr(glfw, f"KEY_{name.upper()}", None) or ord(name)
        self.keys.events.append(Key(code, code, down))

    def key(self, chord):
        names = chord.split("+")
        for name in names:
            self.set_key(name, True)
        for name in reversed(names):
            self.set_key(name, False)
        self.flush()

    def type(self, text):
        self.keys.events.extend(Text(ord(letter)) for letter in text)
        self.flush()

    def answer_file_dialog(self, name):
        self.run_until(lambda: self.viewer.gui.io.want_text_input)
        self.key("Ctrl+A")
        self.type(name)
        self.key("Enter")

    def on_body(self):
        """A place where the first body's surface is seen."""
        return place_of(
            self.viewer,
            np.median(self.scene.splats.positions[self.scene.bodies[0].members], axis=0),
        )

    def screenshot(self):
        """One more frame, with all its pixels."""
        window = self.window
        whole = window.fbo = window.ctx.simple_framebuffer(window.size)
        self.frame()
        pixels = np.frombuffer(whole.read(), np.uint8)
        window.fbo = window.real.fbo
        window.fbo.use()
        whole.color_attachments[0].release()
        whole.depth_attachment.release()
        whole.release()
        return pixels.reshape(*window.size[::-1], 3)[::-1]

    def gl_objects(self):
        """How many of each kind exist, by GL's own account."""
        counts = {}
        for kind in ("Buffer", "Texture", "Framebuffer", "VertexArray", "Program", "Query"):
            address = self.window.ctx.mglo._context.load(f"glIs{kind}")
            exists = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_uint)(address)
            counts[kind] = sum(map(exists, range(1, 20_000)))
        return counts
