"""What all dialogs share, and the plainest one."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

import imgui

from .. import widgets
from ..fonts import fonts
from ..input import Input
from ..theme import GAP, MARGIN

BUTTON_WIDTH = 104
FADE_SECONDS = 0.25
"""Enough for imgui to dim what lies behind a dialog."""


class Dialog(ABC):
    width = 420
    tallest: float | None = None
    """For one whose height varies: its top stays put, so that no control leaves the pointer."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.closed = False

    @abstractmethod
    def draw(self, keys: Input) -> None:
        """Draw what lies under the title. Set `closed` when done."""

    def buttons(self, keys: Input, *labels: str, enabled: bool = True) -> str | None:
        """The closing row: Cancel, then `labels`, of which the last is what Enter chooses."""
        imgui.dummy(0, 2)
        room = widgets.share(1) - (len(labels) + 1) * (BUTTON_WIDTH + GAP) + GAP
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(room, 0))
        self.closed |= widgets.button("Cancel", width=BUTTON_WIDTH)
        chosen = labels[-1] if enabled and keys.chord == "Enter" else None
        for label in labels:
            imgui.same_line()
            look = widgets.PRIMARY if label == labels[-1] else widgets.PLAIN
            if widgets.button(label, look=look, enabled=enabled, width=BUTTON_WIDTH):
                chosen = label
        return chosen


class Question(Dialog):
    """A sentence, and a button for each answer."""

    def __init__(self, title: str, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(title)
        self._text, self._answers = text, answers

    def draw(self, keys: Input) -> None:
        widgets.note(fonts.plain(self._text))
        if answer := self.buttons(keys, *self._answers):
            self.closed = True
            self._answers[answer]()


class Dialogs:
    """A stack, of which the top one shows: cancelling a question returns to what asked it."""

    def __init__(self) -> None:
        self._stack: list[Dialog] = []
        self._shown_at = 0.0

    @property
    def top(self) -> Dialog | None:
        return self._stack[-1] if self._stack else None

    @property
    def fading_in(self) -> bool:
        return bool(self._stack) and time.monotonic() - self._shown_at < FADE_SECONDS

    def show(self, dialog: Dialog) -> None:
        """Put `dialog` on top, in place of any other with its title."""
        self._stack = [*(other for other in self._stack if other.title != dialog.title), dialog]
        self._shown_at = time.monotonic()

    def draw(self, keys: Input) -> None:
        dialog = self.top
        if dialog is None:
            return
        width, height = imgui.get_io().display_size
        if not imgui.is_popup_open("dialog"):
            imgui.open_popup("dialog")
        y, pivot = (
            (height / 2, 0.5) if dialog.tallest is None else ((height - dialog.tallest) / 2, 0)
        )
        imgui.set_next_window_position(width / 2, max(y, 0), imgui.ALWAYS, 0.5, pivot)
        imgui.set_next_window_size(max(min(dialog.width, width - 2 * MARGIN), 100), 0)
        imgui.push_style_var(imgui.STYLE_WINDOW_PADDING, (20, 18))
        flags = imgui.WINDOW_NO_TITLE_BAR | imgui.WINDOW_NO_RESIZE | imgui.WINDOW_NO_MOVE
        opened = imgui.begin_popup_modal("dialog", flags=flags).opened
        imgui.pop_style_var()
        if not opened:
            return
        widgets.coloured(dialog.title, font=fonts.strong)
        imgui.dummy(0, 2)
        dialog.draw(keys)
        dialog.closed |= keys.chord == "Esc"
        self._stack = [other for other in self._stack if not other.closed]
        if self.top is not dialog:
            imgui.close_current_popup()
        imgui.end_popup()
