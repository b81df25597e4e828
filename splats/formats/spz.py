"""Reads Niantic's SPZ: one gzip stream up to version 3, a zstd stream an attribute from 4."""

import io
import struct
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bytes, Floats
from ..errors import JellysplatError
from .blocks import BLOCK_ROWS, allocate, check_count, check_length, map_file, row_blocks, run_jobs
from .packing import BYTE_VALUES, look_up, set_rows, table, unpack_smallest_three
from .reading import Progress, Reading, check_degree, check_fractional_bits
from .streams import GZIP_MAGIC, check_gzip_size, gunzip, read_rows, read_tail

MAGIC = b"NGSP"
HEADER = struct.Struct("<4sIIBBBB")
ANTIALIASED, HAS_EXTENSIONS = 1, 2
COLOUR_SCALE = 0.15

_V4_HEADER_BYTES = 32
_MAX_EXTENSION_BYTES = 64 << 20
_LONG_ROWS = 4 * BLOCK_ROWS
"""For attributes that are quick to decode, where handing work out would cost more."""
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
            with gunzip(file) as stream:
                return _read_gzip(path, stream, progress)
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


def _read_gzip(path: Path, stream: io.BufferedIOBase, progress: Progress) -> Reading:
    header = _parse_header(stream.read(HEADER.size))
    with path.open("rb") as file:
        check_gzip_size(file, header.size, spare=header.spare)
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
    """In the file's order, so that each piece is decoded while the next is unpacked."""
    splats = allocate(header.splat_count, header.degree)
    sh = splats.sh.reshape(len(splats), 3 * splats.sh.shape[1])
    attributes = (
        (partial(_decode_positions, 2.0**-header.fractional_bits), splats.positions, _LONG_ROWS),
        (_decode_opacities, splats.opacities, _LONG_ROWS),
        (_decode_base_colours, sh[:, :3], _LONG_ROWS),
        (partial(look_up, _SCALES), splats.scales, _LONG_ROWS),
        (_decode_rotations, splats.wxyz, 2 * BLOCK_ROWS),
        (_decode_higher_sh, sh[:, 3:], BLOCK_ROWS),
    )
    pieces = [
        (decode, stream, width, out[rows])
        for (decode, out, most), stream, width in zip(
            attributes, streams, header.widths, strict=True
        )
        for rows in row_blocks(len(splats) if width else 0, most)
    ]
    jobs = (
        partial(decode, read_rows(stream, len(out), width), out)
        for decode, stream, width, out in pieces
    )
    run_jobs(jobs, len(pieces), progress)
    reading = Reading(splats).stating(antialiased=bool(header.flags & ANTIALIASED))
    return reading.stored_at_degree(header.degree)


def _decode_positions(step: float, codes: Bytes, out: Floats) -> None:
    # Overlapping words whose top three bytes are a coordinate: the shift extends its sign.
    padded = np.concatenate([np.zeros(1, np.uint8), codes.ravel()])
    fixed = np.ndarray(out.size, "<i4", padded, strides=(3,)) >> 8
    np.multiply(fixed, step, out=out.ravel(), dtype=np.float32)


def _decode_opacities(codes: Bytes, out: Floats) -> None:
    np.divide(codes[:, 0], np.float32(255), out=out)


def _decode_base_colours(codes: Bytes, out: Floats) -> None:
    set_rows(out, _BASE_COLOURS.take(codes, mode="clip"))


def _decode_rotations(codes: Bytes, wxyz: Floats) -> None:
    if codes.shape[1] == 3:
        three, largest = codes.T.astype(np.float32, order="C") / 127.5 - 1, np.full(len(codes), 3)
    else:
        words = codes.view("<u4")[:, 0]
        fields = (words >> np.array([[20], [10], [0]], np.uint32)) & 1023
        three, largest = _SIGNED_MAGNITUDES.take(fields, mode="clip"), words >> 30
    unpack_smallest_three(three, largest, "xyzw", wxyz)


def _decode_higher_sh(codes: Bytes, out: Floats) -> None:
    np.multiply((codes ^ 128).view(np.int8)[:, : out.shape[1]], np.float32(1 / 128), out=out)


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
