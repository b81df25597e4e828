"""Assembling shaders: `#include` lines, the constants shared with Python, and the View block."""

import re
import struct
from collections.abc import Mapping
from pathlib import Path

from .. import packing, picture
from ..picture import TILE, View

SHADERS = Path(__file__).with_name("shaders")

Constant = int | float | tuple[float, ...]

_VIEW = struct.Struct("3ff 3ff 3ff 3fI 3fI 2I 2I 5I 12x")
VIEW_BYTES = _VIEW.size


def shader_source(name: str, version: int, constants: Mapping[str, Constant]) -> str:
    """A whole shader. It sees `constants`, and the capitalised names of `picture` and `packing`."""
    shared = {**vars(packing), **vars(picture)}
    defined = {key: shared[key] for key in shared if key.isupper() and key[0] != "_"}
    lines = [f"#define {key} {_literal(value)}" for key, value in {**defined, **constants}.items()]
    return "\n".join([f"#version {version} core", *lines, _with_includes(name)])


def _with_includes(name: str) -> str:
    text = (SHADERS / name).read_text(encoding="utf-8")
    # GLSL before 4.20 allows only ASCII, even in comments.
    text = re.sub(r"//.*", "", text)
    return re.sub(r'#include "(.+)"', lambda match: _with_includes(match[1]), text)


def _literal(value: Constant) -> str:
    if isinstance(value, tuple):
        return f"(float[]({', '.join(map(repr, value))}))"
    return f"{value}u" if isinstance(value, int) else repr(value)


def tile_grid(width: int, height: int) -> tuple[int, int]:
    return -(-width // TILE), -(-height // TILE)


def view_block(view: View, counts: tuple[int, int, int, int] = (0, 0, 0, 0)) -> bytes:
    """The bytes of `view.glsl`'s block; `counts` are its last four members."""
    return _VIEW.pack(
        *view.eye, view.near,
        *view.right, view.fx,
        *view.down, view.fy,
        *view.forward, view.antialiased,
        *view.background, view.alpha,
        view.width, view.height,
        *tile_grid(view.width, view.height),
        view.opacity_follows_volume,
        *counts,
    )  # fmt: skip
