"""Leapfrog integration over one step, in as many substeps as the strain asks for.

The whole step is one kernel: between two frames NumPy's code leaves the CPU's caches, and each
call to it then costs as much as a substep.
"""

import math
from typing import NamedTuple

from ..splats.arrays import Doubles
from ..splats.errors import JellysplatError
from ..splats.jit import inline, kernel
from ..splats.lane_maths import Point, Vector, load_vector, plus, spread, store_vector, totals
from ..splats.lanes import WIDTH, broadcast, load, load_columns, store, store_columns, where
from .clusters import Blocks
from .contacts import Hold, apply_pull, clearances, collide, take_hold
from .forces import MOST_STIFFENING, add_forces
from .particles import Particles, Rows, fill_particles, fill_spin, read_particles
from .solver import STEP

RIPPLE_DAMPING = 0.15
"""In a damped body forces are taken this many substeps ahead, which calms mesh-sized ripples."""

_SATURATED_DAMPING = 30.0
"""1/s, added while forces saturate: they then have no potential, and could feed the motion."""


class Physics(NamedTuple):
    shear: float
    lame_ratio: float
    damping: float
    spares_spin: bool
    gravity: Point
    rest_substep: float
    """The longest that is stable at rest."""


@kernel
def advance(
    blocks: Blocks,
    particles: Particles,
    rows: Rows,
    physics: Physics,
    hold: Hold,
    walls: Doubles,
    pace: tuple[float, float],
    motion: Doubles,
) -> tuple[tuple[float, float], int, float, float]:
    """Write to `motion` (2, v, 3) the positions and velocities that follow `rows` by `STEP`.

    `pace` is the last substep, and the stiffening to allow for at the least. Returns it anew, the
    number of substeps, and the greatest stiffening and least volume ratio that were met.
    """
    shift, finite = fill_particles(particles, rows)
    if not finite:
        raise JellysplatError("a solver's positions and velocities must be finite")
    if physics.spares_spin:
        fill_spin(particles, rows)
    pull = take_hold(particles, hold, rows.rest, shift, physics.shear)
    heights = clearances(walls, rows.rest, shift, len(particles.grip))

    substep, stiffening = pace
    ahead = RIPPLE_DAMPING if physics.damping > 0 else 0.0
    longest = physics.rest_substep / math.sqrt(1 + 2 * ahead)
    _drift(particles, 0.0, ahead * substep)
    remaining, count, stiffest, flattest = STEP, 0, 1.0, 1.0
    while remaining > 0:
        now, volume = add_forces(blocks, physics.lame_ratio, particles.probes, particles.forces)
        stiffest, flattest = max(stiffest, now), min(flattest, volume)
        # Saturation is itself a function of strain, which adds some stiffness back.
        stiffening = max(stiffening, min(now, 2 * MOST_STIFFENING))
        previous = substep
        substep = remaining / math.ceil(remaining * math.sqrt(stiffening) / longest)
        interval = (previous + substep) / 2

        whole = _kick(particles, physics, interval)
        damping = physics.damping + (_SATURATED_DAMPING if now >= MOST_STIFFENING else 0.0)
        if damping > 0:
            _damp(particles, whole, physics.spares_spin, math.exp(-damping * interval))
        if pull.mass > 0:
            apply_pull(particles, pull, interval)
        collide(particles, walls, heights, substep)
        _drift(particles, substep, ahead * substep)
        remaining, count = remaining - substep, count + 1
    read_particles(particles, rows, shift, motion)
    return (substep, stiffening), count, stiffest, flattest


@inline
def _drift(particles: Particles, substep: float, ahead: float) -> None:
    """Move on, and get ready for `add_forces`."""
    for at in range(0, len(particles.grip), WIDTH):
        velocity = load_vector(particles.velocities, at)
        position = plus(load_vector(particles.displacements, at), velocity, broadcast(substep))
        store_vector(particles.displacements, at, position)
        x, y, z = plus(position, velocity, broadcast(ahead))
        store_columns(particles.probes, at, 0, (x, y, z, z))
        for row in range(at, at + WIDTH, WIDTH // 4):
            store(particles.forces, (row, 0), broadcast(0.0))


@inline
def _kick(particles: Particles, physics: Physics, interval: float) -> Vector:
    """Apply the forces and gravity. Returns the velocity of a free body as a whole."""
    gravity, zero = spread(physics.gravity), spread((0.0, 0.0, 0.0))
    momentum = zero
    for at in range(0, len(particles.grip), WIDTH):
        mobility = load(particles.mobilities, at)
        x, y, z, _ = load_columns(particles.forces, at, 0)
        velocity = plus(load_vector(particles.velocities, at), gravity, broadcast(interval))
        velocity = plus(velocity, (x, y, z), mobility * (physics.shear * interval))
        velocity = plus(zero, velocity, where(mobility > 0, 1, 0))
        store_vector(particles.velocities, at, velocity)
        momentum = plus(momentum, velocity, load(particles.shares, at))
    return totals(momentum)


@inline
def _damp(particles: Particles, whole: Vector, spares_spin: bool, kept: float) -> None:
    minus = broadcast(-1.0)
    for at in range(0, len(particles.grip), WIDTH):
        velocity = load_vector(particles.velocities, at)
        excess = plus(velocity, whole, minus)
        if spares_spin:
            excess = plus(excess, load_vector(particles.spin, at), minus)
        store_vector(particles.velocities, at, plus(velocity, excess, broadcast(kept - 1)))
