"""Runs the CPU kernels on all cores, and keeps their memory from frame to frame."""

import threading
import time

import numpy as np

from ...splats.arrays import Bytes, Floats
from ...splats.camera import MAX_PICTURE_SIDE
from ...splats.lanes import WIDTH
from ..packing import Packed
from ..picture import TILE
from ..renderer import Frame
from . import head_start
from .bands import BAND, sort_bands
from .bins import PAGE, SLAB, Bins, Queue, empty_bins, list_lengths
from .blend import blend
from .crew import Crew, hired
from .project import FOOTPRINT_FLOATS, project

_TILE_SHIFTS = (TILE.bit_length() - 1, TILE.bit_length() - 1)
_BAND_SHIFTS = (MAX_PICTURE_SIDE.bit_length(), BAND.bit_length() - 1)
_SLOTS_A_THREAD = 4096
_PIXELS_A_THREAD = 128 * 128


class Pipeline:
    def __init__(self, packed: Packed) -> None:
        self._packed = packed
        self._footprints = np.zeros((len(packed.places) * WIDTH, FOOTPRINT_FLOATS), np.float32)
        self._pool = np.empty(0, np.int64)
        self._shares = 1 + len(self._footprints) // _SLOTS_A_THREAD
        self._lock = threading.Lock()
        self.stage_times: dict[str, float] = {}

    def picture(self, frame: Frame) -> Bytes:
        view = frame.view
        # Whole blocks are written, so the image is made to hold them.
        height, width = view.height + -view.height % 4, view.width + -view.width % 4
        image = np.empty((height, width, 4 if view.alpha else 3), np.uint8)
        job = self._footprints, self._packed.splat_of_slot, view, image.reshape(height, -1)
        with self._lock, hired(self._shares + width * height // _PIXELS_A_THREAD) as crew:
            started = time.perf_counter()
            bins = self._project(crew, frame, _TILE_SHIFTS)
            projected = time.perf_counter()
            queue = Queue.of(bins)
            head_start.finish()
            blend(crew, bins, queue, *job)
            self._note_times(started, projected, "blend")
        return np.ascontiguousarray(image[: view.height, : view.width])

    def sorted_footprints(self, frame: Frame) -> Floats:
        """A row for each splat in each band that it touches; see `sort_bands`."""
        with self._lock, hired(self._shares) as crew:
            started = time.perf_counter()
            bins = self._project(crew, frame, _BAND_SHIFTS)
            projected = time.perf_counter()
            starts = np.concatenate([[0], list_lengths(bins).cumsum()])
            instances = np.empty((starts[-1], FOOTPRINT_FLOATS + 1), np.float32)
            sort_bands(crew, bins, starts, self._footprints, self._packed.splat_of_slot, instances)
            self._note_times(started, projected, "sort")
        return instances

    def _note_times(self, started: float, projected: float, second_stage: str) -> None:
        self.stage_times = {
            "project": 1e3 * (projected - started),
            second_stage: 1e3 * (time.perf_counter() - projected),
        }

    def _project(self, crew: Crew, frame: Frame, shifts: tuple[int, int]) -> Bins:
        job = self._packed, frame.rig.padded(), frame.flags, frame.view, self._footprints
        while True:
            bins = empty_bins(self._pool, len(crew), (frame.view.width, frame.view.height), shifts)
            needed = 3 * len(self._footprints) + bins.pages.size * PAGE + (len(crew) + 1) * SLAB
            if needed <= len(self._pool):
                project(crew, *job, bins)
                needed = int(bins.slabs_claimed[0]) * SLAB
                if needed <= len(self._pool):
                    return bins
            self._pool = np.empty(needed // SLAB * 3 // 2 * SLAB + SLAB, np.int64)
