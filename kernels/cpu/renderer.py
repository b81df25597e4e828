"""The `cpu` backend. It needs GL only to show its picture in a window."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...splats import Camera, Pose, Splats
from ...splats.arrays import Bytes
from ..errors import BackendError
from ..renderer import Frame, Renderer
from . import head_start
from .pipeline import Pipeline

if TYPE_CHECKING:
    import moderngl


class CpuRenderer(Renderer):
    backend = "cpu"
    prepares_on_cpu = True

    def __init__(self, splats: Splats, context: "moderngl.Context | None" = None) -> None:
        head_start.begin()
        super().__init__(splats)
        self._pipeline = Pipeline(self._packed)
        self._context = context
        self._texture: moderngl.Texture | None = None

    def prepare(self, camera: Camera, pose: Pose | None = None, alpha: bool = False) -> Frame:
        frame = super().prepare(camera, pose, alpha)
        return frame._replace(work=self._pipeline.picture(frame))

    def render(self, camera: Camera, pose: Pose | None = None, alpha: bool = False) -> Bytes:
        return self.prepare(camera, pose, alpha).work

    def draw(self, frame: Frame, meanwhile: Callable[[], None] | None = None) -> "moderngl.Texture":
        if self._context is None:
            raise BackendError("drawing to a texture needs a context: pass one to create_renderer")
        height, width, channels = frame.work.shape
        texture = self._texture
        if texture is None or (*texture.size, texture.components) != (width, height, channels):
            self.close()
            texture = self._texture = self._context.texture((width, height), channels)
        texture.write(frame.work)
        if meanwhile:
            meanwhile()
        return texture

    def stage_times(self) -> dict[str, float]:
        return self._pipeline.stage_times

    def close(self) -> None:
        if self._texture is not None:
            self._texture.release()
            self._texture = None
