"""Generated captures in which every splat's object is known. They are modelled with +Z up."""

from typing import NamedTuple

import numpy as np
from jellysplat.splats import Splats
from scipy.spatial.transform import Rotation

UP = (0, 0, 1)


class Labelled(NamedTuple):
    splats: Splats
    labels: np.ndarray
    true_up: np.ndarray

    def scores(self, chosen, *names):
        """Precision and recall."""
        truth = np.isin(self.labels, names)
        hits = np.count_nonzero(chosen & truth)
        return hits / max(chosen.sum(), 1), hits / truth.sum()

    def splat_of(self, name, height_quantile=0.7):
        members = np.flatnonzero(self.labels == name)
        order = np.argsort(self.splats.positions[members] @ self.true_up)
        return int(members[order[int(height_quantile * (len(order) - 1))]])


def balls(positions, scale=0.01, opacity=0.9):
    """Round grey splats."""
    count = len(positions)
    return Splats(
        np.reshape(positions, (count, 3)),
        np.ones((count, 3)) * np.reshape(scale, (-1, 1)),
        np.tile([1, 0, 0, 0], (count, 1)),
        np.ones(count) * opacity,
        np.zeros((count, 1, 3)),
    )


class Builder:
    def __init__(self, seed=0, noise=0.002):
        self.random, self.noise, self.pieces = np.random.default_rng(seed), noise, []

    def add(self, name, points, opacities=(0.5, 1), scale=0.01):
        points = points + self.random.normal(0, self.noise, points.shape)
        count = len(points)
        opacities = self.random.uniform(*opacities, count)
        self.pieces.append((np.full(count, name), points, np.full(count, scale), opacities))
        return self

    def directions(self, count):
        points = self.random.normal(size=(count, 3))
        return points / np.linalg.norm(points, axis=1, keepdims=True)

    def ball(self, name, centre, radii, count=6000, **looks):
        points = self.directions(count) * radii + centre
        return self.add(name, points[points[:, 2] > 0], **looks)

    def sheet(self, name, centre, half_sizes, count=20_000):
        return self.add(name, self.random.uniform(-1, 1, (count, 3)) * half_sizes + centre)

    def box(self, name, base, half_sizes, count=6000):
        """Five faces: no camera sees the underside."""
        x, y, z = half_sizes
        faces = [(0, -1), (0, 1), (1, -1), (1, 1), (2, 1)]
        areas = np.array([y * z, y * z, x * z, x * z, x * y])
        for (axis, side), share in zip(faces, areas / areas.sum(), strict=True):
            points = self.random.uniform(-1, 1, (int(count * share), 3))
            points[:, axis] = side
            self.add(name, points * half_sizes + base + (0, 0, z))
        return self

    def snowman(self, name, base, size=1.0, count=9000):
        self.ball(name, np.add(base, (0, 0, 0.27 * size)), 0.3 * size, 2 * count // 3)
        return self.ball(name, np.add(base, (0, 0, 0.72 * size)), 0.2 * size, count // 3)

    def floaters(self, count=600, reach=3):
        points = self.random.uniform(-reach, reach, (count, 3))
        return self.add("floater", points, opacities=(0.02, 0.9), scale=0.03)

    def sky(self, count=15_000, radius=200):
        return self.ball("sky", (0, 0, 0), radius, 2 * count, scale=radius / 50)

    def build(self, tilt_degrees=0, unit=1.0):
        labels, points, scales, opacities = map(np.concatenate, zip(*self.pieces, strict=True))
        tilt = Rotation.from_rotvec(np.multiply((0.6, 0.8, 0), tilt_degrees), degrees=True)
        order = self.random.permutation(len(labels))
        points = (tilt.apply(points) + np.array([3, -2, 1])) * unit
        splats = balls(points, scales * unit, opacities).subset(order)
        return Labelled(splats, labels[order], tilt.apply(UP))


def desk(seed=0, **options):
    return Builder(seed, **options).sheet("desk", (0, 0, 0), (1.5, 1, 0))
