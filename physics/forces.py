"""Stable Neo-Hookean forces (Smith, de Goes and Kim, 2018), sixteen tetrahedra at a time.

With J = det F, the stress is μ (F + p cof F), where p = (λ / μ + 1) (J - 1) - 1. It is a
polynomial, so a flat or inverted tetrahedron needs no special case. Forces here are divided by μ.
"""

from ..splats.arrays import Floats
from ..splats.jit import inline, kernel
from ..splats.lane_maths import Matrix, Vector, cross, dot, load_rows, row_times
from ..splats.lanes import (
    WIDTH,
    Lanes,
    add_to_rows,
    broadcast,
    gather_columns,
    lane,
    load,
    mask_bits,
    maximum,
    minimum,
    sqrt,
    store,
)
from .clusters import Blocks

MOST_STIFFENING = 6.0
"""Strain may make a tetrahedron this many times stiffer than at rest; pressure then saturates."""

Corners = tuple[int, int, int, int]


@kernel
def add_forces(
    blocks: Blocks, lame_ratio: float, displacements: Floats, forces: Floats
) -> tuple[float, float]:
    """Add to `forces` (v, 4) those of `displacements` (v, 4) from rest.

    Returns the greatest stiffening before saturation, and the least volume ratio.
    """
    pattern, vertices, shapes, own = blocks
    # With rows one float long, an index is an address and needs no multiplying.
    moves, sums = displacements.reshape(displacements.size, 1), forces.reshape(forces.size, 1)
    # Once checked, these lengths are constants to the compiler.
    assert moves.shape[1] == sums.shape[1] == 1 and vertices.shape[2] == WIDTH
    assert shapes.shape[1:] == (10, WIDTH) and own.shape[1:] == (6, WIDTH) and pattern.shape[1] == 4
    stiffest, flattest = broadcast(1.0), broadcast(1.0)
    for block in range(len(vertices)):
        for vertex in range(vertices.shape[1]):
            x, y, z, _ = gather_columns(moves, vertices, (block, vertex, 0), 0)
            for row, value in enumerate((x, y, z, broadcast(0), broadcast(0), broadcast(0))):
                store(own, (vertex, row, 0), value)
        for tet in range(len(pattern)):
            corners = pattern[tet, 0], pattern[tet, 1], pattern[tet, 2], pattern[tet, 3]
            strain = _add_tet(own, corners, shapes, block * len(pattern) + tet, lame_ratio)
            stiffest, flattest = maximum(strain[0], stiffest), minimum(strain[1], flattest)
        for vertex in range(vertices.shape[1]):
            x, y, z = load_rows(own, vertex, 3)
            add_to_rows(sums, vertices, (block, vertex, 0), (x, y, z, z))

    most, least = 1.0, 1.0
    for which in range(WIDTH):
        most, least = max(most, lane(stiffest, which)), min(least, lane(flattest, which))
    return most, least


@inline
def _add_tet(
    own: Floats, corners: Corners, shapes: Floats, tet: int, lame_ratio: float
) -> tuple[Lanes, Lanes]:
    """Returns the stiffening and the volume ratio."""
    slopes = load_rows(shapes, tet, 0), load_rows(shapes, tet, 3), load_rows(shapes, tet, 6)
    f = _deformation_gradient(own, corners, slopes)
    cofactor = cross(f[1], f[2]), cross(f[2], f[0]), cross(f[0], f[1])
    volume_ratio, bulk = dot(f[0], cofactor[0]), broadcast(lame_ratio + 1)
    pressure = bulk * (volume_ratio - 1.0) - 1.0

    # A bound on the energy's Hessian, term by term, over the same bound at rest.
    hessian = 1.0 + bulk * _squared(cofactor) + abs(pressure) * sqrt(_squared(f) * (4 / 3))
    stiffening = hessian * (1 / (3 * lame_ratio + 6))
    if mask_bits(stiffening > MOST_STIFFENING):  # A branch, so that little waits for the bound.
        pressure *= minimum(MOST_STIFFENING / stiffening, 1.0)

    scale = load(shapes, (tet, 9, 0))
    _add_forces(own, corners, 3, _corner_forces(f[0], cofactor[0], pressure, scale, slopes))
    _add_forces(own, corners, 4, _corner_forces(f[1], cofactor[1], pressure, scale, slopes))
    _add_forces(own, corners, 5, _corner_forces(f[2], cofactor[2], pressure, scale, slopes))
    return stiffening, volume_ratio


@inline
def _add_forces(own: Floats, corners: Corners, row: int, forces: tuple[Lanes, ...]) -> None:
    for corner in range(4):
        at = corners[corner], row, 0
        store(own, at, load(own, at) + forces[corner])


@inline
def _deformation_gradient(own: Floats, corners: Corners, slopes: Matrix) -> Matrix:
    """From displacements, not positions, so that it is exactly the identity at rest."""
    a, b = load_rows(own, corners[0], 0), load_rows(own, corners[1], 0)
    c, d = load_rows(own, corners[2], 0), load_rows(own, corners[3], 0)
    x = row_times((b[0] - a[0], c[0] - a[0], d[0] - a[0]), slopes)
    y = row_times((b[1] - a[1], c[1] - a[1], d[1] - a[1]), slopes)
    z = row_times((b[2] - a[2], c[2] - a[2], d[2] - a[2]), slopes)
    return (x[0] + 1.0, x[1], x[2]), (y[0], y[1] + 1.0, y[2]), (z[0], z[1], z[2] + 1.0)


@inline
def _squared(m: Matrix) -> Lanes:
    return dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2])


@inline
def _corner_forces(
    f: Vector, cofactor: Vector, pressure: Lanes, scale: Lanes, slopes: Matrix
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """One component of the four forces, from the same row of F and of its cofactor."""
    stress = (
        scale * (f[0] + pressure * cofactor[0]),
        scale * (f[1] + pressure * cofactor[1]),
        scale * (f[2] + pressure * cofactor[2]),
    )
    b, c, d = dot(stress, slopes[0]), dot(stress, slopes[1]), dot(stress, slopes[2])
    return -b - c - d, b, c, d
