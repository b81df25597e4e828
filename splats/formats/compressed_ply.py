"""Reads PlayCanvas's compressed PLY: four packed words a splat, within ranges kept for each 256."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bytes, Floats, Indices, Mask
from ..errors import JellysplatError
from ..splats import Splats
from . import ply_columns as columns
from .blocks import KERNEL_FROM_ROWS, allocate, fill, finite_rows
from .packing import BYTE_VALUES, Records, set_columns, sh_from_colour, table, unpack_smallest_three
from .ply_container import PlyFile
from .reading import Progress, Reading

_CHUNK_ROWS = 256
_WORDS = ("packed_position", "packed_scale", "packed_color", "packed_rotation")
_SCALE_AXES = ("scale_x", "scale_y", "scale_z")
# A code stands for the middle of its step, but 0 and 255 for the very ends.
_SH_VALUES = table([-4, *((BYTE_VALUES[1:-1] + 0.5) / 32 - 4), 4])


class _Rows(NamedTuple):
    chunks: Records
    words: Records
    sh: Records | None


def is_compressed(ply: PlyFile) -> bool:
    return _WORDS[0] in ply.elements["vertex"].columns


def read(ply: PlyFile, progress: Progress) -> Reading:
    if "chunk" not in ply.elements:
        raise JellysplatError("a compressed PLY with no chunk element")
    columns.require(ply.elements["vertex"].columns, _WORDS)
    chunks, words = ply.records("chunk"), ply.records("vertex")
    degree = columns.stored_degree(ply.elements["sh"].columns) if "sh" in ply.elements else 0
    sh = ply.records("sh") if degree else None
    if len(chunks) * _CHUNK_ROWS < len(words) or (sh is not None and len(sh) != len(words)):
        raise JellysplatError("its chunk, vertex and sh elements differ in length")
    sh_columns = np.array(_sh_columns(ply, degree), np.int64)
    look_up_sh = _look_up_sh
    if degree and len(words) >= KERNEL_FROM_ROWS:
        from .ply_kernel import look_up_columns as look_up_sh

    def fetch(rows: slice) -> _Rows:
        own_chunks = chunks[rows.start // _CHUNK_ROWS : -(-rows.stop // _CHUNK_ROWS)]
        return _Rows(own_chunks, words[rows], None if sh is None else sh[rows])

    def decode(rows: _Rows, out: Splats) -> Mask:
        if rows.sh is not None:
            codes = rows.sh.view(np.uint8).reshape(len(out), -1)
            look_up_sh(_SH_VALUES, codes, sh_columns, out.sh.reshape(len(out), -1))
        return _decode_words(rows.chunks, rows.words, out)

    return fill(allocate(len(words), degree), fetch, decode, progress).stored_at_degree(degree)


def _sh_columns(ply: PlyFile, degree: int) -> list[int]:
    """The byte for each value of a row of `Splats.sh`; any will do for the base colour."""
    if degree == 0:
        return []
    stored = ply.elements["sh"].columns
    columns.require(stored, columns.rest_names(degree))
    if any(dtype != np.uint8 for dtype in stored.values()):
        raise JellysplatError("the columns of its sh element must be bytes")
    return [0, 0, 0, *map(list(stored).index, columns.rest_names_by_term(degree))]


def _look_up_sh(values: Floats, codes: Bytes, sources: Indices, out: Floats) -> None:
    """`out[...] = values[codes[:, sources]]`, by arithmetic where `values` is a straight line."""
    ordered = codes.take(sources, axis=1, mode="clip").ravel()
    flat = out.ravel()
    np.multiply(ordered, values[2] - values[1], out=flat)
    flat += 2 * values[1] - values[2]
    ends = np.flatnonzero(ordered + np.uint8(1) < 2)
    flat[ends] = values[ordered[ends]]


def _decode_words(chunks: Records, words: Records, out: Splats) -> Mask:
    position, scale, colour, rotation = (words[name].astype(np.uint32) for name in _WORDS)
    set_columns(out.positions, _in_range(_fields(position, 32, 11, 10, 11), chunks, "xyz"))
    set_columns(out.scales, np.exp(_in_range(_fields(scale, 32, 11, 10, 11), chunks, _SCALE_AXES)))
    rgba = _fields(colour, 32, 8, 8, 8, 8)
    rgb = _in_range(rgba[:3], chunks, "rgb") if "min_r" in (chunks.dtype.names or ()) else rgba[:3]
    base_colours = sh_from_colour(rgb)
    set_columns(out.sh[:, 0], base_colours)
    out.opacities[:] = rgba[3]
    three = (_fields(rotation, 30, 10, 10, 10) - 0.5) * 2**0.5
    set_columns(out.wxyz, unpack_smallest_three(three, rotation >> 30))
    return finite_rows(out.positions, out.scales, base_colours.T)


def _fields(words: NDArray[np.uint32], top: int, *widths: int) -> Floats:
    """(fields, n) from 0 to 1: bit fields of the given widths, from bit `top` downwards."""
    fields = np.empty((len(widths), len(words)), np.float32)
    for field, width in zip(fields, widths, strict=True):
        top -= width
        field[:] = (words >> top & 2**width - 1).view(np.int32)
        field /= 2**width - 1
    return fields


def _in_range(fractions: Floats, chunks: Records, axes: Sequence[str]) -> Floats:
    def bounds(end: str) -> Floats:
        names = [f"{end}_{axis}" for axis in axes]
        columns.require(chunks.dtype.names or (), names)
        values = np.stack([chunks[name] for name in names], dtype=np.float32, casting="unsafe")
        return values.repeat(_CHUNK_ROWS, axis=1)[:, : fractions.shape[1]]

    low = bounds("min")
    return low + np.multiply(fractions, bounds("max") - low)
