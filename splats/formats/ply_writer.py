"""Writes the plain Inria PLY, with any extra columns after the usual ones."""

from functools import partial
from typing import Any, BinaryIO

import numpy as np

from ..errors import JellysplatError
from ..splats import Splats
from . import ply_columns as columns
from .blocks import BLOCK_ROWS
from .packing import Records, set_rows
from .ply_container import TYPE_NAMES
from .writing import Losses, encoded_blocks, file_positions

# Finite stand-ins for the infinities: in float32 they read back as exactly 0 and 1.
_LOG_OF_ZERO = -104.0
_LOGIT_OF_ONE = 20.0


def write(splats: Splats, file: BinaryIO) -> Losses:
    usual = [
        *columns.POSITION,
        *columns.NORMAL,
        *columns.BASE_COLOUR,
        *columns.rest_names(splats.sh_degree),
        "opacity",
        *columns.SCALE,
        *columns.ROTATION,
    ]
    types: dict[str, np.dtype[Any]] = dict.fromkeys(usual, np.dtype("<f4"))
    if splats.origin.any():
        types |= dict.fromkeys(columns.POSITION, np.dtype("<f8"))
    types |= {name: _extra_type(splats, name, usual) for name in splats.extras}
    file.write(_header(splats, types).encode())
    encode = partial(_encode, usual=usual, record=np.dtype(list(types.items())))
    for records in encoded_blocks(splats, encode, 2 * BLOCK_ROWS):  # A tenth quicker.
        file.write(records.view(np.uint8).data)
    return set()


def _extra_type(splats: Splats, name: str, usual: list[str]) -> np.dtype[Any]:
    column = splats.extras[name]
    dtype = np.dtype(np.uint8) if column.dtype == np.bool_ else column.dtype
    taken = name in usual or name == "opacity_linear" or name.startswith("f_rest_")
    if name.split() != [name] or (taken and name not in columns.NORMAL):
        raise JellysplatError(f"an extra column cannot be named {name!r}")
    if dtype.str[1:] not in TYPE_NAMES or column.shape != (len(splats),):
        raise JellysplatError(f"the extra column {name!r} must hold one number for each splat")
    return dtype.newbyteorder("<")


def _header(splats: Splats, types: dict[str, np.dtype[Any]]) -> str:
    lines = ["ply", "format binary_little_endian 1.0"]
    if splats.antialiased:
        lines.append(f"comment {columns.ANTIALIASED_COMMENT}")
    if splats.up is not None:
        lines.append(f"comment {columns.UP_COMMENT} {' '.join(f'{v:.9g}' for v in splats.up)}")
    lines.append(f"element vertex {len(splats)}")
    lines += [f"property {TYPE_NAMES[dtype.str[1:]][0]} {name}" for name, dtype in types.items()]
    return "\n".join([*lines, "end_header", ""])


def _encode(block: Splats, usual: list[str], record: np.dtype[np.void]) -> Records:
    # One gather lays out whole rows with the SH in place; the other columns are then written over.
    by_term = [*columns.BASE_COLOUR, *columns.rest_names_by_term(block.sh_degree)]
    sources = [by_term.index(name) if name in by_term else 0 for name in usual]
    matrix = block.sh.reshape(len(block), -1).take(sources, axis=1, mode="clip")
    opacities = np.clip(block.opacities, 0, 1)
    logits = np.clip(np.log(opacities / (1 - opacities)), _LOG_OF_ZERO, _LOGIT_OF_ONE)
    log_scales = np.maximum(np.log(np.abs(block.scales)), _LOG_OF_ZERO)
    set_rows(matrix[:, :3], block.positions)
    set_rows(matrix[:, 3:6], np.zeros_like(block.positions))
    matrix[:, -8] = logits
    set_rows(matrix[:, -7:-4], log_scales)
    set_rows(matrix[:, -4:], block.wxyz)
    records = matrix.view([(name, "<f4") for name in usual])[:, 0]
    if records.dtype != record:
        plain, records = records, np.empty(len(block), record)
        records[usual] = plain
        for name, column in zip(columns.POSITION, file_positions(block).T, strict=True):
            records[name] = column
    for name, column in block.extras.items():
        records[name] = column
    return records
