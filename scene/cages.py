"""All of a scene's cages as one, and the shapes that they take."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..splats import Binding, JellysplatError, Pose
from ..splats.arrays import Floats, Indices
from .body import Body, joint_binding, joint_pose


class Cages:
    """Bodies concatenated. Apart from `shape`, it reads only what never changes in a body."""

    def __init__(self, bodies: tuple[Body, ...], splat_count: int) -> None:
        self.bodies = bodies
        self.splat_count = splat_count
        self.starts = np.cumsum([0, *(len(body.cage.vertices) for body in bodies)])
        """Where each body's vertices begin, and then their total."""
        self.rest = _joined([body.cage.vertices for body in bodies])

    @cached_property
    def binding(self) -> Binding | None:
        return joint_binding(self.bodies, self.splat_count) if self.bodies else None

    @cached_property
    def edges(self) -> Indices:
        """(e, 2) the vertices at the ends of each line that shows a cage."""
        return self.renumbered([body.edges.ravel() for body in self.bodies]).reshape(-1, 2)

    @cached_property
    def handles(self) -> Indices:
        """(h,) the vertices that can be dragged."""
        return self.renumbered([body.handles for body in self.bodies])

    def renumbered(self, vertices_by_body: list[np.ndarray]) -> Indices:
        """Each body's own vertex numbers, as they are numbered here."""
        shifted = [own + start for own, start in zip(vertices_by_body, self.starts, strict=False)]
        return np.concatenate([np.zeros(0, np.int64), *shifted])

    def owner_of(self, vertex: int) -> tuple[Body, int]:
        """The body that has this vertex, and its own number for it."""
        if not 0 <= vertex < len(self.rest):
            raise JellysplatError(f"the cages have no vertex {vertex}")
        index = int(np.searchsorted(self.starts, vertex, side="right")) - 1
        return self.bodies[index], int(vertex - self.starts[index])

    def shape(self) -> "Shape":
        """Where the bodies are now."""
        return Shape(self, _joined([body.positions for body in self.bodies]))


@dataclass(frozen=True, eq=False)
class Shape:
    """The cages at one instant."""

    cages: Cages
    vertices: Floats
    """(v, 3) relative to the splats' origin."""

    @cached_property
    def pose(self) -> Pose | None:
        """For a renderer; None at rest, when no splat needs deforming."""
        if self.vertices.data == self.cages.rest.data:  # It stops at the first difference.
            return None
        spans = pairwise(self.cages.starts.tolist())
        return joint_pose(self.cages.bodies, [self.vertices[start:stop] for start, stop in spans])

    def blended(self, other: "Shape", fraction: float) -> "Shape":
        """The shape `fraction` of the way to `other`; at either end, that very object."""
        if other is self or fraction >= 1:
            return other
        if fraction <= 0:
            return self
        vertices = self.vertices + fraction * (other.vertices - self.vertices)
        return Shape(self.cages, vertices.astype(np.float32, copy=False))


def _joined(vertices_by_body: list[np.ndarray]) -> Floats:
    if len(vertices_by_body) == 1:
        return np.asarray(vertices_by_body[0], np.float32)
    return np.concatenate([np.zeros((0, 3)), *vertices_by_body], dtype=np.float32)
