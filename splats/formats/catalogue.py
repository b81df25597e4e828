"""The readable formats, and how a file is recognised as one of them."""

import re
import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..errors import JellysplatError
from . import mspl, ply, sog, spz
from .reading import Progress, Reading


class Format(NamedTuple):
    name: str
    read: Callable[[Path, Progress], Reading]
    signature: bytes | None = None
    """A pattern that the start of the file matches."""
    suffix: str | None = None
    companions: Callable[[Path], list[Path]] = lambda path: []
    """The other files that reading takes."""


_JSON = rb"(\xef\xbb\xbf)?\s*\{"

# The first match wins.
_FORMATS = (
    Format("PLY", ply.read, rb"(\xef\xbb\xbf)?ply\s", ".ply"),
    Format("SPZ", spz.read, rb"NGSP|\x1f\x8b\x08", ".spz"),
    Format("MSPL", mspl.read, rb"MSPL", ".mspl"),
    Format("SOG", sog.read_bundle, rb"PK\x03\x04", ".sog"),
    Format("SOG", sog.read_loose, _JSON, ".json", sog.loose_files),
)

READABLE_SUFFIXES = tuple(dict.fromkeys(f.suffix for f in _FORMATS if f.suffix))

_IMPOSTORS = {
    rb"version https://git-lfs": "a Git LFS pointer, not the capture; run `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--|script|meta)": (
        "a web page, not the capture; download the raw file in its place"
    ),
}


def identify(path: Path) -> Format:
    """By content where a format has a signature, and otherwise by suffix."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise JellysplatError("not an ordinary file")
    with path.open("rb") as file:
        start = file.read(4096)
    if not start:
        raise JellysplatError("the file is empty")
    for pattern, explanation in _IMPOSTORS.items():
        if re.match(pattern, start):
            raise JellysplatError(explanation)
    for candidate in _FORMATS:
        if candidate.signature and re.match(candidate.signature, start, re.DOTALL):
            return candidate
    raise JellysplatError("not a splat file")
