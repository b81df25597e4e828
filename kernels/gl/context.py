"""Getting a GL context without a window, and telling what it is."""

import ctypes
import sys

import moderngl

from ..errors import BackendError

_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


def headless_context() -> moderngl.Context:
    """The best context on offer, current on this thread."""
    options = {"backend": "egl"} if sys.platform == "linux" else {}
    failure = None
    # Drivers may give no more than is asked for, so the version with compute shaders goes first.
    for version in (430, 330):
        try:
            return moderngl.create_context(version, standalone=True, **options)  # pyright: ignore
        except Exception as error:  # glcontext raises nothing more specific.
            failure = error
    raise BackendError(f"no OpenGL 3.3 context could be made ({failure})")


def is_software(context: moderngl.Context) -> bool:
    return any(name in context.info["GL_RENDERER"].lower() for name in _SOFTWARE)


def flush(context: moderngl.Context) -> None:
    """Start the queued work without waiting for it. moderngl has no glFlush of its own."""
    ctypes.CFUNCTYPE(None)(context.mglo._context.load("glFlush"))()


def raise_gl_error(context: moderngl.Context, doing: str) -> None:
    """GL reports running out of memory only through its error flag."""
    if (error := context.error) != "GL_NO_ERROR":
        raise BackendError(f"OpenGL failed while {doing} ({error})")
