"""Between a solver's float64 rows and its kernels' float32 columns.

The columns hold displacements from rest less their common shift, which keeps float32 precise
however far the body flies.
"""

import math

import numpy as np

from ..splats.arrays import Doubles
from ..splats.jit import kernel
from .substeps import Particles


@kernel
def fill_particles(
    particles: Particles,
    rest: Doubles,
    positions: Doubles,
    velocities: Doubles,
    shares: Doubles,
    shift: Doubles,
) -> bool:
    """Also writes `shift` (3,), the mean displacement by `shares`. False if any is not finite."""
    total = 0.0
    for axis in range(3):
        mean = 0.0
        for vertex in range(len(rest)):
            mean += shares[vertex] * (positions[vertex, axis] - rest[vertex, axis])
        for vertex in range(len(rest)):
            moved = positions[vertex, axis] - rest[vertex, axis]
            particles.displacements[axis, vertex] = moved - mean
            particles.velocities[axis, vertex] = velocities[vertex, axis]
            total += particles.velocities[axis, vertex]
        shift[axis] = mean
        total += mean
    return math.isfinite(total)


@kernel
def read_particles(
    particles: Particles, rest: Doubles, before: Doubles, shift: Doubles, motion: Doubles
) -> None:
    """Write positions and velocities to `motion` (2, v, 3). What has not moved is not rounded."""
    for vertex in range(len(rest)):
        for axis in range(3):
            start = np.float32(before[vertex, axis] - rest[vertex, axis] - shift[axis])
            moved = particles.displacements[axis, vertex] - start
            motion[0, vertex, axis] = before[vertex, axis] + moved
            motion[1, vertex, axis] = particles.velocities[axis, vertex]
