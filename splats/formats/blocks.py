"""What all readers and writers share: working through a scene in cache-sized blocks, on threads."""

import mmap
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar, cast

import numpy as np

from ..arrays import Floats, Mask
from ..errors import JellysplatError
from ..splats import Splats
from ..threads import on_threads, thread_count
from .reading import Progress, Reading

MAX_SPLATS = 100_000_000
BLOCK_ROWS = 16384
SMALLEST_SQUARED_NORM = 1e-30
"""A quaternion shorter than this counts as zero."""

Item = TypeVar("Item")
Result = TypeVar("Result")
Job = Callable[[], object]


def row_blocks(count: int, rows: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, min(start + rows, count)) for start in range(0, count, rows)]


def run_jobs(jobs: Iterable[Job], count: int, progress: Progress) -> None:
    """Do `count` jobs on all cores. This thread draws them in order, which may read a stream.

    It never waits meanwhile: when it is far enough ahead of the others, it does a job itself.
    """
    threads = min(_worker_count(), count)
    waiting: SimpleQueue[Job | None] = SimpleQueue()
    failed = threading.Event()

    def backlog(longest: int) -> Iterator[Job]:
        while waiting.qsize() > longest:
            with suppress(Empty):
                yield cast(Job, waiting.get_nowait())

    def own_jobs() -> Iterator[Job]:
        for index, job in enumerate(jobs):
            waiting.put(job)
            yield from backlog(2 * (threads - 1))
            yield partial(progress, index / count)
        yield from backlog(0)

    def dismiss() -> None:
        for _ in range(threads):
            waiting.put(None)

    @np.errstate(all="ignore")
    def work(thread: int) -> None:
        try:
            for job in iter(waiting.get, None) if thread else own_jobs():
                if failed.is_set():
                    break
                job()
        except BaseException:
            failed.set()
            raise
        finally:
            if thread == 0:
                dismiss()

    try:
        on_threads(work, threads)
    finally:
        dismiss()  # Ctrl-C may have come before or during the first time.
    progress(1.0)


def threaded_map(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on all cores. Only a few items are drawn ahead, so both ends can be streams.

    Each call has a pool of its own: calls nest, and a load never queues before a frame.
    """

    def quietly(item: Item) -> Result:
        # Files hold NaNs and infinities; they are sorted out later.
        with np.errstate(all="ignore"):
            return work(item)

    workers = _worker_count()
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers, "jellysplat-files")
    try:
        for item in items:
            pending.append(pool.submit(quietly, item))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _worker_count() -> int:
    return min(thread_count(), 8)  # NumPy's share of the GIL leaves no work for more.


def check_count(count: int) -> None:
    if count < 0:
        raise JellysplatError(f"its splat count is negative ({count})")
    if count > MAX_SPLATS:
        raise JellysplatError(f"{count:,} splats are more than the limit of {MAX_SPLATS:,}")


def check_length(promised: int, held: int) -> None:
    if promised > held:
        raise JellysplatError(
            f"truncated: its header promises {promised:,} bytes, but there are only {held:,}"
        )


def map_file(path: Path) -> mmap.mmap:
    """The mapping closes when the last array that views it is gone."""
    if path.stat().st_size == 0:  # So are pipes and devices, which could block for ever.
        raise JellysplatError(f"{path.name} is empty")
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def allocate(count: int, degree: int, extras: Mapping[str, np.dtype[Any]] | None = None) -> Splats:
    """Room for `count` splats, not yet filled in. Degrees above 3 get room for 3."""
    check_count(count)
    shapes = [(3,), (3,), (4,), (), ((min(degree, 3) + 1) ** 2, 3)]
    positions, scales, wxyz, opacities, sh = (np.empty((count, *s), np.float32) for s in shapes)
    columns = {name: np.empty(count, dtype) for name, dtype in (extras or {}).items()}
    return Splats(positions, scales, wxyz, opacities, sh, extras=columns)


def fill(
    splats: Splats,
    fetch: Callable[[slice], Item],
    decode: Callable[[Item, Splats], Mask | None],
    progress: Progress,
    block_rows: int = BLOCK_ROWS,
) -> Reading:
    """Decode a file into `splats`, and leave out the rows that cannot be drawn.

    `fetch(rows)` runs in order, so it may read a stream. `decode(fetched, out)` runs side by side;
    it fills `out`, and returns which rows are usable, or None for all.
    """
    blocks, usable = row_blocks(len(splats), block_rows), np.ones(len(splats), np.bool_)

    def decode_block(rows: slice, fetched: Item) -> None:
        if (kept := decode(fetched, splats.subset(rows))) is not None:
            usable[rows] = kept

    run_jobs((partial(decode_block, rows, fetch(rows)) for rows in blocks), len(blocks), progress)
    if usable.all():
        return Reading(splats)
    return Reading(_compact(splats, usable), dropped=int(np.count_nonzero(~usable)))


def validate(block: Splats) -> Mask:
    """Normalise the quaternions in place, and say which rows can be drawn."""
    w, x, y, z = block.wxyz.T
    squared_norms = w * w + x * x + y * y + z * z
    usable = (squared_norms > SMALLEST_SQUARED_NORM) & (squared_norms < np.inf)
    norms = np.sqrt(squared_norms)
    for component in (w, x, y, z):
        component /= norms
    return usable & finite_rows(block.positions, block.scales, block.opacities, block.sh)


def finite_rows(*arrays: Floats) -> Mask:
    rows = np.ones(len(arrays[0]), np.bool_)
    for array in arrays:
        finite = np.isfinite(array)
        if not finite.all():  # Much faster than the test row by row, and nearly always enough.
            rows &= finite.reshape(len(rows), -1).all(axis=1)
    return rows


def _compact(splats: Splats, keep: Mask) -> Splats:
    """Close the gaps in place: a copy would double the memory for the sake of one bad row."""
    fields = [splats.positions, splats.scales, splats.wxyz, splats.opacities, splats.sh]
    end = 0
    for rows in row_blocks(len(splats)):
        count = int(np.count_nonzero(keep[rows]))
        if end + count < rows.stop:
            for array in (*fields, *splats.extras.values()):
                array[end : end + count] = array[rows].compress(keep[rows], axis=0)
        end += count
    return splats.subset(slice(end))
