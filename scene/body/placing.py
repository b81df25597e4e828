"""Two passes over a body's vertices. They run each frame, where NumPy's calls would add up."""

import numpy as np

from ...splats.arrays import Doubles, Floats
from ...splats.jit import kernel


def placed(positions: Doubles, rest: Doubles, rest_in_scene: Doubles, size: float) -> Floats:
    """A solver's positions in the scene's units; exactly `rest_in_scene` at rest."""
    vertices = np.empty(rest.shape, np.float32)
    _place(positions, rest, rest_in_scene, float(size), vertices)
    return vertices


@kernel
def _place(
    positions: Doubles, rest: Doubles, rest_in_scene: Doubles, size: float, vertices: Floats
) -> None:
    for vertex in range(len(rest)):
        for axis in range(3):
            moved = positions[vertex, axis] - rest[vertex, axis]
            vertices[vertex, axis] = rest_in_scene[vertex, axis] + moved * size


@kernel
def strays(positions: Doubles, before: Doubles, distance: float) -> bool:
    """Whether any vertex has moved by more than `distance` along an axis."""
    for vertex in range(len(positions)):
        for axis in range(3):
            if abs(positions[vertex, axis] - before[vertex, axis]) > distance:
                return True
    return False
