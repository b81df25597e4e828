"""Decodes and validates a PLY's rows in one pass."""

import math

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Mask
from ..jit import inline, kernel
from ..lanes import WIDTH, load, mask_bits, store_triples
from ..splats import Splats
from .blocks import SMALLEST_SQUARED_NORM
from .packing import LARGEST_LOG, sigmoid
from .ply_columns import ShOrder


def decode_matrix(matrix: Floats, columns: NDArray[np.uint32], order: ShOrder, out: Splats) -> Mask:
    """`columns` are those of position (3), log scale (3), rotation (4), logit, and colour (3)."""
    usable = np.empty(len(out), np.bool_)
    matrix.flags.writeable = False  # As a mapping is; one signature is compiled, not two.
    sh = out.sh.reshape(len(out), -1)
    _decode(matrix, columns, order, out.positions, out.scales, out.wxyz, out.opacities, sh, usable)
    # NumPy's exponential is a vector loop, and Numba's is not.
    np.exp(out.scales, out=out.scales)
    out.opacities[:] = sigmoid(out.opacities)
    return usable


@inline
def _copy_higher_sh(matrix: Floats, order: ShOrder, row: int, sh: Floats) -> bool:
    """Returns whether they are finite. It may write over the row's base colour."""
    columns = order.columns
    if order.in_runs and row:
        # Each vector starts one value early, in the base colour's place. Row 0 may have none there.
        red = load(matrix, (row, columns[0] - 1))
        green = load(matrix, (row, columns[1] - 1))
        blue = load(matrix, (row, columns[2] - 1))
        store_triples(sh, (row, 0), (red, green, blue))
        finite = (abs(red) < math.inf) & (abs(green) < math.inf) & (abs(blue) < math.inf)
        return mask_bits(finite) | 1 == (1 << WIDTH) - 1
    all_finite = True
    for value in range(len(columns)):
        coefficient = matrix[row, columns[value]]
        sh[row, np.uint64(3 + value)] = coefficient
        all_finite &= abs(coefficient) < math.inf
    return all_finite


@kernel
def _decode(
    matrix: Floats,
    columns: NDArray[np.uint32],
    order: ShOrder,
    positions: Floats,
    log_scales: Floats,
    wxyz: Floats,
    logits: Floats,
    sh: Floats,
    usable: Mask,
) -> None:
    for row in range(len(matrix)):
        finite = _copy_higher_sh(matrix, order, row, sh)
        for axis in range(3):
            position, colour = matrix[row, columns[axis]], matrix[row, columns[11 + axis]]
            log = matrix[row, columns[3 + axis]]
            positions[row, axis], log_scales[row, axis], sh[row, axis] = position, log, colour
            finite &= (abs(position) < math.inf) & (log < LARGEST_LOG) & (abs(colour) < math.inf)
        w, x = matrix[row, columns[6]], matrix[row, columns[7]]
        y, z = matrix[row, columns[8]], matrix[row, columns[9]]
        squared_norm = w * w + x * x + y * y + z * z
        norm = math.sqrt(squared_norm)
        wxyz[row, 0], wxyz[row, 1] = w / norm, x / norm
        wxyz[row, 2], wxyz[row, 3] = y / norm, z / norm
        logits[row] = logit = matrix[row, columns[10]]
        turns = (squared_norm > SMALLEST_SQUARED_NORM) & (squared_norm < math.inf)
        usable[row] = finite & turns & (logit == logit)
