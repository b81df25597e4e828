"""The interface that every backend implements."""

import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ..splats import Binding, Camera, JellysplatError, Pose, Splats
from ..splats.arrays import Bytes, Mask

if TYPE_CHECKING:
    import moderngl


class BackendError(JellysplatError):
    """A backend cannot run on this machine, or cannot hold this scene."""


@dataclass(frozen=True, eq=False)
class Frame:
    """A picture between `Renderer.prepare` and `Renderer.draw`."""

    camera: Camera
    pose: Pose | None
    alpha: bool
    work: Any
    """What the backend has computed so far."""


class Renderer(ABC):
    """Deforms and draws one set of splats. Indices are in file order."""

    backend: ClassVar[str]
    prepares_on_cpu: ClassVar[bool]
    """Whether `prepare` is slow enough to belong on a worker thread."""

    def __init__(self, splats: Splats) -> None:
        self.splats = splats
        self.background: tuple[float, float, float] = (0, 0, 0)
        """Red, green and blue from 0 to 1."""
        self.antialiased = splats.antialiased
        self.opacity_follows_volume = True
        self._lock = threading.RLock()

    def set_binding(self, binding: Binding | None) -> None:
        """Tie splats to a cage; later poses must be of that cage."""

    def set_flags(self, *, hidden: Mask | None = None, selected: Mask | None = None) -> None:
        """Leave out the hidden splats and tint the selected ones. None means no splat."""

    def render(self, camera: Camera, pose: Pose | None = None, alpha: bool = False) -> Bytes:
        """The picture as (height, width, 3) on `background`, or as straight RGBA if `alpha`."""

    def prepare(self, camera: Camera, pose: Pose | None = None, alpha: bool = False) -> Frame:
        """Do the part of a frame that needs no GL. Any thread may call it."""

    def draw(self, frame: Frame) -> "moderngl.Texture":
        """Finish a frame on the GL thread, with no read-back.

        The texture is RGBA8 with the picture's top in row 0, and is reused by the next call.
        """

    def stage_times(self) -> dict[str, float]:
        """Milliseconds that each stage of a recent frame took, in order."""

    def close(self) -> None:
        """Free the GL objects. A renderer is also a context manager."""
