"""Sorts one tile's keys front to back while they are in cache. Ties keep the file's order."""

import numpy as np

from ...splats.arrays import Indices, Ints
from ...splats.jit import inline

SLOT_BITS = 0xFFFFFFFF
_MAX_DIGIT_BITS = 11
_SHORT = 24


@inline
def _insertion_sort(keys: Indices, start: int, stop: int, splat_of_slot: Ints) -> None:
    for index in range(start + 1, stop):
        key, place = keys[np.uint64(index)], index
        while place > start:
            other = keys[np.uint64(place - 1)]
            if other >> 32 == key >> 32:
                if splat_of_slot[other & SLOT_BITS] < splat_of_slot[key & SLOT_BITS]:
                    break
            elif other < key:
                break
            keys[np.uint64(place)] = other
            place -= 1
        keys[np.uint64(place)] = key


@inline
def _depth_range(keys: Indices, start: int, stop: int) -> tuple[np.int64, np.int64]:
    low, high = np.int32(0x7FFFFFFF), np.int32(0)
    for index in range(start, stop):
        depth = np.int32(keys[np.uint64(index)] >> 32)
        low, high = (depth if depth < low else low), (depth if depth > high else high)
    return np.int64(low), np.int64(high)


@inline
def _radix_sort(
    keys: Indices, spare: Indices, start: int, stop: int, base: int, shift: int, bits: int, at: Ints
) -> None:
    """Order the keys by two digits of `bits` each, found `shift` bits up in `key - base`."""
    mask = (1 << bits) - 1
    for digit in range(mask + 1):
        at[0, np.uint64(digit)] = at[1, np.uint64(digit)] = 0
    for index in range(start, stop):
        prefix = (keys[np.uint64(index)] - base) >> shift
        at[0, np.uint64(prefix & mask)] += 1
        at[1, np.uint64(prefix >> bits)] += 1
    fine = coarse = start
    for digit in range(mask + 1):
        digit = np.uint64(digit)
        at[0, digit], fine = fine, fine + at[0, digit]
        at[1, digit], coarse = coarse, coarse + at[1, digit]
    for index in range(start, stop):
        key = keys[np.uint64(index)]
        digit = np.uint64((key - base) >> shift & mask)
        place = at[0, digit]
        spare[np.uint32(place)], at[0, digit] = key, place + 1
    for index in range(start, stop):
        key = spare[np.uint64(index)]
        digit = np.uint64((key - base) >> (shift + bits))
        place = at[1, digit]
        keys[np.uint32(place)], at[1, digit] = key, place + 1


@inline
def sort_keys(keys: Indices, splat_of_slot: Ints) -> None:
    """Sort in place; only the keys' slots survive.

    Two radix passes spread over the list's own range of depths settle nearly every key, and the
    runs that they leave are sorted in turn.
    """
    if len(keys) <= _SHORT:
        _insertion_sort(keys, 0, len(keys), splat_of_slot)
        return
    spare, counters = np.empty(len(keys), np.int64), np.empty((2, 1 << _MAX_DIGIT_BITS), np.int32)
    unsorted = np.empty((len(keys) // _SHORT, 2), np.int64)
    unsorted[0, 0], unsorted[0, 1], waiting = 0, len(keys), 1
    while waiting:
        waiting -= 1
        start, stop = unsorted[waiting, 0], unsorted[waiting, 1]
        low, high = _depth_range(keys, start, stop)
        if low == high:
            for index in range(start, stop):
                slot = keys[index] & SLOT_BITS
                keys[index] = np.int64(splat_of_slot[slot]) << 32 | slot
            low, high = 0, len(splat_of_slot)
        base, bits, shift = low << 32, np.int64(6), np.int64(32)
        while bits < _MAX_DIGIT_BITS and 2 << bits < stop - start:
            bits += 1
        while (high - low) >> (shift - 32 + 2 * bits):
            shift += 1
        _radix_sort(keys, spare, start, stop, base, shift, bits, counters)
        run, prefix = start, -1
        for index in range(start, stop + 1):
            following = (keys[np.uint64(index)] - base) >> shift if index < stop else -2
            if following != prefix:
                if index - run > _SHORT:
                    unsorted[waiting, 0], unsorted[waiting, 1] = run, index
                    waiting += 1
                elif index - run > 1:
                    _insertion_sort(keys, run, index, splat_of_slot)
                run, prefix = index, following
