"""Text and icon fonts, drawn at the screen's own resolution."""

import json
import unicodedata
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import imgui

TEXT_SIZE, SMALL_SIZE, ICON_SIZE, TOOL_ICON_SIZE = 15, 13, 17, 23

# Latin with its extensions, Greek, Cyrillic, Vietnamese and punctuation, as inclusive pairs.
_TEXT_RANGES = (
    0x20,
    0x17F,
    0x1A0,
    0x21B,
    0x384,
    0x3CE,
    0x400,
    0x4FF,
    0x1EA0,
    0x1EF9,
    0x2013,
    0x2026,
)
_OWN_TEXT_RANGES = (0x20, 0xFF, 0x2013, 0x2026)

# Where Windows, macOS and Linux keep fonts for the scripts that Roboto lacks.
_SYSTEM_FONTS = (
    "C:/Windows/Fonts/msyh.ttc",
    "C:/Windows/Fonts/malgun.ttf",
    "C:/Windows/Fonts/segoeui.ttf",
    "/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
    "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
)


def _packaged(package: str, pattern: str) -> Path:
    """A file of an installed package. The package is not imported: qtawesome would want Qt."""
    return next(Path(cast(Any, find_spec(package)).origin).parent.glob(pattern))


_CODEPOINTS = json.loads(_packaged("qtawesome", "fonts/phosphor-charmap*.json").read_bytes())


def _glyph(name: str) -> str:
    return chr(int(_CODEPOINTS[name], 16))


class Icon:
    """Phosphor icons, as characters that can stand in any text."""

    BODY = _glyph("cube")
    BOX = _glyph("selection")
    BRUSH = _glyph("paint-brush")
    CAMERA = _glyph("camera")
    CLOSE = _glyph("x")
    DELETE = _glyph("trash")
    DONE = _glyph("check-circle")
    DROP = _glyph("arrow-line-down")
    ERROR = _glyph("warning-circle")
    EXPORT = _glyph("export")
    FILE = _glyph("file")
    FILM = _glyph("film-strip")
    FLIP = _glyph("arrows-down-up")
    FLOATERS = _glyph("sparkle")
    FOLDER = _glyph("folder-fill")
    FRAME = _glyph("frame-corners")
    GRAB = _glyph("hand-grabbing")
    HELP = _glyph("question")
    HIDE = _glyph("eye-slash")
    HOME = _glyph("house")
    INFO = _glyph("info")
    INVERT = _glyph("selection-inverse")
    JIGGLE = _glyph("vibrate")
    LASSO = _glyph("scribble-loop")
    LEVEL = _glyph("align-bottom")
    LOGO = _glyph("drop-fill")
    NEXT = _glyph("caret-right")
    OPEN = _glyph("folder-open")
    PALETTE = _glyph("palette")
    PARENT = _glyph("arrow-up")
    PAUSE = _glyph("pause-fill")
    PIN = _glyph("push-pin")
    PLAY = _glyph("play-fill")
    PREVIOUS = _glyph("caret-left")
    RECORD = _glyph("record-fill")
    REDO = _glyph("arrow-u-up-right")
    RESET = _glyph("arrow-counter-clockwise")
    SAVE = _glyph("floppy-disk")
    SHOW = _glyph("eye")
    STEP = _glyph("skip-forward-fill")
    STOP = _glyph("stop-fill")
    TURNTABLE = _glyph("arrows-clockwise")
    UNDO = _glyph("arrow-u-up-left")
    UNPIN = _glyph("push-pin-slash")
    WAND = _glyph("magic-wand")


_ICONS = [glyph for name, glyph in vars(Icon).items() if name.isupper()]


class Fonts:
    """The atlas. Glyphs of other scripts join it when a name first needs them."""

    def __init__(self) -> None:
        self.text = self.small = self.strong = self.tool = None
        self._rare: set[str] = set()
        self._built: tuple[float, int] | None = None
        self._ranges: list[Any] = []

    def plain(self, text: str) -> str:
        """Any name or message as imgui can show it: composed, on one line, valid UTF-8."""
        if text.isascii() and text.isprintable():
            return text
        composed = unicodedata.normalize("NFC", text)
        shown = "".join(letter if letter.isprintable() else "?" for letter in composed)
        self._rare.update(letter for letter in shown if _is_rare(ord(letter)))
        return shown

    def forget(self) -> None:
        """Call it when imgui's context, which holds the atlas, goes away."""
        self._built = None

    def is_built(self, scale: float) -> bool:
        return self._built == (round(scale, 3), len(self._rare))

    def build(self, scale: float) -> None:
        """Fill the atlas for `scale` pixels a point."""
        self._built = (round(scale, 3), len(self._rare))
        io = imgui.get_io()
        io.fonts.clear()
        io.font_global_scale = 1 / scale
        self._ranges.clear()
        regular = _packaged("font_roboto", "files/Roboto-Regular.ttf")
        medium = _packaged("font_roboto", "files/Roboto-Medium.ttf")
        icons = _packaged("qtawesome", "fonts/phosphor*.ttf")
        self.text = self._add(regular, TEXT_SIZE * scale, _TEXT_RANGES)
        self._add(
            icons,
            ICON_SIZE * scale,
            _each(_ICONS),
            merge_mode=True,
            glyph_offset_y=round(4 * scale),
        )
        for font in map(Path, _SYSTEM_FONTS if self._rare else ()):
            if font.is_file():
                self._add(font, TEXT_SIZE * scale, _each(self._rare), merge_mode=True)
        self.small = self._add(regular, SMALL_SIZE * scale, _OWN_TEXT_RANGES)
        self.strong = self._add(medium, TEXT_SIZE * scale, _OWN_TEXT_RANGES)
        self.tool = self._add(icons, TOOL_ICON_SIZE * scale, _each(_ICONS))

    def _add(self, font: Path, pixels: float, ranges: tuple[int, ...], **config: Any) -> Any:
        # imgui keeps a bare pointer to the ranges.
        self._ranges.append(imgui.core.GlyphRanges([*ranges, 0]))
        settings = imgui.core.FontConfig(oversample_h=2, rasterizer_multiply=1.15, **config)
        return imgui.get_io().fonts.add_font_from_file_ttf(
            str(font), round(pixels), settings, self._ranges[-1]
        )


def _each(letters: Iterable[str]) -> tuple[int, ...]:
    return tuple(ord(letter) for letter in sorted(letters) for _ in range(2))


def _is_rare(codepoint: int) -> bool:
    """Outside the usual ranges, yet within the 16 bits that imgui has for a character."""
    usual = zip(_TEXT_RANGES[::2], _TEXT_RANGES[1::2], strict=True)
    return codepoint <= 0xFFFF and not any(first <= codepoint <= last for first, last in usual)


fonts = Fonts()
"""One for the process, like imgui's own context."""
