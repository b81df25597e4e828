"""Finds an object without the surface that it stands on."""

import numpy as np
from numpy.typing import ArrayLike

from ..splats import Splats
from ..splats.arrays import Mask
from .framing import bulk_sphere
from .ground import find_ground


def find_subject(splats: Splats, up: ArrayLike, *, hidden: Mask | None = None) -> Mask:
    """The splats of the scene's main object. Empty only if no splat is shown."""
    shown = np.ones(len(splats), bool) if hidden is None else ~hidden
    centre, radius = bulk_sphere(splats, shown)
    subject = shown & (np.linalg.norm(splats.positions - centre, axis=1) < 1.2 * radius)
    if ground := find_ground(splats, up, hidden=hidden):
        above = subject & ((splats.positions - ground.point) @ ground.normal > 0.03 * radius)
        return above if above.any() else subject
    return subject


def object_at(splats: Splats, splat: int, up: ArrayLike, *, hidden: Mask | None = None) -> Mask:
    """The splats of the object that `splat` (from `pick`) belongs to."""
    subject = find_subject(splats, up, hidden=hidden)
    return subject if subject[splat] else ~subject
