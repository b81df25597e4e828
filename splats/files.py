"""Safe ways to write a file, to read JSON, and to follow a name found inside a file."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any

from .errors import JellysplatError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike, *, overwrite: bool) -> Iterator[Path]:
    """Yield a temporary path of the same name, and move it to `path` if the block succeeds.

    It lies in a folder of its own. On any failure `path` is left as it was.
    """
    try:
        check_writable(path, overwrite=overwrite)
        target = Path(os.path.realpath(path))
        with _hidden_folder(target.parent) as folder:
            draft = Path(folder, Path(path).name or target.name)
            yield draft
            check_writable(path, overwrite=overwrite)
            if target.exists():
                _prepare_to_replace(target, draft)
            draft.replace(target)
    except OSError as error:
        raise JellysplatError(f"{path}: cannot write: {error.strerror or error}") from error


def check_writable(path: PathLike, *, overwrite: bool) -> None:
    """Raise now what `replacing` would raise, before any long work is spent."""
    # Unlike pathlib's, these tests do not raise on a name that is too long or out of reach.
    if os.path.exists(path):  # noqa: PTH110
        if not Path(path).is_file():
            raise JellysplatError(f"{path}: is a folder or a device; give a file's name")
        if not overwrite:
            remedy = "choose another name, or give --overwrite (in Python, overwrite=True)"
            raise JellysplatError(f"{path}: already exists; {remedy}")
    elif not os.path.isdir(Path(path).parent):  # noqa: PTH112
        raise JellysplatError(f"{path}: the folder {Path(path).parent} does not exist")


def check_not_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse to write to one of the files that the work was read from, by whatever name."""
    for source in inputs:
        try:
            same = Path(path).samefile(source)
        except OSError:
            continue
        if same:
            raise JellysplatError(f"{path}: is one of the input files; choose another name")


def read_json(path: PathLike) -> Any:
    try:
        content = Path(path).read_bytes()
        if not content:
            raise JellysplatError(f"{path}: the file is empty")
        return json.loads(content)
    except OSError as error:
        raise JellysplatError(f"{path}: cannot read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise JellysplatError(f"{path}: not valid JSON: {error}") from error


def inside(folder: PathLike, name: str) -> Path:
    """`folder / name`, for a name that came from a file; refuses one that leads elsewhere."""
    # Windows' rules are the wider ones: drives, and both kinds of slash.
    written = PureWindowsPath(name)
    if "\0" in name or not written.parts:
        raise JellysplatError(f"{name!r} is not a file name")
    path = Path(folder, *written.parts)
    try:
        real = Path(os.path.realpath(path))
    except UnicodeError as error:
        raise JellysplatError(f"{name!r} cannot be a file name in this locale") from error
    if written.anchor or ".." in written.parts or not real.is_relative_to(os.path.realpath(folder)):
        raise JellysplatError(f"the name {name!r} leads outside the folder {folder}")
    return path


@contextmanager
def _hidden_folder(parent: Path) -> Iterator[Path]:
    """Not tempfile's: on Windows, a file made in that one stays private after it has left."""
    folder = parent / f".jellysplat-{secrets.token_hex(8)}"
    try:
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _prepare_to_replace(old: Path, new: Path) -> None:
    """Reach the disk first, so that a power cut cannot take both; keep the permissions."""
    with new.open("rb+") as file:
        os.fsync(file.fileno())
    shutil.copymode(old, new)
