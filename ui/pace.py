"""How fast pictures come, and the resolution that keeps motion fluid."""

import math
from collections import deque

FRAME_BUDGET = 1 / 30
SCALES = (1, 0.85, 0.72, 0.6, 0.5, 0.42, 0.35)
PLOTTED_FRAMES = 90


class Pace:
    def __init__(self) -> None:
        self.costs: deque[float] = deque(maxlen=PLOTTED_FRAMES)
        """Seconds that each recent picture took."""
        self.count = 0
        self.fps = 0.0
        """Pictures shown in the last second of motion."""
        self._shown_at: deque[float] = deque()
        self._level = 0
        self._trial: list[float] = []

    @property
    def scale(self) -> float:
        """The fraction of the full width and height at which to draw while things move."""
        return SCALES[self._level]

    def record(self, seconds: float, scale: float, now: float) -> None:
        """Note a picture that took `seconds` at `scale`, and was shown at `now`."""
        self.costs.append(seconds)
        self.count += 1
        shown_at = self._shown_at
        if shown_at and now - shown_at[-1] > seconds + 0.1:
            shown_at.clear()
        shown_at.append(now)
        while len(shown_at) > 2 and now - shown_at[0] > 1:
            shown_at.popleft()
        span = now - shown_at[0]
        if span > 0 or not self.fps:
            self.fps = (len(shown_at) - 1) / span if span > 0 else 1 / seconds
        if scale == self.scale:
            self._adapt(seconds)
        elif scale == 1 and seconds < FRAME_BUDGET:
            self._change_to(0)

    def _adapt(self, seconds: float) -> None:
        """Down as soon as two pictures are slow (one may be a hitch); up warily, a step a time."""
        self._trial = [*self._trial[-5:], seconds]
        slow = min(self._trial[-2:])
        if len(self._trial) >= 2 and slow > FRAME_BUDGET:
            fitting = self.scale * math.sqrt(FRAME_BUDGET / slow)
            self._change_to(sum(scale > fitting for scale in SCALES[:-1]))
        elif len(self._trial) == 6 and self._level > 0:
            growth = (SCALES[self._level - 1] / self.scale) ** 2
            if max(self._trial) * growth < FRAME_BUDGET:
                self._change_to(self._level - 1)

    def _change_to(self, level: int) -> None:
        self._level, self._trial = level, []
