"""Colours and spacing. Lengths are in points."""

import imgui

Colour = tuple[float, float, float, float]


def _hex(rgb: int, alpha: float = 1) -> Colour:
    return ((rgb >> 16) / 255, (rgb >> 8 & 255) / 255, (rgb & 255) / 255, alpha)


def packed(colour: Colour, opacity: float = 1) -> int:
    """A colour as imgui's draw lists take it."""
    return imgui.color_convert_float4_to_u32(*colour[:3], colour[3] * opacity)


PANEL = _hex(0x171A21)
BACKDROP = _hex(0x0C0E12)
CARD = _hex(0x20242E, 0.96)
TEXT = _hex(0xE8EBF2)
MUTED = _hex(0x949CAE)
ACCENT = _hex(0x3CD2E6)
ON_ACCENT = _hex(0x06252B)
GOLD = _hex(0xFFC94D)
RED = _hex(0xFF6470)
GREEN = _hex(0x63DB9B)
CLEAR = _hex(0, 0)
LINE = _hex(0xFFFFFF, 0.08)
CONTROL, CONTROL_HOVERED, CONTROL_HELD = (_hex(0xFFFFFF, alpha) for alpha in (0.07, 0.13, 0.19))
TINT, TINT_HOVERED = (_hex(0x3CD2E6, alpha) for alpha in (0.20, 0.30))

TOP_BAR_HEIGHT = 46
SIDE_PANEL_WIDTH = 300
MARGIN = 12
GAP = 6
ROUNDING = 6

_COLOURS = {
    TEXT: "TEXT",
    MUTED: "TEXT_DISABLED",
    PANEL: "WINDOW_BACKGROUND",
    (*CARD[:3], 1): "POPUP_BACKGROUND",
    LINE: "BORDER SEPARATOR",
    CLEAR: "CHILD_BACKGROUND SCROLLBAR_BACKGROUND BORDER_SHADOW NAV_HIGHLIGHT "
    "SLIDER_GRAB SLIDER_GRAB_ACTIVE",
    CONTROL: "FRAME_BACKGROUND BUTTON",
    CONTROL_HOVERED: "FRAME_BACKGROUND_HOVERED BUTTON_HOVERED HEADER_HOVERED SCROLLBAR_GRAB",
    CONTROL_HELD: "FRAME_BACKGROUND_ACTIVE BUTTON_ACTIVE HEADER_ACTIVE "
    "SCROLLBAR_GRAB_HOVERED SCROLLBAR_GRAB_ACTIVE",
    ACCENT: "PLOT_HISTOGRAM",
    GOLD: "PLOT_HISTOGRAM_HOVERED",
    TINT: "HEADER",
    TINT_HOVERED: "TEXT_SELECTED_BACKGROUND",
    _hex(0x05070A, 0.6): "MODAL_WINDOW_DIM_BACKGROUND",
}


def apply_theme() -> None:
    style = imgui.get_style()
    for colour, roles in _COLOURS.items():
        for role in roles.split():
            style.colors[getattr(imgui, f"COLOR_{role}")] = colour
    style.window_padding = (MARGIN, MARGIN)
    style.window_min_size = (1, 1)
    style.frame_padding = (9, 6)
    style.item_spacing = style.item_inner_spacing = (GAP, GAP)
    style.window_rounding = style.popup_rounding = 10
    style.frame_rounding = style.child_rounding = style.scrollbar_rounding = ROUNDING
    style.grab_min_size = 4
    style.scrollbar_size = 10
