"""Reads PlayCanvas's compressed PLY: four words a splat, within ranges kept for each 256."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bytes, Floats, Indices, Mask
from ..errors import JellysplatError
from ..splats import Splats
from . import ply_columns as columns
from .blocks import allocate, fill
from .packing import BYTE_VALUES, set_columns, sh_from_colour, table
from .ply_container import PlyFile
from .reading import Progress, Reading

CHUNK_ROWS = 256
_WORDS = ("packed_position", "packed_scale", "packed_color", "packed_rotation")
_RANGED = ("x", "y", "z", "scale_x", "scale_y", "scale_z", "r", "g", "b")
# A code stands for the middle of its step, but 0 and 255 for the very ends.
SH_VALUES = table([-4, *((BYTE_VALUES[1:-1] + 0.5) / 32 - 4), 4])


class Packed(NamedTuple):
    """A run of whole chunks."""

    lows: Floats
    """(chunks, 9) least position, log scale and SH base colour."""
    spans: Floats
    """(chunks, 9)"""
    words: NDArray[np.uint32]
    """(4, n) position, scale, colour and rotation."""
    codes: Bytes
    """(n, values) higher SH, in the file's order."""
    sh_columns: Indices
    """The column of `codes` for each higher SH value, in the order of `Splats.sh`."""


def is_compressed(ply: PlyFile) -> bool:
    return _WORDS[0] in ply.elements["vertex"].columns


def read(ply: PlyFile, progress: Progress) -> Reading:
    from .compressed_ply_kernel import unpack  # Numba comes with it.

    columns.require(ply.elements["vertex"].columns, _WORDS)
    vertices = ply.records("vertex")
    lows, spans = _ranges(ply)
    degree = columns.stored_degree(ply.elements["sh"].columns) if "sh" in ply.elements else 0
    codes, sh_columns = _higher_sh(ply, degree)
    if len(lows) * CHUNK_ROWS < len(vertices) or len(codes) != len(vertices):
        raise JellysplatError("its chunk, vertex and sh elements differ in length")

    def decode(rows: slice, out: Splats) -> Mask:
        chunks = slice(rows.start // CHUNK_ROWS, math.ceil(rows.stop / CHUNK_ROWS))
        words = np.array([vertices[name][rows] for name in _WORDS], np.uint32)
        return unpack(Packed(lows[chunks], spans[chunks], words, codes[rows], sh_columns), out)

    reading = fill(allocate(len(vertices), degree), lambda rows: rows, decode, progress)
    return reading.stored_at_degree(degree)


def _ranges(ply: PlyFile) -> tuple[Floats, Floats]:
    if "chunk" not in ply.elements:
        raise JellysplatError("a compressed PLY with no chunk element")
    stored, chunks = ply.elements["chunk"].columns, ply.records("chunk")
    ranged = _RANGED if "min_r" in stored else _RANGED[:6]
    ends = np.zeros((2, len(chunks), 9), np.float32)
    ends[1] = 1  # Older files have no colour bounds.
    for end, prefix in zip(ends, ("min_", "max_"), strict=True):
        columns.require(stored, [prefix + name for name in ranged])
        set_columns(end, np.array([chunks[prefix + name] for name in ranged]))
    ends[..., 6:] = sh_from_colour(ends[..., 6:])
    return ends[0], ends[1] - ends[0]


def _higher_sh(ply: PlyFile, degree: int) -> tuple[Bytes, Indices]:
    if degree == 0:
        return np.empty((ply.elements["vertex"].count, 0), np.uint8), np.empty(0, np.int64)
    stored = ply.elements["sh"].columns
    columns.require(stored, columns.rest_names(degree))
    if any(dtype != np.uint8 for dtype in stored.values()):
        raise JellysplatError("the columns of its sh element must be bytes")
    order = [list(stored).index(name) for name in columns.rest_names_by_term(degree)]
    return ply.records("sh").view(np.uint8).reshape(-1, len(stored)), np.array(order, np.int64)
