"""Stable Neo-Hookean forces (Smith, de Goes and Kim, 2018), sixteen tetrahedra at a time.

With J = det F, the stress is μ (F + p cof F), where p = (λ / μ + 1) (J - 1) - 1. It is a
polynomial, so a flat or inverted tetrahedron needs no special case. Forces here are divided by μ.
"""

from typing import NamedTuple

import numpy as np

from ..splats.arrays import Doubles, Floats, Ints
from ..splats.jit import inline, kernel
from ..splats.lane_maths import Matrix, Vector, cross, dot, row_times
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
)
from .cage import Cage

MOST_STIFFENING = 6.0
"""Strain may make a tetrahedron this many times stiffer than at rest; pressure then saturates."""


class Blocks(NamedTuple):
    """A cage's tetrahedra, one to a lane."""

    corners: Ints
    """(blocks, 4, WIDTH): where each corner's row starts in a (v, 4) array."""
    gradients: Floats
    """(blocks, 3, 3, WIDTH): those of the last three barycentric weights."""
    volumes: Floats
    """(blocks, WIDTH); zero in the lanes left over."""

    @classmethod
    def of(cls, cage: Cage, volumes: Doubles) -> "Blocks":
        # Each lane takes its own stretch of the mesh, so that the lanes of one block seldom add
        # to the same vertex and wait for each other.
        count = len(cage.tets)
        slots = np.arange(count + -count % WIDTH).reshape(WIDTH, -1).T
        tets = slots % count
        return cls(
            np.ascontiguousarray(np.moveaxis(4 * cage.tets[tets], 1, -1)),
            np.ascontiguousarray(np.moveaxis(cage.weight_gradients[tets, 1:], 1, -1), np.float32),
            np.ascontiguousarray(volumes[tets] * (slots < count), np.float32),
        )


@kernel
def add_forces(
    blocks: Blocks, lame_ratio: float, displacements: Floats, forces: Floats
) -> tuple[float, float]:
    """Add to `forces` (v, 4) those of `displacements` (v, 4) from rest.

    Returns the greatest stiffening before saturation, and the least volume ratio.
    """
    corners, gradients, volumes = blocks
    # With rows one float long, an index is an address and needs no multiplying.
    moves, sums = displacements.reshape(displacements.size, 1), forces.reshape(forces.size, 1)
    # Once checked, these lengths are constants to the compiler.
    assert moves.shape[1] == sums.shape[1] == 1 and corners.shape[1:] == (4, WIDTH)
    assert gradients.shape[1:] == (3, 3, WIDTH)
    bulk = broadcast(lame_ratio + 1)
    per_rest_stiffness = broadcast(1 / (3 * lame_ratio + 6))
    stiffest, flattest = broadcast(1.0), broadcast(1.0)
    for block in range(len(corners)):
        slopes = _row(gradients, block, 0), _row(gradients, block, 1), _row(gradients, block, 2)
        f = _deformation_gradient(moves, corners, block, slopes)
        cofactor = cross(f[1], f[2]), cross(f[2], f[0]), cross(f[0], f[1])
        volume_ratio = dot(f[0], cofactor[0])
        pressure = bulk * (volume_ratio - 1.0) - 1.0

        # A bound on the energy's Hessian, term by term, over the same bound at rest.
        hessian = 1.0 + bulk * _squared(cofactor) + abs(pressure) * sqrt(_squared(f) * (4 / 3))
        stiffening = hessian * per_rest_stiffness
        stiffest, flattest = maximum(stiffening, stiffest), minimum(volume_ratio, flattest)

        if mask_bits(stiffening > MOST_STIFFENING):  # A branch, so that little waits for the bound.
            pressure *= minimum(MOST_STIFFENING / stiffening, 1.0)

        scale = -load(volumes, (block, 0))
        x = _corner_forces(f[0], cofactor[0], pressure, scale, slopes)
        y = _corner_forces(f[1], cofactor[1], pressure, scale, slopes)
        z = _corner_forces(f[2], cofactor[2], pressure, scale, slopes)
        add_to_rows(sums, corners, (block, 0, 0), (x[0], y[0], z[0], z[0]))
        add_to_rows(sums, corners, (block, 1, 0), (x[1], y[1], z[1], z[1]))
        add_to_rows(sums, corners, (block, 2, 0), (x[2], y[2], z[2], z[2]))
        add_to_rows(sums, corners, (block, 3, 0), (x[3], y[3], z[3], z[3]))

    most, least = 1.0, 1.0
    for which in range(WIDTH):
        most, least = max(most, lane(stiffest, which)), min(least, lane(flattest, which))
    return most, least


@inline
def _row(matrices: Floats, block: int, row: int) -> Vector:
    return (
        load(matrices, (block, row, 0, 0)),
        load(matrices, (block, row, 1, 0)),
        load(matrices, (block, row, 2, 0)),
    )


@inline
def _deformation_gradient(moves: Floats, corners: Ints, block: int, slopes: Matrix) -> Matrix:
    """From displacements, not positions, so that it is exactly the identity at rest."""
    a = gather_columns(moves, corners, (block, 0, 0), 0)
    b = gather_columns(moves, corners, (block, 1, 0), 0)
    c = gather_columns(moves, corners, (block, 2, 0), 0)
    d = gather_columns(moves, corners, (block, 3, 0), 0)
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
