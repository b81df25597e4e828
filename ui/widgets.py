"""The controls that every panel is made of."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import imgui

from . import theme
from .fonts import fonts
from .input import Point
from .theme import GAP, Colour, packed
from .tooltips import tips

Value = TypeVar("Value")
Look = tuple[Colour, Colour, Colour]
"""A button's text, its fill, and its fill under the pointer."""

PLAIN: Look = (theme.TEXT, theme.CONTROL, theme.CONTROL_HOVERED)
FLAT: Look = (theme.TEXT, theme.CLEAR, theme.CONTROL_HOVERED)
BARE: Look = (theme.TEXT, theme.CLEAR, theme.CLEAR)
QUIET: Look = (theme.MUTED, theme.CLEAR, theme.CONTROL)
CHOSEN: Look = (theme.ACCENT, theme.TINT, theme.TINT_HOVERED)
PRIMARY: Look = (theme.ON_ACCENT, theme.ACCENT, (0.5, 0.9, 0.96, 1))
ALARM: Look = (theme.RED, (*theme.RED[:3], 0.16), (*theme.RED[:3], 0.28))

LABEL_WIDTH = 88
FIXED = (
    imgui.WINDOW_NO_TITLE_BAR
    | imgui.WINDOW_NO_RESIZE
    | imgui.WINDOW_NO_MOVE
    | imgui.WINDOW_NO_SCROLLBAR
    | imgui.WINDOW_NO_FOCUS_ON_APPEARING
)
_DISABLED_OPACITY = 0.35


@contextmanager
def docked(name: str, corner: Point, size: Point, padding: Point) -> Iterator[None]:
    """A strip along an edge of the window, outside the picture."""
    imgui.set_next_window_position(*corner)
    imgui.set_next_window_size(max(size[0], 1), max(size[1], 1))
    imgui.push_style_var(imgui.STYLE_WINDOW_BORDERSIZE, 0)
    imgui.push_style_var(imgui.STYLE_WINDOW_PADDING, padding)
    imgui.begin(name, flags=FIXED | imgui.WINDOW_NO_SCROLL_WITH_MOUSE | imgui.WINDOW_NO_BACKGROUND)
    imgui.pop_style_var(2)
    yield
    imgui.end()


@contextmanager
def card(
    name: str, anchor: Point, pivot: Point, *, padding: Point = (12, 9), flags: int = 0
) -> Iterator[None]:
    """A rounded box that fits its content, with `pivot` (0 to 1) at `anchor`."""
    imgui.set_next_window_position(*anchor, imgui.ALWAYS, *pivot)
    imgui.push_style_color(imgui.COLOR_WINDOW_BACKGROUND, *theme.CARD)
    imgui.push_style_var(imgui.STYLE_WINDOW_PADDING, padding)
    imgui.begin(name, flags=FIXED | imgui.WINDOW_ALWAYS_AUTO_RESIZE | flags)
    imgui.pop_style_var()
    imgui.pop_style_color()
    yield
    imgui.end()


def share(count: int) -> float:
    """The width of each of `count` controls that fill the rest of the line."""
    return (imgui.get_content_region_available_width() - GAP * (count - 1)) / count


def button(
    label: str,
    tip: str = "",
    *,
    look: Look = PLAIN,
    enabled: bool = True,
    width: float = 0,
    height: float = 0,
) -> bool:
    text, fill, hovered = look if enabled or look is not PRIMARY else PLAIN
    imgui.push_style_color(imgui.COLOR_TEXT, *text[:3], 1 if enabled else _DISABLED_OPACITY)
    imgui.push_style_color(imgui.COLOR_BUTTON, *fill)
    imgui.push_style_color(imgui.COLOR_BUTTON_HOVERED, *(hovered if enabled else fill))
    imgui.push_style_color(imgui.COLOR_BUTTON_ACTIVE, *fill)
    clicked = imgui.button(label, width, height)
    imgui.pop_style_color(4)
    tooltip(tip)
    return clicked and enabled


def tooltip(text: str) -> None:
    """Explain the last control while the pointer rests on it."""
    if text and imgui.is_item_hovered() and tips.is_ready(text, used=imgui.is_item_active()):
        imgui.begin_tooltip()
        imgui.push_font(fonts.text)
        wrapped(fonts.plain(text), 300)
        imgui.pop_font()
        imgui.end_tooltip()


def wrapped(text: str, width: float) -> None:
    imgui.push_text_wrap_pos(imgui.get_cursor_pos_x() + width)
    imgui.text(text)
    imgui.pop_text_wrap_pos()


def coloured(text: str, colour: Colour = theme.TEXT, font: Any = None) -> None:
    imgui.push_font(font or fonts.text)
    imgui.text_colored(text, *colour)
    imgui.pop_font()


def rule(x: float, y: float, width: float) -> None:
    imgui.get_window_draw_list().add_rect_filled(x, y, x + width, y + 1, packed(theme.LINE))


def heading(text: str) -> None:
    """Start a group."""
    imgui.dummy(0, 2)
    coloured(text.upper(), theme.MUTED, fonts.small)


def note(text: str) -> None:
    imgui.push_style_color(imgui.COLOR_TEXT, *theme.MUTED)
    imgui.text_wrapped(text)
    imgui.pop_style_color()


def shortened(text: str, width: float) -> str:
    """A user's text, with its middle cut out if it is wider than `width`."""
    text = fonts.plain(text)
    full = imgui.calc_text_size(text).x
    if full <= width:
        return text
    kept = max(int(len(text) * width / full / 2) - 2, 1)
    return f"{text[:kept]}…{text[-kept:]}"


def labelled(label: str) -> None:
    """Put a label at the left of the line; the next control fills the rest."""
    left = imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    imgui.text(label)
    imgui.same_line()
    imgui.set_cursor_pos_x(left + LABEL_WIDTH)
    imgui.set_next_item_width(-1)


def slider(
    label: str,
    value: float,
    limits: tuple[float, float],
    form: str,
    tip: str = "",
    *,
    logarithmic: bool = False,
) -> float | None:
    """The new value, in the frames in which it changes. A label that starts `##` is not shown."""
    if not label.startswith("##"):
        labelled(label)
    along = math.log if logarithmic else float
    low, high = map(along, limits)
    filled = (along(min(max(value, limits[0]), limits[1])) - low) / (high - low)
    x, y = imgui.get_cursor_screen_pos()
    right, bottom = (
        x + 8 + filled * (imgui.calculate_item_width() - 8),
        y + imgui.get_frame_height(),
    )
    fill = packed(theme.TINT_HOVERED)
    imgui.get_window_draw_list().add_rect_filled(x, y, right, bottom, fill, theme.ROUNDING)
    flags = imgui.SLIDER_FLAGS_ALWAYS_CLAMP | imgui.SLIDER_FLAGS_LOGARITHMIC * logarithmic
    changed, value = imgui.slider_float(f"##{label.lstrip('#')}", value, *limits, form, flags)
    tooltip(tip)
    # imgui clamps in single precision, which can land just outside.
    return min(max(value, limits[0]), limits[1]) if changed else None


def percent_slider(label: str, value: float, limits: tuple[float, float], tip: str) -> float:
    """A fraction on a logarithmic scale; its value after this frame."""
    percents = (100 * limits[0], 100 * limits[1])
    moved = slider(label, 100 * value, percents, "%.1f%%", tip, logarithmic=True)
    return value if moved is None else moved / 100


def switch(label: str, on: bool, tip: str = "") -> bool:
    """An on-off switch across the line; its state after this frame."""
    x, y = imgui.get_cursor_screen_pos()
    width, height = max(share(1), 1), 22
    on ^= imgui.invisible_button(label, width, height)
    hovered = imgui.is_item_hovered()
    tooltip(tip)
    track = theme.ACCENT if on else theme.CONTROL_HELD if hovered else theme.CONTROL_HOVERED
    right, middle = x + width, y + height / 2
    draw = imgui.get_window_draw_list()
    draw.add_text(x, y + 3, packed(theme.TEXT), label)
    draw.add_rect_filled(right - 34, middle - 9, right, middle + 9, packed(track), 9)
    knob = packed(theme.ON_ACCENT if on else theme.MUTED)
    draw.add_circle_filled(right - (9 if on else 25), middle, 6, knob, 16)
    return on


def choice(
    name: str,
    options: Mapping[Value, str],
    current: Value | None,
    tips: Mapping[Value, str] | None = None,
) -> Value | None:
    """A row of exclusive buttons that fills the line; the option clicked, if it is a new one."""
    x, y = imgui.get_cursor_screen_pos()
    width, height = share(1), imgui.get_frame_height()
    imgui.get_window_draw_list().add_rect_filled(
        x, y, x + width, y + height, packed(theme.CONTROL), theme.ROUNDING
    )
    clicked = None
    imgui.push_style_var(imgui.STYLE_FRAME_PADDING, (0, 6))
    for index, (option, label) in enumerate(options.items()):
        if index:
            imgui.same_line(spacing=0)
        look, tip = CHOSEN if option == current else FLAT, tips[option] if tips else ""
        if button(f"{label}##{name}", tip, look=look, width=width / len(options)):
            clicked = option
    imgui.pop_style_var()
    return None if clicked == current else clicked


def text_row(
    name: str, text: str, *, selected: bool, icon: str = "", detail: str = "", width: float = 0
) -> bool:
    """A clickable line of a user's text, which never passes through imgui's `##` labels."""
    x, y = imgui.get_cursor_screen_pos()
    width = width or share(1)
    clicked = button(f"##{name}", look=CHOSEN if selected else FLAT, width=width)
    start, end = x + (33 if icon else 9), x + width - 9 - imgui.calc_text_size(detail).x
    draw = imgui.get_window_draw_list()
    draw.add_text(x + 9, y + 6, packed(theme.ACCENT if selected else theme.MUTED), icon)
    draw.add_text(start, y + 6, packed(theme.TEXT), shortened(text, end - start - GAP))
    draw.add_text(end, y + 6, packed(theme.MUTED), detail)
    return clicked


def keycap(keys: str) -> None:
    """The name of a key or a gesture, in a small box."""
    x, y = imgui.get_cursor_screen_pos()
    width, height = imgui.calc_text_size(keys)
    draw = imgui.get_window_draw_list()
    draw.add_rect_filled(x, y - 2, x + width + 12, y + height + 3, packed(theme.CONTROL_HOVERED), 4)
    draw.add_text(x + 6, y, packed(theme.TEXT), keys)
    imgui.dummy(width + 12, height)


def progress_bar(fraction: float | None, width: float) -> None:
    """A thin bar; with no `fraction`, a piece of it sweeps to and fro."""
    x, y = imgui.get_cursor_screen_pos()
    if fraction is None:
        start = 0.35 * (1 + math.sin(3 * imgui.get_time()))
        stop = start + 0.3
    else:
        start, stop = 0, max(fraction, 0.02)
    draw = imgui.get_window_draw_list()
    draw.add_rect_filled(x, y, x + width, y + 4, packed(theme.CONTROL_HOVERED), 2)
    draw.add_rect_filled(x + start * width, y, x + stop * width, y + 4, packed(theme.ACCENT), 2)
    imgui.dummy(width, 4)


def menu(name: str, texts: Sequence[str], current: int) -> int:
    """A drop-down list of users' texts; the index chosen after this frame."""
    x, y = imgui.get_cursor_screen_pos()
    draw, width = imgui.get_window_draw_list(), share(1)
    imgui.set_next_item_width(width)
    if imgui.begin_combo(f"##{name}", "").opened:
        for index, text in enumerate(texts):
            if text_row(f"{name} {index}", text, selected=index == current):
                current = index
                imgui.close_current_popup()
        imgui.end_combo()
    draw.add_text(x + 9, y + 6, packed(theme.TEXT), shortened(texts[current], width - 44))
    return current
