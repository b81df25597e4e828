"""Runs the CPU kernels on all cores, and keeps their memory from frame to frame."""

import threading
import time
from functools import partial

import numpy as np

from ...splats.arrays import Bytes, Floats, Indices
from ...splats.camera import MAX_PICTURE_SIDE
from ...splats.lanes import WIDTH
from ...splats.threads import on_threads, thread_count
from ..packing import Packed
from ..picture import TILE
from ..renderer import Frame
from .bands import BAND, sort_bands
from .bins import PAGE, SLAB, Bins, empty_bins, list_lengths
from .blend import blend
from .project import FOOTPRINT_FLOATS, project

_TILE_SHIFT = TILE.bit_length() - 1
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
        with self._lock:
            started = time.perf_counter()
            bins = self._project(frame, (_TILE_SHIFT, _TILE_SHIFT))
            projected = time.perf_counter()
            lengths = list_lengths(bins)
            work = lengths.sum() // _SLOTS_A_THREAD + view.width * view.height // _PIXELS_A_THREAD
            threads = int(np.clip(work, 1, thread_count()))
            job = (
                bins,
                _longest_first(lengths, threads),
                lengths,
                self._footprints,
                self._packed.splat_of_slot,
                view,
                image.reshape(height, -1),
                np.zeros(1, np.int64),
            )
            on_threads(lambda _: blend(*job), threads)
            self._note_times(started, projected, "blend")
        return np.ascontiguousarray(image[: view.height, : view.width])

    def sorted_footprints(self, frame: Frame) -> Floats:
        """A row for each splat in each band that it touches; see `sort_bands`."""
        with self._lock:
            started = time.perf_counter()
            bins = self._project(frame, (MAX_PICTURE_SIDE.bit_length(), BAND.bit_length() - 1))
            projected = time.perf_counter()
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

    def _project(self, frame: Frame, shifts: tuple[int, int]) -> Bins:
        threads = min(1 + len(self._footprints) // _SLOTS_A_THREAD, thread_count())
        while True:
            bins = empty_bins(self._pool, threads, (frame.view.width, frame.view.height), shifts)
            needed = 3 * len(self._footprints) + bins.pages.size * PAGE + (threads + 1) * SLAB
            if needed <= len(self._pool):
                job = self._packed, frame.rig, frame.flags, frame.view, self._footprints, bins
                on_threads(partial(project, *job, np.zeros(1, np.int64)), threads)
                needed = int(bins.slabs_claimed[0]) * SLAB
                if needed <= len(self._pool):
                    return bins
            self._pool = np.empty(needed // SLAB * 3 // 2 * SLAB + SLAB, np.int64)


def _longest_first(lengths: Indices, threads: int) -> Indices:
    """Tiles that could hold up the frame go first; the rest keep their order, for the cache."""
    long = lengths * (lengths > lengths.sum() // (64 * threads))
    return np.argsort(-long, kind="stable")
