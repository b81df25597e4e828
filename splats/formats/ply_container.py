"""The PLY container: a text header, then one table of rows for each element."""

import io
import itertools
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import JellysplatError
from .blocks import check_length, map_file
from .packing import Records

TYPE_NAMES = {
    "i1": ("char", "int8"),
    "u1": ("uchar", "uint8"),
    "i2": ("short", "int16"),
    "u2": ("ushort", "uint16"),
    "i4": ("int", "int32"),
    "u4": ("uint", "uint32"),
    "i8": ("int64",),
    "u8": ("uint64",),
    "f2": ("half", "float16"),
    "f4": ("float", "float32"),
    "f8": ("double", "float64"),
}
_TYPE_CODES = {name: code for code, names in TYPE_NAMES.items() for name in names}
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_MAX_HEADER_BYTES = 1 << 20
_END_OF_HEADER = re.compile(rb"^[ \t]*end_header[ \t]*\r?\n", re.MULTILINE)


@dataclass
class Element:
    count: int
    columns: dict[str, np.dtype[Any]] = field(default_factory=dict)
    list_lengths: dict[str, np.dtype[Any]] = field(default_factory=dict)
    """For each column that is a list, the type of its length."""


class PlyFile:
    """A mapped file with its header parsed."""

    def __init__(self, path: Path) -> None:
        self.comments: list[str] = []
        self.elements: dict[str, Element] = {}
        self._path = path
        self._data = map_file(path)
        self._encoding = ""
        end = _END_OF_HEADER.search(self._data[:_MAX_HEADER_BYTES])
        if end is None:
            raise JellysplatError("truncated or damaged: its PLY header has no end_header line")
        self._body_start = end.end()
        for line in self._data[: end.start()].split(b"\n")[1:]:
            self._parse(line.decode(errors="replace").split())
        if not self._encoding:
            raise JellysplatError("its PLY header has no format line")

    def records(self, name: str) -> Records:
        """The rows of an element; for a binary file, a view of the mapping."""
        element = self.elements[name]
        if element.list_lengths:
            listed = ", ".join(element.list_lengths)
            raise JellysplatError(f"its {name} element has a list ({listed}), which splats do not")
        earlier = list(self.elements.values())[: list(self.elements).index(name)]
        if self._encoding == "ascii":
            return self._parse_text(element, sum(other.count for other in earlier))
        offset = self._body_start
        for other in earlier:
            offset = self._skip(other, offset)
        self._skip(element, offset)
        return np.frombuffer(self._data, _record_type(element.columns), element.count, offset)

    def _parse(self, words: list[str]) -> None:
        match words:
            case []:
                pass
            case ["comment" | "obj_info", *text]:
                self.comments.append(" ".join(text))
            case ["format", encoding, _] if encoding in _BYTE_ORDERS:
                self._encoding = encoding
            case ["element", name, count] if count.isdecimal() and name not in self.elements:
                self.elements[name] = Element(int(count))
            case ["property", "list", length, kind, name] if self.elements:
                self._add_column(name, kind).list_lengths[name] = self._type(length)
            case ["property", kind, name] if self.elements:
                self._add_column(name, kind)
            case _:
                raise JellysplatError(f"its PLY header has a bad line: {' '.join(words)[:80]!r}")

    def _add_column(self, name: str, kind: str) -> Element:
        element = next(reversed(self.elements.values()))
        if name in element.columns:
            raise JellysplatError(f"its PLY header names the column {name!r} twice")
        element.columns[name] = self._type(kind)
        return element

    def _type(self, name: str) -> np.dtype[Any]:
        if name not in _TYPE_CODES:
            raise JellysplatError(f"its PLY header has the unknown type {name[:80]!r}")
        return np.dtype(_BYTE_ORDERS.get(self._encoding, "=") + _TYPE_CODES[name])

    def _skip(self, element: Element, offset: int) -> int:
        """Where the element that starts at `offset` ends, which must be inside the file."""
        least = _record_type(element.columns | element.list_lengths).itemsize
        check_length(offset + element.count * least, len(self._data))
        if not element.list_lengths:
            return offset + element.count * least
        byte_order = "big" if _BYTE_ORDERS[self._encoding] == ">" else "little"
        for _ in range(element.count):
            for name, dtype in element.columns.items():
                length = 1
                if name in element.list_lengths:
                    start, offset = offset, offset + element.list_lengths[name].itemsize
                    length = int.from_bytes(self._data[start:offset], byte_order)
                offset += length * dtype.itemsize
            check_length(offset, len(self._data))
        return offset

    def _parse_text(self, element: Element, rows_before: int) -> Records:
        least = rows_before + element.count * 2 * len(element.columns) - 1
        check_length(self._body_start + least, len(self._data))
        # Text often has more digits than the declared type, and a survey needs them.
        precise = {axis: np.dtype(np.float64) for axis in "xyz" if axis in element.columns}
        with self._path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "loadtxt: input contained no data")
            file.seek(self._body_start)
            lines = filter(str.strip, io.TextIOWrapper(file, "latin-1"))
            rows = itertools.islice(lines, rows_before, rows_before + element.count)
            try:
                records = np.loadtxt(rows, _record_type(element.columns | precise), ndmin=1)
            except ValueError as error:
                reason = str(error).split("; use")[0]
                raise JellysplatError(f"truncated or damaged: {reason}") from error
        if len(records) < element.count:
            raise JellysplatError(f"truncated: it has {len(records):,} of {element.count:,} rows")
        return records


def _record_type(columns: Mapping[str, np.dtype[Any]]) -> np.dtype[np.void]:
    return np.dtype(list(columns.items()))
