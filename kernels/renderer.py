"""The interface that every backend implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from ..splats import Binding, Camera, JellysplatError, Pose, Splats
from ..splats.arrays import Bytes, Ints, Mask
from ..splats.deform import Rig, flat_maps, in_slots
from .packing import pack, pack_flags
from .picture import View, near_plane

if TYPE_CHECKING:
    import moderngl

_AT_REST = Rig(
    np.zeros(0, np.int32),
    np.zeros((0, 3), np.float32),
    np.zeros((0, 4), np.int32),
    np.zeros(0, np.float32),
)


class Frame(NamedTuple):
    """A picture between `Renderer.prepare` and `Renderer.draw`. Later calls never change it."""

    camera: Camera
    pose: Pose | None
    view: View
    rig: Rig
    """Empty when nothing is deformed."""
    flags: Ints
    work: Any = None
    """What the backend has computed so far."""


@lru_cache(maxsize=1)
def _clamped(*colour: float) -> tuple[float, ...]:
    return tuple(min(max(float(value), 0.0), 1.0) for value in colour)


class Renderer(ABC):
    """Deforms and draws one set of splats. Masks and bindings are in file order.

    Given a context, only `render`, `draw`, `stage_times` and `close` need its thread.
    """

    backend: str
    prepares_on_cpu: ClassVar[bool]
    """Whether `prepare` is slow enough to belong on a worker thread."""

    def __init__(self, splats: Splats) -> None:
        self.splats = splats
        self.background: tuple[float, float, float] = (0, 0, 0)
        """Red, green and blue from 0 to 1."""
        self.antialiased = splats.antialiased
        self.opacity_follows_volume = True
        self._packed = pack(splats)
        self._near = near_plane(splats)
        self._flags = pack_flags(self._packed, None, None)
        self._bound: tuple[Binding, Rig] | None = None

    def set_binding(self, binding: Binding | None) -> None:
        """Tie splats to a cage; later poses must be of that cage."""
        if binding is None:
            self._bound = None
            return
        self._check_count("the binding", binding.tet_of_splat)
        ties = in_slots(binding, self._packed.splat_of_slot)
        self._bound = binding, Rig(*ties, binding.tets, _AT_REST.maps)

    def set_flags(self, *, hidden: Mask | None = None, selected: Mask | None = None) -> None:
        """Leave out the hidden splats and tint the selected ones. None means no splat."""
        for name, mask in (("hidden", hidden), ("selected", selected)):
            if mask is not None:
                self._check_count(name, mask)
        self._flags = pack_flags(self._packed, hidden, selected)

    def prepare(self, camera: Camera, pose: Pose | None = None, alpha: bool = False) -> Frame:
        """Do the part of a frame that needs no GL."""
        rig = _AT_REST
        if pose is not None:
            if (bound := self._bound) is None:
                raise JellysplatError("a pose needs a binding: call set_binding first")
            if len(bound[0].tets):
                rig = Rig(*bound[1][:3], flat_maps(bound[0], pose))
        right, down, forward = map(tuple, camera.rotation.T.tolist())
        view = View(
            eye=tuple((camera.position - self.splats.origin).tolist()),
            right=right,
            down=down,
            forward=forward,
            background=_clamped(*self.background),
            fx=float(camera.fx),
            fy=float(camera.fy),
            near=self._near,
            width=int(camera.width),
            height=int(camera.height),
            antialiased=bool(self.antialiased),
            opacity_follows_volume=bool(self.opacity_follows_volume),
            alpha=bool(alpha),
        )
        return Frame(camera, pose, view, rig, self._flags)

    @abstractmethod
    def render(self, camera: Camera, pose: Pose | None = None, alpha: bool = False) -> Bytes:
        """The picture as (height, width, 3) on `background`, or as straight RGBA if `alpha`."""

    @abstractmethod
    def draw(self, frame: Frame, meanwhile: Callable[[], None] | None = None) -> "moderngl.Texture":
        """Finish a frame with no read-back, calling `meanwhile` once while the GPU works.

        The texture has the picture's top in row 0, and is reused by the next call.
        """

    @abstractmethod
    def stage_times(self) -> dict[str, float]:
        """Milliseconds that each stage of a recent frame took, in order."""

    @abstractmethod
    def close(self) -> None:
        """Free the GL objects. A renderer is also a context manager."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_count(self, name: str, array: Mask | Ints) -> None:
        if array.shape != (len(self.splats),):
            raise JellysplatError(f"{name} needs one entry for each of {len(self.splats)} splats")
