"""The glTF 2.0 container: its JSON, buffers, accessors and tree of nodes."""

import base64
import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles, Floats
from ..covariance import rotation_matrices
from ..errors import JellysplatError
from ..files import inside, read_json
from .blocks import check_length, map_file

_COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


class Accessor(NamedTuple):
    stored: NDArray[Any]
    """(n, width), a view of the buffer."""
    normalised: bool

    def floats(self, rows: slice) -> Floats:
        stored = self.stored[rows]
        if self.normalised and stored.dtype.kind != "f":
            return np.maximum(stored.astype(np.float32) / np.iinfo(stored.dtype).max, -1)
        return stored.astype(np.float32, copy=False)


class GltfFile:
    """A .gltf or .glb. Buffers are opened when an accessor first needs them."""

    def __init__(self, path: Path) -> None:
        self._folder = path.parent
        self._buffers: dict[int, memoryview] = {}
        data = memoryview(map_file(path))
        self.json: Any = self._read_chunks(data) if data[:4] == b"glTF" else read_json(path)
        if not str(self.json["asset"]["version"]).startswith("2."):
            raise JellysplatError(f"glTF {self.json['asset']['version']} is not supported, only 2")

    def item(self, kind: str, index: int) -> Any:
        """An entry of one of the top-level lists."""
        if not 0 <= index < len(self.json[kind]):
            raise JellysplatError(f"damaged: there is no entry {index} in its {kind}")
        return self.json[kind][int(index)]

    def buffer_files(self) -> list[Path]:
        uris = (buffer.get("uri", "data:") for buffer in self.json.get("buffers", []))
        return [self._file(uri) for uri in uris if not uri.startswith("data:")]

    def accessor(self, index: int, width: int) -> Accessor:
        accessor = self.item("accessors", index)
        if "sparse" in accessor or "bufferView" not in accessor:
            raise JellysplatError("sparse accessors, and those with no data, are not supported")
        code = _COMPONENT_TYPES.get(accessor["componentType"])
        if code is None or _WIDTHS.get(accessor["type"]) != width:
            raise JellysplatError(f"damaged: accessor {index} has the wrong type")
        dtype, view = np.dtype(code), self.item("bufferViews", accessor["bufferView"])
        start, length = int(view.get("byteOffset", 0)), int(view["byteLength"])
        offset, count = int(accessor.get("byteOffset", 0)), int(accessor["count"])
        stride = int(view.get("byteStride") or width * dtype.itemsize)
        if min(start, offset, count - 1, stride - width * dtype.itemsize) < 0:
            raise JellysplatError(f"damaged: accessor {index} has a bad offset, count or stride")
        buffer = self._buffer(view["buffer"])
        check_length(start + length, len(buffer))
        check_length(offset + (count - 1) * stride + width * dtype.itemsize, length)
        stored = np.ndarray((count, width), dtype, buffer, start + offset, (stride, dtype.itemsize))
        return Accessor(stored, bool(accessor.get("normalized")))

    def placed_nodes(self) -> Iterator[tuple[Any, Doubles]]:
        """Each node of the scene with its 4×4 matrix to the world, in depth-first order."""
        if "scenes" not in self.json:
            # A library of meshes: show each where it is.
            yield from (({"mesh": i}, np.eye(4)) for i in range(len(self.json.get("meshes", []))))
            return
        roots = self.item("scenes", self.json.get("scene", 0)).get("nodes", [])
        stack, seen = [(index, np.eye(4)) for index in reversed(roots)], set()
        while stack:
            index, parent = stack.pop()
            if index in seen:
                raise JellysplatError("damaged: its nodes do not form a tree")
            seen.add(index)
            node = self.item("nodes", index)
            matrix = parent @ _local_matrix(node)
            yield node, matrix
            stack += [(child, matrix) for child in reversed(node.get("children", []))]

    def _read_chunks(self, data: memoryview) -> Any:
        check_length(20, len(data))
        version, size, json_size = struct.unpack_from("<III", data, 4)
        if version != 2:
            raise JellysplatError(f"GLB version {version} is not supported, only 2")
        end = 20 + json_size
        check_length(max(size, end), len(data))
        if data[end + 4 : end + 8] == b"BIN\0":
            self._buffers[0] = data[end + 8 :][: int.from_bytes(data[end : end + 4], "little")]
        return json.loads(bytes(data[20:end]))

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self.item("buffers", index)["uri"]
            if uri.startswith("data:"):
                self._buffers[index] = memoryview(base64.b64decode(uri.partition(",")[2]))
            else:
                self._buffers[index] = memoryview(map_file(self._file(uri)))
        return self._buffers[index]

    def _file(self, uri: str) -> Path:
        if urlsplit(uri).scheme:
            raise JellysplatError(f"the buffer {uri[:80]!r} lies outside the file's folder")
        return inside(self._folder, unquote(uri))


def _local_matrix(node: Any) -> Doubles:
    if "matrix" in node:
        return np.array(node["matrix"], np.float64).reshape(4, 4).T
    matrix = np.diag(np.array([*node.get("scale", (1, 1, 1)), 1], np.float64))
    if "rotation" in node:
        matrix[:3, :3] = rotation_matrices(np.roll(node["rotation"], 1)) @ matrix[:3, :3]
    matrix[:3, 3] = node.get("translation", (0, 0, 0))
    return matrix
