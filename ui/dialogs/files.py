"""Choosing files to open and a name to save under, with no toolkit besides imgui."""

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import imgui
import platformdirs

from .. import theme, widgets
from ..fonts import Icon, fonts
from ..input import Input
from .dialog import Dialog, Dialogs, Question

PLACES_WIDTH = 130
MOST_ROWS = 12


class Entry(NamedTuple):
    path: Path
    size: int | None
    """None for a folder."""


def byte_size(count: float) -> str:
    return f"{count / 1e6:,.1f} MB"


def list_folder(folder: Path, suffixes: Collection[str] | None) -> list[Entry]:
    """Folders, then the files with one of `suffixes` (None: any), by name. None is hidden."""
    entries = []
    with os.scandir(folder) as found:
        for item in found:
            path = Path(item.path)
            if item.name.startswith("."):
                continue
            if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it cannot raise)
                entries.append(Entry(path, None))
            elif (suffixes is None or path.suffix.lower() in suffixes) and os.path.isfile(path):  # noqa: PTH113
                entries.append(Entry(path, item.stat().st_size))
    return sorted(entries, key=lambda entry: (entry.size is not None, entry.path.name.casefold()))


class _Browser(Dialog):
    """A folder's listing above a field that takes a name or a whole path."""

    width = 680

    def __init__(self, title: str, folder: Path, suffixes: Collection[str], name: str) -> None:
        super().__init__(title)
        self.folder = folder
        self.name = fonts.plain(name)
        self.chosen: list[Path] = []
        self.problem = ""
        self._suffixes = suffixes
        self._every_file = False
        self._entries: list[Entry] = []
        self._last_clicked: Path | None = None
        self._wants_keyboard = True
        self._places = {
            "Home": Path.home(),
            "Desktop": platformdirs.user_desktop_path(),
            "Downloads": platformdirs.user_downloads_path(),
            "Documents": platformdirs.user_documents_path(),
            "Start folder": Path.cwd(),
        }
        self._places = {name: path for name, path in self._places.items() if path.is_dir()}
        self.enter(folder)

    def enter(self, folder: Path) -> None:
        try:
            self._entries = list_folder(folder, None if self._every_file else self._suffixes)
        except OSError as error:
            self.problem = f"{folder}: {error.strerror}"
        else:
            self.folder, self.chosen, self.problem = folder, [], ""

    def browse(self, keys: Input, hint: str) -> bool:
        """Draw all but the buttons; true when a file was double-clicked."""
        self._draw_location()
        row = imgui.get_frame_height()
        height = min(MOST_ROWS * row, max(imgui.get_io().display_size.y - 240, 2 * row))
        imgui.push_style_var(imgui.STYLE_ITEM_SPACING, (theme.GAP, 0))
        self._draw_places(height)
        imgui.same_line()
        double_clicked = self._draw_listing(keys, height)
        imgui.pop_style_var()
        imgui.dummy(0, 2)
        self._draw_name(hint)
        return double_clicked

    def typed_path(self) -> Path:
        # A name that the field cannot hold exactly still means the file that was clicked.
        clicked = (path for path in self.chosen if fonts.plain(path.name) == self.name)
        typed = self.folder / os.path.expanduser(self.name.strip().strip('"'))  # noqa: PTH111
        return next(clicked, Path(os.path.normpath(typed)))

    def _draw_location(self) -> None:
        if widgets.button(Icon.PARENT, "The folder above"):
            self.enter(self.folder.parent)
        imgui.same_line()
        imgui.align_text_to_frame_padding()
        imgui.text(widgets.shortened(str(self.folder), widgets.share(1) - 90))
        imgui.same_line(imgui.get_window_content_region_max().x - 76)
        if widgets.button(
            "All files", look=widgets.CHOSEN if self._every_file else widgets.QUIET, width=76
        ):
            self._every_file = not self._every_file
            self.enter(self.folder)

    def _draw_places(self, height: float) -> None:
        with imgui.begin_child("places", PLACES_WIDTH, height):
            for name, path in self._places.items():
                if widgets.text_row(name, name, selected=path == self.folder):
                    self.enter(path)

    def _draw_listing(self, keys: Input, height: float) -> bool:
        double_clicked, row, entries = False, imgui.get_frame_height(), self._entries
        imgui.push_style_color(imgui.COLOR_CHILD_BACKGROUND, *theme.PANEL)
        # Named after the folder, so that each keeps its own scroll position.
        with imgui.begin_child(f"listing {hash(self.folder)}", 0, height):
            first = int(imgui.get_scroll_y() // row)
            for index, entry in enumerate(entries[first : first + MOST_ROWS + 1], first):
                imgui.set_cursor_pos_y(index * row)
                double_clicked |= self._draw_entry(keys, index, entry)
            imgui.set_cursor_pos((9, len(entries) * row if entries else 6))
            if not entries:
                widgets.note("No such files here")
        imgui.pop_style_color()
        return double_clicked

    def _draw_entry(self, keys: Input, index: int, entry: Entry) -> bool:
        path, size = entry
        icon, detail = (Icon.FOLDER, "") if size is None else (Icon.FILE, byte_size(size))
        widgets.text_row(
            f"entry {index}", path.name, icon=icon, detail=detail, selected=path in self.chosen
        )
        if not imgui.is_item_clicked():
            return False
        again = keys.double_clicked and path == self._last_clicked
        self._last_clicked = path
        if again and size is None:
            self.enter(path)
        elif not again:
            self.choose(entry, keys)
        return again and size is not None

    def choose(self, entry: Entry, keys: Input) -> None:
        self.chosen, self.problem = [entry.path], ""

    def _draw_name(self, hint: str) -> None:
        if self._wants_keyboard:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        # Or imgui would put the caret where the last dialog left it, in the middle of the name.
        flags = imgui.INPUT_TEXT_AUTO_SELECT_ALL * self._wants_keyboard
        changed, self.name = imgui.input_text_with_hint("##name", hint, self.name, 4096, flags)
        self._wants_keyboard &= not imgui.is_item_active()
        if changed:
            self.chosen, self.problem = [], ""
        fonts.plain(self.name)  # Typed letters may be new to the atlas.
        problem = widgets.shortened(self.problem, widgets.share(1))
        widgets.coloured(problem, theme.RED)

    def enter_typed(self, folder: Path, name: str = "") -> None:
        self.enter(folder)
        self.name, self._wants_keyboard = name, True


class OpenDialog(_Browser):
    """Gives `accept` one or more files, or a folder of chunks."""

    def __init__(
        self,
        title: str,
        folder: Path,
        suffixes: Collection[str],
        accept: Callable[[Sequence[Path]], object],
    ) -> None:
        super().__init__(title, folder, suffixes, "")
        self._accept = accept

    def draw(self, keys: Input) -> None:
        double_clicked = self.browse(keys, "Type or paste a path. Ctrl+click picks several files.")
        answer = self.buttons(keys, "Open folder", "Open")
        paths = self.chosen or [self.typed_path()]
        if not (answer or double_clicked):
            return
        if not os.path.exists(paths[0]):  # noqa: PTH110
            self.problem, self._wants_keyboard = f"There is no {paths[0]}", True
        elif answer == "Open" and len(paths) == 1 and paths[0].is_dir() and paths[0] != self.folder:
            self.enter_typed(paths[0])
        else:
            self.closed = True
            whole_folder = answer == "Open folder" and not paths[0].is_dir()
            self._accept([self.folder] if whole_folder else paths)

    def choose(self, entry: Entry, keys: Input) -> None:
        self.chosen = sorted({*self.chosen} ^ {entry.path}) if keys.ctrl else [entry.path]
        self.name = self.problem = ""


class SaveDialog(_Browser):
    """Gives `accept` a path with one of `suffixes`, and whether the user agreed to replace it.

    With no suffixes, the path is that of a folder to make.
    """

    def __init__(
        self,
        title: str,
        suggestion: Path,
        suffixes: Sequence[str],
        dialogs: Dialogs,
        accept: Callable[[Path, bool], object],
    ) -> None:
        super().__init__(title, suggestion.parent, suffixes, suggestion.name)
        self._endings, self._dialogs, self._accept = suffixes, dialogs, accept
        self._suggested_name = self.name

    def draw(self, keys: Input) -> None:
        double_clicked = self.browse(keys, "A name, or a whole path")
        if not (self.buttons(keys, "Save", enabled=bool(self.name.strip())) or double_clicked):
            return
        path = self.typed_path()
        if self._endings and os.path.isdir(path):  # noqa: PTH112
            self.enter_typed(path, self._suggested_name)
            return
        if self._endings and path.suffix.lower() not in self._endings:
            path = path.with_name(path.name + self._endings[0])
        if not os.path.isdir(path.parent):  # noqa: PTH112
            self.problem, self._wants_keyboard = f"There is no folder {path.parent}", True
        elif os.path.exists(path):  # noqa: PTH110
            text = f"{path.name} is there already. Replacing it cannot be undone."
            answers = {"Replace": lambda: self._finish(path, overwrite=True)}
            self._dialogs.show(Question("Replace?", text, answers))
        else:
            self._finish(path, overwrite=False)

    def choose(self, entry: Entry, keys: Input) -> None:
        super().choose(entry, keys)
        if entry.size is not None:
            self.name = fonts.plain(entry.path.name)

    def _finish(self, path: Path, *, overwrite: bool) -> None:
        self.closed = True
        self._accept(path, overwrite)
