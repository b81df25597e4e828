"""Smooth parametric shapes, and an even cover of discs for them. Y is up and +Z is the front."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...splats.arrays import Doubles, Mask

Vector = tuple[float, float, float]

_SURVEY_ROWS, _SURVEY_COLUMNS = 48, 32
_NUDGE = 1e-5


class Discs(NamedTuple):
    """Discs that lie in a surface."""

    positions: Doubles
    normals: Doubles
    unit_points: Doubles
    """(n, 3) where each disc is on the unit sphere that was moulded into the shape."""


@dataclass(frozen=True)
class Blob:
    """A sphere, moulded in the order of these fields."""

    radii: Vector
    centre: Vector | Doubles
    taper: float = 0
    """How much wider the top is than the middle; negative for a pear."""
    mould: Callable[[Doubles], Doubles] | None = None
    """Any further change of shape, before the blob is turned and moved."""
    degrees: Vector = (0, 0, 0)
    """Turns about X, then Z, then Y, given in the order x, y, z."""

    def place(self, unit_points: Doubles) -> Doubles:
        """Where points (..., 3) of the unit sphere end up."""
        points = unit_points * self.radii
        points[..., ::2] *= 1 + self.taper * unit_points[..., 1:2]
        if self.mould:
            points = self.mould(points)
        return points @ turn(self.degrees).T + self.centre

    def towards(self, x: float, y: float, z: float, depth: float = 0) -> Doubles:
        """The point of the surface in a direction of the unit sphere, or `depth` under it."""
        sunk = 1 - depth / max(self.radii)
        return self.place(np.array([x, y, z]) * sunk / math.hypot(x, y, z))

    def buries(self, points: Doubles, depth: float) -> Mask:
        """Which points lie more than about `depth` inside. A moulded blob buries nothing."""
        if self.mould or min(self.radii) <= depth:
            return np.zeros(len(points), bool)
        shrunk = turn(self.degrees) / (np.array(self.radii) - depth)
        x, y, z = shrunk.T @ (points - self.centre).T
        return x * x + z * z < (1 - y * y) * (1 + self.taper * y) ** 2

    def discs(self, spacing: float) -> Discs:
        """Rings of discs from pole to pole, about `spacing` apart in both directions."""
        latitudes, longitudes = self._even_angles(spacing)
        unit_points = _on_sphere(latitudes, longitudes)
        positions = self.place(unit_points)
        north = self.place(_on_sphere(latitudes + _NUDGE, longitudes)) - positions
        east = self.place(_on_sphere(latitudes, longitudes + _NUDGE)) - positions
        normals = unit(np.cross(east, north))
        return Discs(positions, normals, unit_points)

    def _even_angles(self, spacing: float) -> tuple[Doubles, Doubles]:
        """Measures the surface on a coarse grid, then walks it in steps of equal length."""
        rows = np.linspace(-math.pi / 2, math.pi / 2, _SURVEY_ROWS + 1)
        columns = np.linspace(0, math.tau, _SURVEY_COLUMNS + 1)
        row_gaps = _gaps(self.place(_on_sphere(rows[:, None], columns)), axis=0).max(axis=1)
        rings = np.interp(_walk(row_gaps, spacing), np.arange(len(rows)), rows)
        column_gaps = _gaps(self.place(_on_sphere(rings[:, None], columns)), axis=1)
        ring, column = np.divmod(_walk(column_gaps.ravel(), spacing), _SURVEY_COLUMNS)
        return rings[ring.astype(int)], column * math.tau / _SURVEY_COLUMNS


def turn(degrees: Vector) -> Doubles:
    """The rotation matrix of a pitch about X, then a roll about Z, then a yaw about Y."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    pitch = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    roll = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    yaw = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    return yaw @ roll @ pitch


def curl(points: Doubles, start: float, radius: float, degrees: float, axis: int = 2) -> Doubles:
    """Bends what lies above the height `start` round an arc, towards +`axis`; then straight on."""
    beyond = np.maximum(points[..., 1] - start, 0)
    angle = np.minimum(beyond / radius, math.radians(degrees))
    straight, arm = beyond - angle * radius, radius - points[..., axis]
    curled = points.copy()
    curled[..., 1] += arm * np.sin(angle) + straight * np.cos(angle) - beyond
    curled[..., axis] = radius - arm * np.cos(angle) + straight * np.sin(angle)
    return curled


def unit(vectors: ArrayLike) -> Doubles:
    """Vectors (..., 3) scaled to length one."""
    vectors = np.asarray(vectors)
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]


def _on_sphere(latitudes: Doubles, longitudes: Doubles) -> Doubles:
    """Longitude zero is at the back, where the seam between rings shows least."""
    across = -np.cos(latitudes)
    parts = across * np.sin(longitudes), np.sin(latitudes), across * np.cos(longitudes)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def _gaps(grid: Doubles, axis: int) -> Doubles:
    return np.linalg.norm(np.diff(grid, axis=axis), axis=-1)


def _walk(gaps: Doubles, step: float) -> Doubles:
    """The fractional indices met every `step` along a path whose corners are `gaps` apart."""
    distances = np.concatenate([[0], np.cumsum(gaps)])
    count = math.ceil(distances[-1] / step)
    stops = (np.arange(count) + 0.5) * distances[-1] / count
    return np.interp(stops, distances, np.arange(len(distances)))
