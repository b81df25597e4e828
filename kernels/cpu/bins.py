"""Each tile's list of splats, filled in a single pass with no locks.

An entry is a key: the depth's bits above the slot. Every thread keeps its own chain of pages for
every tile; a page's first word links to the page before it.
"""

from typing import NamedTuple

import numpy as np

from ...splats.arrays import Indices, Ints
from ...splats.jit import inline, kernel
from ...splats.lanes import lowest_bit, prefetch, take_ticket

PAGE = 128
SLAB = 64 * PAGE
"""Threads claim pages a slab at a time. The first slab takes what overflows the pool."""


class Bins(NamedTuple):
    pool: Indices
    slabs_claimed: Indices
    """(1,); beyond the pool's size, the lists are incomplete."""
    ends: Indices
    """(threads, tiles + 1): where each chain's next key goes, then the thread's next free page."""
    pages: Ints
    """(threads, tiles): the length of each chain."""
    columns: int
    x_shift: int
    """A tile is 2^x_shift pixels wide."""
    y_shift: int


class Queue(NamedTuple):
    """The tiles, in the order in which threads take them."""

    tiles: Indices
    lengths: Indices
    """Of the lists, by tile."""
    tickets: Indices

    @classmethod
    def of(cls, bins: Bins) -> "Queue":
        lengths = list_lengths(bins)
        return cls(_longest_first(lengths, len(bins.ends)), lengths, np.zeros(1, np.int64))


def empty_bins(pool: Indices, threads: int, size: tuple[int, int], shifts: tuple[int, int]) -> Bins:
    columns, rows = (
        ((pixels - 1) >> shift) + 1 for pixels, shift in zip(size, shifts, strict=True)
    )
    ends = np.zeros((threads, columns * rows + 1), np.int64)
    pages = np.zeros((threads, columns * rows), np.int32)
    return Bins(pool, np.ones(1, np.int64), ends, pages, columns, *shifts)


@kernel
def list_lengths(bins: Bins) -> Indices:
    ends, pages = bins.ends, bins.pages
    lengths = np.zeros(pages.shape[1], np.int64)
    for thread in range(len(pages)):
        for tile in range(len(lengths)):
            unused = -ends[thread, tile] & (PAGE - 1)
            lengths[tile] += pages[thread, tile] * (PAGE - 1) - unused
    return lengths


@kernel
def _longest_first(lengths: Indices, threads: int) -> Indices:
    """Tiles that could hold up the frame go first; the rest keep their order, for the cache."""
    tiles, total, longest = np.empty(len(lengths), np.int64), 0, 0
    for tile in range(len(lengths)):
        total, longest = total + lengths[tile], max(longest, lengths[tile])
    count = 0
    while count < len(tiles):
        shortest = longest // 2 if longest > total // (64 * threads) else 0
        for tile in range(len(lengths)):
            if shortest <= lengths[tile] <= longest:
                tiles[count], count = tile, count + 1
        longest = shortest - 1
    return tiles


@inline
def _add_page(bins: Bins, thread: int, tile: int) -> int:
    page = bins.ends[thread, -1]
    if page % SLAB == 0:
        page = take_ticket(bins.slabs_claimed) * SLAB
        if page >= len(bins.pool):
            page = 0
    bins.ends[thread, -1] = page + PAGE
    bins.pool[page] = bins.ends[thread, tile]
    bins.pages[thread, tile] += 1
    return page + 1


@inline
def bin_group(bins: Bins, thread: int, first_slot: int, shown: int, boxes: Ints) -> None:
    """`boxes` has rows of first and last tile column, first and last tile row, and depth bits."""
    pool, ends = bins.pool, bins.ends
    while shown:
        lane = np.uint64(lowest_bit(shown))
        shown &= shown - 1
        key = np.int64(boxes[4, lane]) << 32 | first_slot + np.int64(lane)
        left, right = boxes[0, lane], boxes[1, lane]
        tile, row_end = boxes[2, lane] * bins.columns + left, boxes[2, lane] * bins.columns + right
        last = boxes[3, lane] * bins.columns + right
        # One flat loop over the box mispredicts less often than two nested ones.
        while tile <= last:
            end = ends[np.uint64(thread), np.uint64(tile)]
            if end % PAGE == 0:
                end = _add_page(bins, thread, tile)
            pool[np.uint64(end)] = key
            ends[np.uint64(thread), np.uint64(tile)] = end + 1
            wraps = tile == row_end
            row_end += bins.columns * wraps
            tile = row_end - (right - left) if wraps else tile + 1


@inline
def collect(bins: Bins, tile: int, length: int) -> Indices:
    """A tile's keys, in no order."""
    pool, keys, count = bins.pool, np.empty(length, np.int64), 0
    for thread in range(len(bins.ends)):
        end = bins.ends[thread, tile]
        while end:
            page = (end - 1) & -PAGE
            prefetch(pool, max(pool[page] - PAGE, 0))
            for index in range(end - page - 1):
                keys[np.uint64(count + index)] = pool[np.uint64(page + 1 + index)]
            count += end - page - 1
            end = pool[page]
    return keys
