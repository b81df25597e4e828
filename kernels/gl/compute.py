"""The `gl` backend: the whole frame in OpenGL 4.3 compute shaders."""

import struct
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from ...splats import Splats
from ...splats.arrays import Ints
from ...splats.lanes import WIDTH
from ..errors import BackendError
from ..picture import TILE
from ..renderer import Frame
from . import stages
from .base import GlRenderer
from .context import flush, is_software, raise_gl_error
from .program import view_block
from .stages import CHUNK, MERGE_WAYS, STAGES, THREADS, Stage

_PAIR_BYTES = 16  # Eight, in each half of the buffer.
_JOB_BYTES = 16
_MAX_BUFFER_BYTES = 2**31 - 1
_AFTER_FRAME = (
    moderngl.TEXTURE_FETCH_BARRIER_BIT
    | moderngl.TEXTURE_UPDATE_BARRIER_BIT
    | moderngl.FRAMEBUFFER_BARRIER_BIT
    | moderngl.SHADER_IMAGE_ACCESS_BARRIER_BIT
    | moderngl.BUFFER_UPDATE_BARRIER_BIT
)
_UNTIMED: dict[str, AbstractContextManager[None]] = dict.fromkeys(STAGES, nullcontext())


class ComputeRenderer(GlRenderer):
    backend = "gl"
    prepares_on_cpu = False

    def __init__(self, splats: Splats, context: moderngl.Context) -> None:
        super().__init__(splats, context)
        self._slot_count = len(self._packed.places) * WIDTH
        self._pair_capacity = 3 * self._slot_count + 65536
        self._merge_passes = 1
        self._uploaded_flags: Ints | None = None
        self._uploaded_ties: Ints | None = None
        self._wants_times = True
        self._times: dict[str, float] = {}

    def stage_times(self) -> dict[str, float]:
        """Timing costs a little, so a frame is timed only after this has been called."""
        self._wants_times = True
        return self._times

    def _set_up(self) -> None:
        packed, slots = self._packed, self._slot_count
        for name in STAGES:
            self._resources.keep(name, Stage(self.context, name, packed.sh.shape[1]))
        self._upload("Places", packed.places, spare=4 * len(packed.places))
        self._upload("Looks", packed.looks)
        self._upload("Harmonics", packed.sh)
        self._upload("FileOrder", packed.splat_of_slot)
        for name, size in (("Footprints", 32 * slots), ("Boxes", 16 * slots), ("Dispatches", 48)):
            self._reserve(name, size)
        for name in ("Ties", "Maps", "Status"):
            self._reserve(name, 16)
        self._uploaded_flags = self._uploaded_ties = None

    def _resize(self, size: tuple[int, int]) -> None:
        tiles = -(-size[0] // TILE) * -(-size[1] // TILE)
        self._reserve("Tallies", 4 * (tiles + 2)).clear()
        self._reserve("Cursors", 4 * tiles)
        pairs = self._pair_capacity
        self._reserve("Pairs", _PAIR_BYTES * pairs)
        self._reserve("Chunks", _JOB_BYTES * (2 + tiles + pairs // CHUNK))
        self._reserve("Segments", _JOB_BYTES * (tiles + pairs // stages.MIN_SEGMENT))
        # A tile with several segments has fewer than twice as many as it fills.
        filled = max(stages.SEGMENTS_A_FRAME, pairs // stages.MAX_SEGMENT)
        self._reserve("Layers", 16 * TILE * TILE * 2 * min(filled, pairs // stages.MIN_SEGMENT))

    def _draw(self, frame: Frame, meanwhile: Callable[[], None] | None) -> None:
        self._upload_changes(frame)
        timed, self._wants_times = self._wants_times, False
        watches = stages.stopwatches(self.context)
        self._dispatch(frame, watches if timed else _UNTIMED)
        if meanwhile:
            flush(self.context)
            meanwhile()
        while not self._lists_fitted(frame):
            self._dispatch(frame, watches if timed else _UNTIMED)
        if timed:
            self._times = {name: watch.milliseconds() for name, watch in watches.items()}

    def _dispatch(self, frame: Frame, timing: Any) -> None:
        named = self._resources.named
        counts = len(frame.rig.tets), self._slot_count, self._pair_capacity, self._merge_passes
        named["View"].write(view_block(frame.view, counts))
        named["View"].bind_to_uniform_block(0)
        slot_groups = self._slot_count // THREADS + 1
        with timing["project"]:
            named["project"].run(named, slot_groups)
        with timing["plan"]:
            named["plan"].run(named, 1)
        with timing["bin"]:
            named["bin"].run(named, stages.LARGE_GROUPS + slot_groups)
        with timing["sort"]:
            named["sort"].run_planned(named, 0)
        with timing["merge"]:
            for merge_pass in range(self._merge_passes):
                named["merge"].shader["pass"] = merge_pass
                named["merge"].run_planned(named, 1)
        with timing["blend"]:
            named["picture"].bind_to_image(0, read=False)
            named["blend"].run_planned(named, 2)
        self.context.memory_barrier(_AFTER_FRAME)

    def _lists_fitted(self, frame: Frame) -> bool:
        """Read the frame's needs. If they were not met it drew nothing, and now they are."""
        pairs, longest = struct.unpack("2I", self._resources.named["Status"].read(8))
        fitted = pairs <= self._pair_capacity and longest <= CHUNK * MERGE_WAYS**self._merge_passes
        self._merge_passes = 0
        while CHUNK * MERGE_WAYS**self._merge_passes < 1.25 * longest:
            self._merge_passes += 1
        if pairs > self._pair_capacity:
            if pairs > (most := _MAX_BUFFER_BYTES // _PAIR_BYTES):
                raise BackendError(f"the view has over {most:,} overlaps of a splat and a tile")
            size, self._size = (frame.view.width, frame.view.height), None
            self._pair_capacity = min(pairs * 5 // 4, most)
            self._resize(size)
            self._size = size
        return fitted

    def _upload_changes(self, frame: Frame) -> None:
        named, rig = self._resources.named, frame.rig
        if frame.flags is not self._uploaded_flags:
            named["Places"].write(frame.flags, self._packed.places.nbytes)
            self._uploaded_flags = frame.flags
        if not len(rig.tets):
            return
        if rig.tet_of_slot is not self._uploaded_ties:
            ties = np.column_stack([rig.weights.view(np.int32), rig.tet_of_slot])
            self._upload("Ties", ties, spare=rig.tets.nbytes).write(rig.tets, ties.nbytes)
            self._reserve("Maps", rig.maps.nbytes)
            self._uploaded_ties = rig.tet_of_slot
        named["Maps"].write(rig.maps)

    def _upload(self, name: str, array: NDArray[Any], spare: int = 0) -> moderngl.Buffer:
        buffer = self._reserve(name, array.nbytes + spare)
        if array.size:
            buffer.write(array)
        return buffer

    def _reserve(self, name: str, size: int) -> moderngl.Buffer:
        """A buffer of at least this size; the one in hand is kept if it is large enough."""
        buffer = self._resources.named.get(name)
        if buffer is not None and buffer.size >= size:
            return buffer
        if size > (limit := self._buffer_limit()):
            raise BackendError(
                f"the scene needs a buffer of {size >> 20} MiB; this GPU allows {limit >> 20} MiB"
            )
        self._resources.drop(name)
        buffer = self._resources.keep(name, self.context.buffer(reserve=max(size, 32)))
        raise_gl_error(self.context, f"reserving {size >> 20} MiB")
        return buffer

    def _buffer_limit(self) -> int:
        stated = self.context.info.get("GL_MAX_SHADER_STORAGE_BLOCK_SIZE", 0)
        # llvmpipe states 128 MiB, yet takes any size.
        if stated <= 0 or is_software(self.context):
            return _MAX_BUFFER_BYTES
        return min(stated, _MAX_BUFFER_BYTES)
