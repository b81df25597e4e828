"""The built-in scene: a toy rabbit on a rug."""

import numpy as np

from ...splats import Splats
from ...splats.arrays import Mask


def toy_scene() -> tuple[Splats, Mask]:
    """The scene, with -Y up and the toy facing -Z, and the mask of the toy's splats."""
    points = np.random.default_rng(0).normal(size=(100_000, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    sh = points[:, None].copy()
    points[:40_000] = points[:40_000] * 0.5 + (0, -0.5, 0)
    points[40_000:60_000] = points[40_000:60_000] * 0.36 + (0, -1.2, 0)
    points[60_000:67_000] = points[60_000:67_000] * (0.1, 0.4, 0.08) + (0.18, -1.85, 0)
    points[67_000:74_000] = points[67_000:74_000] * (0.1, 0.4, 0.08) + (-0.18, -1.85, 0)
    points[74_000:] *= (1.2, 0, 1.2)
    count = len(points)
    splats = Splats(
        points.astype(np.float32),
        np.full((count, 3), 0.008, np.float32),
        np.tile(np.float32([1, 0, 0, 0]), (count, 1)),
        np.full(count, 0.9, np.float32),
        sh.astype(np.float32),
        up=(0, -1, 0),
    )
    return splats, np.arange(count) < 74_000
