"""Compiling, dispatching and timing the compute shaders."""

import time
from collections.abc import Mapping
from typing import Any

import moderngl

from .program import Constant, shader_source

THREADS = 256
CHUNK = 2048
"""Pairs that one workgroup sorts; they and their buckets fit the 32 KiB that GL guarantees."""
MERGE_WAYS = 8
SEGMENTS_A_FRAME = 2048
"""A segment is at least this share of all pairs: short ones cannot use early termination."""
MIN_SEGMENT = 1024
MAX_SEGMENT = 16384
"""Keeps a thread's loops under the 65,535 iterations at which llvmpipe silently ends them."""
LARGE_GROUPS = 512
GROUPS_A_ROW = 32768

STAGES = ("project", "plan", "bin", "sort", "merge", "blend")

_BARRIERS = moderngl.SHADER_STORAGE_BARRIER_BIT | moderngl.COMMAND_BARRIER_BIT


def stage_source(name: str, sh_terms: int) -> str:
    constants: dict[str, Constant] = {
        "THREADS": THREADS,
        "CHUNK": CHUNK,
        "MERGE_WAYS": MERGE_WAYS,
        "SEGMENTS_A_FRAME": SEGMENTS_A_FRAME,
        "MIN_SEGMENT": MIN_SEGMENT,
        "MAX_SEGMENT": MAX_SEGMENT,
        "LARGE_GROUPS": LARGE_GROUPS,
        "GROUPS_A_ROW": GROUPS_A_ROW,
        "SH_TERMS": sh_terms if name == "project" else 0,
    }
    return shader_source(f"{name}.comp.glsl", 430, constants)


class Stage:
    """One compute shader. Its storage blocks take the buffers of the same names."""

    def __init__(self, context: moderngl.Context, name: str, sh_terms: int) -> None:
        self._context = context
        self.shader: Any = context.compute_shader(stage_source(name, sh_terms))
        self._blocks = [
            key for key in self.shader if type(self.shader[key]) is moderngl.StorageBlock
        ]
        # GL guarantees eight binding points, so each stage numbers its own.
        for binding, block in enumerate(self._blocks):
            self.shader[block].binding = binding

    def run(self, buffers: Mapping[str, moderngl.Buffer], groups: int) -> None:
        self._bind(buffers)
        self.shader.run(min(groups, GROUPS_A_ROW), -(-groups // GROUPS_A_ROW))
        self._context.memory_barrier(_BARRIERS)

    def run_planned(self, buffers: Mapping[str, moderngl.Buffer], entry: int) -> None:
        """Run as many workgroups as the plan wrote into the given entry of Dispatches."""
        self._bind(buffers)
        self.shader.run_indirect(buffers["Dispatches"], 16 * entry)
        self._context.memory_barrier(_BARRIERS)

    def release(self) -> None:
        self.shader.release()

    def _bind(self, buffers: Mapping[str, moderngl.Buffer]) -> None:
        for binding, block in enumerate(self._blocks):
            buffers[block].bind_to_storage_buffer(binding)


class Stopwatch:
    """Times one stage. Software GL works during the call and its queries read nothing."""

    def __init__(self, query: moderngl.Query) -> None:
        self._query = query
        self._call_seconds = 0.0

    def __enter__(self) -> None:
        self._query.__enter__()
        self._call_seconds = -time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self._call_seconds += time.perf_counter()
        self._query.__exit__(None, None, None)

    def milliseconds(self) -> float:
        return max(self._query.elapsed / 1e6, self._call_seconds * 1e3)


def stopwatches(context: moderngl.Context) -> dict[str, Stopwatch]:
    """moderngl cannot free a query, so one set lives with the context."""
    if "_stopwatches" not in vars(context):
        vars(context)["_stopwatches"] = {
            name: Stopwatch(context.query(time=True)) for name in STAGES
        }
    return vars(context)["_stopwatches"]
