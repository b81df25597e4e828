"""When a tooltip appears. This imgui would show each at once, over whatever the pointer nears."""

import math
import time

DELAY = 0.45


class Tips:
    def __init__(self) -> None:
        self.due = math.inf
        """When a tip that is being waited for appears, by `time.monotonic`."""
        self._text = self._hovered_now = ""
        self._shows_at = math.inf

    def new_frame(self) -> None:
        self._text, self._hovered_now, self.due = self._hovered_now, "", math.inf

    def is_ready(self, text: str, *, used: bool) -> bool:
        """Call it for the hovered control. Using the control puts its tip away."""
        now, self._hovered_now = time.monotonic(), text
        if used or text != self._text:
            self._shows_at = math.inf if used else now + DELAY
        self.due = self._shows_at if now < self._shows_at else math.inf
        return now >= self._shows_at


tips = Tips()
"""One for the process, like imgui's own context."""
