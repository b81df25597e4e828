"""Leapfrog integration over one step, in as many substeps as the strain asks for."""

import math
from typing import NamedTuple

import numpy as np

from ..splats.arrays import Doubles, Floats
from ..splats.jit import inline, kernel
from ..splats.lane_maths import Vector, dot, plus
from ..splats.lanes import (
    WIDTH,
    broadcast,
    load,
    load_columns,
    mask_bits,
    maximum,
    minimum,
    sqrt,
    store,
    store_columns,
    total,
    where,
)
from .forces import MOST_STIFFENING, Blocks, add_forces
from .solver import STEP

RIPPLE_DAMPING = 0.15
"""In a damped body forces are taken this many substeps ahead, which calms mesh-sized ripples."""

_SATURATED_DAMPING = 30.0
"""1/s, added while forces saturate: they then have no potential, and could feed the motion."""
_HAND_LAG = 0.025
"""Seconds."""


class Particles(NamedTuple):
    """The vertices, padded to whole vectors."""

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
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))


class Pull(NamedTuple):
    """What a hand can do."""

    target: Doubles
    """(3,) for the gripped vertices' mean displacement."""
    mass: float
    """What the hand feels of the gripped vertices; zero if it holds none."""
    strength: float
    top_speed: float
    """A hand that outran the body's own waves would turn it inside out."""


class Walls(NamedTuple):
    normals: Doubles
    """(p, 3)"""
    frictions: Doubles
    """(p,)"""
    heights: Floats
    """(p, n) of each vertex above each plane, at zero displacement."""


class Physics(NamedTuple):
    shear: float
    lame_ratio: float
    damping: float
    gravity: Doubles
    rest_substep: float
    """The longest that is stable at rest."""


class Strain(NamedTuple):
    """The worst that any tetrahedron met during a step."""

    stiffening: float
    least_volume: float


@kernel
def advance(
    blocks: Blocks,
    particles: Particles,
    physics: Physics,
    pull: Pull,
    walls: Walls,
    substep: float,
    stiffening: float,
) -> tuple[float, float, int, Strain]:
    """Advance by `STEP`, given the last `substep` and the `stiffening` to allow for at the least.

    Returns both anew, then the number of substeps and the strain.
    """
    ahead = RIPPLE_DAMPING if physics.damping > 0 else 0.0
    longest = physics.rest_substep / math.sqrt(1 + 2 * ahead)
    for at in range(0, len(particles.grip), WIDTH):
        position, velocity = _load(particles.displacements, at), _load(particles.velocities, at)
        _probe(particles, at, position, velocity, ahead * substep)

    remaining, count, worst = STEP, 0, Strain(1.0, 1.0)
    while remaining > 0:
        now, flattest = add_forces(blocks, physics.lame_ratio, particles.probes, particles.forces)
        worst = Strain(max(worst.stiffening, now), min(worst.least_volume, flattest))
        # Saturation is itself a function of strain, which adds some stiffness back.
        stiffening = max(stiffening, min(now, 2 * MOST_STIFFENING))
        previous = substep
        substep = remaining / math.ceil(remaining * math.sqrt(stiffening) / longest)
        interval = (previous + substep) / 2

        drift = _kick(particles, physics, interval)
        damping = physics.damping + (_SATURATED_DAMPING if now >= MOST_STIFFENING else 0.0)
        if damping > 0:
            _damp(particles, drift, math.exp(-damping * interval))
        if pull.mass > 0:
            _pull(particles, pull, interval)
        for wall in range(len(walls.frictions)):
            _collide(particles, walls, wall, substep)
        for at in range(0, len(particles.grip), WIDTH):
            velocity = _load(particles.velocities, at)
            position = plus(_load(particles.displacements, at), velocity, broadcast(substep))
            _store(particles.displacements, at, position)
            _probe(particles, at, position, velocity, ahead * substep)
        remaining, count = remaining - substep, count + 1
    return substep, stiffening, count, worst


@inline
def _probe(particles: Particles, at: int, position: Vector, velocity: Vector, ahead: float) -> None:
    x, y, z = plus(position, velocity, broadcast(ahead))
    store_columns(particles.probes, at, 0, (x, y, z, z))
    for row in range(at, at + WIDTH, WIDTH // 4):
        store(particles.forces, (row, 0), broadcast(0.0))


@inline
def _kick(particles: Particles, physics: Physics, interval: float) -> Vector:
    """Apply the forces and gravity. Returns the velocity of a free body as a whole."""
    gravity, momentum = _spread(physics.gravity), _zero()
    for at in range(0, len(particles.grip), WIDTH):
        mobility = load(particles.mobilities, at)
        x, y, z, _ = load_columns(particles.forces, at, 0)
        velocity = plus(_load(particles.velocities, at), gravity, broadcast(interval))
        velocity = plus(velocity, (x, y, z), mobility * (physics.shear * interval))
        velocity = plus(_zero(), velocity, where(mobility > 0, 1, 0))
        _store(particles.velocities, at, velocity)
        momentum = plus(momentum, velocity, load(particles.shares, at))
    return _totals(momentum)


@inline
def _damp(particles: Particles, drift: Vector, kept: float) -> None:
    one = broadcast(1.0)
    for at in range(0, len(particles.grip), WIDTH):
        velocity = _load(particles.velocities, at)
        excess = plus(plus(velocity, drift, -one), _load(particles.spin, at), -one)
        _store(particles.velocities, at, plus(velocity, excess, broadcast(kept - 1)))


@inline
def _pull(particles: Particles, pull: Pull, interval: float) -> None:
    """Send the held point towards its target, as far as the hand's strength allows."""
    position, velocity = _zero(), _zero()
    for at in range(0, len(particles.grip), WIDTH):
        position = plus(position, _load(particles.displacements, at), load(particles.grip, at))
        velocity = plus(velocity, _load(particles.velocities, at), load(particles.grip, at))
    gap = plus(_spread(pull.target), _totals(position), broadcast(-1.0))
    rate = minimum(pull.top_speed / sqrt(dot(gap, gap)), 1 / _HAND_LAG)
    excess = plus(_totals(velocity), gap, -rate)
    mass = minimum(pull.strength * interval / sqrt(dot(excess, excess)), pull.mass)
    for at in range(0, len(particles.grip), WIDTH):
        share = load(particles.grip, at) * load(particles.mobilities, at) * mass
        _store(particles.velocities, at, plus(_load(particles.velocities, at), excess, -share))


@inline
def _collide(particles: Particles, walls: Walls, wall: int, substep: float) -> None:
    """Stop each vertex at a plane, with Coulomb friction."""
    normal = _spread(walls.normals[wall])
    for at in range(0, len(particles.grip), WIDTH):
        velocity = _load(particles.velocities, at)
        height = load(walls.heights, (wall, at)) + dot(normal, _load(particles.displacements, at))
        rising = dot(normal, velocity)
        # A vertex found below the plane is lifted out, which gives it no speed.
        stop = maximum(-rising - maximum(height, 0.0) * (1 / substep), 0.0)
        movable = load(particles.mobilities, at) > 0
        if mask_bits(movable & ((stop > 0) | (height < 0))):
            stop, lift = where(movable, stop, 0), where(movable, maximum(-height, 0.0), 0)
            sliding = plus(velocity, normal, -rising)
            grip = minimum(stop * walls.frictions[wall] / sqrt(dot(sliding, sliding) + 1e-30), 1.0)
            _store(particles.velocities, at, plus(plus(velocity, normal, stop), sliding, -grip))
            position = plus(_load(particles.displacements, at), normal, lift)
            _store(particles.displacements, at, position)


@inline
def _load(rows: Floats, at: int) -> Vector:
    return load(rows, (0, at)), load(rows, (1, at)), load(rows, (2, at))


@inline
def _store(rows: Floats, at: int, vector: Vector) -> None:
    store(rows, (0, at), vector[0])
    store(rows, (1, at), vector[1])
    store(rows, (2, at), vector[2])


@inline
def _spread(vector: Doubles) -> Vector:
    return broadcast(vector[0]), broadcast(vector[1]), broadcast(vector[2])


@inline
def _zero() -> Vector:
    return broadcast(0.0), broadcast(0.0), broadcast(0.0)


@inline
def _totals(vector: Vector) -> Vector:
    """The sum of the lanes, in every lane."""
    return broadcast(total(vector[0])), broadcast(total(vector[1])), broadcast(total(vector[2]))
