"""Which files a folder stands for."""

import re
from pathlib import Path

from ..errors import JellysplatError
from .catalogue import READABLE_SUFFIXES

_INDEX_NAMES = ("lod-meta.json", "meta.json")


def files_to_open(path: Path) -> list[Path]:
    """A file itself; of a folder, its latest training result, its index, or else its chunks."""
    if not path.is_dir():
        return [path]
    for pattern in ("point_cloud/iteration_*/point_cloud.ply", "iteration_*/point_cloud.ply"):
        if results := list(path.glob(pattern)):
            return [max(results, key=_in_number_order)]
    if index := _index_in(path):
        return [index]
    entries = sorted(path.iterdir(), key=_in_number_order)
    if chunks := [chunk for entry in entries if (chunk := _as_chunk(entry))]:
        return chunks
    raise JellysplatError("the folder holds no splat files")


def _index_in(folder: Path) -> Path | None:
    return next((folder / name for name in _INDEX_NAMES if (folder / name).is_file()), None)


def _as_chunk(entry: Path) -> Path | None:
    if entry.name.startswith("."):
        return None
    if entry.is_dir():
        return _index_in(entry)
    suffix = entry.suffix.lower()
    return entry if suffix in READABLE_SUFFIXES and suffix != ".json" else None


def _in_number_order(path: Path) -> list[str | int]:
    """Puts iteration_7000 before iteration_30000."""
    pieces = re.split(r"([0-9]+)", str(path))
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
