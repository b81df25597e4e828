"""Small vector and transcendental helpers. They work on `Lanes`; the first four on floats too."""

import numpy as np

from .arrays import Doubles, Floats
from .jit import inline
from .lanes import (
    Lanes,
    bits_of,
    broadcast,
    floor,
    from_bits,
    load,
    maximum,
    minimum,
    store,
    to_floats,
    to_ints,
    total,
)

Point = tuple[float, float, float]
Vector = tuple[Lanes, Lanes, Lanes]
Matrix = tuple[Vector, Vector, Vector]
"""Three rows."""


@inline
def plus(a: Vector, b: Vector, scale: Lanes) -> Vector:
    return a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale


@inline
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def row_times(row: Vector, m: Matrix) -> Vector:
    return (
        row[0] * m[0][0] + row[1] * m[1][0] + row[2] * m[2][0],
        row[0] * m[0][1] + row[1] * m[1][1] + row[2] * m[2][1],
        row[0] * m[0][2] + row[1] * m[1][2] + row[2] * m[2][2],
    )


@inline
def point_at(table: Floats | Doubles, row: int) -> Point:
    """The first three columns, in double precision."""
    return np.float64(table[row, 0]), np.float64(table[row, 1]), np.float64(table[row, 2])


@inline
def spread(point: Point) -> Vector:
    return broadcast(point[0]), broadcast(point[1]), broadcast(point[2])


@inline
def totals(vector: Vector) -> Vector:
    """The sum of the lanes, in every lane."""
    return broadcast(total(vector[0])), broadcast(total(vector[1])), broadcast(total(vector[2]))


@inline
def load_vector(rows: Floats, at: int) -> Vector:
    """From (3, n)."""
    return load(rows, (0, at)), load(rows, (1, at)), load(rows, (2, at))


@inline
def store_vector(rows: Floats, at: int, vector: Vector) -> None:
    store(rows, (0, at), vector[0])
    store(rows, (1, at), vector[1])
    store(rows, (2, at), vector[2])


@inline
def load_rows(groups: Floats, group: int, row: int) -> Vector:
    """From (groups, rows, 16): three rows in a row."""
    return (
        load(groups, (group, row, 0)),
        load(groups, (group, row + 1, 0)),
        load(groups, (group, row + 2, 0)),
    )


@inline
def exp2(power: Lanes) -> Lanes:
    """2^power to about 3e-6; the power is clamped to float32's range."""
    power = minimum(maximum(power, -126.0), 126.0)
    whole = floor(power + 0.5)
    x = (power - whole) * 0.69314718
    series = 1.0 + x * (1.0 + x * (0.5 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    return series * from_bits((to_ints(whole) + 127) << 23)


@inline
def log2(value: Lanes) -> Lanes:
    """The logarithm of a positive value to about 2e-6; -127 for zero."""
    bits = bits_of(value)
    whole = (bits - 0x3F3504F3) >> 23  # The constant is √½, so the rest lies in [√½, √2).
    rest = from_bits(bits - (whole << 23))
    x = (rest - 1.0) / (rest + 1.0)
    return to_floats(whole) + x * (2.88539008 + x * x * (0.96179669 + x * x * 0.58))
