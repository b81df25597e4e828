"""Stage two for `hybrid`: footprints in drawing order, sorted band by band on all cores."""

import numpy as np

from ...splats.arrays import Floats, Indices, Ints
from ...splats.jit import inline, kernel
from ...splats.lanes import prefetch, take_ticket
from .bins import Bins, collect
from .crew import Crew, share_out
from .project import FOOTPRINT_FLOATS
from .sort import SLOT_BITS, sort_keys

BAND = 64
"""Rows of pixels."""


@kernel
def sort_bands(
    crew: Crew, bins: Bins, starts: Indices, footprints: Floats, splat_of_slot: Ints, out: Floats
) -> None:
    """Fill `out` from each band's start on, with a footprint and the band's top a row."""
    tickets = np.zeros(1, np.int64)
    share_out(crew, _sort_bands, (bins, starts, footprints, splat_of_slot, out, tickets))


@inline
def _sort_bands(
    bins: Bins,
    starts: Indices,
    footprints: Floats,
    splat_of_slot: Ints,
    instances: Floats,
    tickets: Indices,
    thread: int,
) -> None:
    while True:
        band = take_ticket(tickets)
        if band >= len(starts) - 1:
            return
        length = starts[band + 1] - starts[band]
        keys = collect(bins, band, length)
        sort_keys(keys, splat_of_slot)
        for index in range(length):
            prefetch(footprints, (keys[min(index + 16, length - 1)] & SLOT_BITS, 0))
            slot, row = keys[index] & SLOT_BITS, np.uint64(starts[band] + index)
            for column in range(FOOTPRINT_FLOATS):
                instances[row, column] = footprints[slot, column]
            instances[row, FOOTPRINT_FLOATS] = band * BAND
