"""A camera that circles a target, as people steer one."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...splats import Camera, JellysplatError
from ...splats.arrays import Doubles

Vector = tuple[float, float, float]

AXES: dict[str, Vector] = {
    "+x": (1, 0, 0),
    "-x": (-1, 0, 0),
    "+y": (0, 1, 0),
    "-y": (0, -1, 0),
    "+z": (0, 0, 1),
    "-z": (0, 0, -1),
}
DEFAULT_UP = AXES["-y"]

_STEEPEST_PITCH = 89.0
_FRAMING_MARGIN = 1.2


def vector(values: ArrayLike, name: str = "a point") -> Vector:
    """Three finite numbers, as a tuple that compares and serialises plainly."""
    array = np.asarray(values, np.float64)
    if array.shape != (3,) or not all(map(math.isfinite, array.tolist())):
        raise JellysplatError(f"{name} must be three finite numbers")
    x, y, z = array.tolist()
    return x, y, z


def up_direction(up: str | ArrayLike) -> Vector:
    """A unit vector, from any vector or from an axis's name such as "-y" or "Z"."""
    if isinstance(up, str):
        name = up.lower().rjust(2, "+")
        if name not in AXES:
            raise JellysplatError(f"up must be one of {', '.join(AXES)}, not {up!r}")
        return AXES[name]
    direction = np.array(vector(up, "up"))
    if not direction.any():
        raise JellysplatError("up must not be zero")
    length = np.linalg.norm(direction)
    # Dividing again would change the last digits of a direction that was saved.
    return vector(direction if math.isclose(length, 1) else direction / length)


@dataclass(frozen=True)
class Orbit:
    """A view of `target`, in the file's coordinates. Angles are in degrees.

    It is a value: each method returns a new view, and equal views give the same picture.
    """

    target: Vector
    distance: float
    up: Vector = DEFAULT_UP
    yaw: float = 25
    pitch: float = 15
    """Positive looks down on the target."""
    roll: float = 0
    """Only a loaded camera has any; orbiting levels it."""
    fov: float = 40
    """Across the picture's shorter side."""

    def __post_init__(self) -> None:
        numbers = (*self.target, *self.up, self.distance, self.yaw, self.pitch, self.roll)
        if not (all(map(math.isfinite, numbers)) and self.distance > 0 and 0 < self.fov < 180):
            raise JellysplatError("a view needs finite numbers, a distance and a fov under 180")
        object.__setattr__(self, "target", tuple(self.target))
        object.__setattr__(self, "up", tuple(self.up))

    @property
    def rotation(self) -> Doubles:
        """(3, 3); its columns are the camera's right, down and forward axes."""
        return _level_axes(self.up) @ _turn(self.yaw, self.pitch, self.roll)

    @property
    def position(self) -> Doubles:
        return np.array(self.target) - self.distance * self.rotation[:, 2]

    def camera(self, width: int, height: int) -> Camera:
        """The camera for a picture of this size."""
        focal = min(width, height) / 2 / math.tan(math.radians(self.fov) / 2)
        return Camera(self.position, self.rotation, focal, focal, width, height)

    def orbited(self, yaw: float, pitch: float = 0) -> Self:
        """Moved round the target: to the right by `yaw`, and upwards by `pitch`."""
        pitch = min(max(self.pitch + pitch, -_STEEPEST_PITCH), _STEEPEST_PITCH)
        return replace(self, yaw=self.yaw + yaw, pitch=pitch, roll=0)

    def panned(self, right: float, down: float) -> Self:
        """With the picture dragged by these fractions of its shorter side."""
        span = 2 * self.distance * math.tan(math.radians(self.fov) / 2)
        return self._moved(self.rotation @ (-right * span, -down * span, 0))

    def zoomed(self, factor: float) -> Self:
        """At `factor` times the distance."""
        return replace(self, distance=min(max(self.distance * factor, 1e-12), 1e12))

    def flown(self, right: float, up: float, forward: float) -> Self:
        """Moved with its target, by these multiples of the distance."""
        step = self.rotation @ (right, 0, forward) + up * np.array(self.up)
        return self._moved(step * self.distance)

    def focused(self, point: ArrayLike) -> Self:
        """Turned, where it stands, to circle `point`."""
        offset = np.asarray(point, np.float64) - self.position
        return self._facing(point, offset) if offset.any() else self

    def framed(self, centre: ArrayLike, radius: float) -> Self:
        """From the same side, with this ball filling the view."""
        distance = _FRAMING_MARGIN * radius / math.sin(math.radians(self.fov) / 2)
        return replace(self, target=vector(centre), distance=distance)

    def with_up(self, up: Vector) -> Self:
        """From the same side and height in a world with another up direction."""
        forward = _level_axes(up).T @ self.rotation[:, 2]
        return replace(self, up=up, yaw=_yaw_of(forward), roll=0)

    def through(self, camera: Camera) -> Self:
        """What `camera` sees, circling the point on its axis nearest to the old target."""
        forward = camera.rotation[:, 2] / np.linalg.norm(camera.rotation[:, 2])
        depth = float((self.target - camera.position) @ forward)
        offset = forward * (depth if depth > 0.01 * self.distance else self.distance)
        level = self._facing(camera.position + offset, offset)
        right = level.rotation.T @ camera.rotation[:, 0]
        slope = min(camera.width / camera.fx, camera.height / camera.fy) / 2
        roll, fov = math.atan2(right[1], right[0]), 2 * math.atan(slope)
        return replace(level, roll=math.degrees(roll), fov=math.degrees(fov))

    def blended(self, other: "Orbit", fraction: float) -> "Orbit":
        """The view `fraction` of the way to `other`, going round rather than across."""
        if other.up != self.up:
            return other if fraction >= 1 else self
        turn = (other.yaw - self.yaw + 180) % 360 - 180
        return replace(
            self._moved(fraction * np.subtract(other.target, self.target)),
            distance=self.distance * (other.distance / self.distance) ** fraction,
            yaw=self.yaw + fraction * turn,
            pitch=self.pitch + fraction * (other.pitch - self.pitch),
            roll=self.roll + fraction * (other.roll - self.roll),
            fov=self.fov + fraction * (other.fov - self.fov),
        )

    def _moved(self, step: Doubles) -> Self:
        return replace(self, target=vector(self.target + step))

    def _facing(self, target: ArrayLike, offset: Doubles) -> Self:
        """The level view of `target` from `offset` short of it."""
        forward = _level_axes(self.up).T @ offset
        return replace(
            self,
            target=vector(target),
            distance=float(np.linalg.norm(offset)),
            yaw=_yaw_of(forward),
            pitch=math.degrees(math.atan2(forward[1], math.hypot(forward[0], forward[2]))),
            roll=0,
        )


def _yaw_of(level_forward: Doubles) -> float:
    return math.degrees(math.atan2(-level_forward[0], level_forward[2]))


@lru_cache(maxsize=8)
def _level_axes(up: Vector) -> Doubles:
    """The camera's axes at zero yaw and pitch: facing +Z, or +Y where Z is up or down."""
    down = -np.array(up, np.float64)
    right = np.cross(down, (0, 0, 1) if abs(up[2]) < 0.7 else (0, 1, 0))
    right /= np.linalg.norm(right)
    return np.stack([right, down, np.cross(right, down)], axis=1)


def _turn(yaw: float, pitch: float, roll: float) -> Doubles:
    """From the level camera's axes to the turned one's."""
    (cy, sy), (cp, sp), (cr, sr) = (
        (math.cos(angle), math.sin(angle)) for angle in map(math.radians, (yaw, pitch, roll))
    )
    unrolled = np.array([[cy, sy * sp, -sy * cp], [0, cp, sp], [sy, -cy * sp, cy * cp]])
    return unrolled @ np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
