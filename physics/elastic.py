"""Coupled tetrahedral elasticity."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..splats.arrays import Doubles
from ..splats.errors import JellysplatError
from .cage import Cage
from .exchange import fill_particles, read_particles
from .forces import MOST_STIFFENING, Blocks, add_forces
from .knots import Untangler
from .material import Material
from .rigid import spin_velocities
from .solver import STEP, Plane, Solver
from .substeps import Particles, Physics, Pull, Walls, advance

_STABILITY_MARGIN = 0.95
_MOST_SUBSTEPS = 1_000_000
_STIFFENING_MEMORY = 0.8
"""Substeps lengthen slowly: a length that changes in step with a vibration would pump it."""

_HAND_STRESS = 3.0
"""A hand's strength, in shear moduli over the cross-section of what it holds,"""
_HAND_WEIGHTS = 10.0
"""and besides in weights of the whole body,"""
_HARDEST = 4.0
"""but at most this many times the first, which is about what the material can bear."""

_NO_WALLS = Walls(np.zeros((0, 3)), np.zeros(0), np.zeros((0, 0), np.float32))


class ElasticSolver(Solver):
    """An elastic body, in SI units. It keeps its volume, and recovers from any tangle."""

    def __init__(
        self,
        cage: Cage,
        material: Material,
        *,
        gravity: ArrayLike = (0, 0, 0),
        pinned: ArrayLike | None = None,
        planes: Sequence[Plane] = (),
        heft: ArrayLike = 1,
    ) -> None:
        """`heft` multiplies each tetrahedron's stiffness and mass alike."""
        super().__init__(cage, pinned=pinned)
        self.material = material
        self.gravity = gravity
        self.planes = planes
        self.substeps = 0
        """How many the last step took."""
        self._tet_volumes = cage.volumes * np.asarray(heft)
        if self._tet_volumes.shape != cage.volumes.shape or not (self._tet_volumes > 0).all():
            raise JellysplatError("heft needs one positive number for each tetrahedron")
        # The stiffer a corner, the more of the mass it gets, which spares a fifth of the substeps.
        stiffness = np.square(cage.weight_gradients).sum(axis=2)
        split = stiffness / stiffness.sum(axis=1, keepdims=True)
        self._volumes = cage.vertex_sums(self._tet_volumes[:, None] * split)
        self._plain_volumes = cage.vertex_sums(cage.volumes[:, None] * split)
        self._volume = float(self._volumes.sum())
        self._shares = self._volumes / self._volume
        self._particles = Particles.zeros(len(cage.vertices))
        self._top_frequencies: dict[float, float] = {}
        self._substep, self._stiffening = 0.0, 1.0
        self._loaded_pins: tuple[bytes, float] | None = None
        self._free = True
        self._untangler = Untangler()

    @property
    def masses(self) -> Doubles:
        return self.material.density * self._volumes

    @property
    def recovering(self) -> bool:
        return self._untangler.busy

    def step(self) -> None:
        particles, rest, shift = self._particles, self.cage.vertices, np.empty(3)
        positions, velocities = (
            self.cage.checked(self.positions),
            self.cage.checked(self.velocities),
        )
        if not fill_particles(particles, rest, positions, velocities, self._shares, shift):
            raise JellysplatError("a solver's positions and velocities must be finite")
        self._load_pins()
        self._load_spin(positions, velocities)

        self._substep, self._stiffening, self.substeps, strain = advance(
            self._blocks,
            particles,
            self._physics(),
            self._pull(shift),
            self._walls(shift),
            self._substep,
            1 + _STIFFENING_MEMORY * (self._stiffening - 1),
        )
        motion = np.empty((2, *rest.shape))
        read_particles(particles, rest, positions, shift, motion)
        self.positions, self.velocities = motion[0], motion[1]
        self._untangler.after_step(self, strain, self._shares, self.planes)

    def _load_pins(self) -> None:
        key = self.pinned.tobytes(), self.material.density
        if key == self._loaded_pins:
            return
        self._loaded_pins, count = key, len(self.cage.vertices)
        mobilities = self._per_volume * (1 / self.material.density)
        self._particles.mobilities[:count] = np.where(self.pinned, 0, mobilities)
        self._free = not self.pinned.any()  # Pins leave no rigid motion for damping to spare.
        self._particles.shares[:count] = self._shares if self._free else 0

    def _load_spin(self, positions: Doubles, velocities: Doubles) -> None:
        # A hand steadies a body's turning, and a wreck's turning means nothing.
        steadied = self.hand is not None or self._stiffening >= MOST_STIFFENING
        if self._free and not steadied and self.material.damping > 0:
            spin = spin_velocities(positions, velocities, self._shares)
            self._particles.spin[:, : len(spin)] = spin.T
        else:
            self._particles.spin.fill(0)

    def _physics(self) -> Physics:
        material = self.material
        gravity = np.array(self.gravity, np.float64)
        if gravity.shape != (3,) or not math.isfinite(sum(gravity.tolist())):
            raise JellysplatError("gravity must be three finite numbers")
        if material.lame_ratio not in self._top_frequencies:
            self._top_frequencies[material.lame_ratio] = self._top_frequency(material.lame_ratio)
        top_frequency = self._top_frequencies[material.lame_ratio] * material.wave_speed
        substep = _STABILITY_MARGIN * 2 / top_frequency
        if substep * _MOST_SUBSTEPS < STEP:
            raise JellysplatError("the material is too stiff for the cage's thinnest tetrahedra")
        return Physics(
            float(material.shear),
            float(material.lame_ratio),
            float(material.damping),
            gravity,
            substep,
        )

    def _top_frequency(self, lame_ratio: float) -> float:
        """Of the fastest vibration at rest, in rad/s when shear waves move at 1 m/s."""
        from scipy.sparse.linalg import LinearOperator, eigsh

        scales = np.sqrt(self._per_volume)[:, None]
        small = 1e-3 / np.abs(self.cage.weight_gradients).max()

        def restoring(mode: Doubles) -> Doubles:
            moves = mode.reshape(-1, 3) * scales
            gain = small / np.abs(moves).max()
            probes, forces = np.zeros((2, len(moves), 4), np.float32)
            probes[:, :3] = moves * gain
            add_forces(self._blocks, float(lame_ratio), probes, forces)
            return (forces[:, :3] * scales).ravel() / -gain

        size = self.cage.vertices.size
        stiffness = LinearOperator((size, size), restoring, dtype=np.float64)  # pyright: ignore
        guess = np.random.default_rng(0).standard_normal(size)
        return math.sqrt(eigsh(stiffness, 1, v0=guess, tol=1e-2)[0][0])  # pyright: ignore

    def _pull(self, shift: Doubles) -> Pull:
        if (hand := self.hand) is None:
            return Pull(shift, 0.0, 0.0, 0.0)
        grip = self._particles.grip
        grip.fill(0)
        grip[hand.vertices] = hand.weights
        mobility = float(np.square(grip) @ self._particles.mobilities)
        held_volume = float(self._plain_volumes[hand.vertices].sum())
        weight = self.material.density * self._volume * math.hypot(*np.asarray(self.gravity))
        strength = _HAND_STRESS * self.material.shear * held_volume ** (2 / 3)
        return Pull(
            target=hand.target - hand.mean(self.cage.vertices) - shift,
            mass=1 / mobility if mobility > 0 else 0.0,
            strength=float(min(strength + _HAND_WEIGHTS * weight, _HARDEST * strength)),
            top_speed=self.material.wave_speed,
        )

    def _walls(self, shift: Doubles) -> Walls:
        if not self.planes:
            return _NO_WALLS
        normals = np.array([plane.normal for plane in self.planes], np.float64).reshape(-1, 3)
        heights = np.zeros((len(normals), len(self._particles.grip)), np.float32)
        for row, normal, plane in zip(heights, normals, self.planes, strict=True):
            row[: len(self.pinned)] = self.cage.vertices @ normal + (shift @ normal - plane.height)
        return Walls(normals, np.array([p.friction for p in self.planes], np.float64), heights)

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks.of(self.cage, self._tet_volumes)

    @cached_property
    def _per_volume(self) -> Doubles:
        """Zero for a vertex that no tetrahedron uses, which therefore stays still."""
        volumes = self._volumes
        return np.divide(1, volumes, out=np.zeros_like(volumes), where=volumes > 0)
