"""Decodes and validates a PLY's rows in one pass."""

import math

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices, Mask
from ..jit import kernel
from ..splats import Splats
from .blocks import SMALLEST_SQUARED_NORM

_ZERO, _ONE = np.float32(0), np.float32(1)


def decode_matrix(matrix: Floats, indices: Indices, out: Splats) -> Mask:
    """`indices` are the columns of position (3), log scale (3), rotation (4), logit, and SH."""
    usable = np.empty(len(out), np.bool_)
    matrix.flags.writeable = False  # As a mapping is; one signature is compiled, not two.
    columns = indices.astype(np.uint32)  # Unsigned indices need no test for wrapping round.
    sh = out.sh.reshape(len(out), -1)
    _decode(matrix, columns, out.positions, out.scales, out.wxyz, out.opacities, sh, usable)
    return usable


@kernel
def _decode(
    matrix: Floats,
    columns: NDArray[np.uint32],
    positions: Floats,
    scales: Floats,
    wxyz: Floats,
    opacities: Floats,
    sh: Floats,
    usable: Mask,
) -> None:
    for row in range(len(matrix)):
        finite = True
        for axis in range(3):
            position = matrix[row, columns[axis]]
            scale = math.exp(matrix[row, columns[3 + axis]])
            positions[row, axis], scales[row, axis] = position, scale
            finite &= (abs(position) < math.inf) & (scale < math.inf)
        squared_norm = _ZERO
        for part in range(4):
            component = matrix[row, columns[6 + part]]
            squared_norm += component * component
        norm = math.sqrt(squared_norm)
        for part in range(4):
            wxyz[row, part] = matrix[row, columns[6 + part]] / norm
        opacity = _ONE / (_ONE + math.exp(-matrix[row, columns[10]]))
        opacities[row] = opacity
        for value in range(sh.shape[1]):
            coefficient = matrix[row, columns[11 + value]]
            sh[row, value] = coefficient
            finite &= abs(coefficient) < math.inf
        usable[row] = finite & (opacity >= 0) & (SMALLEST_SQUARED_NORM < squared_norm < math.inf)
