"""The picture of the scene: when it is drawn again, how large, and its way to the screen."""

import time
from collections.abc import Callable, Collection

import moderngl

from ..scene.moment import Moment
from .feeder import Feeder, Prepared, Shot
from .gl import load_program
from .pace import Pace

STILL_AFTER = 0.15
"""Seconds without motion before the full picture replaces a reduced one."""


class Picture:
    def __init__(self, context: moderngl.Context, wake: Callable[[], None]) -> None:
        self.shown: Shot | None = None
        """What is on the screen. Overlays and picks go by it, since the scene may be ahead."""
        self.feeder: Feeder | None = None
        self.pace = Pace()
        self.pixels: tuple[int, int] = (1, 1)
        self._context, self._wake = context, wake
        self._texture: moderngl.Texture | None = None
        self._quad = context.vertex_array(load_program(context, "picture"), [])
        self._moved_at = 0.0
        self._unrecorded: tuple[Prepared, float] | None = None
        context.info  # noqa: B018 (cached now, so that workers can read it without GL)

    @property
    def backend(self) -> str | None:
        return None if self.feeder is None else self.feeder.renderer.backend

    @property
    def settled(self) -> bool:
        """Whether the newest request is on the screen, at full size."""
        if self.feeder is None:
            return True
        return self.shown is self.feeder.requested and not self._is_draft(self.feeder.requested)

    @property
    def awaits_worker(self) -> bool:
        return self.feeder is None or self.feeder.busy_since is not None

    def shows(self, moment: Moment) -> bool:
        """Whether there is nothing more to draw for `moment`."""
        return self.settled and (self.feeder is None or self.feeder.requested.moment == moment)

    def new_feeder(self, moment: Moment, backend: str, avoid: Collection[str] = ()) -> Feeder:
        """Make a renderer and its first frame, which may mean compiling: call it on a worker."""
        from ..kernels import create_renderer

        renderer = create_renderer(moment.splats, backend, context=self._context, avoid=avoid)
        return Feeder(renderer, Shot(moment, self.pixels), self._wake)

    def use(self, feeder: Feeder | None) -> None:
        if self.feeder is not None:
            self.feeder.close()
        self.feeder, self.shown, self._texture, self._unrecorded = feeder, None, None, None
        self.pace = Pace()

    def update(self, moment: Moment, meanwhile: Callable[[], None]) -> None:
        """Ask for `moment`, and draw the newest frame that is ready.

        `meanwhile` is called once, while the GPU works if it has work. May raise `BackendError`.
        """
        started = time.perf_counter()
        prepared = None
        if self.feeder is not None:
            if self.shown is not None:
                self._request(self.feeder, moment, started)
            prepared = self.feeder.take()
        if self.feeder is None or prepared is None:
            meanwhile()
            return
        self._texture = self.feeder.renderer.draw(prepared.frame, meanwhile)
        # The first frame's time is mostly compiling and uploading.
        self._unrecorded = None if self.shown is None else (prepared, started)
        self.shown = prepared.shot

    def blit(self) -> None:
        """Fill the current viewport."""
        if self._texture is not None and self.shown is not None:
            sampling = moderngl.NEAREST if self.shown.scale == 1 else moderngl.LINEAR
            if self._texture.repeat_x or self._texture.filter != (sampling, sampling):
                self._texture.filter = (sampling, sampling)
                self._texture.repeat_x = self._texture.repeat_y = False
            self._texture.use(0)
            self._context.enable_only(moderngl.NOTHING)
            self._quad.render(vertices=3)

    def presented(self) -> None:
        """Call it after the buffers are swapped, which is when a GPU's time shows."""
        if self._unrecorded is not None:
            (prepared, started), self._unrecorded = self._unrecorded, None
            now = time.perf_counter()
            # What `cpu` leaves for this thread would take as long at any resolution.
            finishing = 0 if self.backend == "cpu" else now - started
            self.pace.record(max(prepared.seconds, finishing), prepared.shot.scale, now)

    def _request(self, feeder: Feeder, moment: Moment, now: float) -> None:
        last = feeder.requested
        moved = (moment.view, moment.shape) != (last.moment.view, last.moment.shape)
        if moved or self.pixels != last.pixels:
            self._moved_at = now
        moving = now - self._moved_at < STILL_AFTER
        changed = moment != last.moment or self.pixels != last.pixels
        if changed or (self._is_draft(last) and not moving):
            feeder.request(Shot(moment, self.pixels, self.pace.scale if moving else 1))

    def _is_draft(self, shot: Shot) -> bool:
        """A reduced picture, or a renderer's first, which tells nothing of its speed."""
        return shot.scale < 1 or (self.feeder is not None and shot is self.feeder.first)
