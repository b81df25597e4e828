"""The compute shaders' sizes, and compiling and dispatching them."""

from collections.abc import Mapping
from typing import Any

import moderngl

from .context import shared_memory_bytes
from .program import Constant, shader_source

THREADS = 256
MERGE_WAYS = 8
SHORT_CHUNK = 1024
"""Lists up to this length are sorted by small workgroups, several to a multiprocessor."""
SEGMENTS_A_FRAME = 1024
"""A segment is at least this share of all pairs: short ones cannot use early termination."""
MIN_SEGMENT = 512
MAX_SEGMENT = 16384
"""Keeps a thread's loops under the 65,535 iterations at which llvmpipe silently ends them."""
LARGE_GROUPS = 512
GROUPS_A_ROW = 32768

_BARRIERS = (
    moderngl.SHADER_STORAGE_BARRIER_BIT
    | moderngl.COMMAND_BARRIER_BIT
    | moderngl.SHADER_IMAGE_ACCESS_BARRIER_BIT  # The last picture may still be being sampled.
)


def chunk_length(context: moderngl.Context) -> int:
    """The most pairs that one workgroup can sort. GL guarantees only 32 KiB of shared memory."""
    return 4096 if shared_memory_bytes(context) >= 48 * 1024 else 2048


def stage_sources(chunk: int, sh_terms: int) -> dict[str, str]:
    common: dict[str, Constant] = {
        "THREADS": THREADS,
        "CHUNK": chunk,
        "SHORT_CHUNK": SHORT_CHUNK,
        "MERGE_WAYS": MERGE_WAYS,
        "MERGE_GROUPS": chunk // THREADS,
        "SEGMENTS_A_FRAME": SEGMENTS_A_FRAME,
        "MIN_SEGMENT": MIN_SEGMENT,
        "MAX_SEGMENT": MAX_SEGMENT,
        "LARGE_GROUPS": LARGE_GROUPS,
        "GROUPS_A_ROW": GROUPS_A_ROW,
    }

    def source(name: str, **constants: Constant) -> str:
        return shader_source(f"{name}.comp.glsl", 430, common | constants)

    return {
        "project": source("project", SH_TERMS=sh_terms),
        "plan": source("plan", THREADS=1024),
        "bin": source("bin"),
        "sort long": source("sort", THREADS=1024, CAPACITY=chunk, BUCKETS=2048),
        "sort short": source("sort", CAPACITY=SHORT_CHUNK, BUCKETS=512),
        "merge": source("merge"),
        "blend": source("blend"),
    }


class Stage:
    """One compute shader. Its storage blocks take the buffers of the same names."""

    def __init__(self, context: moderngl.Context, source: str, buffers: Mapping[str, Any]) -> None:
        self._context, self._buffers = context, buffers
        self.shader: Any = context.compute_shader(source)
        members = {name: self.shader[name] for name in self.shader}
        self._blocks = [name for name in members if type(members[name]) is moderngl.StorageBlock]
        # GL guarantees only eight binding points, so each stage numbers its own.
        for binding, name in enumerate(self._blocks):
            members[name].binding = binding

    def run(self, groups: int) -> None:
        self._bind()
        self.shader.run(min(groups, GROUPS_A_ROW), -(-groups // GROUPS_A_ROW))
        self._context.memory_barrier(_BARRIERS)

    def run_planned(self, entry: int, *, beside_next: bool = False) -> None:
        """Run as many workgroups as the plan wrote into this entry of Dispatches."""
        self._bind()
        self.shader.run_indirect(self._buffers["Dispatches"], 16 * entry)
        if not beside_next:
            self._context.memory_barrier(_BARRIERS)

    def release(self) -> None:
        self.shader.release()

    def _bind(self) -> None:
        for binding, name in enumerate(self._blocks):
            self._buffers[name].bind_to_storage_buffer(binding)
