"""The sheet of controls."""

from collections.abc import Iterable

import imgui

from .. import theme, widgets
from ..commands import Command, bodies, files, selection, takes, view
from ..commands.command import always, command
from ..desk import Desk
from ..fonts import Icon
from ..input import Input
from ..tools.catalogue import TOOLS, Hint
from .dialog import BUTTON_WIDTH, Dialog

_KEYS_WIDTH = 132


def _keys_of(*commands: Command) -> list[Hint]:
    return [(each.keys[0], each.label) for each in commands]


_COLUMNS: tuple[dict[str, list[Hint]], ...] = (
    {
        "Look around": [
            ("Right drag", "Orbit"),
            ("Middle drag", "Pan"),
            ("Wheel", "Zoom"),
            ("Double click", "Focus there"),
            ("W A S D  Q E", "Fly; Shift is faster"),
            ("Left  Right", "Loaded cameras"),
            *_keys_of(view.frame, view.reset_camera, view.level, view.toggle_hud),
            ("F11", "Full screen"),
        ],
        "On a trackpad": [("Alt+drag", "Orbit"), ("Alt+Shift+drag", "Pan")],
    },
    {
        "Play": [
            ("Drag", "Pull a body"),
            ("Click", "Poke it"),
            ("Shift+let go", "Leave it there"),
            ("Drag+wheel", "Nearer, farther"),
            *_keys_of(bodies.jiggle, bodies.drop, bodies.reset, bodies.show_cage),
            *_keys_of(bodies.pause, bodies.step),
        ],
        "Record": _keys_of(takes.record, takes.replay, files.screenshot),
    },
    {
        "Select": [
            (f"1 to {len(TOOLS)}", "Choose a tool"),
            ("Shift  Ctrl", "Add, remove"),
            *_keys_of(selection.soften, selection.hide, selection.isolate, selection.show_all),
            *_keys_of(selection.delete),
            ("Esc", "Select nothing"),
        ],
        "Keep": _keys_of(files.open_files, files.save, files.export, files.undo, files.redo),
    },
)


class Help(Dialog):
    width = 860

    def draw(self, keys: Input) -> None:
        imgui.columns(len(_COLUMNS), border=False)
        for groups in _COLUMNS:
            for title, hints in groups.items():
                _draw_group(title, hints)
            imgui.next_column()
        imgui.columns(1)
        imgui.set_cursor_pos_x(imgui.get_window_content_region_max().x - BUTTON_WIDTH)
        imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() + theme.MARGIN)
        self.closed |= widgets.button("Close", look=widgets.PRIMARY, width=BUTTON_WIDTH)
        self.closed |= keys.chord == "Enter"


def _draw_group(title: str, hints: Iterable[Hint]) -> None:
    widgets.heading(title)
    imgui.push_style_var(imgui.STYLE_ITEM_SPACING, (theme.GAP, 10))
    imgui.spacing()
    for keys, meaning in hints:
        left = imgui.get_cursor_pos_x()
        widgets.keycap(keys)
        imgui.same_line()
        imgui.set_cursor_pos_x(left + _KEYS_WIDTH)
        imgui.text(meaning)
    imgui.pop_style_var()


@command("Help", Icon.HELP, "Show the controls", "F1", "Shift+/", when=always)
def show_help(desk: Desk) -> None:
    desk.session.dialogs.show(Help("Controls"))
