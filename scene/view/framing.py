"""Where the bulk of a capture is, whatever floaters lie far away. NumPy only, on a small sample."""

from typing import NamedTuple

import numpy as np

from ...splats import Splats
from ...splats.arrays import Doubles, Floats, Indices, Mask

_SAMPLE_SIZE = 4096
_SOLID_OPACITY = 0.2
_FEWEST_WITH_FLOATERS = 8
_GOLDEN_FRACTION = 0.6180339887498949


class Sphere(NamedTuple):
    """A ball in the frame of `Splats.positions`. The radius is positive."""

    centre: Doubles
    radius: float


def spread_sample(count: int, size: int) -> Indices:
    """At most `size` ascending indices below `count`, in step with no pattern in a file's order."""
    if count <= size:
        return np.arange(count)
    starts = np.arange(size + 1) * count // size
    offsets = np.arange(size) * _GOLDEN_FRACTION % 1 * np.diff(starts)
    return starts[:-1] + offsets.astype(np.int64)


def is_solid(opacities: Floats) -> Mask:
    """Which splats are surface and not haze. Never fewer than half of them."""
    solid = opacities >= _SOLID_OPACITY
    if 2 * np.count_nonzero(solid) >= len(solid):
        return solid
    return opacities >= np.median(opacities[spread_sample(len(solid), _SAMPLE_SIZE)])


def bulk_sphere(splats: Splats, among: Mask | None = None) -> Sphere:
    """The ball that holds the dense bulk of the splats, or of those in `among`."""
    if among is None:
        sample = spread_sample(len(splats), _SAMPLE_SIZE)
    else:
        sample = np.flatnonzero(among)
        sample = sample[spread_sample(len(sample), _SAMPLE_SIZE)]
    if not len(sample):
        return Sphere(np.zeros(3), 1.0)
    sample = sample[is_solid(splats.opacities[sample])]
    sample = sample[_in_bulk(splats.positions[sample].astype(np.float64))]
    points = splats.positions[sample].astype(np.float64)
    centre = np.quantile(points, [0.02, 0.98], axis=0).mean(axis=0)
    reach = 1.05 * np.quantile(distances(points, centre), 0.98)
    return Sphere(centre, float(reach + 2 * np.median(splats.scales[sample].max(axis=1))) or 1.0)


def enclosing(spheres: list[Sphere]) -> Sphere:
    """A ball that holds them all."""
    centres, radii = (np.array(field) for field in zip(*spheres, strict=True))
    low, high = (centres - radii[:, None]).min(axis=0), (centres + radii[:, None]).max(axis=0)
    centre = (low + high) / 2
    return Sphere(centre, float((distances(centres, centre) + radii).max()))


def distances(points: Floats | Doubles, centre: Floats | Doubles) -> Doubles:
    """From each of the points (..., 3) to the centre."""
    offsets = points - centre
    return np.sqrt(np.einsum("...i,...i", offsets, offsets))


def _in_bulk(points: Doubles) -> Mask:
    """Starts from the tightest quarter of the points, and grows while there is no wide gap."""
    if len(points) < _FEWEST_WITH_FLOATERS:
        return np.ones(len(points), bool)
    few = points[spread_sample(len(points), 128)]
    quarter_radii = np.quantile(distances(few[:, None], few), 0.25, axis=1)
    kept = distances(points, few[quarter_radii.argmin()]) <= 3 * quarter_radii.min()
    for _ in range(3):
        gaps = distances(points, points[kept].mean(axis=0))
        kept = gaps <= 3 * gaps[kept].mean()
    return kept
