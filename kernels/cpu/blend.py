"""Stage two: sort each tile's list and blend it, one 4×4 block of pixels to a vector.

The list goes by in batches. For each block that light still passes, the batch's splats whose
ellipse touches it are listed, then blended with the block's sums held in registers.
"""

import math

import numpy as np

from ...splats.arrays import Bytes, Floats, Indices, Ints
from ...splats.jit import inline, kernel
from ...splats.lanes import (
    WIDTH,
    Lanes,
    bits_of,
    bytes_with,
    clamp_ints,
    count_bits,
    from_bits,
    gather_columns,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    prefetch,
    repeat_half,
    sqrt,
    store,
    store_low_bytes,
    store_word,
    take_ticket,
    to_floats,
    to_ints,
    where,
)
from ..picture import MAX_ALPHA, SPENT, TILE, View
from .bins import Bins, Queue, collect
from .blocks import BLOCKS, LANE_X, LANE_Y, clear_tile, write_tile
from .crew import Crew, share_out
from .sort import SLOT_BITS, sort_keys

_BATCH = 256

# Rows of a batch's table. U and V are u and v at the tile's first pixel.
_U, _V, _X_GAIN, _SHEAR, _Y_GAIN, _LEVEL, _RED, _GREEN, _BLUE = range(9)
_RADIUS_SQUARED, _WIDEST_AT, _BLOCKS_A_UNIT, _ROWS = range(9, 13)

_LANES = np.arange(WIDTH, dtype=np.float32)

# The positions of a byte's set bits, one to a byte.
_SET_BITS = np.array(
    [
        int.from_bytes(bytes(bit for bit in range(8) if byte >> bit & 1), "little")
        for byte in range(256)
    ],
    np.uint64,
)

# Exponents are kept times 2²³, and offset so that alphas under 1/255 have a zero exponent field.
_OCTAVE = float(1 << 23)
_ROOT_OCTAVE = math.sqrt(_OCTAVE)
_MAX_EXPONENT = round((1 + math.log2(255 * MAX_ALPHA)) * _OCTAVE)
_POWER = tuple(2.0**126 / 255 * term for term in (0.3445205, -0.0364896, 0.6940507))


@inline
def _alpha(exponent: Lanes) -> Lanes:
    """The integer part goes into a float's exponent field; a parabola does the rest, to 0.2%."""
    bits = clamp_ints(to_ints(exponent), 0, _MAX_EXPONENT)
    rest = from_bits(bits & 0x007FFFFF | 0x3F800000)
    return from_bits(bits & 0x7F800000) * ((_POWER[0] * rest + _POWER[1]) * rest + _POWER[2])


@inline
def _list_slots(keys: Indices, start: int, count: int, footprints: Floats, slots: Ints) -> None:
    """A batch's slots; the last is repeated to fill a vector."""
    for index in range((count + WIDTH - 1) & -WIDTH):
        slots[index] = keys[np.uint64(start + min(index, count - 1))] & SLOT_BITS
        prefetch(footprints, (slots[index], 0))


@inline
def _fetch_ahead(keys: Indices, first: int, footprints: Floats) -> None:
    """Each block asks for four of the next batch's footprints, which arrive while it blends."""
    for index in range(first, first + 4):
        prefetch(footprints, (keys[np.uint64(min(index, len(keys) - 1))] & SLOT_BITS, 0))


@inline
def _fill_table(table: Floats, footprints: Floats, slots: Ints, count: int, x: int, y: int) -> None:
    """Fetch a batch's footprints, relative to the tile whose first pixel is (x, y)."""
    for at in range(0, count, WIDTH):
        centre_x, centre_y, x_gain, shear = gather_columns(footprints, slots, at, 0)
        y_gain, level, red_green, blue = gather_columns(footprints, slots, at, 4)
        x_gain, y_gain = x_gain * _ROOT_OCTAVE, y_gain * _ROOT_OCTAVE
        radius_squared = where(load(_LANES, 0) < count - at, level * _OCTAVE, -1.0)
        store(table, (_U, at), x_gain * (x + 0.5 - centre_x))
        store(table, (_V, at), y_gain * (y + 0.5 - centre_y))
        store(table, (_X_GAIN, at), x_gain)
        store(table, (_SHEAR, at), shear)
        store(table, (_Y_GAIN, at), y_gain)
        store(table, (_LEVEL, at), radius_squared + _OCTAVE)
        store(table, (_RED, at), to_floats(bits_of(red_green) >> 16 & 0xFFFF) * (1 / 4096))
        store(table, (_GREEN, at), to_floats(bits_of(red_green) & 0xFFFF) * (1 / 4096))
        store(table, (_BLUE, at), blue)
        store(table, (_RADIUS_SQUARED, at), radius_squared)
        store(table, (_WIDEST_AT, at), shear * sqrt(radius_squared / (1.0 + shear * shear)))
        store(table, (_BLOCKS_A_UNIT, at), 0.25 / x_gain)


@inline
def _find_spans(table: Floats, count: int, y: int, spans: Bytes) -> None:
    """For each splat, the bits of the blocks that its ellipse touches in rows y to y + 3."""
    for at in range(0, count, WIDTH):
        y_gain, shear = load(table, (_Y_GAIN, at)), load(table, (_SHEAR, at))
        widest_at, u = load(table, (_WIDEST_AT, at)), load(table, (_U, at))
        limit, scale = load(table, (_RADIUS_SQUARED, at)), load(table, (_BLOCKS_A_UNIT, at))
        top = load(table, (_V, at)) + y_gain * y
        bottom = top + y_gain * 3.0
        v = minimum(maximum(-widest_at, top), bottom)
        left = (shear * v - u - sqrt(abs(limit - v * v))) * scale + 0.25
        v = minimum(maximum(widest_at, top), bottom)
        right = (shear * v - u + sqrt(abs(limit - v * v))) * scale + 1.0
        v = minimum(maximum(top, 1e-30), bottom)
        first, stop = minimum(maximum(left, 0.5), 8.5), minimum(maximum(right, 0.5), 8.5)
        stop = where(v * v <= limit, stop, first)
        store_low_bytes(spans, at, (1 << to_ints(stop)) - (1 << to_ints(first)))
    store_low_bytes(spans, (count + WIDTH - 1) & -WIDTH, 0)


@inline
def _list_hits(spans: Bytes, count: int, column: int, hits: Bytes) -> int:
    """List the splats whose span has the column's bit, with no branch."""
    found, first_in_every_byte = 0, np.uint64(0)
    for at in range(0, count, 32):
        bits = bytes_with(spans, at, 1 << column)
        for shift in range(0, 32, 8):
            byte = bits >> shift & 0xFF
            store_word(hits, found, _SET_BITS[np.uint64(byte)] + first_in_every_byte)
            found += count_bits(byte)
            first_in_every_byte += np.uint64(0x0808080808080808)
    return found


@inline
def _exponent(table: Floats, splat: int, x: Lanes, y: Lanes) -> Lanes:
    v = y * table[_Y_GAIN, splat] + table[_V, splat]
    u = x * table[_X_GAIN, splat] + repeat_half(table[_U, splat] - v * table[_SHEAR, splat])
    return repeat_half(table[_LEVEL, splat] - v * v) - u * u


@inline
def _blend_block(table: Floats, hits: Bytes, found: int, sums: Floats, block: int) -> bool:
    """Returns whether light still passes."""
    x, y = load(LANE_X, 0) + block % BLOCKS * 4, load(LANE_Y, 0) + block // BLOCKS * 4
    red, green = load(sums, (block, 0, 0)), load(sums, (block, 1, 0))
    blue, light = load(sums, (block, 2, 0)), load(sums, (block, 3, 0))
    passes = True
    exponent = _exponent(table, hits[0], x, y)
    for index in range(found):
        splat, weight = hits[np.uint64(index)], light * _alpha(exponent)
        # Started a turn early, this overlaps the rest of the loop. Past the end it is not used.
        exponent = _exponent(table, hits[np.uint64(index + 1)], x, y)
        red += weight * table[_RED, splat]
        green += weight * table[_GREEN, splat]
        blue += weight * table[_BLUE, splat]
        light -= weight
        if not mask_bits(light > SPENT):
            passes = False
            break
    store(sums, (block, 0, 0), red)
    store(sums, (block, 1, 0), green)
    store(sums, (block, 2, 0), blue)
    store(sums, (block, 3, 0), light)
    return passes


@kernel
def blend(
    crew: Crew,
    bins: Bins,
    queue: Queue,
    footprints: Floats,
    splat_of_slot: Ints,
    view: View,
    image: Bytes,
) -> None:
    share_out(crew, _blend_tiles, (bins, queue, footprints, splat_of_slot, view, image))


@inline
def _blend_tiles(
    bins: Bins,
    queue: Queue,
    footprints: Floats,
    splat_of_slot: Ints,
    view: View,
    image: Bytes,
    thread: int,
) -> None:
    """Take tiles in the given order until none is left."""
    tiles, lengths, tickets = queue
    table = np.empty((_ROWS, _BATCH + WIDTH), np.float32)
    sums = np.empty((BLOCKS * BLOCKS, 4, WIDTH), np.float32)
    slots = np.empty(_BATCH, np.int32)
    spans, hits = np.empty(_BATCH + WIDTH, np.uint8), np.zeros(_BATCH + 16, np.uint8)
    while True:
        ticket = take_ticket(tickets)
        if ticket >= len(tiles):
            return
        tile = tiles[ticket]
        x, y = tile % bins.columns * TILE, tile // bins.columns * TILE
        length = lengths[tile]
        keys = collect(bins, tile, length)
        sort_keys(keys, splat_of_slot)
        open_blocks = clear_tile(sums, view, x, y) if length else 0
        for start in range(0, length, _BATCH):
            count = min(_BATCH, length - start)
            _list_slots(keys, start, count, footprints, slots)
            _fill_table(table, footprints, slots, count, x, y)
            waiting, row = open_blocks, -1
            while waiting:
                block = lowest_bit(waiting)
                waiting ^= 1 << block
                _fetch_ahead(keys, start + _BATCH + 4 * block, footprints)
                if block // BLOCKS != row:
                    row = block // BLOCKS
                    _find_spans(table, count, 4 * row, spans)
                found = _list_hits(spans, count, block % BLOCKS, hits)
                if found and not _blend_block(table, hits, found, sums, block):
                    open_blocks &= ~(1 << block)
            if not open_blocks:
                break
        write_tile(sums, length == 0, view, x, y, image)
