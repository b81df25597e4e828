"""Coupled tetrahedral elasticity."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..splats.arrays import Doubles
from ..splats.errors import JellysplatError
from .cage import Cage
from .clusters import Clusters
from .contacts import Hold
from .forces import MOST_STIFFENING, add_forces
from .knots import Strain, Untangler
from .material import Material
from .particles import Particles, Rows
from .solver import STEP, Hand, Plane, Solver
from .substeps import Physics, advance

_STABILITY_MARGIN = 0.95
_MOST_SUBSTEPS = 1_000_000
_STIFFENING_MEMORY = 0.8
"""Substeps lengthen slowly: a length that changes in step with a vibration would pump it."""

_NO_WALLS = np.zeros((0, 5))
_NO_HAND = Hand(np.zeros(0, np.int64), np.zeros(0), np.zeros(3))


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
        self._pace = 0.0, 1.0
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
        cage, (substep, stiffening) = self.cage, self._pace
        positions, velocities = cage.checked(self.positions), cage.checked(self.velocities)
        self._load_pins()
        physics, motion = self._physics(), np.empty((2, *positions.shape))
        self._pace, self.substeps, *strain = advance(
            self._blocks,
            self._particles,
            Rows(cage.vertices, positions, velocities, self._shares),
            physics,
            self._hold(physics),
            self._walls(),
            (substep, 1 + _STIFFENING_MEMORY * (stiffening - 1)),
            motion,
        )
        self.positions, self.velocities = motion[0], motion[1]
        self._untangler.after_step(self, Strain(*strain), self._shares, self.planes)

    def _load_pins(self) -> None:
        self.pinned = np.asarray(self.pinned, bool)
        key = self.pinned.tobytes(), self.material.density
        if key == self._loaded_pins:
            return
        self._loaded_pins, count = key, len(self.cage.vertices)
        mobilities = self._per_volume * (1 / self.material.density)
        self._particles.mobilities[:count] = np.where(self.pinned, 0, mobilities)
        self._free = not self.pinned.any()  # Pins leave no rigid motion for damping to spare.
        self._particles.shares[:count] = self._shares if self._free else 0
        self._blocks = self._clusters.blocks(~self.pinned)

    def _physics(self) -> Physics:
        material, gravity = self.material, np.asarray(self.gravity, np.float64)
        if gravity.shape != (3,) or not math.isfinite(sum(gravity.tolist())):
            raise JellysplatError("gravity must be three finite numbers")
        x, y, z = gravity.tolist()
        if material.lame_ratio not in self._top_frequencies:
            self._top_frequencies[material.lame_ratio] = self._top_frequency(material.lame_ratio)
        top_frequency = self._top_frequencies[material.lame_ratio] * material.wave_speed
        substep = _STABILITY_MARGIN * 2 / top_frequency
        if substep * _MOST_SUBSTEPS < STEP:
            raise JellysplatError("the material is too stiff for the cage's thinnest tetrahedra")
        # A hand steadies a body's turning, and a wreck's turning means nothing.
        steadied = self.hand is not None or self._pace[1] >= MOST_STIFFENING
        return Physics(
            float(material.shear),
            float(material.lame_ratio),
            float(material.damping),
            bool(self._free and not steadied and material.damping > 0),
            (x, y, z),
            substep,
        )

    def _top_frequency(self, lame_ratio: float) -> float:
        """Of the fastest vibration at rest, in rad/s when shear waves move at 1 m/s."""
        from scipy.sparse.linalg import LinearOperator, eigsh

        blocks = self._clusters.blocks(np.ones(len(self.pinned), bool))
        scales = np.sqrt(self._per_volume)[:, None]
        small = 1e-3 / np.abs(self.cage.weight_gradients).max()

        def restoring(mode: Doubles) -> Doubles:
            moves = mode.reshape(-1, 3) * scales
            gain = small / np.abs(moves).max()
            probes, forces = np.zeros((2, len(moves), 4), np.float32)
            probes[:, :3] = moves * gain
            add_forces(blocks, float(lame_ratio), probes, forces)
            return (forces[:, :3] * scales).ravel() / -gain

        size = self.cage.vertices.size
        stiffness = LinearOperator((size, size), restoring, dtype=np.float64)  # pyright: ignore
        guess = np.random.default_rng(0).standard_normal(size)
        return math.sqrt(eigsh(stiffness, 1, v0=guess, tol=1e-2)[0][0])  # pyright: ignore

    def _hold(self, physics: Physics) -> Hold:
        hand = self.hand or _NO_HAND
        held = np.asarray(hand.vertices)
        vertices = np.ascontiguousarray(held.nonzero()[0] if held.dtype == bool else held, np.int64)
        weights, target = (np.ascontiguousarray(part, np.float64) for part in hand[1:])
        if vertices.shape != weights.shape or target.shape != (3,):
            raise JellysplatError("a hand needs a weight for each vertex, and a target point")
        body_weight = self.material.density * self._volume * math.hypot(*physics.gravity)
        speed = self.material.wave_speed
        return Hold(vertices, weights, target, self._plain_volumes, body_weight, speed)

    def _walls(self) -> Doubles:
        if not self.planes:
            return _NO_WALLS
        rows = [(*np.ravel(normal), height, friction) for normal, height, friction in self.planes]
        return np.array(rows, np.float64).reshape(len(rows), 5)

    @cached_property
    def _clusters(self) -> Clusters:
        return Clusters.of(self.cage, self._tet_volumes)

    @cached_property
    def _per_volume(self) -> Doubles:
        """Zero for a vertex that no tetrahedron uses, which therefore stays still."""
        volumes = self._volumes
        return np.divide(1, volumes, out=np.zeros_like(volumes), where=volumes > 0)
