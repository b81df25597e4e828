"""Turns a capture, which is a leaky shell with no underside, into one solid set of voxels.

Grids are indexed along the axes of `Bounds`, so the last index goes up.
"""

from itertools import product

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..splats.arrays import Doubles, Indices, Ints, Mask

_RAYS = [ray for ray in product((-1, 0, 1), (-1, 0, 1), (0, 1)) if any(ray)]
"""Sideways and upwards: a capture is open below."""
_LEAKS = 2
"""How many rays may escape from a voxel that is inside."""
_SPECK = 5e-4
"""A detached piece with less than this share of the samples gets no cells."""
_MOST_PIECES = 200


def solid_voxels(samples: Doubles, shape: tuple[int, ...]) -> Mask:
    """A face-connected solid round `samples` (n, 3), which are in voxel units."""
    hits = voxel_indices(samples, shape)
    shell = np.zeros(shape, bool)
    shell.put(hits, True)
    pieces = labelled(shell | _enclosed(shell))
    weights = np.bincount(pieces.ravel()[hits])
    largest = np.argsort(-weights, kind="stable")[:_MOST_PIECES]
    kept = weights[largest] >= min(_SPECK * len(hits), weights.max())
    return _tied_together(pieces, largest[kept])


def voxel_indices(points: Doubles, shape: tuple[int, ...]) -> Indices:
    """The flat index of the voxel nearest to each of `points` (n, 3), in voxel units."""
    places = np.clip(points.T, 0, max(shape), order="C").astype(np.int64)
    return np.asarray(np.ravel_multi_index(tuple(places), shape, mode="clip"))


def labelled(voxels: Mask, neighbourhood: Mask | None = None) -> Ints:
    """Connected pieces numbered from 1; by default, voxels connect through their faces."""
    pieces = np.empty(voxels.shape, np.int32)
    ndimage.label(voxels, neighbourhood, output=pieces)
    return pieces


def _enclosed(shell: Mask) -> Mask:
    """The voxels from which nearly every ray meets the shell."""
    escapes = np.zeros(shell.shape, np.uint8)
    for ray in _RAYS:
        blocked, stride = shell.copy(), 1
        # Each pass doubles the distance that has been looked along the ray.
        while stride < max(shell.shape):
            here = tuple(_overlap(-stride * step) for step in ray)
            ahead = tuple(_overlap(stride * step) for step in ray)
            blocked[here] |= blocked[ahead].copy()
            stride *= 2
        escapes += ~blocked
    return escapes <= _LEAKS


def _overlap(offset: int) -> slice:
    return slice(offset, None) if offset >= 0 else slice(None, offset)


def _tied_together(pieces: Ints, labels: Indices) -> Mask:
    """The pieces named in `labels`, joined by the shortest threads that make them one."""
    solid = np.isin(pieces, labels)
    loose = np.argwhere(solid & ~ndimage.binary_erosion(solid))
    owners, label = pieces[tuple(loose.T)], labels[0]
    gaps, anchors = np.full(len(loose), np.inf), np.zeros_like(loose)
    # Prim's algorithm: the loose piece nearest to those already joined is the next to join.
    while (others := owners != label).any():
        latest = loose[~others]
        loose, owners, gaps, anchors = (a[others] for a in (loose, owners, gaps, anchors))
        distances, nearest = np.atleast_1d(*KDTree(latest).query(loose))
        closer = distances < gaps
        gaps[closer], anchors[closer] = distances[closer], latest[nearest[closer]]
        best = gaps.argmin()
        solid[tuple(_thread(loose[best], anchors[best]).T)] = True
        label = owners[best]
    return solid


def _thread(start: Indices, end: Indices) -> Indices:
    """Voxels from `start` to `end`, each sharing a face with the next."""
    lengths = np.abs(end - start)
    axes = np.repeat(np.arange(3), lengths)
    times = np.concatenate([(np.arange(length) + 0.5) / length for length in lengths])
    steps = np.diag(np.sign(end - start))[axes[np.argsort(times, kind="stable")]]
    return start + np.cumsum(steps, axis=0)
