"""Unpacks a compressed PLY in one pass."""

import math

import numpy as np

from ..arrays import Floats, Mask
from ..jit import inline, kernel
from ..splats import Splats
from .compressed_ply import CHUNK_ROWS, SH_VALUES, Packed

_ROOT_TWO = math.sqrt(2)


def unpack(packed: Packed, out: Splats) -> Mask:
    usable = np.empty(len(out), np.bool_)
    packed.codes.flags.writeable = False  # As a mapping is; one signature is compiled, not two.
    sh = out.sh.reshape(len(out), -1)
    _unpack(packed, SH_VALUES, out.positions, out.scales, out.wxyz, out.opacities, sh, usable)
    return usable


@inline
def _field(word: int, shift: int, width: int) -> np.float32:
    """The bits from `shift` up, as a fraction from 0 to 1."""
    largest = (1 << width) - 1
    return np.float32(word >> shift & largest) / np.float32(largest)


@kernel
def _unpack(
    packed: Packed,
    sh_values: Floats,
    positions: Floats,
    scales: Floats,
    wxyz: Floats,
    opacities: Floats,
    sh: Floats,
    usable: Mask,
) -> None:
    lows, spans, words, codes, sh_columns = packed
    for row in range(len(positions)):
        chunk, finite = row // CHUNK_ROWS, True
        for axis in range(3):
            shift, width = (21, 11, 0)[axis], (11, 10, 11)[axis]
            position = lows[chunk, axis] + spans[chunk, axis] * _field(words[0, row], shift, width)
            fraction = _field(words[1, row], shift, width)
            scale = math.exp(lows[chunk, 3 + axis] + spans[chunk, 3 + axis] * fraction)
            fraction = _field(words[2, row], 24 - 8 * axis, 8)
            colour = lows[chunk, 6 + axis] + spans[chunk, 6 + axis] * fraction
            positions[row, axis], scales[row, axis], sh[row, axis] = position, scale, colour
            finite &= (abs(position) < math.inf) & (scale < math.inf) & (abs(colour) < math.inf)
        opacities[row], usable[row] = _field(words[2, row], 0, 8), finite
        largest, squares = words[3, row] >> 30, 0.0
        for index in range(3):
            component = (_field(words[3, row], 20 - 10 * index, 10) - 0.5) * _ROOT_TWO
            wxyz[row, index + (index >= largest)] = component
            squares += component * component
        wxyz[row, largest] = math.sqrt(max(1 - squares, 0.0))
        if squares > 1:
            for index in range(4):
                wxyz[row, index] /= math.sqrt(squares)
        for value in range(len(sh_columns)):
            code = codes[row, np.uint64(sh_columns[value])]
            sh[row, np.uint64(3 + value)] = sh_values[code]
