"""Unpacks a compressed PLY in one pass, sixteen splats at a time."""

import math

import numpy as np

from ..arrays import Bytes, Floats, Mask
from ..jit import inline, kernel
from ..lane_maths import Vector, dot
from ..lanes import (
    WIDTH,
    IntLanes,
    Lanes,
    load,
    load_bytes,
    maximum,
    sqrt,
    store,
    store_columns,
    store_triples,
    to_floats,
    where,
)
from ..splats import Splats
from .blocks import finite_rows
from .compressed_ply import CHUNK_ROWS, Packed
from .packing import LARGEST_LOG
from .ply_columns import ShOrder

_ROOT_TWO = math.sqrt(2)
# A code stands for the middle of its step, but 0 and 255 for the very ends.
_SH_VALUES = np.array([-4, *(np.arange(1.5, 255) / 32 - 4), 4], np.float32)


def unpack(packed: Packed, room: Splats) -> Mask | None:
    """`room` has whole vectors of rows, which may be more than are packed."""
    # As a mapping is; one signature is compiled, not several.
    packed.words.flags.writeable = packed.codes.flags.writeable = False
    sh = room.sh.reshape(len(room), -1)
    _unpack(packed, room.positions, room.scales, room.wxyz, room.opacities, sh)
    np.exp(room.scales, out=room.scales)
    # Every value lies between its chunk's bounds.
    if (np.abs(packed.lows) + np.abs(packed.spans)).max() < LARGEST_LOG - 1:
        return None
    return finite_rows(*(f[: len(packed.words)] for f in (room.positions, room.scales, sh[:, :3])))


@inline
def _fraction(word: IntLanes, shift: int, width: int) -> Lanes:
    """The bits from `shift` up, from 0 to 1."""
    largest = (1 << width) - 1
    return to_floats(word >> shift & largest) / largest


@inline
def _ranged(lows: Floats, spans: Floats, chunk: int, first: int, fractions: Vector) -> Vector:
    return (
        lows[chunk, first] + spans[chunk, first] * fractions[0],
        lows[chunk, first + 1] + spans[chunk, first + 1] * fractions[1],
        lows[chunk, first + 2] + spans[chunk, first + 2] * fractions[2],
    )


@inline
def _three_fractions(word: IntLanes) -> Vector:
    return _fraction(word, 21, 11), _fraction(word, 11, 10), _fraction(word, 0, 11)


@inline
def _rotation(word: IntLanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """From the three smallest components, and the index of the largest."""
    a = (_fraction(word, 20, 10) - 0.5) * _ROOT_TWO
    b = (_fraction(word, 10, 10) - 0.5) * _ROOT_TWO
    c = (_fraction(word, 0, 10) - 0.5) * _ROOT_TWO
    squares, index = dot((a, b, c), (a, b, c)), word >> 30 & 3
    largest, shrink = sqrt(maximum(1.0 - squares, 0.0)), 1.0 / sqrt(maximum(squares, 1.0))
    a, b, c = a * shrink, b * shrink, c * shrink
    return (
        where(index == 0, largest, a),
        where(index == 1, largest, where(index < 1, a, b)),
        where(index == 2, largest, where(index < 2, b, c)),
        where(index == 3, largest, c),
    )


@inline
def _sh_run(codes: Bytes, row: int, column: int) -> Lanes:
    """`_SH_VALUES` of a run of codes, from one code before it."""
    code = to_floats(load_bytes(codes, (row, column - 1)))
    return where(code < 1.0, -4.0, where(code > 254.0, 4.0, code * (1 / 32) + (1 / 64 - 4)))


@inline
def _unpack_higher_sh(codes: Bytes, order: ShOrder, row: int, sh: Floats) -> None:
    """It may write over the row's base colour."""
    columns = order.columns
    if order.in_runs and row:
        red, green = _sh_run(codes, row, columns[0]), _sh_run(codes, row, columns[1])
        store_triples(sh, (row, 0), (red, green, _sh_run(codes, row, columns[2])))
    else:
        for value in range(len(columns)):
            sh[row, np.uint64(3 + value)] = _SH_VALUES[codes[row, columns[value]]]


@kernel
def _unpack(
    packed: Packed, positions: Floats, logs: Floats, wxyz: Floats, opacities: Floats, sh: Floats
) -> None:
    lows, spans, stored, word_columns, codes, order = packed
    words, colours = np.zeros((4, WIDTH), np.int32), np.empty((WIDTH, 3), np.float32)
    for first in range(0, len(positions), WIDTH):
        chunk, count = first // CHUNK_ROWS, min(WIDTH, len(stored) - first)
        for lane in range(count):
            for word in range(4):
                words[word, lane] = stored[np.uint64(first + lane), word_columns[word]]
        fractions = _three_fractions(load(words, (0, 0)))
        store_triples(positions, (first, 0), _ranged(lows, spans, chunk, 0, fractions))
        fractions = _three_fractions(load(words, (1, 0)))
        store_triples(logs, (first, 0), _ranged(lows, spans, chunk, 3, fractions))
        rgba = load(words, (2, 0))
        fractions = _fraction(rgba, 24, 8), _fraction(rgba, 16, 8), _fraction(rgba, 8, 8)
        store_triples(colours, (0, 0), _ranged(lows, spans, chunk, 6, fractions))
        store(opacities, first, _fraction(rgba, 0, 8))
        store_columns(wxyz, first, 0, _rotation(load(words, (3, 0))))
        for lane in range(count):
            row = np.uint64(first + lane)
            _unpack_higher_sh(codes, order, row, sh)
            for channel in range(3):
                sh[row, channel] = colours[lane, channel]
