"""The readable formats, and how a file is recognised as one of them."""

import re
import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..errors import JellysplatError
from ..files import read_json
from . import gltf, ksplat, mspl, ply, sog, sog_lod, splat, spz
from .reading import Progress, Reading, not_splats


class Format(NamedTuple):
    name: str
    read: Callable[[Path, Progress], Reading]
    suffix: str
    signature: bytes | None = None
    """A pattern that the start of the file matches."""
    json_key: str | None = None
    """For a JSON file, a top-level key that tells it from the formats listed after it."""
    companions: Callable[[Path], list[Path]] = lambda path: []
    """The other files that reading takes."""


_TEXT_START = rb"(\xef\xbb\xbf)?\s*"
_JSON_START = _TEXT_START + rb'[\[\s]*\{\s*"\w+"\s*:'

_FORMATS = (
    Format("PLY", ply.read, ".ply", rb"(\xef\xbb\xbf)?ply[ \t]*\r?\n"),
    Format("SPZ", spz.read, ".spz", rb"NGSP|\x1f\x8b\x08[\0-\x1f]"),
    Format("MSPL", mspl.read, ".mspl", rb"MSPL"),
    Format("SOG", sog.read_bundle, ".sog", rb"PK\x03\x04"),
    Format("SOG", sog.read_loose, ".json", json_key="means", companions=sog.loose_files),
    Format("streamed SOG", sog_lod.read, ".json", json_key="tree", companions=sog_lod.unit_files),
    Format("glTF", gltf.read, ".glb", rb"glTF", companions=gltf.buffer_files),
    Format("glTF", gltf.read, ".gltf", json_key="meshes", companions=gltf.buffer_files),
    Format("KSPLAT", ksplat.read, ".ksplat", rb"\0[\x01-\x09]\0\0.{60}\0{1000}"),
    Format("SPLAT", splat.read, ".splat"),
)

READABLE_SUFFIXES = tuple(dict.fromkeys(candidate.suffix for candidate in _FORMATS))

_IMPOSTORS = {
    rb"version https://git-lfs": "a Git LFS pointer, not the capture; run `git lfs pull`",
    rb"(?i)" + _TEXT_START + rb"<(!doctype|html|head|body|\?xml|!--|script|meta)": (
        "a web page, not the capture; download the raw file in its place"
    ),
    rb"\x89PNG|\xff\xd8\xff[\xe0\xe1].{2}(JFIF|Exif)|RIFF.{4}WEBP": "a picture, not a splat file",
}
_OTHER_GEOMETRY = {
    **dict.fromkeys((".obj", ".stl", ".fbx", ".off"), "a mesh"),
    **dict.fromkeys((".las", ".laz", ".e57", ".pcd", ".pts", ".xyz"), "a point cloud"),
}
# Bytes of a .splat are never all printable, but a server's "404: Not Found" is.
_PLAIN_TEXT = rb"[\t\r\n -~]+"


def identify(path: Path) -> Format:
    """By content where a format has a signature, and otherwise by suffix."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise JellysplatError("not an ordinary file")
    with path.open("rb") as file:
        start = file.read(4096)
    if not start:
        raise JellysplatError("the file is empty")
    for pattern, explanation in _IMPOSTORS.items():
        if re.match(pattern, start, re.DOTALL):
            raise JellysplatError(explanation)
    for candidate in _FORMATS:
        if candidate.signature and re.match(candidate.signature, start, re.DOTALL):
            return candidate
    suffix = path.suffix.lower()
    if suffix in _OTHER_GEOMETRY:
        raise not_splats(_OTHER_GEOMETRY[suffix])
    if suffix in (".json", ".gltf") or re.match(_JSON_START, start):
        return _identify_json(path)
    if re.fullmatch(_PLAIN_TEXT, start):
        raise JellysplatError(f"not a splat file, but text that starts {start.decode()[:40]!r}")
    for candidate in _FORMATS:
        if candidate.suffix == suffix:
            if candidate.signature:
                raise JellysplatError(f"not a {candidate.name} file: it does not start like one")
            return candidate
    raise JellysplatError(f"not a splat file; these can be read: {' '.join(READABLE_SUFFIXES)}")


def _identify_json(path: Path) -> Format:
    content = read_json(path)
    if isinstance(content, list):
        raise JellysplatError("a JSON list, such as a camera file, not a splat file")
    for candidate in _FORMATS:
        if isinstance(content, dict) and candidate.json_key in content:
            return candidate
    keys = ", ".join(f"{each.json_key!r} ({each.name})" for each in _FORMATS if each.json_key)
    raise JellysplatError(f"JSON, but not a splat file: it has none of the keys {keys}")
