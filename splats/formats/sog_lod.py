"""Reads the finest level of a streamed SOG: a lod-meta.json that indexes loose SOGs."""

from pathlib import Path
from typing import Any

from ..errors import JellysplatError
from ..files import inside, read_json
from . import sog
from .blocks import check_count
from .origins import join_readings
from .reading import Progress, Reading, blaming, share_of


def read(path: Path, progress: Progress) -> Reading:
    meta = read_json(path)
    units = _finest_units(path, meta)
    readings: list[Reading] = []
    for index, (unit, ranges) in enumerate(units.items()):
        read_unit = sog.read_loose if _is_loose(unit) else sog.read_bundle
        with blaming(unit):
            readings.append(read_unit(unit, share_of(progress, index, len(units)), ranges))
        check_count(sum(len(reading.splats) for reading in readings))
    reading = join_readings(readings)
    return reading.stating(antialiased=True) if meta.get("model") == "antialiased" else reading


def unit_files(path: Path) -> list[Path]:
    files = []
    for unit in _finest_units(path, read_json(path)):
        with blaming(unit):
            files += [unit, *(sog.loose_files(unit) if _is_loose(unit) else [])]
    return files


def _is_loose(unit: Path) -> bool:
    return unit.suffix.lower() != ".sog"


def _finest_units(path: Path, meta: Any) -> dict[Path, list[slice] | None]:
    """Each SOG of level 0 with the rows that it gives, then the whole environment, if any."""
    if meta.get("version", 1) != 1:
        raise JellysplatError(f"lod-meta.json version {meta['version']} is not supported, only 1")
    ranges: dict[int, list[slice]] = {}
    nodes, total = [meta["tree"]], 0
    while nodes:
        node = nodes.pop()
        nodes += node.get("children", [])
        if part := node.get("lods", {}).get("0"):
            file, start, count = (int(part[key]) for key in ("file", "offset", "count"))
            if min(file, start, count) < 0:
                raise JellysplatError("damaged: its tree has a negative file, offset or count")
            ranges.setdefault(file, []).append(slice(start, start + count))
            total += count
    if not ranges:
        raise JellysplatError("its tree has no splats at level 0")
    check_count(total)
    units: dict[Path, list[slice] | None] = {
        inside(path.parent, meta["filenames"][file]): ranges[file] for file in sorted(ranges)
    }
    if meta.get("environment"):
        units[inside(path.parent, meta["environment"])] = None
    return units
