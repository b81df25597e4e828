"""Runs GIL-free kernels on all cores.

Plain threads take the place of Numba's `parallel=True`, which compiles several times more slowly
and, on its `workqueue` layer, aborts the process when two threads use it at once.
"""

import functools
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait


def thread_count() -> int:
    """The usable cores, or `NUMBA_NUM_THREADS` if that is set."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, int(os.environ.get("NUMBA_NUM_THREADS") or cores))


def on_threads(work: Callable[[int], object], count: int) -> None:
    """Call `work(0)` to `work(count - 1)` side by side, and wait for them all."""
    others = [_pool(os.getpid()).submit(work, index) for index in range(1, count)]
    try:
        work(0)
    finally:
        wait(others)
    for other in others:
        other.result()


def over_range(work: Callable[[int, int], object], length: int, *, grain: int = 16384) -> None:
    """Split `range(length)` among the cores; call `work(start, stop)` for each share."""
    count = max(1, min(thread_count(), length // grain))
    on_threads(lambda index: work(length * index // count, length * (index + 1) // count), count)


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool a process, since a forked child inherits no threads."""
    return ThreadPoolExecutor(max(1, thread_count() - 1), f"jellysplat-{process_id}")
