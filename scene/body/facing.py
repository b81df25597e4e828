"""A cage's vertices as a camera sees them. It runs each frame, where NumPy's calls would add up."""

import math

import numpy as np

from ...splats.arrays import Doubles, Floats, Mask
from ...splats.jit import kernel


def face_camera(
    vertices: Floats, maps: Floats, outward: Floats, of_box: Mask, eye: Doubles, axes: Doubles
) -> Floats:
    """(v, 4): right, down and forward from the eye, then how far the vertex faces it, 0 to 1.

    `outward` has the normals at rest, which `maps` (see `Pose`) turns unless it is empty.
    """
    seen = np.empty((len(vertices), 4), np.float32)
    if len(vertices):  # Until there is a body, the kernel is not compiled.
        _face_camera(vertices, maps, outward, of_box, eye, np.ascontiguousarray(axes), seen)
    return seen


def compile_facing() -> None:
    point, no_maps = np.zeros((1, 3), np.float32), np.zeros((0, 3, 4), np.float32)
    face_camera(point, no_maps, point, np.zeros(1, bool), np.zeros(3), np.eye(3))


@kernel
def _face_camera(
    vertices: Floats,
    maps: Floats,
    outward: Floats,
    of_box: Mask,
    eye: Doubles,
    axes: Doubles,
    seen: Floats,
) -> None:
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
        facing = min(max(0.4 - 2 * away / (math.sqrt(squared) + 1e-30), 0.0), 1.0)
        seen[vertex, 0], seen[vertex, 1], seen[vertex, 2] = right, down, forward
        seen[vertex, 3] = 1.0 if of_box[vertex] else facing
