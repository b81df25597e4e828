"""A tile's sums: 8×8 blocks of 4×4 pixels, each with a vector of red, green, blue and light."""

import numpy as np

from ...splats.arrays import Bytes, Floats
from ...splats.jit import inline
from ...splats.lane_maths import plus
from ...splats.lanes import (
    IntLanes,
    Lanes,
    broadcast,
    bytes_storer,
    load,
    maximum,
    minimum,
    store,
    to_ints,
)
from ..picture import View

BLOCKS = 8
"""Along a tile's side."""

# Both halves of a vector cover the same rows, so whatever depends on y is computed once.
LANE_X = np.array([0, 1] * 4 + [2, 3] * 4, np.float32)
LANE_Y = np.array([0, 0, 1, 1, 2, 2, 3, 3] * 2, np.float32)


def _bytes_of_rows(channels: int) -> list[list[int]]:
    lanes_of_rows = np.lexsort((LANE_X, LANE_Y)).reshape(4, 4, 1)
    return (4 * lanes_of_rows + np.arange(channels)).reshape(4, -1).tolist()


_store_rgb = bytes_storer(_bytes_of_rows(3))
_store_rgba = bytes_storer(_bytes_of_rows(4))


@inline
def clear_tile(sums: Floats, view: View, x: int, y: int) -> int:
    """Returns a bit for each block that lies in the picture; (x, y) is the tile's first pixel."""
    inside = 0
    for block in range(BLOCKS * BLOCKS):
        for channel in range(4):
            store(sums, (block, channel, 0), broadcast(channel == 3))
        shown = (x + block % BLOCKS * 4 < view.width) & (y + block // BLOCKS * 4 < view.height)
        inside |= shown << block
    return inside


@inline
def _byte(value: Lanes) -> IntLanes:
    return to_ints(minimum(value * 255.0 + 0.5, 255.0))


@inline
def _finished(red: Lanes, green: Lanes, blue: Lanes, light: Lanes, view: View) -> IntLanes:
    """RGBA, a pixel to a word."""
    if view.alpha:
        gain = 1.0 / maximum(1.0 - light, 1e-6)
        colour = red * gain, green * gain, blue * gain
    else:
        colour = plus((red, green, blue), view.background, light)
    words = _byte(colour[0]) | _byte(colour[1]) << 8 | _byte(colour[2]) << 16
    return words | _byte(1.0 - light) << 24


@inline
def write_tile(sums: Floats, empty: bool, view: View, x: int, y: int, image: Bytes) -> None:
    """`image` is (height, width × channels), in whole blocks. An empty tile needs no sums."""
    zero = broadcast(0.0)
    words = _finished(zero, zero, zero, broadcast(1.0), view)
    for top in range(y, min(y + 4 * BLOCKS, view.height), 4):
        for left in range(x, min(x + 4 * BLOCKS, view.width), 4):
            if not empty:
                block = (top - y) * 2 + ((left - x) >> 2)
                red, green = load(sums, (block, 0, 0)), load(sums, (block, 1, 0))
                blue, light = load(sums, (block, 2, 0)), load(sums, (block, 3, 0))
                words = _finished(red, green, blue, light, view)
            if view.alpha:
                _store_rgba(image, top, 4 * left, words)
            else:
                _store_rgb(image, top, 3 * left, words)
