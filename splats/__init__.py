"""Splats, cameras, their maths and their files."""

from .binding import UNBOUND, Binding, Pose
from .camera import Camera
from .errors import JellysplatError
from .formats import load, load_cameras, save
from .splats import Splats

__all__ = [
    "UNBOUND",
    "Binding",
    "Camera",
    "JellysplatError",
    "Pose",
    "Splats",
    "load",
    "load_cameras",
    "save",
]
