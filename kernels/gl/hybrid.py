"""The `hybrid` backend: the CPU projects and sorts, and OpenGL 3.3 blends instanced quads."""

from collections.abc import Callable
from typing import Any

import moderngl

from ...splats import Camera, Pose, Splats
from ..cpu.bands import BAND
from ..cpu.pipeline import Pipeline
from ..renderer import Frame
from .base import GlRenderer
from .context import checked
from .program import shader_source, view_block
from .stopwatch import stopwatch

PROGRAMS = ("quad", "resolve")
_INSTANCE = (
    "4f 2f u f f/i",
    "centre_x_gain_shear",
    "y_gain_level",
    "red_green",
    "blue",
    "band_top",
)


def program_sources(name: str) -> tuple[str, str]:
    """The vertex and the fragment shader."""
    return shader_source(f"{name}.vert.glsl", 330, {"BAND": BAND}), shader_source(
        f"{name}.frag.glsl", 330, {}
    )


class HybridRenderer(GlRenderer):
    backend = "hybrid"
    prepares_on_cpu = True

    def __init__(self, splats: Splats, context: moderngl.Context) -> None:
        super().__init__(splats, context)
        self._pipeline = Pipeline(self._packed)
        self._blend_time = 0.0

    def prepare(self, camera: Camera, pose: Pose | None = None, alpha: bool = False) -> Frame:
        frame = super().prepare(camera, pose, alpha)
        return frame._replace(work=self._pipeline.sorted_footprints(frame))

    def stage_times(self) -> dict[str, float]:
        return {**self._pipeline.stage_times, "blend": self._blend_time}

    def _set_up(self) -> None:
        context, keep = self.context, self._gl.keep
        quad, resolve = (keep(name, context.program(*program_sources(name))) for name in PROGRAMS)
        instances = keep("instances", context.buffer(reserve=4096, dynamic=True))
        keep("quads", context.vertex_array(quad, [(instances, *_INSTANCE)]))
        keep("triangle", context.vertex_array(resolve, []))

    def _resize(self, size: tuple[int, int]) -> None:
        # Half floats lose faint layers: a fog comes out at 40 dB.
        blended = self._gl.keep("blended", self.context.texture(size, 4, dtype="f4"))
        self._gl.keep("sums", self.context.framebuffer(blended))

    def _draw(self, frame: Frame, meanwhile: Callable[[], None] | None) -> None:
        context: Any = self.context
        gl, previous_target = self._gl, context.fbo or context.detect_framebuffer(0)
        watch = stopwatch(context, "blend")
        self._send_view(view_block(frame.view))
        self._blend_time = watch.milliseconds()  # The last frame's, so that nothing waits.
        with watch:
            gl["sums"].use()
            gl["sums"].clear()
            if len(frame.work):
                with checked(context, "reserving room for the splats"):
                    gl["instances"].orphan(frame.work.nbytes)
                gl["instances"].write(frame.work)
                context.enable_only(moderngl.BLEND)
                context.blend_func = moderngl.ONE_MINUS_DST_ALPHA, moderngl.ONE
                gl["quads"].render(moderngl.TRIANGLE_STRIP, 4, instances=len(frame.work))
                context.blend_func = moderngl.DEFAULT_BLENDING
            context.enable_only(moderngl.NOTHING)
            gl["canvas"].use()
            gl["blended"].use(0)
            gl["triangle"].render(moderngl.TRIANGLES, 3)
        previous_target.use()
        if meanwhile:
            meanwhile()
