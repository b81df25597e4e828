"""Short messages that appear over the picture and leave by themselves."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from . import theme
from .fonts import Icon

MOST_SHOWN = 4


@dataclass(frozen=True)
class Toast:
    text: str
    icon: str
    colour: theme.Colour
    expires: float


class Toasts(logging.Handler):
    """Also a handler for the library's notices. Any thread may add a message."""

    def __init__(self, wake: Callable[[], None]) -> None:
        super().__init__()
        self._wake = wake
        self._toasts: list[Toast] = []
        self._remark: Toast | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.info(record.getMessage())

    def info(self, text: str) -> None:
        self._add(text, Icon.INFO, theme.ACCENT, seconds=3)

    def remark(self, text: str) -> None:
        """Feedback that is soon stale: it replaces the remark before it."""
        if self._remark is not None:
            self.dismiss(self._remark)
        self._remark = self._add(text, Icon.INFO, theme.MUTED, seconds=1)

    def success(self, text: str) -> None:
        self._add(text, Icon.DONE, theme.GREEN, seconds=3)

    def error(self, text: str) -> None:
        self._add(text, Icon.ERROR, theme.RED, seconds=10)

    def dismiss(self, toast: Toast) -> None:
        with self.lock:  # pyright: ignore[reportOptionalContextManager]
            self._toasts = [other for other in self._toasts if other is not toast]

    def showing(self) -> list[Toast]:
        """The messages whose time is not up, oldest first."""
        now = time.monotonic()
        return [toast for toast in self._toasts if toast.expires > now]

    def _add(self, text: str, icon: str, colour: theme.Colour, *, seconds: float) -> Toast:
        reading_time = len(text) / 20
        toast = Toast(text, icon, colour, time.monotonic() + seconds + reading_time)
        with self.lock:  # pyright: ignore[reportOptionalContextManager]
            others = [other for other in self.showing() if other.text != text]
            self._toasts = [*others, toast][-MOST_SHOWN:]
        self._wake()
        return toast
