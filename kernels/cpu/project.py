"""Stage one: deform, cull, project and shade sixteen splats at a time, and bin them."""

import numpy as np

from ...splats.arrays import Floats, Indices, Ints
from ...splats.deform import Rig, deform_group, nearest_rotation, volume_opacity
from ...splats.jit import inline, kernel
from ...splats.lane_maths import Matrix, Vector, cross, dot, load_rows, log2, plus, row_times
from ...splats.lanes import (
    WIDTH,
    IntLanes,
    Lanes,
    bits_of,
    broadcast,
    floor,
    from_bits,
    load,
    mask_bits,
    mask_from_bits,
    maximum,
    minimum,
    prefetch,
    sqrt,
    store,
    store_columns,
    take_ticket,
    to_floats,
    to_ints,
    where,
)
from ..packing import COLOUR, FACTOR, LOOK_ROWS, OPACITY, REACH, SH_STEP, Packed
from ..picture import (
    BLUR,
    FALLOFF,
    FRUSTUM_MARGIN,
    MAX_COLOUR,
    MAX_SIGMAS,
    SH_WEIGHTS,
    TINT,
    TINT_SHARE,
    View,
)
from .bins import Bins, bin_group
from .crew import Crew, share_out

FOOTPRINT_FLOATS = 8
"""x, y, x_gain, shear, y_gain, level, red and green as two 16-bit numbers, blue."""

_GROUPS_A_TICKET = 64


@inline
def _clamp(value: Lanes, low: float, high: float) -> Lanes:
    return minimum(maximum(value, low), high)


@inline
def _screen_axis(
    offset: Vector, nearness: Lanes, axis: Vector, forward: Vector, focal: float, pixels: int
) -> tuple[Lanes, Vector]:
    """A pixel coordinate, and its gradient with respect to the splat's centre."""
    slope = dot(offset, axis) * nearness
    limit = FRUSTUM_MARGIN * 0.5 * pixels / focal
    lean, zoom = _clamp(slope, -limit, limit), focal * nearness
    gradient = (
        zoom * (axis[0] - lean * forward[0]),
        zoom * (axis[1] - lean * forward[1]),
        zoom * (axis[2] - lean * forward[2]),
    )
    return slope * focal + 0.5 * pixels, gradient


@inline
def _may_show(coordinate: Lanes, gradient: Vector, reach: Lanes, pixels: int) -> int:
    """A cheap bound that spares culled splats from being read any further."""
    beyond = maximum(abs(coordinate - 0.5 * pixels) - 0.5 * pixels, 0.0) * (1 / MAX_SIGMAS)
    return mask_bits(beyond * beyond < dot(gradient, gradient) * reach * reach + BLUR)


@inline
def _times_factor(row: Vector, looks: Floats, group: int) -> Vector:
    (xx, yx, yy), (zx, zy, zz) = (
        load_rows(looks, group, FACTOR),
        load_rows(looks, group, FACTOR + 3),
    )
    return row[0] * xx + row[1] * yx + row[2] * zx, row[1] * yy + row[2] * zy, row[2] * zz


@inline
def _pixel_range(centre: Lanes, radius: Lanes, pixels: int) -> tuple[Lanes, Lanes]:
    """The first and last pixel whose centre is within the radius."""
    first = _clamp(floor(centre - radius + 0.5), 0.0, float(pixels))
    return first, _clamp(floor(centre + radius - 0.5), -1.0, pixels - 1.0)


@inline
def _unrotate(vector: Vector, gradient: Matrix) -> Vector:
    w, x, y, z = nearest_rotation(gradient, 0.95)
    once = cross(vector, (x, y, z))
    return plus(plus(vector, once, 2.0 * w), cross(once, (x, y, z)), 2.0)


@inline
def _with_harmonics(base: Vector, looks: Floats, sh: Ints, group: int, offset: Vector) -> Vector:
    """The colour seen along `offset`."""
    scale = 1.0 / sqrt(dot(offset, offset))
    x, y, z = offset[0] * scale, offset[1] * scale, offset[2] * scale
    xx, yy, zz = x * x, y * y, z * z
    harmonics = (
        y, z, x,
        x * y, y * z, 3.0 * zz - 1.0, x * z, xx - yy,
        y * (3.0 * xx - yy), x * y * z, y * (5.0 * zz - 1.0), z * (5.0 * zz - 3.0),
        x * (5.0 * zz - 1.0), z * (xx - yy), x * (xx - 3.0 * yy),
    )  # fmt: skip
    red = green = blue = broadcast(0.0)
    for term in range(15):  # A fixed count, so that the loop is unrolled.
        if term == sh.shape[1]:
            break
        word, weight = load(sh, (group, term, 0)), harmonics[term] * SH_WEIGHTS[term]
        red += weight * to_floats(word >> 21)
        green += weight * to_floats(word << 11 >> 21)
        blue += weight * to_floats(word << 22 >> 22)
    step = load(looks, (group, SH_STEP, 0))
    return base[0] + step * red, base[1] + step * green, base[2] + 2.0 * step * blue


@inline
def _finish_channel(value: Lanes, tint: float, selected: int) -> Lanes:
    value = _clamp(value, 0.0, MAX_COLOUR)
    return where(mask_from_bits(selected), value + TINT_SHARE * (tint - value), value)


@inline
def _fixed_point(value: Lanes) -> IntLanes:
    return to_ints(value * 4096.0 + 0.5)


@inline
def _fetch_ahead(looks: Floats, footprints: Floats, group: int) -> None:
    for row in range(LOOK_ROWS):
        prefetch(looks, (group, row, 0))
    for slot in range(group * WIDTH, (group + 1) * WIDTH, 2):
        prefetch(footprints, (slot, 0))


@kernel
def project(
    crew: Crew, packed: Packed, rig: Rig, flags: Ints, view: View, footprints: Floats, bins: Bins
) -> None:
    tickets = np.zeros(1, np.int64)
    share_out(crew, _project_runs, (packed, rig, flags, view, footprints, bins, tickets))


@inline
def _project_runs(
    packed: Packed,
    rig: Rig,
    flags: Ints,
    view: View,
    footprints: Floats,
    bins: Bins,
    tickets: Indices,
    thread: int,
) -> None:
    """Take runs of groups until none is left. Only visible slots' footprints are meaningful."""
    places, looks, sh, _ = packed
    scratch = np.empty((WIDTH, WIDTH), np.float32)
    boxes = np.empty((5, WIDTH), np.int32)
    one, zero = broadcast(1.0), broadcast(0.0)
    group = stop = 0
    while True:
        group += 1
        if group >= stop:
            group = take_ticket(tickets) * _GROUPS_A_TICKET
            stop = group + _GROUPS_A_TICKET
        if group >= len(places):
            return
        first = group * WIDTH

        # Deform.
        centre = load_rows(places, group, 0)
        gradient = (one, zero, zero), (zero, one, zero), (zero, zero, one)
        moves = len(rig.maps) > 0 and mask_bits(load(rig.tet_of_slot, first) >= 0) != 0
        if moves:
            centre, gradient = deform_group(rig, first, centre, scratch)

        # Cull by the centre and a loose bound.
        offset = centre[0] - view.eye[0], centre[1] - view.eye[1], centre[2] - view.eye[2]
        depth = dot(offset, view.forward)
        shown = mask_bits(depth > view.near) & ~flags[group]
        if not shown:
            continue
        nearness = 1.0 / depth
        x, across = _screen_axis(offset, nearness, view.right, view.forward, view.fx, view.width)
        y, down = _screen_axis(offset, nearness, view.down, view.forward, view.fy, view.height)
        if moves:
            across, down = row_times(across, gradient), row_times(down, gradient)
        reach = load(places, (group, REACH, 0))
        shown &= _may_show(x, across, reach, view.width) & _may_show(y, down, reach, view.height)
        if not shown:
            continue

        # Project the covariance, and cull by where alpha reaches 1/255.
        _fetch_ahead(looks, footprints, min(group + 2, len(places) - 1))
        across, down = _times_factor(across, looks, group), _times_factor(down, looks, group)
        xx, xy, yy = dot(across, across) + BLUR, dot(across, down), dot(down, down) + BLUR
        normal = cross(across, down)
        sharp_determinant = dot(normal, normal)
        determinant = sharp_determinant + BLUR * (xx + yy - BLUR)
        opacity = load(looks, (group, OPACITY, 0))
        if moves and view.opacity_follows_volume:
            opacity = volume_opacity(opacity, gradient)
        if view.antialiased:
            opacity *= sqrt(sharp_determinant / determinant)
        level = log2(255.0 * opacity)
        left, right = _pixel_range(x, sqrt(xx * level * (1 / FALLOFF)), view.width)
        top, bottom = _pixel_range(y, sqrt(yy * level * (1 / FALLOFF)), view.height)
        shown &= mask_bits((level > 0.0) & (left <= right) & (top <= bottom) & (determinant < 1e37))
        if not shown:
            continue

        # Shade.
        red, green, blue = load_rows(looks, group, COLOUR)
        if sh.shape[1]:
            direction = _unrotate(offset, gradient) if moves else offset
            red, green, blue = _with_harmonics((red, green, blue), looks, sh, group, direction)
        selected = flags[group] >> 16
        red = _finish_channel(red, TINT[0], selected)
        green = _finish_channel(green, TINT[1], selected)
        blue = _finish_channel(blue, TINT[2], selected)

        # Write the footprints, and bin them.
        y_gain, thinness = sqrt(FALLOFF / yy), 1.0 / sqrt(determinant)
        red_green = from_bits(_fixed_point(red) << 16 | _fixed_point(green))
        store_columns(footprints, first, 0, (x, y, y_gain * yy * thinness, xy * thinness))
        store_columns(footprints, first, 4, (y_gain, level, red_green, blue))
        store(boxes, (0, 0), to_ints(left) >> bins.x_shift)
        store(boxes, (1, 0), to_ints(right) >> bins.x_shift)
        store(boxes, (2, 0), to_ints(top) >> bins.y_shift)
        store(boxes, (3, 0), to_ints(bottom) >> bins.y_shift)
        store(boxes, (4, 0), bits_of(depth))
        bin_group(bins, thread, first, shown, boxes)
