"""Commands laid out as buttons."""

import imgui

from .. import widgets
from ..commands import Command
from ..desk import Desk


def command_row(desk: Desk, *commands: Command, look: widgets.Look = widgets.PLAIN) -> None:
    """Equal buttons that fill the line."""
    width = widgets.share(len(commands))
    for index, each in enumerate(commands):
        if index:
            imgui.same_line()
        each.button(desk, width, look)
