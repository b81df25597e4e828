"""`jellysplat doctor`: what this machine offers, which backends work, and what to do."""

import os
import platform
import sys
from importlib.metadata import version
from typing import TYPE_CHECKING

import numpy as np
from llvmlite import binding as llvm

from ..kernels import BackendError, create_renderer
from ..splats import Camera, Splats
from ..splats.threads import thread_count

if TYPE_CHECKING:
    import moderngl

_VECTOR_FEATURES = ("avx512f", "avx2", "fma", "neon")
_PACKAGES = ("numpy", "numba", "moderngl", "moderngl-window", "imgui")
_INSTALL_GL = "install your GPU's driver (on Debian or Ubuntu also libegl1 and libgl1)"


def doctor() -> None:
    from ..kernels.backends import fastest_backend
    from ..kernels.gl.context import headless_context, is_software, release_context

    def say(topic: str, text: object) -> None:
        print(f"{topic:9}{text}", flush=True)

    features = llvm.get_host_cpu_features()
    vectors = [name for name in _VECTOR_FEATURES if features.get(name)] or ["no wide vectors"]
    say("system", f"{platform.platform()}, Python {platform.python_version()}")
    say("packages", ", ".join(f"{name} {version(name)}" for name in _PACKAGES))
    say("CPU", f"{hardware(None)}; {', '.join(vectors)}")
    advice, fastest = [], "cpu"
    try:
        context = headless_context()
    except BackendError as error:
        say("GPU", error)
        advice.append(f"To draw on a GPU, {_INSTALL_GL}.")
    else:
        say("GPU", f"{hardware(context)}; OpenGL {context.info['GL_VERSION']}")
        fastest = fastest_backend(context)
        if is_software(context):
            advice.append(f"OpenGL runs in software here. If there is a GPU, {_INSTALL_GL}.")
        release_context(context)
    outcomes = {backend: _try_backend(backend) for backend in ("cpu", "gl", "hybrid")}
    for backend, outcome in outcomes.items():
        say(backend, outcome or "works")
    say("auto", "cpu" if outcomes[fastest] else fastest)
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        advice.append("There is no display, so no viewer; `render` and `record` need none.")
    print("", *advice or ["All is well."], sep="\n")


def hardware(context: "moderngl.Context | None") -> str:
    """The name of the GPU, or without a context of the CPU."""
    if context is not None:
        return context.info["GL_RENDERER"]
    return f"{llvm.get_host_cpu_name()}, {thread_count()} threads"


def _try_backend(backend: str) -> str | None:
    """Draw one splat; returns what went wrong."""
    one = np.ones((1, 3), np.float32)
    splats = Splats(0 * one, one, np.eye(1, 4, dtype=np.float32), one[:, 0], one[None])
    try:
        with create_renderer(splats, backend) as renderer:
            picture = renderer.render(Camera.look_at((0, 0, -5), (0, 0, 0), size=(32, 32)))
    except BackendError as error:
        return str(error)
    return None if picture[16, 16].min() > 128 else "drew a wrong picture"
