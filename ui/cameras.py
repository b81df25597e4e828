"""A view's cameras, made once: the picture, the cages and the hand each ask in every frame."""

from functools import lru_cache

import numpy as np

from ..scene import Orbit
from ..scene.view.orbit import Vector
from ..splats import Camera, Splats


@lru_cache(maxsize=4)
def camera_of(view: Orbit, pixels: tuple[int, int]) -> Camera:
    return view.camera(*pixels)


def local_camera_of(view: Orbit, pixels: tuple[int, int], splats: Splats) -> Camera:
    """In the frame of the splats' positions."""
    return _relative(camera_of(view, pixels), tuple(splats.origin.tolist()))


@lru_cache(maxsize=2)
def _relative(camera: Camera, origin: Vector) -> Camera:
    return camera.relative_to(np.array(origin))
