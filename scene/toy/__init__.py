"""The built-in scene: a toy rabbit on a lawn. It needs NumPy alone, and is the same every time."""

import numpy as np

from ...splats import Splats
from ...splats.arrays import Floats, Mask
from .lawn import daisies, turf
from .lighting import Occluder, harmonics, shade, visibility
from .parts import coat
from .rabbit import rabbit
from .shapes import unit

_TO_FILE = np.array([-1, -1, -1], np.float32)
"""The model has Y up and captures have -Y up; X is mirrored to show its best side first."""
_DISC_SCALES = np.array([0.74, 0.74, 0.08], np.float32)
"""In spacings: wide enough to leave no gap between neighbours."""
_SMALLEST_SOLID = 0.045
"""Smaller parts neither bury others nor cast shadows."""


def toy_scene() -> tuple[Splats, Mask]:
    """The scene, with -Y up and the toy facing -Z, and the mask of the toy's splats."""
    parts = rabbit()
    solids = [part for part in parts if max(part.shape.radii) > _SMALLEST_SOLID]
    coats, occluders, toy_count = [], [], 0
    for part in parts:
        discs = part.shape.discs(part.spacing)
        coats.append(coat(part, discs, solids))
        first, toy_count = toy_count, toy_count + len(coats[-1].positions)
        if any(part is solid for solid in solids):
            occluders.append(Occluder.around(discs.positions, slice(first, toy_count)))
    coats += [coat(part, part.shape.discs(part.spacing), []) for part in daisies()] + [turf()]

    columns = (np.concatenate(column, dtype=np.float32) for column in zip(*coats, strict=True))
    positions, normals, paints, finishes = columns
    spacings, gloss, glow, opacities = finishes.T
    reaching = visibility(positions, normals, occluders)
    colours = shade(paints, normals, reaching, glow)
    splats = Splats(
        positions * _TO_FILE,
        spacings[:, None] * _DISC_SCALES,
        _facing(normals * _TO_FILE),
        opacities,
        harmonics(colours, normals, reaching, gloss, _TO_FILE),
        up=(0, -1, 0),
    )
    return splats, np.arange(len(splats)) < toy_count


def _facing(normals: Floats) -> Floats:
    """Quaternions that turn the Z axis to each normal or its opposite, whichever is nearer."""
    x, y, z = (normals * np.copysign(1, normals[:, 2:])).T
    return unit(np.stack([1 + z, -y, x, np.zeros_like(x)], axis=1)).astype(np.float32)
