"""Reads and writes MSPL: a plain header, then one gzip stream of quantised records."""

import io
import struct
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..arrays import Bytes, Mask
from ..errors import JellysplatError
from ..splats import Splats
from .blocks import allocate, check_count, check_length, fill, validate
from .origins import choose_origin
from .packing import BYTE_VALUES, Records, look_up, set_columns, table, unpack_rgba
from .reading import Progress, Reading, check_degree, check_fractional_bits
from .streams import check_gzip_size, gunzip, read_rows, read_tail, write_gzip
from .writing import (
    Losses,
    check_largest_scale,
    encoded_blocks,
    file_positions,
    fractional_bits,
    lost_properties,
    pack_rgba,
    quantise,
    unit_quaternions,
)

_HEADER = struct.Struct("<4sBBBxI")
_LOG_RANGE = 9.5
_SCALES = table(np.exp((BYTE_VALUES / 255 - 1) * _LOG_RANGE))


def _record_type(degree: int) -> np.dtype[np.void]:
    fields = [("position", "<i4", 3), ("scale", "u1", 3), ("xyzw", "i1", 4), ("rgba", "u1", 4)]
    return np.dtype([*fields, ("sh", "i1", ((degree + 1) ** 2 - 1, 3))])


def read(path: Path, progress: Progress) -> Reading:
    check_length(_HEADER.size, path.stat().st_size)
    with path.open("rb") as file:
        _, version, degree, bits, count = _HEADER.unpack(file.read(_HEADER.size))
        if version != 1:
            raise JellysplatError(f"MSPL version {version} is not supported, only 1")
        check_degree(degree)
        check_fractional_bits(bits)
        check_count(count)
        record = _record_type(degree)
        check_gzip_size(file, count * record.itemsize)
        with gunzip(file) as stream:
            first = _next_records(stream, record, slice(0, min(count, 1000)))
        splats = replace(allocate(count, degree), origin=choose_origin(first["position"] / 2**bits))
        file.seek(_HEADER.size)
        with gunzip(file) as stream:
            fetch = partial(_next_records, stream, record)
            reading = fill(splats, fetch, partial(_decode, step=2.0**-bits), progress)
            read_tail(stream)
    return reading.stored_at_degree(degree)


def _next_records(stream: io.BufferedIOBase, record: np.dtype[np.void], rows: slice) -> Records:
    return read_rows(stream, rows.stop - rows.start, record.itemsize).view(record)[:, 0]


def _decode(records: Records, out: Splats, step: float) -> Mask:
    set_columns(out.positions, records["position"].T * step - out.origin[:, None])
    look_up(_SCALES, records["scale"], out.scales)
    set_columns(out.wxyz, np.roll(records["xyzw"].T, 1, axis=0))
    np.multiply(records["sh"][:, :15], np.float32(1 / 32), out=out.sh[:, 1:])
    unpack_rgba(records["rgba"], out.sh, out.opacities)
    return validate(out)


def write(splats: Splats, file: BinaryIO) -> Losses:
    losses = lost_properties(splats)
    bits = fractional_bits(splats, 32, losses)
    check_largest_scale(splats, 1, half_step=_LOG_RANGE / 255 / 2)
    file.write(_HEADER.pack(b"MSPL", 1, splats.sh_degree, bits, len(splats)))
    write_gzip(file, encoded_blocks(splats, partial(_encode, bits=bits, losses=losses)))
    return losses


def _encode(block: Splats, bits: int, losses: Losses) -> Bytes:
    records = np.empty(len(block), _record_type(block.sh_degree))
    records["position"] = np.rint(file_positions(block) * 2**bits)
    scale_steps = (np.log(np.abs(block.scales)) / _LOG_RANGE + 1) * 255
    records["scale"] = quantise(scale_steps, losses, "tiny scales")
    set_columns(records["xyzw"], np.rint(np.roll(unit_quaternions(block), -1, axis=0) * 127))
    pack_rgba(block, records["rgba"], losses)
    records["sh"] = quantise(block.sh[:, 1:] * 32, losses, "SH coefficients", -127, 127)
    return records.view(np.uint8)
