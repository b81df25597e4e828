"""A cage's vertices as a camera sees them. It runs each frame, where NumPy's calls would add up."""

import math
from typing import NamedTuple

import numpy as np

from ...splats import Camera
from ...splats.arrays import Doubles, Floats, Mask
from ...splats.jit import kernel


class Surface(NamedTuple):
    """What never changes about each vertex."""

    outward: Floats
    """(v, 3) its normal at rest, away from its tetrahedra."""
    of_box: Mask
    opacities: Floats
    """(v,) of its lines, when it faces the camera."""


def face_camera(
    vertices: Floats, maps: Floats, surface: Surface, camera: Camera
) -> tuple[Floats, Floats]:
    """`CageView.line_ends` and `facing`. `maps` (see `Pose`) turns the normals, unless empty."""
    ends, facing = np.empty((len(vertices), 4), np.float32), np.empty(len(vertices), np.float32)
    if len(vertices):  # Until there is a body, the kernel is not compiled.
        axes = np.ascontiguousarray(camera.rotation)
        _face_camera(vertices, maps, surface, camera.position, axes, ends, facing)
    return ends, facing


def compile_facing() -> None:
    point, no_maps = np.zeros((1, 3), np.float32), np.zeros((0, 3, 4), np.float32)
    surface = Surface(point, np.zeros(1, bool), np.zeros(1, np.float32))
    face_camera(point, no_maps, surface, Camera.look_at((0, 0, 0), (0, 0, 1)))


@kernel
def _face_camera(
    vertices: Floats,
    maps: Floats,
    surface: Surface,
    eye: Doubles,
    axes: Doubles,
    ends: Floats,
    facing: Floats,
) -> None:
    outward, of_box, opacities = surface
    for vertex in range(len(vertices)):
        right = down = forward = away = squared = 0.0
        for axis in range(3):
            ray, normal = vertices[vertex, axis] - eye[axis], outward[vertex, axis]
            if len(maps):
                normal = 0.0
                for column in range(3):
                    normal += maps[vertex, axis, column] * outward[vertex, column]
            right, down = right + ray * axes[axis, 0], down + ray * axes[axis, 1]
            forward += ray * axes[axis, 2]
            away, squared = away + ray * normal, squared + ray * ray
        turned = min(max(0.4 - 2 * away / (math.sqrt(squared) + 1e-30), 0.0), 1.0)
        facing[vertex] = 1.0 if of_box[vertex] else turned
        ends[vertex, 0], ends[vertex, 1], ends[vertex, 2] = right, down, forward
        ends[vertex, 3] = facing[vertex] * opacities[vertex]
