"""How cages look, in the window and in clips alike. Colours are straight RGBA; sizes are points."""

import functools

import numpy as np

from ..splats import Camera
from ..splats.arrays import Floats, Mask
from .cages import Cages
from .moment import Moment

LINE_COLOUR = (0.25, 0.88, 1.0, 0.45)
LINE_WIDTH = 1.2
BOX_STRENGTH, FITTED_STRENGTH = 1.3, 0.3
"""Times the lines' opacity: a fitted cage has thousands of them."""

HANDLE_COLOUR = (1.0, 0.78, 0.2, 1.0)
HANDLE_OUTLINE_COLOUR = (0.25, 0.16, 0.0, 0.85)
HANDLE_OUTLINE_WIDTH = 1.5
BOX_HANDLE_RADIUS, FITTED_HANDLE_RADIUS = 7, 3.5
LEAST_HANDLE_OPACITY = 0.8
"""A handle shows where `seen_vertices` gives it at least this."""


def seen_vertices(moment: Moment, camera: Camera) -> Floats:
    """(v, 4) each vertex in camera space, and its opacity: a fitted cage's far side has none."""
    cages, pose = moment.shape.cages, moment.pose
    rays = moment.shape.vertices - (camera.position - moment.splats.origin).astype(np.float32)
    outward = _outward(cages)
    if pose is not None:
        outward = np.einsum("vij,vj->vi", pose.maps[:, :, :3], outward)
    distances = np.sqrt(np.einsum("vi,vi->v", rays, rays)) + np.float32(1e-30)
    facing = np.clip(0.4 - 2 * np.einsum("vi,vi->v", outward, rays) / distances, 0, 1)
    opacities = np.where(of_box(cages), 1, facing)
    return np.column_stack([rays @ camera.rotation.astype(np.float32), opacities])


@functools.lru_cache(maxsize=1)
def of_box(cages: Cages) -> Mask:
    """(v,) whether each vertex belongs to a box."""
    kinds = np.array([body.kind == "box" for body in cages.bodies], bool)
    return np.repeat(kinds, np.diff(cages.starts))


@functools.lru_cache(maxsize=1)
def _outward(cages: Cages) -> Floats:
    """(v, 3) unit normals at rest."""
    tets = cages.renumbered([body.cage.tets.ravel() for body in cages.bodies]).reshape(-1, 4)
    corners = cages.rest[tets].astype(np.float64)
    outward = np.zeros(cages.rest.shape)
    np.add.at(outward, tets, corners - corners.mean(axis=1, keepdims=True))
    outward /= np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-30)
    return outward.astype(np.float32)
