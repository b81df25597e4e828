"""The layout in which every backend reads splats.

Splats are sorted along a Morton curve, so that neighbours in memory are culled together, share
tetrahedra and land in the same tiles. A splat's place in that order is its slot. Sixteen slots
make a group, which is stored field by field: one vector on a CPU, one coalesced read on a GPU.
"""

import math
from typing import NamedTuple

import numpy as np

from ..splats import Splats
from ..splats.arrays import Floats, Indices, Ints, Mask
from ..splats.jit import inline, kernel
from ..splats.lanes import WIDTH
from ..splats.sh import SH_C0
from ..splats.threads import over_range

# Rows of `Packed.places`, after x, y and z. The reach bounds the splat's largest scale.
REACH = 3
# Rows of `Packed.looks`. The covariance is L Lᵀ, and FACTOR is L's xx, yx, yy, zx, zy and zz:
# unlike the covariance itself, it gives a needle's footprint without cancellation.
FACTOR, OPACITY, COLOUR, SH_STEP, LOOK_ROWS = 0, 6, 7, 10, 11


class Packed(NamedTuple):
    places: Floats
    """(groups, 4, 16): all that culling needs."""
    looks: Floats
    """(groups, 11, 16)"""
    sh: Ints
    """(groups, terms - 1, 16): signed red, green and blue in 11, 11 and 10 bits, from the top.

    They count the splat's own SH_STEP; blue counts double steps.
    """
    splat_of_slot: Ints


def pack(splats: Splats) -> Packed:
    order = _morton_order(splats.positions)
    groups = -(-len(splats) // WIDTH)
    packed = Packed(
        np.zeros((groups, 4, WIDTH), np.float32),
        np.zeros((groups, LOOK_ROWS, WIDTH), np.float32),
        np.zeros((groups, splats.sh.shape[1] - 1, WIDTH), np.int32),
        order,
    )
    columns = splats.positions, splats.scales, splats.wxyz, splats.opacities, splats.sh
    over_range(lambda start, stop: _pack_slots(*columns, packed, start, stop), len(splats))
    return packed


def pack_flags(packed: Packed, hidden: Mask | None, selected: Mask | None) -> Ints:
    """One word a group: a bit for each hidden slot, then a bit for each selected one."""
    groups = len(packed.places)
    halves = np.zeros((groups, 2), np.uint16)
    for half, mask in enumerate((hidden, selected)):
        if mask is not None and mask.any():
            bits = np.zeros(groups * WIDTH, bool)
            bits[: len(mask)] = mask.take(packed.splat_of_slot)
            halves[:, half] = np.packbits(bits, bitorder="little").view("<u2")
    return halves.view(np.int32).ravel()


def _morton_order(positions: Floats) -> Ints:
    if not len(positions):
        return np.zeros(0, np.int32)
    sample = positions[:: max(1, len(positions) // 4096)]
    middle = np.median(sample, axis=0)
    spread = np.median(np.abs(sample - middle).max(axis=1)) or np.float32(1)
    keys = np.empty(len(positions), np.int64)
    over_range(
        lambda *share: _morton_keys(positions, middle, float(spread), keys, *share), len(keys)
    )
    keys.sort()
    return keys.astype(np.int32)


@kernel
def _morton_keys(
    positions: Floats, middle: Floats, spread: float, keys: Indices, start: int, stop: int
) -> None:
    """A 30-bit code above each splat's index. Cells widen outwards, so floaters cost no detail."""
    for splat in range(start, stop):
        code = 0
        for axis in range(3):
            offset = (positions[splat, axis] - middle[axis]) / spread
            cell = int(512 + 511 * offset / (1 + abs(offset))) & 1023
            cell = (cell | cell << 16) & 0x030000FF
            cell = (cell | cell << 8) & 0x0300F00F
            cell = (cell | cell << 4) & 0x030C30C3
            code |= ((cell | cell << 2) & 0x09249249) << axis
        keys[splat] = code << 32 | splat


@inline
def _covariance_factor(scale: Floats, q: Floats) -> tuple[float, ...]:
    """The Cholesky factor of R diag(s²) Rᵀ, in float64. Flat splats give zero columns."""
    w, x, y, z = np.float64(q[0]), np.float64(q[1]), np.float64(q[2]), np.float64(q[3])
    sx, sy, sz = 2.0 * scale[0], 2.0 * scale[1], 2.0 * scale[2]
    a0, a1, a2 = sx * (0.5 - y * y - z * z), sy * (x * y - w * z), sz * (x * z + w * y)
    b0, b1, b2 = sx * (x * y + w * z), sy * (0.5 - x * x - z * z), sz * (y * z - w * x)
    c0, c1, c2 = sx * (x * z - w * y), sy * (y * z + w * x), sz * (0.5 - x * x - y * y)
    xx = math.sqrt(a0 * a0 + a1 * a1 + a2 * a2) + 1e-100
    a0, a1, a2 = a0 / xx, a1 / xx, a2 / xx
    yx, zx = a0 * b0 + a1 * b1 + a2 * b2, a0 * c0 + a1 * c1 + a2 * c2
    b0, b1, b2 = b0 - yx * a0, b1 - yx * a1, b2 - yx * a2
    c0, c1, c2 = c0 - zx * a0, c1 - zx * a1, c2 - zx * a2
    yy = math.sqrt(b0 * b0 + b1 * b1 + b2 * b2) + 1e-100
    zy = (b0 * c0 + b1 * c1 + b2 * c2) / yy
    return xx, yx, yy, zx, zy, math.sqrt(abs(c0 * c0 + c1 * c1 + c2 * c2 - zy * zy))


@kernel
def _pack_slots(
    positions: Floats,
    scales: Floats,
    wxyz: Floats,
    opacities: Floats,
    sh: Floats,
    packed: Packed,
    start: int,
    stop: int,
) -> None:
    places, looks, words, splat_of_slot = packed
    for slot in range(start, stop):
        splat, group, lane = splat_of_slot[slot], slot // WIDTH, slot % WIDTH
        for row, value in enumerate(_covariance_factor(scales[splat], wxyz[splat])):
            looks[group, FACTOR + row, lane] = value
        looks[group, OPACITY, lane] = opacities[splat]
        reach, largest = 0.0, 1e-30
        for axis in range(3):
            places[group, axis, lane] = positions[splat, axis]
            looks[group, COLOUR + axis, lane] = 0.5 + SH_C0 * sh[splat, 0, axis]
            reach += abs(scales[splat, axis])
            for term in range(1, sh.shape[1]):
                size = abs(sh[splat, term, axis])
                largest = size if size > largest else largest
        places[group, REACH, lane] = reach
        looks[group, SH_STEP, lane] = largest / 1022
        steps = 1022 / largest
        for term in range(1, sh.shape[1]):
            red = math.floor(sh[splat, term, 0] * steps + 0.5)
            green = math.floor(sh[splat, term, 1] * steps + 0.5)
            blue = math.floor(sh[splat, term, 2] * steps * 0.5 + 0.5)
            words[group, term - 1, lane] = red << 21 | (green & 0x7FF) << 10 | blue & 0x3FF
