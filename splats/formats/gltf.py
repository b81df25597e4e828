"""Reads glTF and GLB with KHR_gaussian_splatting, with node transforms applied."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import covariance
from ..arrays import Doubles, Floats, Mask
from ..errors import JellysplatError
from ..sh import SH_C0, rotate_sh
from ..splats import Splats
from .blocks import allocate, check_count, fill, validate
from .gltf_container import Accessor, GltfFile
from .origins import choose_origin, join_readings, sample
from .packing import set_columns, set_rows, sh_from_colour
from .reading import Progress, Reading, share_of

_SPLATS = "KHR_gaussian_splatting"
_UNDERSTOOD = {_SPLATS, "KHR_materials_unlit", "KHR_mesh_quantization"}
_LINEAR = "lin_rec709_display"
_CHOICES = {
    "kernel": ("ellipse",),
    "projection": ("perspective",),
    "colorSpace": ("srgb_rec709_display", _LINEAR),
}
_MAX_PRIMITIVES = 20_000


class _Primitive(NamedTuple):
    accessors: list[Accessor]
    """Position, scale, rotation, opacity, then one for each SH term."""
    degree: int
    linear_colours: bool
    matrix: Doubles


def read(path: Path, progress: Progress) -> Reading:
    file = GltfFile(path)
    _refuse_extensions(set(file.json.get("extensionsRequired", [])) - _UNDERSTOOD)
    primitives, remarks = _find_primitives(file)
    check_count(sum(len(primitive.accessors[0].stored) for primitive in primitives))
    readings = [
        _read_primitive(primitive, share_of(progress, index, len(primitives)))
        for index, primitive in enumerate(primitives)
    ]
    return join_readings(readings).stating(up=(0.0, 1.0, 0.0)).remarking(*remarks)


def buffer_files(path: Path) -> list[Path]:
    return GltfFile(path).buffer_files()


def _refuse_extensions(names: set[str]) -> None:
    if names:
        raise JellysplatError(f"the glTF extension {', '.join(sorted(names))} is not supported")


def _find_primitives(file: GltfFile) -> tuple[list[_Primitive], list[str]]:
    found: list[_Primitive] = []
    skipped = 0
    for node, matrix in file.placed_nodes():
        for entry in file.item("meshes", node["mesh"])["primitives"] if "mesh" in node else ():
            if _SPLATS in entry.get("extensions", {}):
                _refuse_extensions({"EXT_mesh_gpu_instancing"} & set(node.get("extensions", {})))
                found.append(_primitive(file, entry, matrix))
            else:
                skipped += 1
            if len(found) + skipped > _MAX_PRIMITIVES:
                raise JellysplatError(
                    f"it has more than the limit of {_MAX_PRIMITIVES:,} primitives"
                )
    if not found:
        raise JellysplatError(
            f"a glTF mesh or point cloud, not Gaussian splats; export it with {_SPLATS}, or as PLY"
        )
    remarks = {
        f"primitives that are not splats ({skipped:,}) are left out": skipped,
        "its animations are left out": file.json.get("animations"),
        "its linear colours are converted to sRGB": any(p.linear_colours for p in found),
    }
    return found, [remark for remark, applies in remarks.items() if applies]


def _primitive(file: GltfFile, entry: Any, matrix: Doubles) -> _Primitive:
    settings, attributes = entry["extensions"][_SPLATS], entry["attributes"]
    _refuse_extensions({name for name in settings.get("extensions", {}) if "compression" in name})
    for key, choices in _CHOICES.items():
        if settings.get(key, choices[0]) not in choices:
            raise JellysplatError(f"the {key} {settings[key]!r} of {_SPLATS} is not supported")
    if "_ROTATION" in attributes or ("COLOR_0" in attributes and _sh(0, 0) not in attributes):
        raise JellysplatError(f"the draft of {_SPLATS}, with colours in COLOR_0, is not supported")
    if entry.get("targets") or "indices" in entry or "JOINTS_0" in attributes:
        raise JellysplatError("splats with morph targets, a skin or indices are not supported")
    if not np.isfinite(matrix).all():
        raise JellysplatError("damaged: a node's transform is not finite")
    degree = max((band for band in range(5) if _sh(band, 0) in attributes), default=0)
    widths = {
        "POSITION": 3,
        f"{_SPLATS}:SCALE": 3,
        f"{_SPLATS}:ROTATION": 4,
        f"{_SPLATS}:OPACITY": 1,
    }
    widths |= {_sh(band, n): 3 for band in range(min(degree, 3) + 1) for n in range(2 * band + 1)}
    accessors = [file.accessor(attributes[name], width) for name, width in widths.items()]
    if len({len(accessor.stored) for accessor in accessors}) > 1:
        raise JellysplatError("damaged: the attributes of a primitive differ in length")
    return _Primitive(accessors, degree, settings.get("colorSpace") == _LINEAR, matrix)


def _sh(band: int, index: int) -> str:
    return f"{_SPLATS}:SH_DEGREE_{band}_COEF_{index}"


def _read_primitive(primitive: _Primitive, progress: Progress) -> Reading:
    positions = primitive.accessors[0]
    splats = allocate(len(positions.stored), primitive.degree)
    if primitive.matrix[:3, 3].any():
        some = positions._replace(stored=sample(positions.stored)).floats(slice(None))
        origin = choose_origin(some @ primitive.matrix[:3, :3].T + primitive.matrix[:3, 3])
        splats = replace(splats, origin=origin)
    reading = fill(splats, lambda rows: rows, partial(_decode, primitive=primitive), progress)
    return reading.stored_at_degree(primitive.degree)


def _decode(rows: slice, out: Splats, primitive: _Primitive) -> Mask:
    positions, scales, xyzw, opacities, *terms = (a.floats(rows) for a in primitive.accessors)
    out.positions[:] = positions
    np.abs(scales, out=out.scales)
    set_columns(out.wxyz, np.roll(xyzw.T, 1, axis=0))
    np.clip(opacities[:, 0], 0, 1, out=out.opacities)
    for index, term in enumerate(terms):
        set_rows(out.sh[:, index], term)
    if primitive.linear_colours:
        _convert_to_srgb(out.sh)
    usable = validate(out)
    if not np.array_equal(primitive.matrix, np.eye(4)):
        out.scales[~usable], out.wxyz[~usable] = 0, 0.5  # Anything that the maths accepts.
        _transform(out, primitive.matrix)
        usable &= validate(out)
    return usable


def _convert_to_srgb(sh: Floats) -> None:
    """Exact for the base colour, and right to first order for its change with the view."""
    linear = 0.5 + SH_C0 * sh[:, 0]
    curved = 1.055 * np.maximum(linear, 0.0031308) ** (1 / 2.4)
    is_dark = linear < 0.0031308
    sh[:, 1:] *= np.where(is_dark, 12.92, curved / 2.4 / linear)[:, None]
    sh[:, 0] = sh_from_colour(np.where(is_dark, 12.92 * linear, curved - 0.055))


def _transform(out: Splats, matrix: Doubles) -> None:
    linear = matrix[:3, :3]
    out.positions[:] = out.positions @ linear.T + (matrix[:3, 3] - out.origin)
    if np.array_equal(linear, np.eye(3)):
        return
    left, stretches, right = np.linalg.svd(linear)
    turn = left @ right
    out.sh[:] = rotate_sh(out.sh, turn)
    if stretches[0] - stretches[2] <= 1e-6 * stretches[0]:
        # Each splat keeps its own axes. Negating a mirror changes no ellipsoid.
        axes = np.linalg.det(turn) * turn @ covariance.rotation_matrices(out.wxyz)
        out.scales[:], out.wxyz[:] = out.scales * stretches[0], covariance.quaternions(axes)
    else:
        rest = covariance.from_scale_rotation(out.scales, out.wxyz)
        out.scales[:], out.wxyz[:] = covariance.to_scale_rotation(
            covariance.transform(rest, linear)
        )
