"""Runs the CPU kernels on all cores, and keeps their memory from frame to frame."""

import math
import threading
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from ...splats.arrays import Bytes, Floats
from ...splats.camera import MAX_PICTURE_SIDE
from ...splats.lanes import WIDTH
from ...splats.threads import on_threads, thread_count
from ..packing import Packed
from ..picture import TILE
from ..renderer import Frame
from . import head_start
from .bands import BAND, sort_bands
from .bins import PAGE, SLAB, Bins, empty_bins, list_lengths
from .blend import blend
from .project import FOOTPRINT_FLOATS, GROUPS_A_RUN, project

_TILE_SHIFTS = (TILE.bit_length() - 1, TILE.bit_length() - 1)
_BAND_SHIFTS = (MAX_PICTURE_SIDE.bit_length(), BAND.bit_length() - 1)
_SLOTS_A_THREAD = 4096
_PIXELS_A_THREAD = 128 * 128


class Pipeline:
    def __init__(self, packed: Packed) -> None:
        self._packed = packed
        self._footprints = np.zeros((len(packed.places) * WIDTH, FOOTPRINT_FLOATS), np.float32)
        self._pool = np.empty(0, np.int64)
        self._lock = threading.Lock()
        self.stage_times: dict[str, float] = {}

    def picture(self, frame: Frame) -> Bytes:
        view = frame.view
        # Whole blocks are written, so the image is made to hold them.
        height, width = view.height + -view.height % 4, view.width + -view.width % 4
        image = np.empty((height, width, 4 if view.alpha else 3), np.uint8)
        slots, tickets = self._packed.splat_of_slot, np.zeros(1, np.int64)
        job = self._footprints, slots, view, image.reshape(height, -1), tickets

        def then_blend(bins: Bins) -> None:
            head_start.finish()
            blend(bins, *job)

        with self._lock:
            started = time.perf_counter()
            _, projected = self._project(frame, _TILE_SHIFTS, width * height, then_blend)
            self._note_times(started, projected, "blend")
        return np.ascontiguousarray(image[: view.height, : view.width])

    def sorted_footprints(self, frame: Frame) -> Floats:
        """A row for each splat in each band that it touches; see `sort_bands`."""
        with self._lock:
            started = time.perf_counter()
            bins, projected = self._project(frame, _BAND_SHIFTS, 0, lambda bins: None)
            starts = np.concatenate([[0], list_lengths(bins).cumsum()])
            instances = np.empty((starts[-1], FOOTPRINT_FLOATS + 1), np.float32)
            job = bins, starts, self._footprints, self._packed.splat_of_slot, instances
            tickets = np.zeros(1, np.int64)
            on_threads(lambda _: sort_bands(*job, tickets), len(bins.ends))
            self._note_times(started, projected, "sort")
        return instances

    def _note_times(self, started: float, projected: float, second_stage: str) -> None:
        self.stage_times = {
            "project": 1e3 * (projected - started),
            second_stage: 1e3 * (time.perf_counter() - projected),
        }

    def _project(
        self, frame: Frame, shifts: tuple[int, int], pixels: int, then: Callable[[Bins], object]
    ) -> tuple[Bins, float]:
        """Each thread goes on to `then`, which makes that many `pixels`, once the lists are whole.

        Returns them, and that time.
        """
        size = frame.view.width, frame.view.height
        shares = 1 + len(self._footprints) // _SLOTS_A_THREAD + pixels // _PIXELS_A_THREAD
        threads, frame = min(shares, thread_count()), frame._replace(rig=frame.rig.padded())
        while True:
            bins, whole_at = empty_bins(self._pool, threads, size, shifts), []
            needed = 3 * len(self._footprints) + bins.pages.size * PAGE + (threads + 1) * SLAB
            if needed <= len(self._pool):
                on_threads(partial(self._work, frame, bins, then, whole_at), threads)
                if whole_at:
                    return bins, whole_at[0]
                needed = int(bins.slabs_claimed[0]) * SLAB
            self._pool = np.empty(needed // SLAB * 3 // 2 * SLAB + SLAB, np.int64)

    def _work(
        self,
        frame: Frame,
        bins: Bins,
        then: Callable[[Bins], object],
        whole_at: list[float],
        thread: int,
    ) -> None:
        """One errand covers both stages: threads take turns at the GIL each time that they meet."""
        runs = math.ceil(len(self._packed.places) / GROUPS_A_RUN)
        try:
            project(
                self._packed, frame.rig, frame.flags, frame.view, self._footprints, bins, thread
            )
        except BaseException:
            bins.slabs_claimed[0] = len(bins.pool)  # As if it had overflowed: the others give up.
            raise
        while bins.runs[1, 0] < runs and bins.fit():
            time.sleep(0)  # The last runs end within microseconds.
        if bins.fit():
            whole_at.append(time.perf_counter())
            then(bins)
