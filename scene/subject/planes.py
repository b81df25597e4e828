"""Finds the flat surfaces among voxels."""

from typing import NamedTuple

import numpy as np

from ...splats.arrays import Doubles, Floats, Mask
from ..view.framing import distances, spread_sample
from .voxels import Voxels

ROUGHEST = 2
"""In voxels: the thickness of a surface that is too rough to measure."""
_SAMPLE_SIZE = 2500
_GUESSES = 96
_PATCH_SIZE = 24
_MOST_PLANES = 5
_SMALLEST_SHARE = 0.02
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)


class Plane(NamedTuple):
    """A plane in the frame of `Splats.positions`."""

    point: Doubles
    normal: Doubles
    """Unit length, towards the side where things stand."""

    def heights(self, points: Floats | Doubles) -> Doubles:
        return points @ self.normal - self.point @ self.normal

    def flipped(self) -> "Plane":
        return Plane(self.point, -self.normal)

    def matches(self, other: "Plane", tolerance: float) -> bool:
        return bool(
            self.normal @ other.normal > 0.99 and abs(other.heights(self.point)) < tolerance
        )

    def holds(self, voxels: Voxels) -> Mask:
        """Which voxels lie in the plane."""
        return np.abs(self.heights(voxels.points)) < voxels.size

    def surrounds(self, voxels: Voxels, points: Doubles) -> bool:
        """Whether the surface reaches beyond `points` on most sides, and along every axis."""
        surface = voxels.points[self.holds(voxels)]
        if not len(surface) or not len(points):
            return False
        directions = self._compass()
        rim = np.quantile(surface @ directions, 0.98, axis=0)
        footprint = np.quantile(points @ directions, 0.9, axis=0)
        beyond = rim > footprint + 1.5 * voxels.size
        return bool(beyond.mean() > 0.6 and beyond.reshape(2, -1).any(axis=0).all())

    def borders(self, voxels: Voxels, points: Doubles) -> bool:
        """Whether there is surface just beside `points` in many directions, not only far off."""
        surface = voxels.points[self.holds(voxels)]
        few = points[spread_sample(len(points), 64)]
        gaps = distances(surface[:, None], few).min(axis=1) / voxels.size
        beside = surface[(gaps > 3) & (gaps < 7)] - few.mean(axis=0)
        return len(np.unique((beside @ self._compass()).argmax(axis=1))) > 0.4 * len(_ANGLES)

    def _compass(self) -> Doubles:
        """(3, k) directions all round, in the plane."""
        return np.linalg.svd(self.normal[None])[2][1:].T @ [np.cos(_ANGLES), np.sin(_ANGLES)]


class Slab(NamedTuple):
    """A captured surface, which is never quite flat."""

    plane: Plane
    thickness: float
    """The height over the plane at which its roughness ends."""

    def refined(self, voxels: Voxels) -> "Slab":
        """Measured again on other voxels, unless they show it less sharply."""
        again = settle(self.plane, voxels)
        return again if again.thickness <= self.thickness else self


def find_planes(voxels: Voxels, up: Doubles) -> list[Plane]:
    """The largest flat surfaces, largest first, each facing the side of `up`.

    Guesses come from small patches and are refined all at once. A guess scores by its area and
    by how it stands out, so that a slice or a cap of a curved body scores nothing.
    """
    centre = voxels.window.centre
    sample = spread_sample(len(voxels.points), _SAMPLE_SIZE)
    points = (voxels.points[sample] - centre) / voxels.size
    if len(points) < 2 * _PATCH_SIZE:
        return []
    weights = voxels.weights[sample] / voxels.weights[sample].mean()
    patches = points[spread_sample(len(points), _GUESSES)]
    squared = np.sum(points**2, axis=1) - 2 * patches @ points.T
    members = squared <= np.partition(squared, _PATCH_SIZE, axis=1)[:, _PATCH_SIZE, None]
    means, normals, heights = _fit(points, members)
    for tolerance in (1.5, 1.2, 1, 0.8):
        means, normals, heights = _fit(points, (np.abs(heights) < tolerance) * weights)
    within = np.abs(heights) < 1
    votes = within * _stands_out(heights, weights)[:, None]
    planes, unclaimed = [], np.ones(len(points))
    for _ in range(_MOST_PLANES):
        scores = votes @ unclaimed
        best = scores.argmax()
        if scores[best] < max(_SMALLEST_SHARE * len(points), _PATCH_SIZE):
            break
        unclaimed[within[best]] = 0
        plane = Plane(centre + means[best] * voxels.size, normals[best])
        planes.append(plane if plane.normal @ up >= 0 else plane.flipped())
    return planes


def _stands_out(heights: Doubles, weights: Doubles) -> Doubles:
    """For each row, from 0 to 1: how much denser the plane is than the fuller side of it."""
    core = (np.abs(heights) < 0.5) @ weights
    sides = [(np.abs(heights - side) < 1) @ weights / 2 for side in (-2, 2)]
    contrast = (core - np.maximum(*sides) - 2.5 * np.sqrt(core)) / (core + 1)
    return np.where(contrast > 0.15, contrast, 0)


def settle(plane: Plane, voxels: Voxels) -> Slab:
    """The plane fitted again, in a band that shrinks to the roughness of its splats."""
    centres = voxels.samples[spread_sample(len(voxels.samples), 4 * _SAMPLE_SIZE)]
    points = (centres - plane.point) / voxels.size
    mean, normal, gaps, band = np.zeros(3), plane.normal, np.abs(points @ plane.normal), ROUGHEST
    for _ in range(5):
        near = np.flatnonzero(gaps < band)
        if np.count_nonzero(gaps < 0.7 * band) < _PATCH_SIZE:
            break
        (mean,), (normal,), _ = _fit(points[near], gaps[None, near] < 0.7 * band)
        gaps = np.abs((points - mean) @ normal)
        # Three standard deviations, judged by the nearest third: the rest may be things on it.
        band = float(np.clip(7 * np.quantile(gaps[near], 1 / 3), 0.02, ROUGHEST))
    if abs(normal @ plane.normal) < 0.97:
        return Slab(plane, ROUGHEST * voxels.size)
    normal = normal * np.sign(normal @ plane.normal)
    return Slab(Plane(plane.point + mean * voxels.size, normal), band * voxels.size)


def _fit(points: Doubles, members: Mask | Doubles) -> tuple[Doubles, Doubles, Doubles]:
    """A least-squares plane for each row of `members`: means, normals and all points' heights."""
    weights = members / (members.sum(axis=1, keepdims=True) + 1e-12)
    means = weights @ points
    products = (points[:, :, None] * points[:, None]).reshape(-1, 9)
    covariances = (weights @ products).reshape(-1, 3, 3) - means[:, :, None] * means[:, None]
    normals = np.linalg.eigh(covariances)[1][:, :, 0]
    return means, normals, normals @ points.T - np.sum(normals * means, axis=1)[:, None]
