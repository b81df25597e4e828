"""Encodings that several formats have in common."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Bytes, Floats, Indices
from ..sh import SH_C0

Records = NDArray[np.void]

BYTE_VALUES = np.arange(256.0)
LARGEST_LOG = np.float32(88.72283)
"""From here on, float32 cannot hold the exponential."""

# For each index of the largest component, where the four are among (a, b, c, largest).
_PARTS_IN_ORDER = np.array([[3, 0, 1, 2], [0, 3, 1, 2], [0, 1, 3, 2], [0, 1, 2, 3]])


def table(values: ArrayLike) -> Floats:
    return np.ascontiguousarray(values, np.float32)


def look_up(values: Floats, indices: NDArray[Any], out: Floats) -> None:
    """`out[...] = values[indices]`, for indices known to be in range."""
    values.take(indices, axis=0, out=out, mode="clip")  # The default mode fills a buffer first.


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    return 1 / (1 + np.exp(-logits))


def sh_from_colour(colours: NDArray[Any]) -> NDArray[Any]:
    return (colours - 0.5) / SH_C0


SH_FROM_COLOUR_BYTE = table(sh_from_colour(BYTE_VALUES / 255))


def set_columns(out: NDArray[Any], columns: NDArray[Any]) -> None:
    """`out[...] = columns.T`. NumPy is several times faster down long columns than along rows."""
    for index, column in enumerate(columns):
        out[:, index] = column


def set_rows(out: NDArray[Any], rows: NDArray[Any]) -> None:
    """`out[...] = rows`, of one type, with each short row copied as a single item."""
    item = f"V{rows.shape[1] * rows.itemsize}"
    out.view(item)[:, 0] = rows.view(item)[:, 0]


def unpack_rgba(rgba: Bytes, sh: Floats, opacities: Floats) -> None:
    """From (n, 4) bytes of final colour and linear opacity."""
    set_columns(sh[:, 0], SH_FROM_COLOUR_BYTE.take(rgba.T[:3]))
    np.divide(rgba[:, 3], np.float32(255), out=opacities)


def unpack_smallest_three(three: Floats, largest: NDArray[Any], order: str, wxyz: Floats) -> None:
    """From three components (3, n) and the index of the one left out, in an `order` like "xyzw"."""
    a, b, c = three
    squares = a * a + b * b + c * c
    parts = np.empty((4, len(a)), np.float32)
    parts[:3] = three
    np.sqrt(np.maximum(1 - squares, 0), out=parts[3])
    if squares.max() > 1:
        parts /= np.sqrt(np.maximum(squares, 1))
    sources = _PARTS_IN_ORDER[:, [order.index(name) for name in "wxyz"]] * len(a)
    places = sources.take(largest, axis=0, mode="clip")
    places += _row_numbers(len(a))
    look_up(parts.ravel(), places, wxyz)


@functools.lru_cache(maxsize=4)
def _row_numbers(count: int) -> Indices:
    """(count, 4), since adding a broadcast column to short rows is slow."""
    return np.arange(count).repeat(4).reshape(count, 4)
