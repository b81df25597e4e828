"""Threads that share a frame's work without ever taking the GIL.

Python threads can enter and leave a kernel only one at a time, which on 16 cores takes longer than
a small frame. These stay inside one kernel, asleep on a lock, and are handed work by its address.
"""

import ctypes
import functools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, config, types

from ...splats.arrays import Indices
from ...splats.jit import inline, kernel
from ...splats.lane_types import I32, Argument, Builder, Value, operation
from ...splats.lanes import take_ticket
from ...splats.threads import thread_count

Crew = Indices
"""(threads, 8). Each thread's row has the lock that it sleeps on; the first also has the job."""

_FINISHED, _LOCK, _THREADS, _ERRAND_AT, _ARGUMENTS_AT, _FAILED = range(6)
_ADDRESS: Any = ir.IntType(64)
_ERRAND = ir.FunctionType(I32, [_ADDRESS, _ADDRESS])

_new_lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
_take_lock = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(
    ("PyThread_acquire_lock", ctypes.pythonapi)
)


def _call_python(builder: Builder, name: str, result: Any, lock: Value, *others: Value) -> Value:
    arguments = builder.inttoptr(lock, cgutils.voidptr_t), *others
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@operation(types.int32, types.int64, types.int32)
def _acquire(builder: Builder, lock: Value, wait: Value) -> Value:
    return _call_python(builder, "PyThread_acquire_lock", I32, lock, wait)


@operation(types.none, types.int64)
def _release(builder: Builder, lock: Value) -> None:
    _call_python(builder, "PyThread_release_lock", ir.VoidType(), lock)


def _uncounted(context: Any, builder: Builder, kind: Any, value: Value) -> Value:
    """Its arrays without reference counts, whose cache lines the threads would fight over."""
    if isinstance(kind, types.Array):
        return builder.insert_value(value, value.type.elements[0](None), 0)
    if isinstance(kind, types.BaseTuple):
        members = zip(cast(Any, kind), cgutils.unpack_tuple(builder, value), strict=True)
        return context.make_tuple(
            builder, kind, [_uncounted(context, builder, *m) for m in members]
        )
    return value


@operation(types.none, None, None, None)
def share_out(builder: Builder, crew: Argument, work: Argument, arguments: Argument) -> None:
    """`share_out(crew, work, arguments)`: call `work(*arguments, thread)` side by side, and wait.

    It must take its shares by ticket, since a thread that wakes late is excused.
    """
    context = work.context
    compiled = work.kind.dispatcher.get_compile_result(types.none(*arguments.kind, types.int64))
    context.add_linking_libs([compiled.library])
    errand = ir.Function(builder.module, _ERRAND, builder.module.get_unique_name("errand"))
    errand.linkage = "internal"
    inner: Any = ir.IRBuilder(errand.append_basic_block())
    given = inner.load(inner.inttoptr(errand.args[0], arguments.value.type.as_pointer()))
    given = _uncounted(context, inner, arguments.kind, given)
    values = *cgutils.unpack_tuple(inner, given), errand.args[1]
    call = context.call_internal_no_propagate(inner, compiled.fndesc, compiled.signature, values)
    inner.ret(inner.zext(call[0].is_error, I32))

    places = errand, cgutils.alloca_once_value(builder, arguments.value)
    job = crew.value, *(builder.ptrtoint(place, _ADDRESS) for place in places)
    context.compile_internal(builder, _lead, types.none(crew.kind, types.int64, types.int64), job)


@operation(types.int32, types.int64, types.int64, types.int64)
def _fails(builder: Builder, function: Value, arguments: Value, thread: Value) -> Value:
    return builder.call(builder.inttoptr(function, _ERRAND.as_pointer()), [arguments, thread])


@inline
def _take_part(crew: Crew, thread: int) -> None:
    if _fails(crew[0, _ERRAND_AT], crew[0, _ARGUMENTS_AT], thread):
        crew[0, _FAILED] = 1


@inline
def _sign_off(crew: Crew) -> None:
    threads = crew[0, _THREADS]
    if take_ticket(crew[0]) == threads - 1:
        _release(crew[0, _LOCK])


def _lead(crew: Crew, errand: int, arguments: int) -> None:
    crew[0, _ERRAND_AT], crew[0, _ARGUMENTS_AT] = errand, arguments
    crew[0, _FINISHED], crew[0, _THREADS] = 0, len(crew)
    for thread in range(1, len(crew)):
        _release(crew[thread, _LOCK])
    _take_part(crew, 0)
    for thread in range(len(crew)):
        if thread == 0 or _acquire(crew[thread, _LOCK], 0):
            _sign_off(crew)
    _acquire(crew[0, _LOCK], 1)


@kernel
def _serve(crew: Crew, thread: int) -> None:
    while thread > 0:
        _acquire(crew[thread, _LOCK], 1)
        _take_part(crew, thread)
        _sign_off(crew)


@contextmanager
def hired(threads: int) -> Iterator[Crew]:
    """A crew for this caller alone, of at most so many threads."""
    idle = _idle_crews(os.getpid(), cores := thread_count())
    try:
        crew = idle.pop()
    except IndexError:
        crew = _new_crew(cores)
    crew[0, _FAILED] = 0
    try:
        yield crew[:threads]
        if crew[0, _FAILED]:  # Kernels raise nothing else.
            raise IndexError if vars(config)["BOUNDSCHECK"] else MemoryError
    finally:
        idle.append(crew)


@functools.cache
def _idle_crews(process_id: int, size: int) -> list[Crew]:
    """By process, since a forked child inherits no threads."""
    return []


def _new_crew(size: int) -> Crew:
    crew = np.zeros((size, 8), np.int64)
    for thread in range(size):
        crew[thread, _LOCK] = _new_lock()
        _take_lock(crew[thread, _LOCK].item(), 1)
    _serve(crew, 0)  # Compiled here, and not by threads that the program's end could cut short.
    for thread in range(1, size):
        threading.Thread(target=_serve, args=(crew, thread), name="jellysplat", daemon=True).start()
    return crew
