"""The viewer in its own process on a virtual screen, driven with xdotool."""

import json
import os
import select
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ImageGrab

PATIENCE = 240
"""Seconds; it covers compiling everything on a busy machine, and nothing waits it out."""
LEFT, MIDDLE, RIGHT, WHEEL_UP, WHEEL_DOWN = 1, 2, 3, 4, 5


@contextmanager
def virtual_screen(size="1400x900"):
    """Yields the name of a new display."""
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", f"{size}x24", "-noreset"]
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        try:
            with os.fdopen(reader) as announcement:
                yield f":{announcement.readline().strip()}"
        finally:
            server.terminate()


class RealWindow:
    def __init__(self, display, folder, *arguments, environment=None):
        self.display = display
        self.errors = Path(folder) / "stderr.txt"
        self.environment = {**os.environ, "DISPLAY": display, **(environment or {})}
        self.environment.pop("WAYLAND_DISPLAY", None)
        probe = Path(__file__).with_name("window_probe.py")
        with self.errors.open("w") as errors:
            self.process = subprocess.Popen(
                [sys.executable, probe, *map(str, arguments)],
                cwd=folder,
                env=self.environment,
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )

    def __enter__(self):
        try:
            self.id = self.ask("__import__('glfw').get_x11_window(viewer.window._window)")
            self.scale = self.ask("viewer.window.scale")
            self.xdotool("windowmove", self.id, 0, 0, "windowfocus", self.id)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        self.xdotool("mouseup", LEFT, "mouseup", RIGHT)

    def ask(self, expression):
        """Its value in the viewer, once the input sent so far has been handled."""
        assert self.process.poll() is None, self.errors.read_text()
        print(json.dumps(expression), file=self.process.stdin, flush=True)
        answered = select.select([self.process.stdout], [], [], PATIENCE)[0]
        line = self.process.stdout.readline() if answered else ""
        assert line, f"no answer to {expression}:\n{self.errors.read_text()}"
        return json.loads(line)

    def wait_until(self, expression):
        deadline = time.monotonic() + PATIENCE
        while not self.ask(f"bool({expression})"):
            assert time.monotonic() < deadline, f"never {expression}: {self.ask('toasts')}"
            time.sleep(0.1)

    def wait_for_exit(self):
        return self.process.wait(PATIENCE)

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def move(self, place):
        x, y = (round(length * self.scale) for length in place)
        self.xdotool("mousemove", x, y)

    def click_at(self, place, button=LEFT, times=1):
        self.move(place)
        self.xdotool("click", "--repeat", times, "--delay", 10, button)

    def click(self, name, along=0.5):
        """Click on a control, once it has come to rest in its place."""
        self.wait_until(f"{name!r} in spy.rectangles")
        before, place = None, self.ask(f"spy.place({name!r}, {along})")
        while place != before:
            before, place = place, self.ask(f"spy.place({name!r}, {along})")
        self.click_at(place)

    def press_and_move(self, start, *places, button=LEFT):
        self.move(start)
        self.xdotool("mousedown", button)
        for place in places:
            self.move(place)

    def release(self, button=LEFT):
        self.xdotool("mouseup", button)

    def drag(self, start, *places, button=LEFT):
        self.press_and_move(start, *places, button=button)
        self.release(button)

    def key(self, *chords):
        self.xdotool("key", *chords)

    def answer_file_dialog(self, name):
        self.wait_until("'name' in spy.rectangles and viewer.gui.io.want_text_input")
        self.key("ctrl+a")
        self.xdotool("type", "--delay", 1, "--", name)
        self.key("Return")

    def screenshot(self):
        width, height = self.ask("viewer.window.buffer_size")
        return ImageGrab.grab((0, 0, width, height), xdisplay=self.display)

    def picture(self):
        """The middle of the viewport, which no card covers."""
        left, top, width, height, scale = self.ask("viewer.screen.viewport")
        box = (left + 90, top + 0.2 * height, left + width, top + 0.7 * height)
        return np.asarray(self.screenshot().crop([round(scale * edge) for edge in box]), np.int16)
