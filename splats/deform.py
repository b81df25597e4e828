"""How a cage moves splats: the one Numba version, for the CPU renderer, picking and export.

Splats go sixteen at a time, in groups. The GLSL twin is `kernels/gl/shaders/deform.glsl`.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, Ints
from .binding import UNBOUND, Binding, Pose
from .errors import JellysplatError
from .jit import inline, kernel
from .lane_maths import Matrix, Vector, cross, dot, exp2, log2
from .lanes import (
    WIDTH,
    Lanes,
    broadcast,
    load,
    load_columns,
    mask_bits,
    maximum,
    minimum,
    sqrt,
    store,
    store_columns,
    where,
)
from .threads import over_range

Quaternion = tuple[Lanes, Lanes, Lanes, Lanes]
Symmetric4 = tuple[Quaternion, Quaternion, Quaternion, Quaternion]

_SPARE = np.zeros(4, np.float32)


class Rig(NamedTuple):
    """A binding and a pose as the kernels read them."""

    tet_of_slot: Ints
    """(groups × 16,)"""
    weights: Floats
    """(groups × 16, 3); the fourth weight is what is left of one."""
    tets: Ints
    maps: Floats
    """`Pose.maps`, flat."""

    def padded(self) -> "Rig":
        """For `deform_group`, which reads sixteen floats at any vertex."""
        return self._replace(maps=np.concatenate([self.maps, _SPARE])) if len(self.maps) else self


def in_slots(binding: Binding, splat_of_slot: Indices | Ints) -> tuple[Ints, Floats]:
    """The tetrahedra and weights of the given splats, padded to whole groups."""
    count = len(splat_of_slot)
    tet_of_slot = np.full(-(-count // WIDTH) * WIDTH, UNBOUND, np.int32)
    tet_of_slot[:count] = binding.tet_of_splat[splat_of_slot]
    weights = np.zeros((len(tet_of_slot), 3), np.float32)
    weights[:count] = binding.weights.take(splat_of_slot, axis=0)[:, :3]
    return tet_of_slot, weights


def flat_maps(binding: Binding, pose: Pose) -> Floats:
    """`Rig.maps`, after checking that the pose is of the binding's cage."""
    if pose.maps.shape != (binding.vertex_count, 3, 4):
        raise JellysplatError(
            f"the pose has {len(pose.maps)} vertices, but the bound cage has {binding.vertex_count}"
        )
    return np.ascontiguousarray(pose.maps, np.float32).ravel()


@inline
def deform_group(rig: Rig, first_slot: int, rest: Vector, scratch: Floats) -> tuple[Vector, Matrix]:
    """The centres and gradients of sixteen splats. `rig` is padded; `scratch` is (16, 16)."""
    tet_of_slot, weights, tets, maps = rig
    for lane in range(WIDTH):
        slot = np.uint64(first_slot + lane)
        tet = np.uint64(max(tet_of_slot[slot], 0))
        last = load(maps, 12 * tets[tet, 3])
        blended = (
            last
            + weights[slot, 0] * (load(maps, 12 * tets[tet, 0]) - last)
            + weights[slot, 1] * (load(maps, 12 * tets[tet, 1]) - last)
            + weights[slot, 2] * (load(maps, 12 * tets[tet, 2]) - last)
        )
        store(scratch, (lane, 0), blended)
    bound = load(tet_of_slot, first_slot) > UNBOUND
    a, b, c = load_columns(scratch, 0, 0), load_columns(scratch, 0, 4), load_columns(scratch, 0, 8)
    gradient = (
        (where(bound, a[0], 1.0), where(bound, a[1], 0.0), where(bound, a[2], 0.0)),
        (where(bound, b[0], 0.0), where(bound, b[1], 1.0), where(bound, b[2], 0.0)),
        (where(bound, c[0], 0.0), where(bound, c[1], 0.0), where(bound, c[2], 1.0)),
    )
    centre = (
        where(bound, 0.5 * dot(gradient[0], rest) + a[3], rest[0]),
        where(bound, 0.5 * dot(gradient[1], rest) + b[3], rest[1]),
        where(bound, 0.5 * dot(gradient[2], rest) + c[3], rest[2]),
    )
    return centre, gradient


@inline
def volume_opacity(opacity: Lanes, gradient: Matrix) -> Lanes:
    """Opacity thinned by a stretch and thickened by a squeeze, within bounds."""
    volume = minimum(maximum(dot(gradient[0], cross(gradient[1], gradient[2])), 0.6), 1.8)
    changed = 1.0 - exp2(log2(maximum(1.0 - opacity, 0.0)) / volume)
    return where(volume == 1.0, opacity, changed)


@inline
def _dot4(a: Quaternion, b: Quaternion) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@inline
def _squared(m: Symmetric4) -> Symmetric4:
    w, x, y, z = m
    wx, wy, wz, xy, xz, yz = (
        _dot4(w, x), _dot4(w, y), _dot4(w, z), _dot4(x, y), _dot4(x, z), _dot4(y, z),
    )  # fmt: skip
    return (
        (_dot4(w, w), wx, wy, wz),
        (wx, _dot4(x, x), xy, xz),
        (wy, xy, _dot4(y, y), yz),
        (wz, xz, yz, _dot4(z, z)),
    )


@inline
def nearest_rotation(gradient: Matrix, purity: float) -> Quaternion:
    """The rotation nearest to a gradient, flat and inverted ones included.

    It is the top eigenvector of Horn's 4×4 matrix ("Closed-form solution of absolute orientation
    using unit quaternions", 1987), found by repeated squaring. That ends once the top eigenvalue
    dominates in every lane: a `purity` of 0.95 is good to 0.2°, and of 0.999 to rounding.
    """
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = gradient
    size = dot(gradient[0], gradient[0]) + dot(gradient[1], gradient[1])
    size = sqrt(size + dot(gradient[2], gradient[2])) + 1e-20
    # Shifted and scaled so that the top eigenvalue is the largest in size, and near one.
    k, shift = 0.45 / size, 0.45 * 0.65
    w_x, w_y, w_z = k * (zy - yz), k * (xz - zx), k * (yx - xy)
    x_y, x_z, y_z = k * (xy + yx), k * (xz + zx), k * (yz + zy)
    m = (
        (shift + k * (xx + yy + zz), w_x, w_y, w_z),
        (w_x, shift + k * (xx - yy - zz), x_y, x_z),
        (w_y, x_y, shift + k * (yy - xx - zz), y_z),
        (w_z, x_z, y_z, shift + k * (zz - xx - yy)),
    )
    trace = broadcast(4 * shift)
    for _ in range(8):  # More would leave float32's range.
        m, before = _squared(m), trace
        trace = m[0][0] + m[1][1] + m[2][2] + m[3][3]
        if not mask_bits(abs(trace - before * before) > (1 - purity) * before * before):
            break
    # Every row is now a multiple of the answer; the one with the largest diagonal is the surest.
    (w, x, y, z), largest = m[0], m[0][0]
    for row, diagonal in ((m[1], m[1][1]), (m[2], m[2][2]), (m[3], m[3][3])):
        better = diagonal > largest
        largest = maximum(diagonal, largest)
        w, x = where(better, row[0], w), where(better, row[1], x)
        y, z = where(better, row[2], y), where(better, row[3], z)
    scale = 1.0 / maximum(largest, 1e-37)
    q = where(largest > 1e-37, w * scale, 1.0), x * scale, y * scale, z * scale
    scale = 1.0 / sqrt(_dot4(q, q))
    return q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale


class Deformation(NamedTuple):
    """What a pose does to each splat. Unbound splats keep their values and get the identity."""

    centres: Floats
    """(n, 3)"""
    gradients: Floats
    """(n, 3, 3)"""
    wxyz: Floats
    """(n, 4), the rotation nearest to each gradient."""
    opacities: Floats
    """(n,), following the change of volume."""


_CENTRE, _EVERYTHING = 4, 20


@kernel
def _deform_rows(rig: Rig, rows: Floats, scratch: Floats, start: int, stop: int) -> None:
    """Deform rows of (centre, opacity) in place; wider rows also get rotation and gradient."""
    for first in range(start * WIDTH, stop * WIDTH, WIDTH):
        x, y, z, opacity = load_columns(rows, first, 0)
        (x, y, z), gradient = deform_group(rig, first, (x, y, z), scratch)
        if rows.shape[1] == _EVERYTHING:
            opacity = volume_opacity(opacity, gradient)
            store_columns(rows, first, 4, nearest_rotation(gradient, 0.999))
            for axis, (a, b, c) in enumerate(gradient):
                store_columns(rows, first, 8 + 4 * axis, (a, b, c, c))
        store_columns(rows, first, 0, (x, y, z, opacity))


def _deform_bound(
    positions: Floats, opacities: Floats | None, binding: Binding, pose: Pose
) -> tuple[Indices, Floats]:
    if len(positions) != len(binding.tet_of_splat):
        raise JellysplatError("the binding was made for another number of splats")
    bound = np.flatnonzero(binding.tet_of_splat != UNBOUND)
    rig = Rig(*in_slots(binding, bound), binding.tets, flat_maps(binding, pose)).padded()
    rows = np.zeros((len(rig.weights), _CENTRE if opacities is None else _EVERYTHING), np.float32)
    rows[: len(bound), :3] = positions.take(bound, axis=0)
    if opacities is not None:
        rows[: len(bound), 3] = opacities[bound]
    over_range(
        lambda *share: _deform_rows(rig, rows, np.empty((WIDTH, WIDTH), np.float32), *share),
        len(rows) // WIDTH,
    )
    return bound, rows[: len(bound)]


def deformed_positions(positions: Floats, binding: Binding, pose: Pose) -> Floats:
    """The (n, 3) centres in the given pose."""
    bound, rows = _deform_bound(positions, None, binding, pose)
    centres = positions.copy()
    centres[bound] = rows[:, :3]
    return centres


def deformation(positions: Floats, opacities: Floats, binding: Binding, pose: Pose) -> Deformation:
    bound, rows = _deform_bound(positions, opacities, binding, pose)
    result = Deformation(
        positions.copy(),
        np.tile(np.eye(3, dtype=np.float32), (len(positions), 1, 1)),
        np.tile(np.array([1, 0, 0, 0], np.float32), (len(positions), 1)),
        opacities.copy(),
    )
    result.centres[bound] = rows[:, :3]
    result.opacities[bound] = rows[:, 3]
    result.wxyz[bound] = rows[:, 4:8]
    result.gradients[bound] = rows[:, 8:].reshape(-1, 3, 4)[:, :, :3]
    return result
