"""Every reader and writer beside gsply, in one run, on synthetic files in the page cache.

    uv run --with "gsply[sogs,spz]==0.4.6" python benchmarks/formats.py

Times are the best of several runs after a warm-up. Peak memory is what Python and NumPy allocate,
so it leaves out the file's mapping. gsply neither validates nor applies exp and the sigmoid.
"""

import argparse
import logging
import shutil
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import format_samples as samples
import gsply
import numpy as np
from jellysplat.splats import Splats, load, save

Job = Callable[[], object]


def as_gsply(splats: Splats) -> Any:
    opacities = splats.opacities.clip(1e-6, 1 - 1e-6)
    return gsply.GSData.from_arrays(
        splats.positions,
        np.log(splats.scales),
        splats.wxyz,
        np.log(opacities / (1 - opacities)),
        splats.sh[:, 0].copy(),
        splats.sh[:, 1:].copy(),
        format="ply",
    )


# File name: how to make it, and gsply's reader.
READERS: dict[str, tuple[Callable[[Splats, Path], object], Callable[[Path], object] | None]] = {
    "binary.ply": (save, gsply.plyread),
    "big-endian.ply": (samples.write_big_endian_ply, None),
    "ascii-sh0.ply": (samples.write_ascii_ply, None),
    "packed.compressed.ply": (
        lambda splats, path: gsply.plywrite(path, as_gsply(splats), compressed=True),
        gsply.plyread,
    ),
    "v3.spz": (save, gsply.read_spz),
    "v4.spz": (
        lambda splats, path: gsply.write_spz(path, as_gsply(splats), version=4, zstd_level=3),
        gsply.read_spz,
    ),
    "sog": (samples.write_sog, lambda path: gsply.sogread(path)),
    "sh0.splat": (save, None),
    "sh2.ksplat": (samples.write_ksplat, None),
    "scene.glb": (samples.write_glb, None),
    "scene.mspl": (save, None),
}
WRITERS = {
    "out.ply": gsply.plywrite,
    "out.spz": gsply.write_spz,
    "out.splat": None,
    "out.mspl": None,
}


def best_times(jobs: list[Job], repeats: int, before: Job) -> list[float]:
    """The jobs take turns, so that a drifting machine treats them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, own_times in zip(jobs, times, strict=True):
            before()
            time.sleep(0.02)  # gsply's OpenMP workers spin for a while after its turn.
            start = time.perf_counter()
            result = job()
            own_times.append(time.perf_counter() - start)
            del result
    return [min(own_times[1:]) for own_times in times]


def report(path: Path, count: int, jobs: list[Job], repeats: int, *, writes: bool) -> None:
    def clear() -> None:
        if writes:
            path.unlink(missing_ok=True)

    ours, *theirs = best_times(jobs, repeats, clear)
    clear()
    tracemalloc.start()
    jobs[0]()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    peer = f"{1e3 * theirs[0]:.1f} | {theirs[0] / ours:.2f}" if theirs else "- | -"
    print(
        f"| {'write' if writes else 'read'} {path.name} | {count:,} | {size / 1e6:.1f} "
        f"| {1e3 * ours:.1f} | {1e9 * ours / count:.0f} | {peer} | {peak / 1e6:.0f} |",
        flush=True,
    )
    (shutil.rmtree if path.is_dir() else Path.unlink)(path)


def run(folder: Path, count: int, options: argparse.Namespace) -> None:
    splats = samples.random_scene(count)
    for name, (make, peer) in READERS.items():
        if options.only in name:
            make(splats, folder / name)
            jobs = [partial(read, folder / name) for read in (load, peer) if read]
            report(folder / name, count, jobs, options.repeats, writes=False)
    for name, peer in WRITERS.items():
        if options.only in name:
            jobs: list[Job] = [partial(save, splats, folder / name)]
            jobs += [partial(peer, folder / name, as_gsply(splats))] if peer else []
            report(folder / name, count, jobs, options.repeats, writes=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--counts", type=int, nargs="+", default=[100_000, 2_000_000])
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--only", default="", help="only the file names that contain this")
    options = parser.parse_args()
    logging.disable()
    print("| | splats | file MB | ms | ns a splat | gsply ms | times as fast | peak MB |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for count in options.counts:
            run(Path(folder), count, options)


if __name__ == "__main__":
    main()
