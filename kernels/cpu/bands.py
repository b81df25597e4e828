"""Stage two for `hybrid`: footprints in drawing order, sorted band by band on all cores."""

import numpy as np

from ...splats.arrays import Floats, Indices, Ints
from ...splats.jit import kernel
from ...splats.lanes import prefetch, take_ticket
from .bins import Bins, collect
from .project import FOOTPRINT_FLOATS
from .sort import SLOT_BITS, sort_keys

BAND = 64
"""Rows of pixels."""


@kernel
def sort_bands(
    bins: Bins,
    starts: Indices,
    footprints: Floats,
    splat_of_slot: Ints,
    instances: Floats,
    tickets: Indices,
) -> None:
    """Fill `instances` from each band's start on, with a footprint and the band's top a row."""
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
