"""Reads and writes splat files. docs/formats.md lists the formats and their conventions."""

from .blocks import MAX_SPLATS
from .cameras import find_cameras, load_cameras
from .catalogue import READABLE_SUFFIXES
from .loading import capture_files, format_name, load
from .reading import Progress
from .saving import WRITABLE_SUFFIXES, check_savable, save

__all__ = [
    "MAX_SPLATS",
    "READABLE_SUFFIXES",
    "WRITABLE_SUFFIXES",
    "Progress",
    "capture_files",
    "check_savable",
    "find_cameras",
    "format_name",
    "load",
    "load_cameras",
    "save",
]
