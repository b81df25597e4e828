"""From paths to one scene."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import JellysplatError, notices
from ..files import PathLike
from ..splats import Splats
from .blocks import check_count, threaded_map
from .catalogue import identify
from .folders import files_to_open
from .origins import join_readings
from .reading import Progress, Reading, blaming, no_progress

_UNUSABLE = "with a NaN, an infinite value or a zero rotation"


def load(*paths: PathLike, progress: Progress | None = None) -> Splats:
    """Read files or folders as one scene, in the files' own coordinates.

    `progress` is told the fraction done. The arrays share no memory with the files.
    """
    files = _files(paths)
    report = progress or no_progress
    readings = [_read(files[0], report)] if len(files) == 1 else _read_all(files, report)
    name = ", ".join(map(str, paths))
    with blaming(name):
        reading = join_readings(readings)
    _give_notices(name, reading)
    return reading.splats


def capture_files(*paths: PathLike) -> list[Path]:
    """Every file that `load(*paths)` reads."""
    found: list[Path] = []
    for file in _files(paths):
        with blaming(file):
            found += [file, *identify(file).companions(file)]
    return found


def format_name(*paths: PathLike) -> str:
    """What `load(*paths)` takes them for, such as "SPZ" or "SOG, PLY"."""
    names: dict[str, None] = {}
    for file in _files(paths):
        with blaming(file):
            names[identify(file).name] = None
    return ", ".join(names)


def _files(paths: Sequence[PathLike]) -> list[Path]:
    if not paths or "" in paths:  # To pathlib, an empty name is the working folder.
        raise JellysplatError("no file to load was given")
    files: list[Path] = []
    for path in map(Path, paths):
        with blaming(path):
            files += files_to_open(path)
    return files


def _read(file: Path, progress: Progress) -> Reading:
    with blaming(file), np.errstate(all="ignore"):
        return identify(file).read(file, progress)


def _read_all(files: Sequence[Path], progress: Progress) -> list[Reading]:
    readings: list[Reading] = []
    results = threaded_map(lambda file: _read(file, no_progress), files)
    for file, reading in zip(files, results, strict=True):
        readings.append(reading)
        with blaming(file):
            check_count(sum(len(each.splats) for each in readings))
        progress(len(readings) / len(files))
    return readings


def _give_notices(name: str, reading: Reading) -> None:
    kept, dropped = len(reading.splats), reading.dropped
    if kept == 0:
        detail = f", only {dropped:,} rows {_UNUSABLE}" if dropped else ""
        raise JellysplatError(f"{name}: it holds no splats{detail}")
    if dropped:
        reading = reading.remarking(f"dropped {dropped:,} of {kept + dropped:,} splats {_UNUSABLE}")
    for remark in dict.fromkeys(reading.remarks):
        notices.warning("%s: %s", name, remark)
