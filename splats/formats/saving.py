"""From a scene to a file."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from ..errors import JellysplatError, notices
from ..files import PathLike, check_writable, replacing
from ..splats import Splats
from . import mspl, ply_writer, splat, spz_writer
from .blocks import check_count
from .writing import Losses

_WRITERS: dict[str, Callable[[Splats, BinaryIO], Losses]] = {
    ".ply": ply_writer.write,
    ".spz": spz_writer.write,
    ".splat": splat.write,
    ".mspl": mspl.write,
}

WRITABLE_SUFFIXES = tuple(_WRITERS)


def save(splats: Splats, path: PathLike, *, overwrite: bool = False) -> None:
    """Write the format that the suffix names, whole or not at all.

    What the format cannot keep is told in one notice; a scene that it would spoil is refused.
    """
    check_savable(path, overwrite=overwrite)
    suffix = Path(path).suffix.lower()
    with replacing(path, overwrite=overwrite) as draft, draft.open("wb") as file:
        try:
            if len(splats) == 0:
                raise JellysplatError("there are no splats to save")
            check_count(len(splats))
            losses = _WRITERS[suffix](splats, file)
        except JellysplatError as error:
            raise JellysplatError(f"{path}: {error}") from error
    if losses:
        notices.warning("%s: in a %s file, %s", path, suffix, "; ".join(sorted(losses)))


def check_savable(path: PathLike, *, overwrite: bool = False) -> None:
    """Raise now if `save` would refuse this path, before a scene is loaded or posed."""
    if Path(path).suffix.lower() not in _WRITERS:
        raise JellysplatError(f"{path}: the name must end in one of {', '.join(_WRITERS)}")
    check_writable(path, overwrite=overwrite)
