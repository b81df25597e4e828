"""What the hand and the walls do to the particles in a substep."""

from typing import NamedTuple

import numpy as np

from ..splats.arrays import Doubles, Floats, Indices
from ..splats.jit import inline
from ..splats.lane_maths import (
    Point,
    dot,
    load_vector,
    plus,
    point_at,
    spread,
    store_vector,
    totals,
)
from ..splats.lanes import WIDTH, broadcast, load, mask_bits, maximum, minimum, sqrt, where
from .particles import Particles

_HAND_LAG = 0.025
"""Seconds."""
_HAND_STRESS = 3.0
"""A hand's strength, in shear moduli over the cross-section of what it holds,"""
_HAND_WEIGHTS = 10.0
"""and besides in weights of the whole body,"""
_HARDEST = 4.0
"""but at most this many times the first, which is about what the material can bear."""


class Hold(NamedTuple):
    """A `Hand`, and what its strength depends on."""

    vertices: Indices
    weights: Doubles
    target: Doubles
    volumes: Doubles
    """(v,)"""
    body_weight: float
    top_speed: float
    """A hand that outran the body's own waves would turn it inside out."""


class Pull(NamedTuple):
    target: Point
    """For the gripped vertices' mean displacement."""
    mass: float
    """What the hand feels of the gripped vertices; zero if it holds none."""
    strength: float
    top_speed: float
    start: int
    stop: int
    """The gripped vertices lie between these."""


@inline
def take_hold(particles: Particles, hold: Hold, rest: Doubles, shift: Point, shear: float) -> Pull:
    grip, start, stop = particles.grip, len(rest), 0
    target, mobility, volume = (hold.target[0], hold.target[1], hold.target[2]), 0.0, 0.0
    for vertex in range(len(grip)):
        grip[vertex] = 0
    for index in range(len(hold.vertices)):
        vertex, weight = hold.vertices[index], hold.weights[index]
        if not -len(rest) <= vertex < len(rest):
            raise IndexError("a hand holds a vertex that the cage does not have")
        vertex %= len(rest)
        grip[vertex], start, stop = weight, min(start, vertex), max(stop, vertex + 1)
        target = plus(target, point_at(rest, vertex), -weight)
        mobility += weight * weight * particles.mobilities[vertex]
        volume += float(hold.volumes[vertex])
    strength = _HAND_STRESS * shear * volume ** (2 / 3)
    strength = min(strength + _HAND_WEIGHTS * hold.body_weight, _HARDEST * strength)
    mass = 1 / mobility if mobility > 0 else 0.0
    return Pull(plus(target, shift, -1.0), mass, strength, hold.top_speed, start & -WIDTH, stop)


@inline
def apply_pull(particles: Particles, pull: Pull, interval: float) -> None:
    """Send the held point towards its target, as far as the hand's strength allows."""
    position = velocity = spread((0.0, 0.0, 0.0))
    for at in range(pull.start, pull.stop, WIDTH):
        weight = load(particles.grip, at)
        position = plus(position, load_vector(particles.displacements, at), weight)
        velocity = plus(velocity, load_vector(particles.velocities, at), weight)
    gap = plus(spread(pull.target), totals(position), broadcast(-1.0))
    rate = minimum(pull.top_speed / sqrt(dot(gap, gap)), 1 / _HAND_LAG)
    excess = plus(totals(velocity), gap, -rate)
    mass = minimum(pull.strength * interval / sqrt(dot(excess, excess)), pull.mass)
    for at in range(pull.start, pull.stop, WIDTH):
        share = load(particles.grip, at) * load(particles.mobilities, at) * mass
        velocity = plus(load_vector(particles.velocities, at), excess, -share)
        store_vector(particles.velocities, at, velocity)


@inline
def clearances(walls: Doubles, rest: Doubles, shift: Point, padded: int) -> Floats:
    """(p, n): each vertex above each wall, at zero displacement.

    `walls` (p, 5) has rows of normal, height and friction.
    """
    heights = np.empty((len(walls), padded), np.float32)
    for wall in range(len(walls)):
        normal = point_at(walls, wall)
        for vertex in range(padded):
            place = plus(point_at(rest, min(vertex, len(rest) - 1)), shift, 1.0)
            heights[wall, vertex] = dot(normal, place) - walls[wall, 3]
    return heights


@inline
def collide(particles: Particles, walls: Doubles, heights: Floats, substep: float) -> None:
    """Stop each vertex at each wall, with Coulomb friction."""
    for wall in range(len(walls)):
        normal, friction = spread(point_at(walls, wall)), walls[wall, 4]
        for at in range(0, len(particles.grip), WIDTH):
            position = load_vector(particles.displacements, at)
            velocity = load_vector(particles.velocities, at)
            height, rising = (
                load(heights, (wall, at)) + dot(normal, position),
                dot(normal, velocity),
            )
            # A vertex found below the plane is lifted out, which gives it no speed.
            stop = maximum(-rising - maximum(height, 0.0) * (1 / substep), 0.0)
            movable = load(particles.mobilities, at) > 0
            if mask_bits(movable & ((stop > 0) | (height < 0))):
                stop, lift = where(movable, stop, 0), where(movable, maximum(-height, 0.0), 0)
                sliding = plus(velocity, normal, -rising)
                grip = minimum(stop * friction / sqrt(dot(sliding, sliding) + 1e-30), 1.0)
                velocity = plus(plus(velocity, normal, stop), sliding, -grip)
                store_vector(particles.velocities, at, velocity)
                store_vector(particles.displacements, at, plus(position, normal, lift))
