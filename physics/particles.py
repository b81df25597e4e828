"""The vertices as the kernels keep them, and the way to and from a solver's float64 rows.

They hold displacements from rest less their common shift, which keeps float32 precise however far
the body flies.
"""

import math
from typing import NamedTuple

import numpy as np

from ..splats.arrays import Doubles, Floats
from ..splats.jit import inline
from ..splats.lane_maths import Point, cross, dot, plus, point_at
from ..splats.lanes import WIDTH, aligned


class Particles(NamedTuple):
    """Padded to whole vectors."""

    displacements: Floats
    velocities: Floats
    spin: Floats
    """(3, n) each; `spin` is the velocity of turning as a whole, which damping spares."""
    mobilities: Floats
    """(n,) inverse masses; zero where pinned."""
    shares: Floats
    """(n,) of the mass of a free body; all zero for a pinned one."""
    grip: Floats
    """(n,) the hand's weights."""
    probes: Floats
    forces: Floats
    """(n, 4) each: what `add_forces` reads and writes."""

    @classmethod
    def zeros(cls, count: int) -> "Particles":
        n = count + -count % WIDTH
        shapes = [(3, n)] * 3 + [n] * 3 + [(n, 4)] * 2
        return cls(*(aligned(np.zeros(shape, np.float32)) for shape in shapes))


class Rows(NamedTuple):
    """A solver's own arrays."""

    rest: Doubles
    positions: Doubles
    velocities: Doubles
    """(v, 3) each."""
    shares: Doubles
    """(v,) of the mass."""


@inline
def fill_particles(particles: Particles, rows: Rows) -> tuple[Point, bool]:
    """Returns the common shift, and whether every number is finite."""
    rest, positions, velocities, shares = rows
    shift, total = (0.0, 0.0, 0.0), 0.0
    for vertex in range(len(rest)):
        moved = plus(point_at(positions, vertex), point_at(rest, vertex), -1.0)
        shift = plus(shift, moved, shares[vertex])
    for vertex in range(len(rest)):
        speeds = 0.0
        for axis in range(3):
            moved = positions[vertex, axis] - rest[vertex, axis]
            particles.displacements[axis, vertex] = moved - shift[axis]
            particles.velocities[axis, vertex] = velocities[vertex, axis]
            speeds += particles.velocities[axis, vertex]
        total += speeds
    return shift, math.isfinite(total + shift[0] + shift[1] + shift[2])


@inline
def fill_spin(particles: Particles, rows: Rows) -> None:
    """With the turning about the centre of mass that has the same angular momentum."""
    _, positions, velocities, shares = rows
    centre = momentum = x = y = z = (0.0, 0.0, 0.0)
    for vertex in range(len(shares)):
        centre = plus(centre, point_at(positions, vertex), shares[vertex])
    for vertex in range(len(shares)):
        arm, share = plus(point_at(positions, vertex), centre, -1.0), shares[vertex]
        momentum = plus(momentum, cross(arm, point_at(velocities, vertex)), share)
        x, y = plus(x, arm, -share * arm[0]), plus(y, arm, -share * arm[1])
        z = plus(z, arm, -share * arm[2])
    # These become the inertia's rows, with a little more: a line has none about itself.
    spread = -(1 + 1e-9) * (x[0] + y[1] + z[2]) + 1e-60
    x, y, z = (x[0] + spread, x[1], x[2]), (y[0], y[1] + spread, y[2]), (z[0], z[1], z[2] + spread)
    turn = dot(cross(y, z), momentum), dot(cross(z, x), momentum), dot(cross(x, y), momentum)
    turn = plus((0.0, 0.0, 0.0), turn, 1 / dot(x, cross(y, z)))
    for vertex in range(len(shares)):
        velocity = cross(turn, plus(point_at(positions, vertex), centre, -1.0))
        for axis in range(3):
            particles.spin[axis, vertex] = velocity[axis]


@inline
def read_particles(particles: Particles, before: Rows, shift: Point, motion: Doubles) -> None:
    """Write positions and velocities to `motion` (2, v, 3). What has not moved is not rounded."""
    rest, positions = before.rest, before.positions
    for vertex in range(len(rest)):
        for axis in range(3):
            start = np.float32(positions[vertex, axis] - rest[vertex, axis] - shift[axis])
            moved = particles.displacements[axis, vertex] - start
            motion[0, vertex, axis] = positions[vertex, axis] + moved
            motion[1, vertex, axis] = particles.velocities[axis, vertex]
