"""Getting a GL context without a window, and telling what it is."""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import moderngl

from ..errors import BackendError

_MAX_COMPUTE_SHARED_MEMORY_SIZE = 0x8262
_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


def headless_context() -> moderngl.Context:
    """The best context on offer, current on this thread."""
    options = {"backend": "egl"} if sys.platform == "linux" else {}
    failure = None
    # Drivers may give no more than is asked for, so the version with compute shaders goes first.
    for version in (330,) if sys.platform == "darwin" else (430, 330):
        try:
            return moderngl.create_context(version, standalone=True, **options)  # pyright: ignore
        except Exception as error:  # glcontext raises nothing more specific.
            failure = error
    raise BackendError(f"no OpenGL 3.3 context could be made ({failure})")


def leave(context: moderngl.Context) -> None:
    """A context that is current on one thread cannot be used on another, nor really freed."""
    with context:
        pass


def release_context(context: moderngl.Context) -> None:
    leave(context)
    context.release()


def is_software(context: moderngl.Context) -> bool:
    return any(name in context.info["GL_RENDERER"].lower() for name in _SOFTWARE)


def flusher(context: moderngl.Context) -> Callable[[], None]:
    """A call that starts the queued work without waiting for it."""
    return _gl_function(context, "glFlush")


def shared_memory_bytes(context: moderngl.Context) -> int:
    size = ctypes.c_int()
    get_integer = _gl_function(context, "glGetIntegerv", ctypes.c_uint, ctypes.c_void_p)
    get_integer(_MAX_COMPUTE_SHARED_MEMORY_SIZE, ctypes.byref(size))
    return size.value


def _gl_function(context: moderngl.Context, name: str, *parameters: Any) -> Callable[..., None]:
    """One of the few calls that moderngl does not wrap."""
    return ctypes.CFUNCTYPE(None, *parameters)(context.mglo._context.load_opengl_function(name))


@contextmanager
def checked(context: moderngl.Context, doing: str) -> Iterator[None]:
    """GL reports running out of memory only through its error flag, which others also set."""
    context.clear_errors()
    yield
    if (error := context.error) != "GL_NO_ERROR":
        raise BackendError(f"OpenGL failed while {doing} ({error})")
