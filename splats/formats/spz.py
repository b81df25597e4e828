"""Reads Niantic's SPZ: one gzip stream up to version 3, a zstd stream an attribute from 4."""

import io
import struct
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ..arrays import Bytes, Floats
from ..errors import JellysplatError
from ..splats import Splats
from .blocks import allocate, check_count, check_length, fill, map_file
from .packing import BYTE_VALUES, look_up, set_columns, table, unpack_smallest_three
from .reading import Progress, Reading, check_degree, check_fractional_bits
from .streams import GZIP_MAGIC, check_gzip_size, gunzip, read_rows, read_tail

MAGIC = b"NGSP"
HEADER = struct.Struct("<4sIIBBBB")
ANTIALIASED, HAS_EXTENSIONS = 1, 2
COLOUR_SCALE = 0.15

_V4_HEADER_BYTES = 32
_MAX_EXTENSION_BYTES = 64 << 20
_COORDINATE_SYSTEM = 0xADBE0003
_SCALES = table(np.exp(BYTE_VALUES / 16 - 10))
_BASE_COLOURS = table((BYTE_VALUES / 255 - 0.5) / COLOUR_SCALE)
_SIGNED_MAGNITUDES = table(np.outer((1, -1), np.arange(512) / 511 / np.sqrt(2)).ravel())


class _Header(NamedTuple):
    version: int
    splat_count: int
    degree: int
    fractional_bits: int
    flags: int
    stream_count: int

    @property
    def widths(self) -> list[int]:
        """Bytes a splat of position, alpha, colour, scale, rotation and higher SH."""
        return [9, 1, 3, 3, 3 if self.version == 2 else 4, 3 * ((self.degree + 1) ** 2 - 1)]

    @property
    def size(self) -> int:
        return HEADER.size + self.splat_count * sum(self.widths)

    @property
    def spare(self) -> int:
        return _MAX_EXTENSION_BYTES if self.flags & HAS_EXTENSIONS else 0


def read(path: Path, progress: Progress) -> Reading:
    with path.open("rb") as file:
        if file.peek().startswith(GZIP_MAGIC):
            return _read_gzip(file, progress)
        header = _parse_header(file.read(HEADER.size))
        if header.version == 4:
            return _read_zstd(memoryview(map_file(path)), header, progress)
        check_length(header.size, path.stat().st_size)
        reading = _read_attributes([file] * 6, header, progress)
        return _with_extensions(reading, file.read(header.spare))


def _parse_header(data: bytes) -> _Header:
    if not data.startswith(MAGIC):
        raise JellysplatError("gzip data, but not an SPZ file; unpack it first")
    check_length(HEADER.size, len(data))
    header = _Header(*HEADER.unpack(data)[1:])
    if not 2 <= header.version <= 4:
        raise JellysplatError(f"SPZ version {header.version} is not supported, only 2 to 4")
    check_fractional_bits(header.fractional_bits)
    check_degree(header.degree)
    check_count(header.splat_count)
    return header


def _read_gzip(file: BinaryIO, progress: Progress) -> Reading:
    with gunzip(file) as stream:
        header = _parse_header(stream.read(HEADER.size))
    file.seek(0)
    check_gzip_size(file, header.size, spare=header.spare)
    with gunzip(file) as stream:
        stream.read(HEADER.size)
        reading = _read_attributes([stream] * 6, header, progress)
        return _with_extensions(reading, read_tail(stream, header.spare))


def _read_zstd(data: memoryview, header: _Header, progress: Progress) -> Reading:
    import zstandard

    check_length(_V4_HEADER_BYTES, len(data))
    (table_start,) = struct.unpack_from("<I", data, HEADER.size)
    offset = table_start + 16 * header.stream_count
    check_length(offset, len(data))
    sizes = list(struct.iter_unpack("<QQ", data[table_start:offset]))
    expected = [header.splat_count * width for width in header.widths]
    if [raw for _, raw in sizes if raw] != [size for size in expected if size]:
        raise JellysplatError("its table of streams does not match its splat count")
    streams: list[Any] = [io.BytesIO()] * 6
    for index, (packed, raw) in enumerate(size for size in sizes if size[1]):
        check_length(offset + packed, len(data))
        check_length(raw, packed << 15)  # No zstd stream unpacks to more.
        streams[index] = zstandard.ZstdDecompressor().stream_reader(data[offset : offset + packed])
        offset += packed
    try:
        reading = _read_attributes(streams, header, progress)
        for stream in streams:
            read_tail(stream)
    except zstandard.ZstdError as error:
        raise JellysplatError(f"the compressed data is damaged: {error}") from error
    return _with_extensions(reading, bytes(data[_V4_HEADER_BYTES:table_start]))


def _read_attributes(streams: Sequence[Any], header: _Header, progress: Progress) -> Reading:
    """The SH, which come last and are most of the file, are decoded while they are unpacked."""
    count, widths = header.splat_count, header.widths
    first_five = [read_rows(streams[index], count, widths[index]) for index in range(5)]

    def fetch(rows: slice) -> list[Bytes]:
        higher_sh = read_rows(streams[5], rows.stop - rows.start, widths[5])
        return [*(attribute[rows] for attribute in first_five), higher_sh]

    splats = replace(allocate(count, header.degree), antialiased=bool(header.flags & ANTIALIASED))
    decode = partial(_decode, step=2.0**-header.fractional_bits)
    return fill(splats, fetch, decode, progress).stored_at_degree(header.degree)


def _decode(attributes: list[Bytes], out: Splats, step: float) -> None:
    positions, alphas, colours, scales, rotations, higher_sh = attributes
    # Overlapping words whose top three bytes are a coordinate: the shift extends its sign.
    padded = np.concatenate([np.zeros(1, np.uint8), positions.ravel()])
    fixed = np.ndarray(3 * len(out), "<i4", padded, strides=(3,)) >> 8
    np.multiply(fixed, step, out=out.positions.ravel(), dtype=np.float32)
    np.divide(alphas[:, 0], np.float32(255), out=out.opacities)
    look_up(_SCALES, scales, out.scales)
    xyzw = _unpack_xyz(rotations) if rotations.shape[1] == 3 else _unpack_word(rotations)
    set_columns(out.wxyz, np.roll(xyzw, 1, axis=0))
    if out.sh_degree:
        # Arithmetic over whole rows is one vector loop; the first three values are set below.
        sh = out.sh.reshape(len(out), -1)
        sh[:, 3:] = (higher_sh ^ 128).view(np.int8)[:, : sh.shape[1] - 3]
        sh *= 1 / 128
    set_columns(out.sh[:, 0], _BASE_COLOURS.take(colours.T))


def _unpack_xyz(rotations: Bytes) -> Floats:
    xyz = rotations.T.astype(np.float32, order="C") / 127.5 - 1
    return unpack_smallest_three(xyz, np.full(len(rotations), 3, np.uint8))


def _unpack_word(rotations: Bytes) -> Floats:
    words = rotations.view("<u4")[:, 0]
    codes = (words >> np.array([[20], [10], [0]], np.uint32)) & 1023
    return unpack_smallest_three(_SIGNED_MAGNITUDES.take(codes), words >> 30)


def _with_extensions(reading: Reading, records: bytes) -> Reading:
    """Take the up axis from the coordinate-system extension; skip all others."""
    offset = 0
    while offset + 12 <= len(records):
        kind, length, system = struct.unpack_from("<III", records, offset)
        if kind == _COORDINATE_SYSTEM and 1 <= system <= 16:
            # 1 to 8 are LDB, RDB, LUB, RUB, LDF, RDF, LUF, RUF; 9 to 16 are LFD ... RBU.
            sign = 1.0 if (system - 1) & 2 else -1.0
            up = (0.0, sign, 0.0) if system <= 8 else (0.0, 0.0, sign)
            return reading.stating(up=up)
        if kind == 0:
            break
        offset += 8 + length
    return reading
