"""A pinhole camera."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Doubles
from .errors import JellysplatError

MAX_PICTURE_SIDE = 16384


@dataclass(frozen=True, eq=False)
class Camera:
    """A view in the file's own coordinates. The principal point is the picture's centre."""

    position: Doubles
    """(3,)"""
    rotation: Doubles
    """(3, 3); its columns are the camera's right, down and forward axes."""
    fx: float
    fy: float
    width: int
    height: int
    name: str = ""

    def __post_init__(self) -> None:
        for name, shape in (("position", (3,)), ("rotation", (3, 3))):
            array = np.array(getattr(self, name), np.float64)
            if array.shape != shape or not np.isfinite(array).all():
                raise JellysplatError(f"a camera's {name} must be finite, with shape {shape}")
            object.__setattr__(self, name, array)
        if not (0 < self.fx < math.inf and 0 < self.fy < math.inf):
            raise JellysplatError("a camera's fx and fy must be positive")
        if not (1 <= self.width <= MAX_PICTURE_SIDE and 1 <= self.height <= MAX_PICTURE_SIDE):
            raise JellysplatError(
                f"a picture is 1 to {MAX_PICTURE_SIDE} pixels a side, "
                f"not {self.width}x{self.height}"
            )

    @classmethod
    def look_at(
        cls,
        position: ArrayLike,
        target: ArrayLike,
        *,
        up: ArrayLike = (0, -1, 0),
        size: tuple[int, int] = (1920, 1080),
        fov_degrees: float = 50,
    ) -> "Camera":
        """A level camera facing `target`. The field of view spans the picture's shorter side."""
        position = np.asarray(position, np.float64)
        forward = np.asarray(target, np.float64) - position
        right = np.cross(forward, np.asarray(up, np.float64))
        if not right.any():
            raise JellysplatError("a camera cannot look at its own position or straight along up")
        axes = np.stack([right, np.cross(forward, right), forward], axis=1)
        focal = min(size) / 2 / math.tan(math.radians(fov_degrees) / 2)
        return cls(position, axes / np.linalg.norm(axes, axis=0), focal, focal, *size)

    def resized(self, width: int, height: int) -> "Camera":
        """The same view at another size; the field of view across the shorter side is kept."""
        zoom = min(width, height) / min(self.width, self.height)
        return replace(self, fx=self.fx * zoom, fy=self.fy * zoom, width=width, height=height)

    def relative_to(self, origin: Doubles) -> "Camera":
        """This camera in the frame of `Splats.positions`, given `Splats.origin`."""
        return replace(self, position=self.position - origin)

    def project(self, points: ArrayLike) -> tuple[Doubles, Doubles]:
        """Pixel coordinates (..., 2) and depths (...,); pixels mean nothing where depth <= 0."""
        seen = (np.asarray(points, np.float64) - self.position) @ self.rotation
        with np.errstate(divide="ignore", invalid="ignore"):
            slopes = seen[..., :2] / seen[..., 2:]
        return slopes * (self.fx, self.fy) + (self.width / 2, self.height / 2), seen[..., 2]

    def unproject(self, x: float, y: float, depth: float) -> Doubles:
        """The point that appears at pixel coordinates (x, y), `depth` along the forward axis."""
        right, down = (x - self.width / 2) / self.fx, (y - self.height / 2) / self.fy
        ray = [depth * (a * right + b * down + c) for a, b, c in self.rotation.tolist()]
        return self.position + ray
