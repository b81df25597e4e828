"""What the two GL backends share: the context, the picture's texture and reading it back."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import moderngl
import numpy as np

from ...splats import Camera, Pose, Splats
from ...splats.arrays import Bytes
from ...splats.errors import notices
from ..cpu.pipeline import Pipeline
from ..errors import BackendError
from ..renderer import Frame, Renderer
from .context import checked, release_context
from .program import VIEW_BYTES
from .resources import Resources


class GlRenderer(Renderer):
    """Makes no GL call before the first `draw`, so a worker thread can build it."""

    def __init__(self, splats: Splats, context: moderngl.Context) -> None:
        super().__init__(splats)
        self.context = context
        self.owns_context = False
        self.falls_back = False
        self._is_current = False
        self._fallback: Pipeline | None = None
        self._gl = Resources(context)
        self._size: tuple[int, int] | None = None

    def render(self, camera: Camera, pose: Pose | None = None, alpha: bool = False) -> Bytes:
        frame = self.prepare(camera, pose, alpha)
        if self._fallback is None:
            try:
                return self._read_back(frame)
            except BackendError as error:
                if not self.falls_back:
                    raise
                notices.warning("%s; drawing on the CPU", error)
                self.backend, self._fallback = "cpu", Pipeline(self._packed)
        return self._fallback.picture(frame)

    def draw(self, frame: Frame, meanwhile: Callable[[], None] | None = None) -> moderngl.Texture:
        with self.current():
            self._draw_checked(frame, meanwhile)
        return self._gl["picture"]

    @property
    def gpu_bytes(self) -> int:
        """What the renderer's buffers and textures hold."""
        return self._gl.bytes_held()

    @contextmanager
    def current(self) -> Iterator[None]:
        """Make the renderer's own context current. Holding it over many frames saves switching."""
        if self._is_current or not self.owns_context:
            yield
            return
        with self.context:
            self._is_current = True
            try:
                yield
            finally:
                self._is_current = False

    def close(self) -> None:
        with self.current():
            self._gl.release()
        self._size = None
        if self.owns_context:
            self.owns_context = False
            release_context(self.context)

    @abstractmethod
    def _set_up(self) -> None:
        """Compile the shaders and upload the scene."""

    @abstractmethod
    def _resize(self, size: tuple[int, int]) -> None:
        """Make what depends on the picture's size, besides its texture."""

    @abstractmethod
    def _draw(self, frame: Frame, meanwhile: Callable[[], None] | None) -> None:
        """Fill the texture named "picture"."""

    def _read_back(self, frame: Frame) -> Bytes:
        view = frame.view
        image = np.empty((view.height, view.width, 4 if view.alpha else 3), np.uint8)
        with self.current():
            self._draw_checked(frame, None)
            self._gl["canvas"].read_into(image, components=image.shape[2])
        return image

    def _send_view(self, block: bytes) -> None:
        self._gl["View"].write(block)
        self._gl["View"].bind_to_uniform_block(0)

    def _draw_checked(self, frame: Frame, meanwhile: Callable[[], None] | None) -> None:
        size = frame.view.width, frame.view.height
        try:
            if size != self._size:
                self._make_room(size)
            self._draw(frame, meanwhile)
        except (moderngl.Error, BackendError) as error:
            # Half-made buffers are of no use; another try starts afresh.
            self._gl.release()
            self._size = None
            reason = " ".join(str(error).split())[:300]
            raise BackendError(f"the {self.backend} backend failed: {reason}") from error

    def _make_room(self, size: tuple[int, int]) -> None:
        context, keep = self.context, self._gl.keep
        if max(size) > (limit := context.info["GL_MAX_TEXTURE_SIZE"]):
            raise BackendError(f"this GPU draws at most {limit} pixels a side")
        if self._size is None:
            with checked(context, "uploading the scene"):
                keep("View", context.buffer(reserve=VIEW_BYTES, dynamic=True))
                self._set_up()
        with checked(context, "making room for the picture"):
            keep("canvas", context.framebuffer(keep("picture", context.texture(size, 4))))
        with checked(context, "making room to draw"):
            self._resize(size)
        self._size = size
