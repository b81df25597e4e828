"""The two ways in which this project compiles a function with Numba."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import config

Function = TypeVar("Function", bound=Callable[..., Any])

# Not `reassoc`, which undoes rounding tricks, nor `nnan` and `ninf`, which undo validity checks.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "nsz"}, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile an entry point. It is cached on disk, and releases the GIL while it runs."""
    users_folder: str = getattr(config, "CACHE_DIR")  # noqa: B009
    root = Path(users_folder or platformdirs.user_cache_path("jellysplat"))
    source = Path(function.__code__.co_filename)
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    setattr(config, "CACHE_DIR", str(root / _fingerprint(source.parent)))  # noqa: B010
    try:
        cast(Any, compiled).enable_caching()
    except RuntimeError:
        pass  # Nowhere is writable: compile on every start.
    finally:
        setattr(config, "CACHE_DIR", users_folder)  # noqa: B010
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it. Python cannot call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options, **_OPTIONS)(function))


@functools.cache
def _fingerprint(folder: Path) -> str:
    """Names the cache after every helper that a kernel in `folder` can call.

    Numba itself notices only a change to the kernel's own file.
    """
    digest = hashlib.sha256(str(getattr(config, "BOUNDSCHECK")).encode())  # noqa: B009
    for path in sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")}):
        source = path.read_bytes()
        if b"@inline" in source or b"llvmlite" in source:
            digest.update(source)
    return digest.hexdigest()[:16]
