"""Time: fixed steps under a display that runs at any rate and any speed."""

import operator

from ..physics import STEP
from .cages import Cages, Shape

_MOST_TICKS_AT_ONCE = 6
# Frame times that add up to a whole tick on paper must not fall short of it by rounding.
SLACK = 1e-6


class Clock:
    """Steps the bodies, and says what shape to show.

    The clock ticks 60 times a second. At full speed each tick is one step of the bodies; in slow
    motion it shows a shape between two steps. Frames in turn lie between two ticks.
    """

    def __init__(self, cages: Cages) -> None:
        self.cages = cages
        self._ticks_owed = 0.0
        self._start_afresh()

    def ticks_due(self, seconds: float) -> int:
        """Let time pass. A hitch is cut short, so that catching up cannot cause the next one."""
        self._ticks_owed = min(self._ticks_owed + seconds / STEP, _MOST_TICKS_AT_ONCE)
        due = int(self._ticks_owed + SLACK)
        self._ticks_owed -= due
        return due

    def tick(self, speed: float) -> None:
        """One tick, which is `speed` (0 to 1) of a step."""
        self._notice_outside_changes()
        self._steps_ahead = self._steps_ahead - speed if speed < 1 else -1.0
        if self._steps_ahead < -SLACK:
            self._step()
            self._steps_ahead += 1
        self._previous_tick = self._last_tick
        if speed > 0:
            self._last_tick = self._previous_step.blended(self._last_step, 1 - self._steps_ahead)

    def single_step(self) -> None:
        """One whole step, shown at once."""
        self._step()
        self._start_afresh()

    def latest(self) -> Shape:
        """The shape at the last tick."""
        self._notice_outside_changes()
        return self._last_tick

    def shown(self) -> Shape:
        """The shape for this frame: the same object for as long as nothing moves."""
        self._notice_outside_changes()
        key = (self._previous_tick, self._last_tick, self._ticks_owed)
        if key != self._shown_key:
            self._shown = self._previous_tick.blended(self._last_tick, self._ticks_owed)
            self._shown_key = key
        return self._shown

    def _step(self) -> None:
        for body in self.cages.bodies:
            body.step()
        self._previous_step = self._last_step
        if self._bodies_moved():
            self._last_step = self.cages.shape()

    def _bodies_moved(self) -> bool:
        """Since the last call. A body makes a new array whenever it moves."""
        seen, self._positions = self._positions, [body.positions for body in self.cages.bodies]
        return any(map(operator.is_not, seen, self._positions))

    def _notice_outside_changes(self) -> None:
        """A reset, say, is a jump: there is nothing to interpolate."""
        if self._bodies_moved():
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._positions = [body.positions for body in self.cages.bodies]
        self._previous_step = self._last_step = self.cages.shape()
        self._previous_tick = self._last_tick = self._shown = self._last_step
        self._steps_ahead = 0.0
        self._shown_key = None
