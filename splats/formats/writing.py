"""What the writers share: checked blocks, rounding, and an account of what a format loses."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Bytes, Floats
from ..errors import JellysplatError
from ..sh import SH_C0
from ..splats import Splats
from .blocks import BLOCK_ROWS, SMALLEST_SQUARED_NORM, Result, row_blocks, threaded_map
from .origins import sample

Losses = set[str]
"""Short phrases, which `save` joins into one notice."""

_USUAL_BITS = 12
_MOST_BITS = 24


def encoded_blocks(
    splats: Splats, encode: Callable[[Splats], Result], block_rows: int = BLOCK_ROWS
) -> Iterator[Result]:
    """`encode` of each block, in order, computed on all cores. Only sound blocks reach it."""

    def check_and_encode(rows: slice) -> Result:
        block = splats.subset(rows)
        for name in ("positions", "scales", "wxyz", "opacities", "sh"):
            _check_finite(getattr(block, name), name)
        w, x, y, z = block.wxyz.T
        if not (w * w + x * x + y * y + z * z > SMALLEST_SQUARED_NORM).all():
            raise JellysplatError("the scene has a rotation of zero")
        return encode(block)

    return threaded_map(check_and_encode, row_blocks(len(splats), block_rows))


def _check_finite(values: ArrayLike, name: str) -> None:
    if not np.isfinite(values).all():
        raise JellysplatError(f"the scene has a NaN or an infinite value in its {name}")


def file_positions(block: Splats) -> NDArray[Any]:
    """Doubles if the scene has an origin."""
    return block.positions + block.origin if block.origin.any() else block.positions


def unit_quaternions(block: Splats) -> Floats:
    """(4, n) w, x, y, z"""
    columns = block.wxyz.T.copy()
    return columns / np.sqrt((columns * columns).sum(axis=0))


def quantise(
    steps: NDArray[Any], losses: Losses, what: str, low: int = 0, high: int = 255
) -> NDArray[Any]:
    """Round `steps` in place to bytes, signed if `low` is negative, and note any clamping."""
    if steps.size and (steps.min() < low - 1 or steps.max() > high + 1):
        losses.add(f"{what} are clamped")
    np.rint(np.clip(steps, low, high, out=steps), out=steps)
    return steps.astype(np.int8 if low < 0 else np.uint8)


def pack_rgba(block: Splats, out: Bytes, losses: Losses) -> None:
    """Final colour and linear opacity, into (n, 4) bytes."""
    for channel in range(3):
        out[:, channel] = quantise(
            block.sh[:, 0, channel] * (255 * SH_C0) + 127.5, losses, "colours"
        )
    out[:, 3] = quantise(block.opacities * 255, losses, "opacities")


def lost_properties(splats: Splats, *, keeps_antialiasing: bool = False) -> Losses:
    """What only PLY has room for."""
    lost = {
        "extra columns are dropped": bool(splats.extras),
        "the anti-aliasing flag is dropped": splats.antialiased and not keeps_antialiasing,
        "the up axis is dropped": splats.up not in (None, (0, -1, 0)),
    }
    return {phrase for phrase, applies in lost.items() if applies}


def typical_size(splats: Splats) -> float:
    """Positions rounded more coarsely than this would visibly break the scene up."""
    return float(np.median(sample(splats.scales).max(axis=1)))


def fractional_bits(splats: Splats, word_bits: int, losses: Losses) -> int:
    """The usual 12 for fixed-point positions; more for a tiny scene, fewer for a wide one."""
    blocks = (splats.subset(rows) for rows in row_blocks(len(splats)))
    reach = max(float(np.abs(file_positions(block)).max()) for block in blocks)
    _check_finite(reach, "positions")
    size = typical_size(splats)
    fitting = [bits for bits in range(_MOST_BITS + 1) if reach * 2**bits < 2 ** (word_bits - 1) - 1]
    wanted = max(_USUAL_BITS, math.ceil(math.log2(2 / size)) if 0 < size < 1 else 0)
    if not fitting or (fitting[-1] < _USUAL_BITS and 2.0 ** -fitting[-1] > size):
        raise JellysplatError(
            f"coordinates up to {reach:.7g} are out of range: {word_bits} bits cannot place "
            f"splats of size {size:.2g} that far out; save as PLY"
        )
    if fitting[-1] < wanted:
        losses.add(f"positions are rounded to {2.0 ** -fitting[-1]:.2g}, to reach {reach:.7g}")
    return min(wanted, fitting[-1])


def check_largest_scale(splats: Splats, limit: float, half_step: float) -> None:
    """Tiny scales can be clamped unseen, but large ones cannot. `half_step` is in logs."""
    if (largest := float(splats.scales.max())) > limit * math.exp(half_step):
        raise JellysplatError(
            f"the format holds scales up to {limit:.3g}, but the largest is {largest:.3g}; "
            "save as PLY"
        )
