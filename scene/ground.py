"""The plane that things stand on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..splats import Splats
from ..splats.arrays import Doubles, Mask


class Plane(NamedTuple):
    """A plane in the frame of `Splats.positions`."""

    point: Doubles
    normal: Doubles
    """Unit length, towards the side where things stand."""


def find_ground(splats: Splats, up: ArrayLike, *, hidden: Mask | None = None) -> Plane | None:
    """The scene's floor or table top, if it has one. `up` need only be roughly right."""
    points = splats.positions if hidden is None else splats.positions[~hidden]
    if not len(points):
        return None
    normal = np.asarray(up, np.float64) / np.linalg.norm(np.asarray(up))
    return Plane(normal * np.quantile(points @ normal, 0.02), normal)
