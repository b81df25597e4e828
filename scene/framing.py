"""Where the bulk of a capture is, whatever floaters lie far away."""

from typing import NamedTuple

import numpy as np

from ..splats import Splats
from ..splats.arrays import Doubles, Indices, Mask

_SAMPLE_SIZE = 8192
_GOLDEN_FRACTION = 0.6180339887498949


class Sphere(NamedTuple):
    """A ball in the frame of `Splats.positions`. The radius is positive."""

    centre: Doubles
    radius: float


def spread_sample(count: int, size: int) -> Indices:
    """At most `size` ascending indices below `count`, in step with no pattern in a file's order."""
    if count <= size:
        return np.arange(count)
    steps = np.arange(size)
    starts = np.arange(size + 1) * count // size
    return starts[:-1] + (steps * _GOLDEN_FRACTION % 1 * np.diff(starts)).astype(np.int64)


def bulk_sphere(splats: Splats, among: Mask | None = None) -> Sphere:
    """The ball that holds the dense bulk of the splats, or of those in `among`."""
    if among is None:
        sample = spread_sample(len(splats), _SAMPLE_SIZE)
    else:
        sample = np.flatnonzero(among)
        sample = sample[spread_sample(len(sample), _SAMPLE_SIZE)]
    if not len(sample):
        return Sphere(np.zeros(3), 1.0)
    points = splats.positions[sample].astype(np.float64)
    centre = np.quantile(points, [0.02, 0.98], axis=0).mean(axis=0)
    radius = np.quantile(np.linalg.norm(points - centre, axis=1), 0.95)
    return Sphere(centre, float(radius + 2 * np.median(splats.scales[sample].max(axis=1))) or 1.0)
