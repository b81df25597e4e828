"""Lays the HUD out around the picture, and takes the keyboard's shortcuts."""

from typing import get_args

import imgui

from . import theme, widgets
from .commands import BY_CHORD
from .desk import Desk, Tab
from .gl import Viewport
from .input import Input
from .panels import bars, cards, performance
from .panels.body import BodyTab
from .panels.selection import draw_selection_tab
from .panels.takes import draw_takes_tab
from .panels.view import draw_view_tab
from .theme import MARGIN, SIDE_PANEL_WIDTH, TOP_BAR_HEIGHT
from .tools.catalogue import GRAB, OBJECT, TOOLS

SMALLEST_WITH_PANELS = (620, 400)

_TABS: tuple[Tab, ...] = get_args(Tab)
_TOOL_KEYS = {str(number): tool for number, tool in enumerate(TOOLS, 1)}
_TAB_ROW_HEIGHT = 46


class Hud:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._performance = performance.PerformanceFoot()
        self._tabs = {
            "Body": BodyTab().draw,
            "Select": draw_selection_tab,
            "View": draw_view_tab,
            "Record": draw_takes_tab,
        }

    def viewport(self) -> Viewport:
        """What the panels leave for the picture, on whole pixels."""
        io = imgui.get_io()
        (width, height), scale = io.display_size, io.display_fb_scale.x
        fits = width >= SMALLEST_WITH_PANELS[0] and height >= SMALLEST_WITH_PANELS[1]
        if not (self._desk.shows_hud and fits):
            return Viewport(0, 0, width, height, scale)
        top, side = (int(length * scale) / scale for length in (TOP_BAR_HEIGHT, SIDE_PANEL_WIDTH))
        return Viewport(0, top, width - side, height - top, scale)

    def take_keys(self, keys: Input, seconds: float) -> None:
        desk = self._desk
        free = desk.session.dialogs.top is None and not imgui.get_io().want_text_input
        desk.session.navigator.fly(keys, seconds, allowed=free)
        if not free or (chord := keys.chord) is None:
            return
        if chord in _TOOL_KEYS:
            desk.take_up(_TOOL_KEYS[chord])
        elif chord in BY_CHORD:
            BY_CHORD[chord](desk)

    def draw(self, keys: Input, viewport: Viewport) -> None:
        desk = self._desk
        if viewport.top:
            bars.top_bar(desk, imgui.get_io().display_size.x)
            bars.tool_bar(desk, viewport)
            self._draw_side_panel(viewport)
            cards.foot_card(desk, viewport)
            cards.upright_offer(desk, viewport)
        cards.badge(desk, viewport)
        cards.progress_cards(desk, viewport)
        cards.toast_cards(desk, viewport)
        desk.session.dialogs.draw(keys)
        if not imgui.is_any_item_active():
            desk.scene.history.seal()

    def _draw_side_panel(self, viewport: Viewport) -> None:
        desk, (left, top), width = self._desk, viewport.at(1, 0), SIDE_PANEL_WIDTH
        height = viewport.height - performance.HEIGHT
        with widgets.docked("side panel", (left, top), (width, height), (0, 0)):
            self._draw_tab_row()
            imgui.set_cursor_pos((0, _TAB_ROW_HEIGHT))
            with imgui.begin_child(desk.tab, flags=imgui.WINDOW_ALWAYS_USE_WINDOW_PADDING):
                self._tabs[desk.tab](desk)
        corner, size = (left, top + height), (width, performance.HEIGHT)
        with widgets.docked("performance", corner, size, (MARGIN, MARGIN)):
            widgets.rule(*corner, width)
            self._performance.draw(desk)

    def _draw_tab_row(self) -> None:
        desk, width = self._desk, SIDE_PANEL_WIDTH / len(_TABS)
        (left, top), draw = imgui.get_window_position(), imgui.get_window_draw_list()
        bottom = top + _TAB_ROW_HEIGHT - theme.GAP
        widgets.rule(left, top, SIDE_PANEL_WIDTH)
        widgets.rule(left, bottom, SIDE_PANEL_WIDTH)
        for index, tab in enumerate(_TABS):
            imgui.set_cursor_pos((index * width, 1))
            look = widgets.BARE if tab == desk.tab else widgets.QUIET
            if widgets.button(f"{tab}##tab", look=look, width=width, height=bottom - top - 1):
                self._open_tab(tab)
            if tab == desk.tab:
                x, accent = left + index * width, theme.packed(theme.ACCENT)
                draw.add_rect_filled(x + MARGIN, bottom - 1, x + width - MARGIN, bottom + 1, accent)

    def _open_tab(self, tab: Tab) -> None:
        """A tab's hints speak of a tool, so one that suits it is taken up."""
        desk = self._desk
        if tab != "View" and desk.toolbox.tool.selects != (tab == "Select"):
            desk.take_up(OBJECT if tab == "Select" else GRAB)
        desk.tab = tab
