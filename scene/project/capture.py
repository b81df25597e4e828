"""How a project refers to its capture, and recognises it again."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...splats import JellysplatError, Splats
from ...splats.arrays import Floats
from ...splats.errors import notices

_LANDMARK_COUNT = 1024
_LANDMARK_TOLERANCE = 1e-3


def describe(splats: Splats, sources: Sequence[Path], project: Path) -> dict[str, Any]:
    return {
        "paths": [_relative(source, project.resolve().parent) for source in sources],
        "count": len(splats),
        "checksum": _checksum(splats),
        "landmarks": _landmarks(splats),
    }


def locate(description: dict[str, Any], project: Path) -> list[Path]:
    """Where the project says that its files are or, failing that, beside the project."""
    folder, found = project.resolve().parent, []
    if not isinstance(description["paths"], list):
        raise JellysplatError("the capture's 'paths' must be a list")
    for name in description["paths"]:
        places = [place for place in (folder / name, folder / Path(name).name) if place.exists()]
        if not places:
            raise JellysplatError(
                f"its capture {name} is missing; put it back or beside the project, "
                "or open the project and the capture together"
            )
        found.append(places[0])
    return found


def recognise(description: dict[str, Any], splats: Splats, project: Path) -> None:
    """Selections and bodies name splats by number, so other splats would make nonsense of them."""
    count, landmarks = int(description["count"]), description["landmarks"]
    changed = "the capture has changed since the project was saved"
    if count != len(splats):
        raise JellysplatError(f"{changed}: it had {count:,} splats, and has {len(splats):,}")
    if description["checksum"] == _checksum(splats):
        return
    spread = np.median(np.linalg.norm(landmarks - np.median(landmarks, axis=0), axis=1))
    if not np.allclose(_landmarks(splats), landmarks, 1e-5, _LANDMARK_TOLERANCE * spread):
        raise JellysplatError(f"{changed}: its splats have moved or are in another order")
    notices.warning("%s: %s, but its splats are still in their places", project, changed)


def _relative(source: Path, folder: Path) -> str:
    source = source.parent.resolve() / source.name
    on_one_drive = source.drive == folder.drive
    return Path(os.path.relpath(source, folder) if on_one_drive else source).as_posix()


def _checksum(splats: Splats) -> str:
    """Of the splats, not the files: it is the same for a folder of chunks, and needs no reading."""
    checksum = 0
    for array in (splats.positions, splats.scales, splats.wxyz, splats.opacities, splats.sh):
        checksum = zlib.crc32(array.data, checksum)
    return f"{checksum:08x}"


def _landmarks(splats: Splats) -> Floats:
    count = min(len(splats), _LANDMARK_COUNT)
    return splats.positions[np.arange(count) * len(splats) // max(count, 1)]
