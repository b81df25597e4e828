"""Choosing a backend. Each is imported only when it is wanted, since Numba and GL load slowly."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from ..splats import Splats
from ..splats.errors import notices
from .errors import BackendError

if TYPE_CHECKING:
    import moderngl

    from .renderer import Renderer

BACKENDS = ("auto", "cpu", "gl", "hybrid")
NEEDED_GL = {"gl": 430, "hybrid": 330}


def create_renderer(
    splats: Splats,
    backend: str = "auto",
    *,
    context: "moderngl.Context | None" = None,
    avoid: Collection[str] = (),
) -> "Renderer":
    """A renderer for these splats; `BackendError` says why a named backend cannot run.

    "auto" takes the fastest backend that is not in `avoid`, and its `render` falls back to the CPU
    if the GPU fails. Without a `context`, the GL backends make their own.
    """
    if backend not in BACKENDS:
        raise BackendError(f"there is no backend {backend!r}; choose from {', '.join(BACKENDS)}")
    if backend != "cpu":
        try:
            if renderer := _on_gl(splats, backend, context, avoid):
                return renderer
        except BackendError as error:
            if backend != "auto":
                raise BackendError(f"the {backend} backend cannot run: {error}") from error
            notices.warning("%s; drawing on the CPU", error)
    from .cpu.renderer import CpuRenderer

    return CpuRenderer(splats, context)


def fastest_backend(context: "moderngl.Context", avoid: Collection[str] = ()) -> str:
    from .gl.context import is_software

    usable = [name for name, version in NEEDED_GL.items() if context.version_code >= version]
    wanted = [name for name in usable if name not in avoid and not is_software(context)]
    return wanted[0] if wanted else "cpu"


def _on_gl(
    splats: Splats, backend: str, given: "moderngl.Context | None", avoid: Collection[str]
) -> "Renderer | None":
    from .gl.compute import ComputeRenderer
    from .gl.context import headless_context, leave, release_context
    from .gl.hybrid import HybridRenderer

    context, renderer = given or headless_context(), None
    try:
        name = fastest_backend(context, avoid) if backend == "auto" else backend
        if name == "cpu":
            return None
        if context.version_code < NEEDED_GL[name]:
            needed, found = NEEDED_GL[name] / 100, context.version_code / 100
            raise BackendError(f"it needs OpenGL {needed:.1f}, and this driver has {found:.1f}")
        if backend == "auto" and context.version_code < NEEDED_GL["gl"]:
            notices.warning("this GPU has no compute shaders; using the hybrid backend")
        renderer = (ComputeRenderer if name == "gl" else HybridRenderer)(splats, context)
        renderer.owns_context, renderer.falls_back = given is None, backend == "auto"
        return renderer
    finally:
        if given is None and renderer is None:
            release_context(context)
        elif given is None:
            leave(context)
