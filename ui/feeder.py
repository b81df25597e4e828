"""Prepares a renderer's frames, on a worker thread when that is slow. The newest request wins."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ..scene.moment import Look, Moment
from .cameras import camera_of

if TYPE_CHECKING:
    from ..kernels import Frame, Renderer


class Shot(NamedTuple):
    """A picture to be made."""

    moment: Moment
    pixels: tuple[int, int]
    """The size at which it is shown."""
    scale: float = 1
    """The fraction of that size at which it is drawn."""


class Prepared(NamedTuple):
    shot: Shot
    frame: "Frame"
    seconds: float


class Feeder:
    """Made on any thread, where it prepares `first`; from then on the main thread uses it."""

    def __init__(self, renderer: "Renderer", first: Shot, wake: Callable[[], None]) -> None:
        self.renderer = renderer
        self.first = self.requested = first
        self.busy_since: float | None = None
        """When the worker began the frame that it is on, by `time.monotonic`."""
        self._wake = wake
        self._look: Look | None = None
        self._lock = threading.Lock()
        self._waiting: Shot | None = None
        self._ready: Prepared | Exception | None = self._prepare(first)

    def request(self, shot: Shot) -> None:
        self.requested = shot
        with self._lock:
            if self.busy_since is not None:
                self._waiting = shot
            elif self.renderer.prepares_on_cpu or shot.moment.look is not self._look:
                self._waiting, self.busy_since = shot, time.monotonic()
                threading.Thread(target=self._work, name="frames", daemon=True).start()
            else:
                self._ready = self._prepare(shot)

    def take(self) -> Prepared | None:
        """The newest finished frame, once. It raises what the worker raised."""
        with self._lock:
            ready, self._ready = self._ready, None
        if isinstance(ready, Exception):
            raise ready
        return ready

    def close(self) -> None:
        with self._lock:
            self._waiting = None
        self.renderer.close()

    def _work(self) -> None:
        """Lasts for as long as requests keep coming."""
        while shot := self._next_request():
            try:
                ready = self._prepare(shot)
            except Exception as error:
                ready = error
            with self._lock:
                self._ready = ready
            self._wake()

    def _next_request(self) -> Shot | None:
        with self._lock:
            shot, self._waiting = self._waiting, None
            self.busy_since = None if shot is None else time.monotonic()
        return shot

    def _prepare(self, shot: Shot) -> Prepared:
        moment, (width, height), scale = shot
        moment.look.apply(self.renderer, since=self._look)
        self._look = moment.look
        started = time.perf_counter()
        camera = camera_of(
            moment.view, (max(round(width * scale), 1), max(round(height * scale), 1))
        )
        frame = self.renderer.prepare(camera, moment.pose)
        return Prepared(shot, frame, time.perf_counter() - started)
