"""The part of a soft body that never changes: its cage, and the splats bound to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...physics import PRESETS, Bounds, Cage, ElasticSolver, bind, box_cage, upright_axes
from ...physics.sway import swing_seconds
from ...splats import Binding, JellysplatError, Splats
from ...splats.arrays import Doubles, Indices, Ints, Mask

KINDS = ("fitted", "box")
RESOLUTION_RANGE = (500, 20_000)
DEFAULT_RESOLUTION = 5000

_HANDLE_COUNT = 32
_FIRMNESS_RANGE = (0.2, 4.0)
_BOX_FIRMNESS = 0.5


@dataclass(frozen=True, eq=False)
class Anatomy:
    kind: str
    resolution: int
    """About how many tetrahedra a fitted cage has."""
    members: Indices
    """(n,): the bound splats."""
    up: Doubles
    size: float
    """The longest side of the members' bounds."""
    cage: Cage
    binding: Binding
    """One row for each of `members`."""
    firmness: float = 1
    """Multiplies the modulus, so that this cage sways as one of the default resolution does."""

    def __post_init__(self) -> None:
        if not np.isfinite(self.binding.weights).all():
            raise JellysplatError("a body's weights must be finite")
        if self.members.shape != self.binding.tet_of_splat.shape or (self.members < 0).any():
            raise JellysplatError("a body's binding does not match its splats")
        if self.up.shape != (3,) or not np.isclose(np.linalg.norm(self.up), 1):
            raise JellysplatError("a body's up must be a unit vector")
        if self.kind not in KINDS or not 0 < self.size < np.inf:
            raise JellysplatError("a body needs a known kind of cage and a positive size")
        if not _FIRMNESS_RANGE[0] <= self.firmness <= _FIRMNESS_RANGE[1]:
            raise JellysplatError("a body's firmness is out of range")

    @classmethod
    def build(
        cls, splats: Splats, members: ArrayLike, up: ArrayLike, kind: str, resolution: int
    ) -> "Anatomy":
        if kind not in KINDS:
            raise JellysplatError(f"a cage is {' or '.join(KINDS)}, not {kind!r}")
        if not RESOLUTION_RANGE[0] <= resolution <= RESOLUTION_RANGE[1]:
            low, high = RESOLUTION_RANGE
            raise JellysplatError(f"a cage has {low} to {high} tetrahedra, not {resolution}")
        members = np.arange(len(splats))[np.asarray(members)] if np.size(members) else np.arange(0)
        points = splats.positions.take(members, axis=0)
        bounds = Bounds.around(points, up)
        if kind == "box":
            cage, near = box_cage(bounds), np.zeros(len(members), np.int32)
        else:
            from ...physics.fitting import fit_cage  # Much of SciPy comes with it.

            cage, near = fit_cage(splats, members, bounds, resolution)
        binding = bind(cage, points, near=near)
        built = cls(kind, int(resolution), members, bounds.axes[2], bounds.size, cage, binding)
        if kind == "box":
            return replace(built, firmness=_BOX_FIRMNESS)
        if resolution == DEFAULT_RESOLUTION:
            return built
        # A coarse cage is fatter than what it holds, and its tetrahedra bend less readily.
        reference = cls.build(splats, members, up, kind, DEFAULT_RESOLUTION)
        firmness = np.clip(np.prod(built._swings() / reference._swings()), *_FIRMNESS_RANGE)
        return replace(built, firmness=float(firmness))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "kind": np.array(self.kind),
            "resolution": np.array(self.resolution),
            "members": self.members,
            "up": self.up,
            "size": np.array(self.size),
            "vertices": self.cage.vertices,
            "tets": self.cage.tets,
            "tet_of_member": self.binding.tet_of_splat,
            "weights": self.binding.weights,
            "firmness": np.array(self.firmness),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Anatomy":
        cage = Cage(arrays["vertices"], arrays["tets"])
        return cls(
            kind=str(arrays["kind"]),
            resolution=int(arrays["resolution"]),
            members=np.asarray(arrays["members"], np.int64),
            up=np.asarray(arrays["up"], np.float64),
            size=float(arrays["size"]),
            cage=cage,
            binding=Binding(
                cage.tets, arrays["tet_of_member"], arrays["weights"], len(cage.vertices)
            ),
            firmness=float(arrays["firmness"]),
        )

    def elastic_solver(self) -> ElasticSolver:
        """A new one, of jelly, pinned at the base."""
        return ElasticSolver(self.standard_cage, PRESETS["jelly"], pinned=self.base, heft=self.heft)

    @cached_property
    def standard_cage(self) -> Cage:
        """The cage scaled to make the body one metre long, which is what solvers are given."""
        return Cage(self.cage.vertices / self.size, self.cage.tets)

    @cached_property
    def base(self) -> Mask:
        """The vertices that are pinned to begin with: those of the lowest layer of cells."""
        if self.kind == "box":
            return np.zeros(len(self.cage.vertices), bool)
        heights = self.cage.vertices @ self.up
        layers = 1 if np.ptp(heights) > 3.5 * self.cell else 0  # A mat would be all pins.
        return heights < heights.min() + (layers + 0.5) * self.cell

    @cached_property
    def heft(self) -> Doubles | float:
        if self.kind == "box":
            return 1.0
        from ...physics.bracing import bracing

        return bracing(self.standard_cage, self.base, self.cell / self.size)

    @cached_property
    def cell(self) -> float:
        """The shortest edge."""
        return float(self._lengths(self.cage.edges).min())

    @cached_property
    def edges(self) -> Ints:
        """(e, 2): the lines worth drawing. A fitted cage is clearer without its diagonals."""
        edges = self.cage.surface_edges
        return edges if self.kind == "box" else edges[self._lengths(edges) < 1.2 * self.cell]

    @cached_property
    def handles(self) -> Indices:
        """Free vertices spread evenly over the surface, extremities first."""
        surface = np.unique(self.edges).astype(np.int64)
        candidates = surface[~self.base[surface]]
        if len(candidates) <= _HANDLE_COUNT:
            return candidates
        points = self.cage.vertices[candidates]
        gaps = np.linalg.norm(points - points.mean(axis=0), axis=1)
        chosen = []
        for _ in range(_HANDLE_COUNT):
            chosen.append(gaps.argmax())
            gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
        return candidates[chosen]

    def _swings(self) -> Doubles:
        """Seconds, to each of two sides. They go with one over the root of the modulus."""
        solver = self.elastic_solver()
        return np.array([swing_seconds(solver, side) for side in upright_axes(self.up)[:2]])

    def _lengths(self, edges: Ints) -> Doubles:
        ends = self.cage.vertices[edges]
        return np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
