"""The scene that the window, `record` and scripts all drive."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..physics import STEP
from ..splats import Camera, JellysplatError, Splats
from ..splats.arrays import Doubles, Mask
from ..splats.errors import notices
from .body import DEFAULT_RESOLUTION, Body
from .cages import Cages, Shape
from .clock import Clock
from .document import Document
from .moment import Look, Moment
from .takes.take import LONGEST_TAKE_SECONDS, Recording, Replay, Take
from .view.framing import Sphere, bulk_sphere, enclosing
from .view.orbit import Orbit, Vector, vector
from .view.vantage import clearest


@dataclass(frozen=True, eq=False)
class Wish:
    """The body that a scene is to start with. Finding and caging it is slow, so it comes later."""

    subject: Literal["auto", "all"] | Doubles | Mask = "auto"
    """Otherwise a point on the object in the file's coordinates, or its splats."""
    cage: str = "fitted"


@dataclass
class _Grip:
    body: Body
    point: Doubles
    goal: Doubles


class Scene(Document):
    """Splats, their soft bodies, a view and a clock. One thread owns it; others get `moment`.

    Points are relative to `splats.origin`, which is zero unless the capture lies far from it.
    """

    def __init__(self, splats: Splats, *, up: str | ArrayLike | None = None) -> None:
        super().__init__(splats, up)
        self.sources: tuple[Path, ...] | None = None
        """The capture's files: empty for the built-in scene, None for splats made in memory."""
        self.input_files: tuple[Path, ...] = ()
        """Every file that was read for the capture. Nothing is ever written to them."""
        self.project_path: Path | None = None
        self.cameras: tuple[Camera, ...] = ()
        self.wish: Wish | None = None
        self.view = Orbit((0, 0, 0), 1, self.up)
        self.paused = False
        self.speed = 1.0
        """From 0 to 1; less than 1 is slow motion."""
        self.recording: Recording | None = None
        self.replay: Replay | None = None
        self._clock = Clock(Cages((), len(splats)))
        self._grip: _Grip | None = None
        self._look_state = self.state
        self._look = Look(None, None, None, (0, 0, 0), splats.antialiased, True)
        self.frame()
        self.opening_view: Orbit | None = None
        """A guess made before the subject was known; see `present`."""

    @property
    def moment(self) -> Moment:
        """What to draw now. It equals the last one for as long as nothing has changed."""
        if self.replay is None:
            return self._moment(self.view, self._clock.shown())
        return self._moment(*self.replay.shown())

    @property
    def shape(self) -> Shape:
        """Where the bodies are at their latest step, which `moment` trails by up to a step."""
        return self._clock.cages.shape()

    def camera(self, width: int = 1920, height: int = 1080) -> Camera:
        return self.view.camera(width, height)

    def posed(self, body: Body | None = None) -> Splats:
        """The visible splats, or one body's, as they are posed: ready for `save`."""
        return self._moment(self.view, self.shape).posed(body)

    def add_body(
        self,
        mask: Mask | None = None,
        *,
        cage: str = "fitted",
        resolution: int = DEFAULT_RESOLUTION,
    ) -> Body:
        """Make these splats, or else the scene's subject, a soft body."""
        from . import jobs

        jobs.soften(self, mask, cage=cage, resolution=resolution).run()
        return self.bodies[-1]

    def framing(self, mask: Mask | None = None) -> Orbit:
        """The view, moved so that `mask` fills it: by default the selection, or the bodies."""
        if mask is None and self.selected.any():
            mask = self.selected
        visible = self.visible
        shown = [body for body in self.bodies if visible[body.members].any()]
        if mask is None and shown:
            centre, radius = enclosing([_sphere_of(body, self.splats, visible) for body in shown])
        else:
            among = visible if mask is None else self.checked(mask)
            centre, radius = bulk_sphere(self.splats, among if among.any() else None)
        return self.view.framed(self.splats.origin + centre, radius)

    def frame(self, mask: Mask | None = None) -> None:
        self.view = self.framing(mask)

    def present(self, subject: Mask | None = None, ground: Vector | None = None) -> None:
        """Frame the subject from a clear side, unless the view has moved since it was opened."""
        if self.view == self.opening_view:
            self.view = clearest(self.framing(subject), self.splats, ground)

    def advance(self, seconds: float) -> None:
        """Let time pass: call it once a frame, with the time since the last frame."""
        speed = 0 if self.paused else min(max(self.speed, 0), 1)
        if self.replay is not None:
            self.replay.advance(seconds * speed)
            return
        for ticks_left in range(self._clock.ticks_due(seconds), 0, -1):
            self._move_hand(1 / ticks_left)
            self._clock.tick(speed)
            if self.recording is not None:
                self.recording.add(self.view, self._clock.latest(), ticks_left=ticks_left)
                if self.recording.seconds >= LONGEST_TAKE_SECONDS:
                    self._cut_recording(f"a take lasts at most {LONGEST_TAKE_SECONDS} s")

    def single_step(self) -> None:
        """Pause, and move on by 1/60 s."""
        self.paused = True
        if self.replay is not None:
            self.replay.advance(STEP)
            return
        self._move_hand(1)
        self._clock.single_step()

    @property
    def hand(self) -> Doubles | None:
        """Where the grabbed point is being pulled to."""
        return None if self._grip is None else self._grip.goal

    def body_of(self, splat: int) -> Body | None:
        return next((body for body in self.bodies if (body.members == splat).any()), None)

    def body_near(self, point: ArrayLike) -> Body:
        if not self.bodies:
            raise JellysplatError("the scene has no soft body: add one first")
        distances = np.linalg.norm(self.shape.vertices - np.array(vector(point)), axis=1)
        return self._clock.cages.owner_of(int(distances.argmin()))[0]

    def extremity(self, body: Body, direction: ArrayLike) -> Doubles:
        """The point of a body, as it is posed, that lies furthest in a direction. Fluff aside."""
        from ..splats.deform import deformed_positions

        shape, points = self.shape, self.splats.positions
        if shape.cages.binding is not None and shape.pose is not None:
            points = deformed_positions(points, shape.cages.binding, shape.pose)
        shown = self.visible[body.members]
        members = body.members[shown] if shown.any() else body.members
        opacities = self.splats.opacities[members]
        points = points[members[opacities >= np.median(opacities)]]
        order = np.argsort(points @ np.array(vector(direction, "a direction")))
        return points[order[-1 - len(order) // 500]].astype(np.float64)

    def surface_at(self, camera: Camera, x: float, y: float) -> tuple[Doubles, Body | None] | None:
        """The point seen at a pixel, in the current pose, and the body that it belongs to."""
        hit = self.moment.pick(camera, x, y)
        return None if hit is None else (hit.point, self.body_of(hit.splat))

    def grab(
        self, point: ArrayLike, *, radius: float | None = None, body: Body | None = None
    ) -> None:
        """Take hold of a body, by default the nearest, around a point on its surface."""
        point = np.array(vector(point))
        held = body or self.body_near(point)
        self._take_hold(held, point, lambda: held.grab(point, radius))

    def grab_handle(self, vertex: int) -> None:
        """Take hold of a cage by one of `shape.cages.handles`."""
        body, own_vertex = self._clock.cages.owner_of(vertex)
        point = body.positions[own_vertex].astype(np.float64)
        self._take_hold(body, point, lambda: body.grab_handle(own_vertex))

    def drag(self, point: ArrayLike) -> None:
        """Move the hand, if it holds anything."""
        if self._grip is not None:
            self._grip.goal = np.array(vector(point))

    def release(self, *, keep: bool = False) -> None:
        """Let go at the hand's speed or, with `keep`, leave a pin that holds the pose."""
        grip, self._grip = self._grip, None
        if grip is None:
            return
        if keep:
            with self.editing("Pose", grip.body, merge=True):
                grip.body.hold()
        else:
            grip.body.release()
        self.history.seal()

    def start_recording(self) -> None:
        """Record the view and the cages at every tick of `advance`."""
        self.replay = None
        self.recording = self.recording or Recording(self.view, self._clock.latest())

    def stop_recording(self, name: str | None = None) -> Take | None:
        """Add the take to `takes`, unless no time has passed."""
        if take := self._recorded(name):
            self.add_take(take)
        return take

    def play(self, take: Take | None) -> None:
        """Show a take in a loop, while the bodies wait. None returns to them."""
        self.release()
        self.stop_recording()
        self.replay = None if take is None else Replay(take)

    def turntable(self, seconds: float = 6) -> Take:
        """A full orbit of the present pose. It is not added to `takes`."""
        return Take.turntable(self.view, self.shape, seconds)

    def _take_hold(self, body: Body, point: Doubles, grab: Callable[[], None]) -> None:
        """A hand lifts the pins under it. That is an edit, and one with the pin that it leaves."""
        self.release()
        before, pinned = self._record(), body.pinned
        grab()
        if not np.array_equal(body.pinned, pinned):
            self._note_edit("Pose", before, (body,), merge=True)
        self._grip = _Grip(body, point, point)

    def _move_hand(self, fraction: float) -> None:
        """Spread a frame's motion over its ticks, so that the hand's speed is true at any rate."""
        if (grip := self._grip) is not None:
            grip.point = grip.point + fraction * (grip.goal - grip.point)
            grip.body.move_hand(grip.point)

    def _moment(self, view: Orbit, shape: Shape) -> Moment:
        if self._look_state is not self.state:
            self._look = self._look.updated(self._look_state, self.state)
            self._look_state = self.state
        if self._look.binding is not shape.cages.binding:
            self._look = replace(self._look, binding=shape.cages.binding)
        return Moment(self.splats, view, self._look, shape, self.input_files)

    def _recorded(self, name: str | None) -> Take | None:
        recording, self.recording = self.recording, None
        if recording is None or not recording.seconds:
            return None
        names = {take.name for take in self.takes}
        numbered = (f"Take {len(names) + extra}" for extra in range(1, len(names) + 2))
        return recording.take(name or next(free for free in numbered if free not in names))

    def _cut_recording(self, reason: str) -> None:
        if take := self._recorded(None):
            (self._keep_take if self.history.redo_label else self.add_take)(take)
            notices.warning("%s ends here: %s", take.name, reason)

    def _after_edit(self) -> None:
        if self.view.up != self.up:
            self.view = self.view.with_up(self.up)
        if self._grip is not None and self._grip.body not in self.bodies:
            self.release()
        if self.bodies != (before := self._clock.cages.bodies):
            self._clock = Clock(Cages(self.bodies, len(self.splats)))
            if [body.anatomy for body in self.bodies] != [body.anatomy for body in before]:
                self._cut_recording("the bodies changed")


def _sphere_of(body: Body, splats: Splats, visible: Mask) -> Sphere:
    """A body where it is now. A box's handles stand far out, and must be within reach."""
    among = np.zeros_like(visible)
    among[body.members] = visible[body.members]
    centre, radius = bulk_sphere(splats, among)
    if body.kind == "box":
        radius = max(radius, 0.85 * np.linalg.norm(body.cage.vertices - centre, axis=1).max())
    return Sphere(centre + (body.positions - body.cage.vertices).mean(axis=0), float(radius))
