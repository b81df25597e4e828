"""Reads Inria's PLY and its dialects, by column name."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Doubles, Mask
from ..errors import JellysplatError
from ..splats import Splats
from . import compressed_ply
from . import ply_columns as columns
from .blocks import allocate, check_count, fill
from .origins import choose_origin, sample
from .packing import Records
from .ply_container import PlyFile
from .reading import Progress, Reading, not_splats


def read(path: Path, progress: Progress) -> Reading:
    ply = PlyFile(path)
    if "vertex" not in ply.elements:
        raise JellysplatError("a PLY file with no vertex element, so not Gaussian splats")
    check_count(ply.elements["vertex"].count)
    reader = compressed_ply.read if compressed_ply.is_compressed(ply) else _read_plain
    return reader(ply, progress).stating(
        antialiased=columns.is_antialiased(ply.comments), up=columns.stated_up(ply.comments)
    )


def _read_plain(ply: PlyFile, progress: Progress) -> Reading:
    _check_is_splats(ply)
    stored = ply.elements["vertex"].columns
    degree = columns.stored_degree(stored)
    records = ply.records("vertex")
    decoder = _Decoder(records, degree)
    known = {*decoder.names, *columns.rest_names(degree), "opacity"}
    extras = {name: dtype.newbyteorder("=") for name, dtype in stored.items() if name not in known}
    splats = replace(allocate(len(records), degree, extras), origin=_origin(records))
    reading = fill(splats, records.__getitem__, decoder.decode, progress)
    return replace(reading, splats=_without_blank_normals(reading.splats)).stored_at_degree(degree)


def _check_is_splats(ply: PlyFile) -> None:
    if ply.elements["vertex"].columns.keys().isdisjoint(columns.SCALE + columns.ROTATION):
        faces = any(ply.elements[n].count for n in ("face", "tristrips") if n in ply.elements)
        raise not_splats("a mesh" if faces else "a point cloud")


def _origin(records: Records) -> Doubles:
    if all(np.can_cast(records.dtype[axis], np.float32) for axis in columns.POSITION):
        return np.zeros(3)
    rows = sample(records)
    return choose_origin(np.stack([rows[a] for a in columns.POSITION], axis=1, dtype=np.float64))


def _without_blank_normals(splats: Splats) -> Splats:
    """Trainers write normals of zero, and so does our writer."""
    if any(splats.extras[name].any() for name in columns.NORMAL if name in splats.extras):
        return splats
    return replace(
        splats, extras={n: c for n, c in splats.extras.items() if n not in columns.NORMAL}
    )


class _Decoder:
    """Turns blocks of records into splats."""

    def __init__(self, records: Records, degree: int) -> None:
        stored = records.dtype.names or ()
        self._flat = "scale_2" not in stored
        self._linear_opacity = "opacity_linear" in stored
        self.names = [
            *columns.POSITION,
            *(("scale_0", "scale_1", "scale_1") if self._flat else columns.SCALE),
            *columns.ROTATION,
            "opacity_linear" if self._linear_opacity else "opacity",
            *columns.BASE_COLOUR,
        ]
        columns.require(stored, [*self.names, *columns.rest_names_by_term(degree)])
        self._columns = np.array([stored.index(name) for name in self.names], np.uint32)
        self._sh_order = columns.sh_order(stored, degree)
        self._all_floats = np.dtype([(name, np.float32) for name in stored])

    def decode(self, records: Records, out: Splats) -> Mask:
        from .ply_kernel import decode_matrix  # Numba comes with it.

        floats = records.astype(self._all_floats, copy=False)
        if out.origin.any():
            for axis, shift in zip(columns.POSITION, out.origin, strict=True):
                floats[axis] = records[axis] - shift
        matrix = floats.view(np.float32).reshape(len(out), -1)
        usable = decode_matrix(matrix, self._columns, self._sh_order, out)
        if self._flat:
            out.scales[:, 2] = 0
        if self._linear_opacity:
            np.clip(floats["opacity_linear"], 0, 1, out=out.opacities)
        for name, column in out.extras.items():
            column[:] = records[name]
        return usable
