"""Reads PlayCanvas's compressed PLY: four words a splat, within ranges kept for each 256."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bytes, Floats, Mask
from ..errors import JellysplatError
from ..splats import Splats
from ..threads import thread_count
from . import ply_columns as columns
from .blocks import BLOCK_ROWS, allocate, fill
from .packing import set_columns, sh_from_colour
from .ply_container import PlyFile
from .reading import Progress, Reading

CHUNK_ROWS = 256
_WORDS = ("packed_position", "packed_scale", "packed_color", "packed_rotation")
_RANGED = ("x", "y", "z", "scale_x", "scale_y", "scale_z", "r", "g", "b")


class Packed(NamedTuple):
    """A run of whole chunks."""

    lows: Floats
    """(chunks, 9) least position, log scale and SH base colour."""
    spans: Floats
    """(chunks, 9)"""
    words: NDArray[np.uint32]
    """(n, columns) the vertex element."""
    word_columns: NDArray[np.uint32]
    """Those of position, scale, colour and rotation."""
    codes: Bytes
    """(n, values) higher SH, in the file's order."""
    sh_order: columns.ShOrder


def is_compressed(ply: PlyFile) -> bool:
    return _WORDS[0] in ply.elements["vertex"].columns


def read(ply: PlyFile, progress: Progress) -> Reading:
    from ..lanes import WIDTH  # Numba comes with these.
    from .compressed_ply_kernel import unpack

    stored = list(ply.elements["vertex"].columns)
    columns.require(stored, _WORDS)
    vertices = ply.records("vertex")
    lows, spans = _ranges(ply)
    degree = columns.stored_degree(ply.elements["sh"].columns) if "sh" in ply.elements else 0
    codes, sh_order = _higher_sh(ply, degree)
    if len(lows) * CHUNK_ROWS < len(vertices) or len(codes) != len(vertices):
        raise JellysplatError("its chunk, vertex and sh elements differ in length")
    word_columns = np.array([stored.index(name) for name in _WORDS], np.uint32)
    all_words = np.dtype([(name, np.uint32) for name in stored])
    room = allocate(len(vertices) + -len(vertices) % WIDTH, degree)

    def decode(rows: slice, out: Splats) -> Mask | None:
        chunks = slice(rows.start // CHUNK_ROWS, math.ceil(rows.stop / CHUNK_ROWS))
        words = vertices[rows].astype(all_words, copy=False).view(np.uint32).reshape(len(out), -1)
        packed = Packed(lows[chunks], spans[chunks], words, word_columns, codes[rows], sh_order)
        return unpack(packed, room.subset(slice(rows.start, chunks.stop * CHUNK_ROWS)))

    # The kernel passes over its rows once, so a block need not fit a cache.
    shares = max(thread_count(), math.ceil(len(vertices) / (8 * BLOCK_ROWS)))
    block_rows = max(math.ceil(len(lows) / shares) * CHUNK_ROWS, BLOCK_ROWS)
    splats = room.subset(slice(len(vertices)))
    reading = fill(splats, lambda rows: rows, decode, progress, block_rows)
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


def _higher_sh(ply: PlyFile, degree: int) -> tuple[Bytes, columns.ShOrder]:
    if degree == 0:
        return np.empty((ply.elements["vertex"].count, 0), np.uint8), columns.sh_order([], 0)
    stored = ply.elements["sh"].columns
    columns.require(stored, columns.rest_names(degree))
    if any(dtype != np.uint8 for dtype in stored.values()):
        raise JellysplatError("the columns of its sh element must be bytes")
    codes = ply.records("sh").view(np.uint8).reshape(-1, len(stored))
    return codes, columns.sh_order(list(stored), degree)
