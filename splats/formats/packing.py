"""Encodings that several formats have in common."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Bytes, Floats
from ..sh import SH_C0

Records = NDArray[np.void]

BYTE_VALUES = np.arange(256.0)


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


def unpack_smallest_three(three: Floats, largest: NDArray[Any]) -> Floats:
    """Unit quaternions (4, n) from three components (3, n) and the index of the one left out."""
    a, b, c = three
    squares = a * a + b * b + c * c
    parts = np.empty((4, len(a)), np.float32)
    parts[:3] = three
    np.sqrt(np.maximum(1 - squares, 0), out=parts[3])
    if squares.max() > 1:
        parts /= np.sqrt(np.maximum(squares, 1))
    # Weights of 0 and 1 choose exactly, and have no branch to mispredict as `np.where` has.
    chosen = (largest == np.arange(4, dtype=largest.dtype)[:, None]).astype(np.float32)
    quaternions = chosen * parts[3]
    stays = 1 - chosen[0]
    for index in range(3):
        quaternions[index] += stays * parts[index]
        quaternions[index + 1] += (1 - stays) * parts[index]
        stays -= chosen[index + 1]
    return quaternions
