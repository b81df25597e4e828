"""The bar along the top, and the tools down the left."""

import imgui

from .. import theme, widgets
from ..commands import files, takes
from ..desk import Desk
from ..dialogs.help import show_help
from ..fonts import Icon, fonts
from ..gl import Viewport
from ..theme import MARGIN, packed
from ..tools.catalogue import OBJECT, TOOLS
from ..widgets import FLAT

_RIGHT_GROUP_WIDTH = 372
_WIDTH_FOR_LOGO = 820
_TOOL_SIZE = (54, 50)


def top_bar(desk: Desk, width: float) -> None:
    with widgets.docked("top bar", (0, 0), (width, theme.TOP_BAR_HEIGHT), (MARGIN + 2, 9)):
        if width > _WIDTH_FOR_LOGO:
            _logo()
        for each in (files.open_files, files.save):
            each.button(desk, look=FLAT)
            imgui.same_line(spacing=2)
        if desk.scene.project_path is not None:
            files.save_as.button(desk, look=FLAT, label="Save as…")
        history = desk.scene.history
        for each, label in ((files.undo, history.undo_label), (files.redo, history.redo_label)):
            imgui.same_line(spacing=2)
            tip = f"{each.label}{': ' + label if label else ''}  ({each.keys[0]})"
            each._replace(tip=tip).button(desk, look=FLAT, label=each.icon)
        imgui.same_line(spacing=16)
        left = imgui.get_cursor_pos_x()
        right = max(width - _RIGHT_GROUP_WIDTH - MARGIN, left)
        _document_name(desk, left, right)
        imgui.set_cursor_pos_x(right)
        _right_group(desk)


def tool_bar(desk: Desk, viewport: Viewport) -> None:
    corner = (viewport.left + MARGIN, viewport.top + MARGIN)
    with widgets.card("tools", corner, (0, 0), padding=(5, 5)):
        draw, (width, height) = imgui.get_window_draw_list(), _TOOL_SIZE
        imgui.push_style_var(imgui.STYLE_ITEM_SPACING, (0, 3))
        for number, tool in enumerate(TOOLS, 1):
            if tool is OBJECT:
                imgui.separator()
            x, y = imgui.get_cursor_screen_pos()
            look = widgets.CHOSEN if tool is desk.toolbox.tool else FLAT
            tip = f"{tool.tip}  ({number})"
            if widgets.button(f"##{tool.name}", tip, look=look, width=width, height=height):
                desk.take_up(tool)
            for font, text, top in ((fonts.tool, tool.icon, 6), (fonts.small, tool.name, 32)):
                imgui.push_font(font)
                left = x + (width - imgui.calc_text_size(text).x) / 2
                draw.add_text(left, y + top, packed(look[0]), text)
                imgui.pop_font()
        imgui.pop_style_var()


def _logo() -> None:
    imgui.align_text_to_frame_padding()
    widgets.coloured(Icon.LOGO, theme.ACCENT)
    imgui.same_line()
    widgets.coloured("jellysplat", font=fonts.strong)
    imgui.same_line(spacing=20)


def _document_name(desk: Desk, left: float, right: float) -> None:
    if right - left < 140:
        return
    text = widgets.shortened(desk.documents.name, right - left - 100)
    text += "  •  unsaved" if desk.scene.dirty else ""
    start = (left + right - imgui.calc_text_size(text).x) / 2
    imgui.get_window_draw_list().add_text(start, 15, packed(theme.MUTED), text)


def _right_group(desk: Desk) -> None:
    if desk.scene.recording is None:
        takes.record.button(desk, 98, FLAT)
    else:
        takes.record.button(desk, 98, widgets.ALARM, f"{Icon.STOP}  Stop")
    imgui.same_line(spacing=2)
    files.screenshot.button(desk, 120, FLAT)
    imgui.same_line(spacing=2)
    show_help.button(desk, 38, FLAT, f"{Icon.HELP}##Help")
    imgui.same_line(spacing=8)
    files.export.button(desk, 104, widgets.PRIMARY)
