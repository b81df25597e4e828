"""Arrays inside JSON: a table of compressed blocks, which the rest of the file refers to."""

import base64
import math
import zlib
from typing import Any

import numpy as np

from ...splats import JellysplatError

_TYPES = {"bool": "?", "int32": "<i4", "int64": "<i8", "float32": "<f4", "float64": "<f8"}


def packed(tree: dict[str, Any]) -> dict[str, Any]:
    """`tree` as plain data, with its arrays moved to "arrays". One used twice is stored once."""
    arrays: dict[int, tuple[int, np.ndarray]] = {}

    def plain(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: plain(value) for key, value in node.items()}
        if isinstance(node, list | tuple):
            return [plain(value) for value in node]
        if not isinstance(node, np.ndarray):
            return node
        if node.ndim == 0:
            return node.item()
        return {"array": arrays.setdefault(id(node), (len(arrays), node))[0]}

    return plain(tree) | {"arrays": [_block(array) for _, array in arrays.values()]}


def unpacked(document: dict[str, Any]) -> dict[str, Any]:
    """The reverse of `packed`, except that single values stay plain."""
    arrays = [_array(block) for block in document["arrays"]]

    def filled(node: Any) -> Any:
        if isinstance(node, list):
            return [filled(value) for value in node]
        if not isinstance(node, dict):
            return node
        if "array" in node:
            return arrays[int(node["array"])]
        return {key: filled(value) for key, value in node.items()}

    return filled(document | {"arrays": None})


def _block(array: np.ndarray) -> dict[str, Any]:
    raw = np.ascontiguousarray(array, _TYPES[array.dtype.name]).tobytes()
    data = base64.b64encode(zlib.compress(raw, 1)).decode()
    return {"type": array.dtype.name, "shape": " ".join(map(str, array.shape)), "data": data}


def _array(block: dict[str, Any]) -> np.ndarray:
    if block["type"] not in _TYPES:
        raise JellysplatError(f"damaged: an array has the unknown type {block['type']!r}")
    dtype, shape = np.dtype(_TYPES[block["type"]]), tuple(map(int, block["shape"].split()))
    size = math.prod(shape) * dtype.itemsize
    stream = zlib.decompressobj()
    try:
        raw = stream.decompress(base64.b64decode(block["data"]), max(size, 0) + 1)
    except zlib.error:
        raise JellysplatError("damaged: an array fails its checksum") from None
    if len(raw) != size or not stream.eof:
        raise JellysplatError("damaged: an array is not of its stated size")
    return np.frombuffer(raw, dtype).reshape(shape).copy()
