"""Finds the visible surface behind a patch of pixels, with the renderers' footprints.

It is serial, and the same for every backend.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernels.picture import BLUR, FRUSTUM_MARGIN, MAX_SIGMAS
from ..splats import Binding, Camera, Pose, Splats
from ..splats.arrays import Doubles, Floats, Indices, Mask
from ..splats.deform import deformation, deformed_positions
from ..splats.jit import inline, kernel
from ..splats.lane_maths import Point, cross, dot, plus, point_at, row_times

_SOLID_OPACITY = 0.3
"""Fainter splats count for less than their opacity, so that haze does not pass for a surface."""
_OPAQUE = 0.1
"""Splats that leave only this much light are a surface, however faint each one is."""


class Patch(NamedTuple):
    """A grid of points on the screen, in pixel coordinates."""

    left: float
    top: float
    step: float
    columns: int
    rows: int


class _Lens(NamedTuple):
    position: Doubles
    axes: Doubles
    """Right, down and forward, one in each row."""
    fx: float
    fy: float
    half_width: float
    half_height: float
    # Numba's cache would not notice a change to constants from another folder.
    blur: float = BLUR
    margin: float = FRUSTUM_MARGIN
    sigmas: float = MAX_SIGMAS


class Candidates(NamedTuple):
    """The shown splats that may touch a patch, in their pose."""

    indices: Indices
    centres: Floats


def candidates(
    splats: Splats,
    camera: Camera,
    patch: Patch,
    binding: Binding | None,
    pose: Pose | None,
    hidden: Mask | None,
) -> Candidates:
    """`camera` is relative to the splats' origin, here and in `trace`."""
    centres, reach = splats.positions, MAX_SIGMAS
    if binding is not None and pose is not None:
        centres = deformed_positions(centres, binding, pose)
        reach *= float(np.linalg.norm(pose.maps[:, :, :3], axis=(1, 2)).max(initial=1))
    touching = np.empty(len(splats), bool)
    _mark_touching(centres, splats.scales, reach, _lens(camera), patch, touching)
    indices = np.flatnonzero(touching if hidden is None else touching & ~hidden)
    return Candidates(indices, centres.take(indices, axis=0))


def trace(
    splats: Splats,
    camera: Camera,
    patch: Patch,
    among: Candidates,
    binding: Binding | None,
    pose: Pose | None,
) -> tuple[Indices, Doubles]:
    """(rows, columns) of the splat at which half the light is stopped, or -1, and the depth there.

    Where only faint splats stop it, they are the surface after all.
    """
    indices = among.indices
    opacities, gradients = splats.opacities[indices], np.empty((0, 3, 3), np.float32)
    if binding is not None and pose is not None:
        tets, weights = binding.tet_of_splat[indices], binding.weights[indices]
        part = Binding(binding.tets, tets, weights, binding.vertex_count)
        _, gradients, _, opacities = deformation(splats.positions[indices], opacities, part, pose)
    shapes = splats.scales.take(indices, axis=0), splats.wxyz.take(indices, axis=0), gradients
    footprints = np.empty((len(indices), 9))
    _project(among.centres, *shapes, opacities, splats.antialiased, _lens(camera), footprints)

    shape = (patch.rows, patch.columns)
    found, depths = np.full(shape, -1), np.full(shape, np.inf)
    order = np.argsort(footprints[:, 2].astype(np.float32))
    _march(footprints, order, MAX_SIGMAS, patch, np.ones((*shape, 2)), found, depths)
    return np.append(indices, -1)[found], depths


def _lens(camera: Camera) -> _Lens:
    focal = float(camera.fx), float(camera.fy)
    axes = np.ascontiguousarray(camera.rotation.T)
    return _Lens(camera.position, axes, *focal, camera.width / 2, camera.height / 2)


@inline
def _seen(lens: _Lens, centre: Point) -> Point:
    """The slopes x / z and y / z, and the depth z."""
    offset = plus(centre, (lens.position[0], lens.position[1], lens.position[2]), -1.0)
    depth = dot(point_at(lens.axes, 2), offset)
    return (
        dot(point_at(lens.axes, 0), offset) / depth,
        dot(point_at(lens.axes, 1), offset) / depth,
        depth,
    )


@kernel
def _mark_touching(
    centres: Floats, scales: Floats, reach: float, lens: _Lens, patch: Patch, touching: Mask
) -> None:
    half_x, half_y = patch.step * patch.columns / 2, patch.step * patch.rows / 2
    middle_x, middle_y = (
        patch.left + half_x - lens.half_width,
        patch.top + half_y - lens.half_height,
    )
    # Perspective stretches a splat most at the picture's edge.
    reach_x = reach * math.hypot(lens.fx, lens.margin * lens.half_width)
    reach_y = reach * math.hypot(lens.fy, lens.margin * lens.half_height)
    border = lens.sigmas * math.sqrt(lens.blur) + patch.step
    for splat in range(len(centres)):
        x, y, depth = _seen(lens, point_at(centres, splat))
        size = max(scales[splat, 0], scales[splat, 1], scales[splat, 2]) / depth
        touching[splat] = (
            (depth > 0)
            & (abs(lens.fx * x - middle_x) < half_x + border + reach_x * size)
            & (abs(lens.fy * y - middle_y) < half_y + border + reach_y * size)
        )


@inline
def _spread(direction: Point, splat: int, scales: Floats, wxyz: Floats, gradients: Floats) -> Point:
    """S Rᵀ Jᵀ d: dot products of these are the splat's covariances between directions."""
    if len(gradients):
        gradient = gradients[splat]
        direction = row_times(
            direction, (point_at(gradient, 0), point_at(gradient, 1), point_at(gradient, 2))
        )
    axis = point_at(wxyz[:, 1:], splat)
    across = cross(direction, axis)
    x, y, z = plus(plus(direction, across, 2.0 * wxyz[splat, 0]), cross(across, axis), 2.0)
    return x * scales[splat, 0], y * scales[splat, 1], z * scales[splat, 2]


@kernel
def _project(
    centres: Floats,
    scales: Floats,
    wxyz: Floats,
    gradients: Floats,
    opacities: Floats,
    antialiased: bool,
    lens: _Lens,
    footprints: Doubles,
) -> None:
    """Rows of: x, y, depth, opacity, the 2D covariance, and its covariance with depth."""
    limit_x, limit_y = (
        lens.margin * lens.half_width / lens.fx,
        lens.margin * lens.half_height / lens.fy,
    )
    for splat in range(len(centres)):
        x, y, depth = _seen(lens, point_at(centres, splat))
        forward = _spread(point_at(lens.axes, 2), splat, scales, wxyz, gradients)
        right = _spread(point_at(lens.axes, 0), splat, scales, wxyz, gradients)
        down = _spread(point_at(lens.axes, 1), splat, scales, wxyz, gradients)
        right = plus(right, forward, -min(max(x, -limit_x), limit_x))
        down = plus(down, forward, -min(max(y, -limit_y), limit_y))
        zoom_x, zoom_y = lens.fx / depth, lens.fy / depth
        xx, yy = zoom_x * zoom_x * dot(right, right), zoom_y * zoom_y * dot(down, down)
        xy = zoom_x * zoom_y * dot(right, down)
        opacity = np.float64(opacities[splat])
        if antialiased:
            opacity *= math.sqrt(
                max(xx * yy - xy * xy, 0) / ((xx + lens.blur) * (yy + lens.blur) - xy * xy)
            )
        row = footprints[splat]
        row[0], row[1] = lens.fx * x + lens.half_width, lens.fy * y + lens.half_height
        row[2], row[3] = depth, opacity
        row[4], row[5], row[6] = xx + lens.blur, xy, yy + lens.blur
        row[7], row[8] = zoom_x * dot(right, forward), zoom_y * dot(down, forward)


@inline
def _span(centre: float, radius: float, start: float, step: float, count: int) -> range:
    first, last = (centre - radius - start) / step, (centre + radius - start) / step
    return range(math.ceil(min(max(first, 0), count)), math.floor(min(max(last + 1, 0), count)))


@kernel
def _march(
    footprints: Doubles,
    order: Indices,
    sigmas: float,
    patch: Patch,
    light: Doubles,
    found: Indices,
    depths: Doubles,
) -> None:
    """`light` holds what is left at each point: with haze discounted, and as it is drawn."""
    for splat in order:
        x, y, depth = point_at(footprints, splat)
        xx, xy, yy = point_at(footprints[:, 4:], splat)
        opacity, inverse = footprints[splat, 3], 1 / (xx * yy - xy * xy)
        solidity = min(opacity / _SOLID_OPACITY, 1.0)
        for row in _span(y, sigmas * math.sqrt(yy), patch.top, patch.step, patch.rows):
            for column in _span(x, sigmas * math.sqrt(xx), patch.left, patch.step, patch.columns):
                if light[row, column, 0] <= 0.5:
                    continue
                dx, dy = patch.left + column * patch.step - x, patch.top + row * patch.step - y
                u, v = (yy * dx - xy * dy) * inverse, (xx * dy - xy * dx) * inverse
                alpha = opacity * math.exp(-0.5 * (u * dx + v * dy))
                if not alpha >= 1 / 255:
                    continue
                was_clear = light[row, column, 1] > 0.5
                light[row, column, 0] *= 1 - alpha * solidity
                light[row, column, 1] *= 1 - alpha
                if light[row, column, 1] < _OPAQUE:
                    light[row, column, 0] = 0
                if light[row, column, 0] <= 0.5 or (was_clear and light[row, column, 1] <= 0.5):
                    # The densest depth of the splat along this ray: for a disc, its plane.
                    slant = footprints[splat, 7] * u + footprints[splat, 8] * v
                    found[row, column], depths[row, column] = splat, max(depth + slant, depth / 2)
