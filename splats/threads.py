"""Runs GIL-free kernels on all cores.

Plain threads take the place of Numba's `parallel=True`, which compiles several times more slowly
and, on its `workqueue` layer, aborts the process when two threads use it at once.
"""

import functools
import os
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue

Errand = tuple[Callable[[], object], SimpleQueue[BaseException | None]]


def thread_count() -> int:
    """The usable cores, or `NUMBA_NUM_THREADS` if that is set."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, int(os.environ.get("NUMBA_NUM_THREADS") or cores))


def on_threads(work: Callable[[int], object], count: int) -> None:
    """Call `work(0)` here and `work(1)` to `work(count - 1)` beside it, and wait for them all.

    Each call has its workers to itself, so calls nest, and none queues behind another.
    """
    outcomes: SimpleQueue[BaseException | None] = SimpleQueue()
    idle = _idle_workers(os.getpid())
    inboxes = [_hire(idle) for _ in range(1, count)]
    for index, inbox in enumerate(inboxes, 1):
        inbox.put((functools.partial(work, index), outcomes))
    try:
        work(0)
    except Exception as failure:  # Ctrl-C does not wait: the workers may be waiting for this one.
        failures = [failure, *(outcomes.get() for _ in inboxes)]
    else:
        failures = [outcomes.get() for _ in inboxes]
    finally:
        idle.extend(reversed(inboxes))
    for failure in failures:
        if failure is not None:
            raise failure


def over_range(work: Callable[[int, int], object], length: int, *, grain: int = 16384) -> None:
    """Split `range(length)` among the cores; call `work(start, stop)` for each share."""
    count = max(1, min(thread_count(), length // grain))
    on_threads(lambda index: work(length * index // count, length * (index + 1) // count), count)


@functools.cache
def _idle_workers(process_id: int) -> list[SimpleQueue[Errand]]:
    """Their inboxes. They are kept by process, since a forked child inherits no threads.

    With an inbox each they all wake at once, where an executor's workers wake one another in turn.
    """
    return []


def _hire(idle: list[SimpleQueue[Errand]]) -> SimpleQueue[Errand]:
    try:
        return idle.pop()
    except IndexError:
        inbox: SimpleQueue[Errand] = SimpleQueue()
        threading.Thread(target=_serve, args=[inbox], name="jellysplat", daemon=True).start()
        return inbox


def _serve(inbox: SimpleQueue[Errand]) -> None:
    while True:
        _run(*inbox.get())


def _run(work: Callable[[], object], outcomes: SimpleQueue[BaseException | None]) -> None:
    try:
        work()
    except BaseException as failure:
        outcomes.put(failure)
    else:
        outcomes.put(None)
