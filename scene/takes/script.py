"""Takes written in Python: a timeline of camera moves and touches, simulated once."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ...physics import STEP
from ...splats import JellysplatError
from ..scene import Scene
from ..view.orbit import Orbit, vector
from .take import LONGEST_TAKE_SECONDS, Take, ticks_in


class _Cue(NamedTuple):
    first_tick: int
    ticks: int
    act: Callable[[float, float], None]
    """Called before each of its ticks, with the fractions done before and after that tick."""


class Script:
    """Cues for a scene. Each begins `at` seconds into the take; they may overlap, and they chain.

    Points and vectors are in the frame of `Splats.positions`.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._cues: list[_Cue] = []

    def orbit(
        self, degrees: float = 360, *, at: float = 0, seconds: float, ease: bool = False
    ) -> Self:
        """Circle the view's target: steadily or, with `ease`, starting and stopping gently."""

        def act(before: float, after: float) -> None:
            share = _eased(after) - _eased(before) if ease else after - before
            self.scene.view = self.scene.view.orbited(degrees * share)

        return self._cue(act, at, seconds)

    def move_view(self, to: Orbit, *, at: float = 0, seconds: float = 0) -> Self:
        """Glide to another view, such as `scene.view.zoomed(0.5)`, or cut to it."""

        def act(before: float, after: float) -> None:
            share_of_rest = (_eased(after) - _eased(before)) / (1 - _eased(before))
            self.scene.view = self.scene.view.blended(to, share_of_rest)

        return self._cue(act, at, seconds)

    def grab(self, point: ArrayLike, *, at: float = 0, radius: float | None = None) -> Self:
        """Take hold of the nearest body around `point`."""
        return self.call(lambda: self.scene.grab(point, radius=radius), at=at)

    def grab_handle(self, vertex: int, *, at: float = 0) -> Self:
        """Take hold of a cage by one of `scene.shape.cages.handles`."""
        return self.call(lambda: self.scene.grab_handle(vertex), at=at)

    def drag(self, by: ArrayLike, *, at: float = 0, seconds: float) -> Self:
        """Move the hand, starting and stopping gently."""
        offset = np.array(vector(by, "a drag"))

        def act(before: float, after: float) -> None:
            if self.scene.hand is None:
                raise JellysplatError(f"the drag at {at:g} s holds nothing: grab first")
            self.scene.drag(self.scene.hand + offset * (_eased(after) - _eased(before)))

        return self._cue(act, at, seconds)

    def release(self, *, at: float, keep: bool = False) -> Self:
        """Let go or, with `keep`, leave a pin that holds the pose."""
        return self.call(lambda: self.scene.release(keep=keep), at=at)

    def impulse(
        self, velocity: ArrayLike, point: ArrayLike, *, at: float = 0, radius: float | None = None
    ) -> Self:
        """Add `velocity`, in scene units a second, to the nearest body around `point`."""
        return self.call(lambda: self.scene.body_near(point).push(velocity, point, radius), at=at)

    def call(self, action: Callable[[], object], *, at: float = 0) -> Self:
        """Anything else, such as `body.drop` or `body.jiggle`."""

        def act(before: float, after: float) -> None:
            action()

        return self._cue(act, at, 0)

    def run(self, seconds: float, *, name: str | None = None) -> Take:
        """Simulate, and add the take to the scene, which is left as the take ends."""
        scene, ticks = self.scene, ticks_in(seconds)
        scene.play(None)
        pace, scene.paused, scene.speed = (scene.paused, scene.speed), False, 1
        scene.start_recording()
        try:
            for tick in range(ticks):
                self._act(tick)
                scene.advance(STEP)
                if scene.recording is None and tick + 1 < ticks:
                    raise JellysplatError("a script cannot add or remove bodies while it runs")
            return scene.stop_recording(name) or scene.takes[-1]
        finally:
            scene.recording = None
            scene.release()
            scene.paused, scene.speed = pace

    def _act(self, tick: int) -> None:
        for cue in self._cues:
            if 0 <= (done := tick - cue.first_tick) < cue.ticks:
                cue.act(done / cue.ticks, (done + 1) / cue.ticks)

    def _cue(self, act: Callable[[float, float], None], at: float, seconds: float) -> Self:
        if not (at >= 0 and seconds >= 0 and at + seconds <= LONGEST_TAKE_SECONDS):
            raise JellysplatError(f"a cue lies between 0 and {LONGEST_TAKE_SECONDS} s")
        first, end = round(at / STEP), round((at + seconds) / STEP)
        self._cues.append(_Cue(first, max(1, end - first), act))
        return self


def _eased(fraction: float) -> float:
    return fraction * fraction * (3 - 2 * fraction)
