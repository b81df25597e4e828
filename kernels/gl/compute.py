"""The `gl` backend: the whole frame in OpenGL 4.3 compute shaders."""

import struct
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext

import moderngl
import numpy as np

from ...splats import Splats
from ...splats.arrays import Ints
from ...splats.lanes import WIDTH
from ..errors import BackendError
from ..picture import TILE
from ..renderer import Frame
from . import stages
from .base import GlRenderer
from .context import flusher
from .program import tile_grid, view_block
from .resources import MAX_BUFFER_BYTES
from .stopwatch import stopwatch

Timing = Mapping[str, AbstractContextManager[None]]

_STAGES = ("project", "plan", "bin", "sort", "merge", "blend")
_UNTIMED: Timing = dict.fromkeys(_STAGES, nullcontext())
_SORT_LONG, _SORT_SHORT, _MERGE, _BLEND = range(4)  # The entries of Dispatches.
_PAIR_BYTES = 16  # Eight, in each half of the buffer.
_JOB_BYTES = 16
_MAX_PAIRS = MAX_BUFFER_BYTES // _PAIR_BYTES
_AFTER_FRAME = (
    moderngl.TEXTURE_FETCH_BARRIER_BIT
    | moderngl.TEXTURE_UPDATE_BARRIER_BIT
    | moderngl.FRAMEBUFFER_BARRIER_BIT
    | moderngl.BUFFER_UPDATE_BARRIER_BIT
)


class ComputeRenderer(GlRenderer):
    backend = "gl"
    prepares_on_cpu = False

    def __init__(self, splats: Splats, context: moderngl.Context) -> None:
        super().__init__(splats, context)
        self._slot_count = len(self._packed.places) * WIDTH
        self._wants_times = True
        self._times: dict[str, float] = {}

    def stage_times(self) -> dict[str, float]:
        """Timing costs a little, so a frame is timed only after this has been called."""
        self._wants_times = True
        return self._times

    def _set_up(self) -> None:
        gl, packed, slots = self._gl, self._packed, self._slot_count
        self._flush = flusher(self.context)
        self._chunk = stages.chunk_length(self.context)
        for name, source in stages.stage_sources(self._chunk, packed.sh.shape[1]).items():
            gl.keep(name, stages.Stage(self.context, source, gl))
        splat_of_slot = np.pad(packed.splat_of_slot, (0, slots - len(packed.splat_of_slot)))
        gl.upload("Slots", splat_of_slot, packed.places, self._flags)
        self._flags_at = splat_of_slot.nbytes + packed.places.nbytes
        gl.upload("Looks", packed.looks)
        gl.upload("Harmonics", packed.sh)
        for name, size in (("Footprints", 32 * slots), ("Boxes", 16 * slots), ("Dispatches", 64)):
            gl.reserve(name, size)
        for name in ("Ties", "Maps", "Status"):
            gl.reserve(name, 16)
        self._uploaded_flags: Ints | None = None
        self._uploaded_ties: Ints | None = None
        self._pair_capacity = min(3 * slots + 65536, _MAX_PAIRS)
        self._merge_passes = 1

    def _resize(self, size: tuple[int, int]) -> None:
        gl, pairs = self._gl, self._pair_capacity
        columns, rows = tile_grid(*size)
        tiles = columns * rows
        # Not `clear`, which maps it: on NVIDIA, its atomics can then take five times as long.
        gl.keep("Tallies", self.context.buffer(bytes(4 * (tiles + 2))))
        gl.reserve("Cursors", 4 * tiles)
        gl.reserve("Pairs", _PAIR_BYTES * pairs)
        gl.reserve("Chunks", _JOB_BYTES * (2 + tiles + pairs // self._chunk))
        gl.reserve("Segments", _JOB_BYTES * (tiles + pairs // stages.MIN_SEGMENT))
        # A tile with several segments has fewer than twice as many as it fills.
        filled = max(stages.SEGMENTS_A_FRAME, pairs // stages.MAX_SEGMENT)
        gl.reserve("Layers", 16 * TILE * TILE * 2 * min(filled, pairs // stages.MIN_SEGMENT))

    def _draw(self, frame: Frame, meanwhile: Callable[[], None] | None) -> None:
        self._upload_changes(frame)
        timed, self._wants_times = self._wants_times, False
        watches = {name: stopwatch(self.context, name) for name in _STAGES} if timed else {}
        self._dispatch(frame, watches or _UNTIMED)
        if meanwhile:
            self._flush()
            meanwhile()
        while not self._lists_fitted(frame):
            self._dispatch(frame, watches or _UNTIMED)
        if timed:
            self._times = {name: watch.milliseconds() for name, watch in watches.items()}

    def _dispatch(self, frame: Frame, timing: Timing) -> None:
        gl, slot_groups = self._gl, self._slot_count // stages.THREADS + 1
        counts = len(frame.rig.tets), self._slot_count, self._pair_capacity, self._merge_passes
        self._send_view(view_block(frame.view, counts))
        with timing["project"]:
            gl["project"].run(slot_groups)
        self._flush()  # The GPU starts while the rest is being queued.
        gl["picture"].bind_to_image(0, read=False)
        with timing["plan"]:
            gl["plan"].run(1)
        with timing["bin"]:
            gl["bin"].run(stages.LARGE_GROUPS + slot_groups)
        with timing["sort"]:
            gl["sort long"].run_planned(_SORT_LONG, beside_next=True)
            gl["sort short"].run_planned(_SORT_SHORT)
        with timing["merge"]:
            for merge_pass in range(self._merge_passes):
                gl["merge"].shader["pass"] = merge_pass
                gl["merge"].run_planned(_MERGE)
        with timing["blend"]:
            gl["blend"].run_planned(_BLEND)
        self.context.memory_barrier(_AFTER_FRAME)

    def _lists_fitted(self, frame: Frame) -> bool:
        """Read the frame's needs. If they were not met it drew nothing, and now they are."""
        self.context.finish()  # Quicker than letting the read wait.
        pairs, longest = struct.unpack("2I", self._gl["Status"].read(8))
        fitted = pairs <= self._pair_capacity and self._merges_for(longest) <= self._merge_passes
        self._merge_passes = self._merges_for(longest * 9 // 8)
        if pairs > _MAX_PAIRS:
            raise BackendError(f"the view has over {_MAX_PAIRS:,} overlaps of a splat and a tile")
        if pairs > self._pair_capacity:
            self._pair_capacity = min(pairs * 5 // 4, _MAX_PAIRS)
            self._resize((frame.view.width, frame.view.height))
        return fitted

    def _merges_for(self, length: int) -> int:
        passes = 0
        while self._chunk * stages.MERGE_WAYS**passes < length:
            passes += 1
        return passes

    def _upload_changes(self, frame: Frame) -> None:
        gl, rig = self._gl, frame.rig
        if frame.flags is not self._uploaded_flags and frame.flags.size:
            gl["Slots"].write(frame.flags, self._flags_at)
            self._uploaded_flags = frame.flags
        if not len(rig.tets):
            return
        if rig.tet_of_slot is not self._uploaded_ties:
            ties = np.column_stack([rig.weights.view(np.int32), rig.tet_of_slot])
            gl.upload("Ties", ties, rig.tets)
            gl.reserve("Maps", rig.maps.nbytes)
            self._uploaded_ties = rig.tet_of_slot
        gl["Maps"].write(rig.maps)
