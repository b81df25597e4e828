"""Reads and writes antimatter15's .splat: records of 32 bytes, with no header."""

from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..arrays import Mask
from ..errors import JellysplatError
from ..splats import Splats
from .blocks import allocate, fill, map_file, validate
from .origins import sample
from .packing import Records, set_columns, set_rows, unpack_rgba
from .reading import Progress, Reading
from .writing import (
    Losses,
    encoded_blocks,
    file_positions,
    lost_properties,
    pack_rgba,
    quantise,
    typical_size,
    unit_quaternions,
)

_RECORD = np.dtype(
    [("position", "<f4", 3), ("scale", "<f4", 3), ("rgba", "u1", 4), ("wxyz", "u1", 4)]
)


def read(path: Path, progress: Progress) -> Reading:
    data = map_file(path)
    if len(data) % _RECORD.itemsize:
        raise JellysplatError("truncated, or not a .splat file: its size is no multiple of 32")
    records = np.frombuffer(data, _RECORD)
    # Nothing else tells this format from any other bytes. Padding of zeros is left out of it.
    scales = sample(records)["scale"]
    scales = scales[scales.any(axis=1) & np.isfinite(scales).all(axis=1)]
    if 2 * ((scales >= 0) & (scales < 1e6)).all(axis=1).sum() < len(scales):
        raise JellysplatError("not a .splat file: most of its sizes are negative or absurd")
    return fill(allocate(len(records), 0), records.__getitem__, _decode, progress)


def _decode(records: Records, out: Splats) -> Mask:
    set_rows(out.positions, records["position"])
    set_rows(out.scales, records["scale"])
    np.abs(out.scales, out=out.scales)
    unpack_rgba(records["rgba"], out.sh, out.opacities)
    set_columns(out.wxyz, records["wxyz"].T.astype(np.float32, order="C") - 128)
    # A row of zero bytes is padding, though it would decode to a rotation.
    return validate(out) & (records["wxyz"].view("<u4")[:, 0] != 0)


def write(splats: Splats, file: BinaryIO) -> Losses:
    losses = lost_properties(splats)
    if splats.sh_degree:
        losses.add("SH above degree 0 are dropped, so colours do not change with the view")
    if splats.origin.any():
        step = float(np.spacing(np.float32(np.abs(splats.origin).max())))
        if step > typical_size(splats):
            raise JellysplatError(
                f"the scene is so far from zero that positions would be rounded to {step:.2g}, "
                "more than the size of its splats; save as PLY"
            )
        losses.add(f"positions are rounded to {step:.2g}")
    for records in encoded_blocks(splats, partial(_encode, losses=losses)):
        file.write(records.view(np.uint8).data)
    return losses


def _encode(block: Splats, losses: Losses) -> Records:
    records = np.empty(len(block), _RECORD)
    set_rows(records["position"], file_positions(block).astype(np.float32, copy=False))
    set_rows(records["scale"], block.scales)
    pack_rgba(block, records["rgba"], losses)
    set_columns(records["wxyz"], quantise(unit_quaternions(block) * 128 + 128, losses, "rotations"))
    return records
