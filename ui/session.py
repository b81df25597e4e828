"""The open scene, and all that the window remembers around it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import moderngl
import numpy as np

from ..scene import Body, Scene, jobs
from ..scene.jobs import Job
from ..scene.view.orbit import Vector
from ..splats import Binding, Camera, JellysplatError, Pose, Splats
from ..splats.errors import notices
from .dialogs.dialog import Dialogs
from .feeder import Feeder
from .navigation import Navigator
from .picture import Picture
from .tasks import Lane, Task
from .toasts import Toasts


class Session:
    def __init__(self, context: moderngl.Context, wake: Callable[[], None], backend: str) -> None:
        self.scene = Scene(_dots(0))
        """Empty until the first capture has loaded."""
        self.navigator = Navigator(self.scene)
        self.picture = Picture(context, wake)
        self.toasts = Toasts(wake)
        self.dialogs = Dialogs()
        self.editing, self.saving = Lane(wake), Lane(wake)
        self.loading, self.exporting = Lane(wake, cancellable=True), Lane(wake, cancellable=True)
        self.switching = Lane(wake)
        self.lanes = (self.loading, self.switching, self.editing, self.saving, self.exporting)
        self.backend = backend
        """The one asked for; `picture.backend` is the one at work."""
        self.body_index = 0
        self.doubted_up: Vector | None = None
        """An up direction that was only assumed, and that the scene's ground contradicts."""
        self.can_pick = False
        """False until picking is compiled, which the main thread must not wait for."""
        self._failed_backends: set[str] = set()

    @property
    def body(self) -> Body | None:
        """The body that the panel and the shortcuts act on."""
        bodies = self.scene.bodies
        return bodies[min(self.body_index, len(bodies) - 1)] if bodies else None

    @property
    def busy(self) -> bool:
        """Whether any work goes on in the background."""
        return any(lane.busy for lane in self.lanes)

    @property
    def in_motion(self) -> bool:
        """Whether the picture will change with no further input."""
        scene = self.scene
        awake = scene.replay is not None or any(not body.asleep for body in scene.bodies)
        running = scene.recording is not None or (awake and not scene.paused)
        return self.navigator.moving or (running and self.dialogs.top is None)

    def attempt(self, action: Callable[..., object], *arguments: Any) -> None:
        """Run an action; what the user can put right becomes a message."""
        try:
            action(*arguments)
        except JellysplatError as error:
            self.toasts.error(str(error))
        except MemoryError:
            self.toasts.error("there is not enough memory for that")

    def collect(self) -> None:
        """Take in the work that has finished in the background."""
        for lane in self.lanes:
            self.attempt(lane.poll, self._say_cancelled)

    def edit(
        self, plan: Callable[[], Job[Any] | None], then: Callable[[], object] | None = None
    ) -> None:
        """Queue a slow edit. If it moves the view, the view glides there."""

        def planned(_: object) -> Job[Any] | None:
            job = plan()
            return job and replace(job, apply=lambda result: apply(job, result))

        def apply(job: Job[Any], result: Any) -> None:
            before = self.scene.view
            job.apply(result)
            if (after := self.scene.view) != before and after.up == before.up:
                self.scene.view = before
                self.navigator.glide_to(after)
            if then is not None:
                then()

        self.editing.add(planned)

    def show(self, scene: Scene, feeder: Feeder) -> None:
        """Put another scene in the window, with a feeder from `new_feeder`."""
        self.editing.abandon()
        self.switching.abandon()
        self.scene, self.navigator, self.body_index = scene, Navigator(scene), 0
        self.doubted_up = None
        self._failed_backends.clear()
        self.picture.use(feeder)
        self.edit(self._compiling_picks)
        self.edit(self._first_body)

    def new_feeder(self, scene: Scene) -> Feeder:
        """For a worker, which has `scene` to itself. It falls back from a backend that fails."""
        from ..kernels import BackendError

        try:
            return self.picture.new_feeder(scene.moment, self.backend)
        except BackendError as error:
            if self.backend == "auto":
                raise
            feeder = self.picture.new_feeder(scene.moment, "auto", avoid=[self.backend])
            notices.warning("%s; drawing with %s", error, feeder.renderer.backend)
            return feeder

    def switch_backend(self, backend: str) -> None:
        """The old one draws until the new one is ready, and stays if that cannot run."""

        def use(feeder: Feeder) -> None:
            self.backend = backend
            self.picture.use(feeder)

        self._start_backend(backend, (), use)

    def update_picture(self, seconds: float) -> None:
        """Draw the scene as it is and, while the GPU is at that, move it on by `seconds`."""
        # Time stands still behind a dialog, so that an export gets the pose that was seen.
        seconds = seconds if self.dialogs.top is None else 0
        try:
            self.picture.update(self.scene.moment, lambda: self.scene.advance(seconds))
        except (JellysplatError, MemoryError) as error:
            self._fall_back(str(error) or "there is not enough memory")

    def close(self) -> None:
        """An export is cancelled, and a save is waited for."""
        self.saving.join()
        for lane in self.lanes:
            lane.cancel()
        self.exporting.join()
        self.picture.use(None)

    def _fall_back(self, reason: str) -> None:
        def use(feeder: Feeder) -> None:
            self.picture.use(feeder)
            notices.warning("%s; drawing with %s", reason, feeder.renderer.backend)

        failed = self.picture.backend or ""
        self._failed_backends.add(failed)
        self.picture.use(None)
        if failed == "cpu":
            self.toasts.error(f"the scene cannot be drawn: {reason}")
        else:
            self._start_backend("auto", tuple(self._failed_backends), use)

    def _start_backend(
        self, backend: str, avoid: tuple[str, ...], use: Callable[[Feeder], None]
    ) -> None:
        moment = self.scene.moment
        label = "Starting the renderer" if backend == "auto" else f"Starting the {backend} renderer"
        job = Job(label, lambda: self.picture.new_feeder(moment, backend, avoid), use)
        self.switching.abandon()
        self.switching.add(lambda _: job)

    def _compiling_picks(self) -> Job[None] | None:
        def ready(_: None) -> None:
            self.can_pick = True

        return None if self.can_pick else Job("Getting ready", _pick_once, ready)

    def _first_body(self) -> Job[tuple[Vector | None, Body]] | None:
        if (job := jobs.first_body(self.scene)) is None:
            return None
        up = self.scene.up

        def apply(result: tuple[Vector | None, Body]) -> None:
            job.apply(result)
            self.doubted_up = None if result[0] is None else up

        return replace(job, apply=apply)

    def _say_cancelled(self, task: Task) -> None:
        self.toasts.info(f"{task.label}: cancelled")


def _dots(count: int) -> Splats:
    ones = (np.ones((count, *shape), np.float32) for shape in ((3,), (3,), (4,), (), (1, 3)))
    positions, scales, wxyz, opacities, sh = ones
    return Splats(positions, scales, wxyz / np.float32(2), opacities, sh)


def _pick_once() -> None:
    """On a posed splat, which takes every kernel that a pick can need."""
    from ..scene.picking import pick

    corners = np.eye(4, 3, dtype=np.float32)
    binding = Binding(
        np.arange(4, dtype=np.int32)[None], np.zeros(1, np.int32), np.eye(1, 4, dtype=np.float32), 4
    )
    pose = Pose(corners, np.zeros((4, 3, 4), np.float32))
    camera = Camera.look_at((0, 0, -5), (0, 0, 0), size=(8, 8))
    pick(_dots(1), camera, 4, 4, binding=binding, pose=pose)
