"""How a cage looks, in the window and in clips alike. Colours are straight RGBA, from 0 to 1."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..splats import Camera
from ..splats.arrays import Floats, Mask
from .body.facing import Surface, face_camera
from .cages import Cages, Shape

LINE_COLOUR = (0.25, 0.88, 1.0)
HANDLE_COLOUR = (1.0, 0.78, 0.2, 1.0)
HANDLE_OUTLINE_COLOUR = (0.25, 0.16, 0.0, 0.85)

# Lengths are in points, of which a window's picture is about 800 high.
LINE_WIDTH = 1.2
HANDLE_OUTLINE_WIDTH = 1.5
BOX_HANDLE_RADIUS, FITTED_HANDLE_RADIUS = 7, 3.5
BOX_LINE_OPACITY, FITTED_LINE_OPACITY = 0.6, 0.14
"""A fitted cage has thousands of lines, which would drown the subject."""
HANDLE_FACING = 0.8
"""A handle shows where `CageView.facing` is at least this."""

_NO_MAPS = np.zeros((0, 3, 4), np.float32)


@dataclass(frozen=True, eq=False)
class CageView:
    """The cages' vertices as a camera sees them."""

    line_ends: Floats
    """(v, 4) right, down and forward from the camera, and the opacity of lines that end there."""
    facing: Floats
    """(v,) from 1 on the near side of a fitted cage to 0 on its far side; 1 all over a box."""
    of_box: Mask

    @classmethod
    def of(cls, shape: Shape, camera: Camera) -> "CageView":
        """`camera` is relative to the splats' origin."""
        surface = _at_rest(shape.cages)
        maps = _NO_MAPS if shape.pose is None else shape.pose.maps
        return cls(*face_camera(shape.vertices, maps, surface, camera), surface.of_box)

    @property
    def points(self) -> Floats:
        return self.line_ends[:, :3]


@lru_cache(maxsize=1)
def _at_rest(cages: Cages) -> Surface:
    tets = cages.renumbered([body.cage.tets.ravel() for body in cages.bodies]).reshape(-1, 4)
    corners = cages.rest[tets].astype(np.float64)
    outward = np.zeros(cages.rest.shape)
    np.add.at(outward, tets, corners - corners.mean(axis=1, keepdims=True))
    outward /= np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-30)
    boxes = np.array([body.kind == "box" for body in cages.bodies], bool)
    of_box = np.repeat(boxes, np.diff(cages.starts))
    opacities = np.where(of_box, BOX_LINE_OPACITY, FITTED_LINE_OPACITY)
    return Surface(outward.astype(np.float32), of_box, opacities.astype(np.float32))
