"""Reads GaussianSplats3D's .ksplat: sections of records, at three levels of compression."""

import mmap
import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..errors import JellysplatError
from ..splats import Splats
from .blocks import allocate, check_count, check_length, fill, map_file, validate
from .origins import join_readings
from .packing import Records, set_columns, unpack_rgba
from .reading import Progress, Reading, share_of

_HEADER_BYTES, _SECTION_HEADER_BYTES = 4096, 1024
_HEADER = struct.Struct("<BB2xI8xIH14xff")
_SECTION_HEADER = struct.Struct("<IIIIfH2xI4xIIH")
# Position, scale and rotation, and SH, at each level.
_TYPES = (("<f4", "<f4", "<f4"), ("<u2", "<f2", "<f2"), ("<u2", "<f2", "u1"))


class _Section(NamedTuple):
    """Above level 0, a position is an offset from the centre of its bucket."""

    splat_count: int
    capacity: int
    bucket_rows: int
    bucket_count: int
    bucket_side: float
    bucket_bytes: int
    half_range: int
    full_buckets: int
    partial_buckets: int
    degree: int

    @property
    def buckets_size(self) -> int:
        return 4 * self.partial_buckets + self.bucket_bytes * self.bucket_count


def read(path: Path, progress: Progress) -> Reading:
    data = map_file(path)
    check_length(_HEADER_BYTES, len(data))
    major, minor, section_count, count, level, sh_low, sh_high = _HEADER.unpack_from(data)
    if major != 0 or minor < 1 or level > 2:
        raise JellysplatError(f".ksplat version {major}.{minor}, level {level} is not supported")
    check_count(count)
    offset = _HEADER_BYTES + section_count * _SECTION_HEADER_BYTES
    check_length(offset, len(data))
    starts = range(_HEADER_BYTES, offset, _SECTION_HEADER_BYTES)
    sections = [_Section(*_SECTION_HEADER.unpack_from(data, start)) for start in starts]
    if not sections or count != sum(section.splat_count for section in sections):
        raise JellysplatError("damaged: its sections do not add up to its splat count")
    decode = partial(_decode, sh_range=(sh_low or -1.5, sh_high or 1.5))
    readings = []
    for index, section in enumerate(sections):
        record = _record_type(level, section)
        end = offset + section.buckets_size + section.capacity * record.itemsize
        check_length(end, len(data))
        records = np.frombuffer(data, record, section.splat_count, offset + section.buckets_size)
        fetch = _fetcher(records, data, offset, section)
        splats = allocate(section.splat_count, section.degree)
        readings.append(fill(splats, fetch, decode, share_of(progress, index, len(sections))))
        offset = end
    return join_readings(readings)


def _record_type(level: int, section: _Section) -> np.dtype[np.void]:
    if section.degree > 3 or section.splat_count > section.capacity:
        raise JellysplatError("damaged: a section's header is not valid")
    position, shape, sh = _TYPES[level]
    fields = [("position", position, 3), ("scale", shape, 3), ("wxyz", shape, 4), ("rgba", "u1", 4)]
    return np.dtype([*fields, ("sh", sh, (3 * ((section.degree + 1) ** 2 - 1),))])


def _fetcher(
    records: Records, data: mmap.mmap, offset: int, section: _Section
) -> Callable[[slice], tuple[Records, Floats]]:
    """Gives a block's records with their positions (3, n)."""
    if records.dtype["position"].base == np.float32 or len(records) == 0:
        return lambda rows: (records[rows], records["position"][rows].T)
    partial_sizes = np.frombuffer(data, "<u4", section.partial_buckets, offset)
    centres = np.frombuffer(data, "<f4", 3 * section.bucket_count, offset + partial_sizes.nbytes)
    if section.full_buckets + section.partial_buckets > section.bucket_count:
        raise JellysplatError("damaged: a section uses more buckets than it has")
    ends = np.cumsum([*[section.bucket_rows] * section.full_buckets, *partial_sizes.tolist()])
    if len(ends) == 0 or ends[-1] < len(records):
        raise JellysplatError("damaged: a section's buckets do not hold all its splats")
    half_range = section.half_range or 32767
    step = np.float32(section.bucket_side / 2 / half_range)

    def fetch(rows: slice) -> tuple[Records, Floats]:
        buckets = ends.searchsorted(np.arange(rows.start, rows.stop), side="right")
        offsets = records["position"][rows].astype(np.float32) - half_range
        return records[rows], (centres.reshape(-1, 3).take(buckets, axis=0) + step * offsets).T

    return fetch


def _decode(fetched: tuple[Records, Floats], out: Splats, sh_range: tuple[float, float]) -> Mask:
    records, positions = fetched
    set_columns(out.positions, positions)
    set_columns(out.scales, np.abs(records["scale"].T))
    set_columns(out.wxyz, records["wxyz"].T)
    unpack_rgba(records["rgba"], out.sh, out.opacities)
    sh = records["sh"].astype(np.float32)
    if records["sh"].dtype == np.uint8:
        sh = sh_range[0] + sh * ((sh_range[1] - sh_range[0]) / 255)
    for band in range(1, out.sh_degree + 1):
        # Band by band, and within a band all of red first.
        first, end = band**2, (band + 1) ** 2
        by_channel = sh[:, 3 * (first - 1) : 3 * (end - 1)].reshape(len(out), 3, -1)
        for channel in range(3):
            out.sh[:, first:end, channel] = by_channel[:, channel]
    return validate(out)
