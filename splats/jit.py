"""The two ways in which this project compiles a function with Numba."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs
from numba.core import config

Function = TypeVar("Function", bound=Callable[..., Any])

# Not `reassoc`, which undoes rounding tricks, nor `nnan` and `ninf`, which undo validity checks.
_OPTIONS = {"fastmath": {"contract", "nsz"}, "error_model": "numpy", "no_cfunc_wrapper": True}
_njit: Any = functools.partial(numba.njit, **_OPTIONS)
_config: Any = config


def kernel(function: Function) -> Function:
    """Compile an entry point. It is cached on disk, and releases the GIL while it runs."""
    users_folder: str = _config.CACHE_DIR
    root = Path(users_folder or platformdirs.user_cache_path("jellysplat"))
    source = Path(function.__code__.co_filename)
    compiled = _njit(nogil=True)(function)
    _config.CACHE_DIR = str(root / _fingerprint(source.parent))
    try:
        compiled.enable_caching()
    except RuntimeError:
        pass  # Nowhere is writable: compile on every start.
    finally:
        _config.CACHE_DIR = users_folder
    return compiled


def awaits_compiling(compiled: Any) -> bool:
    """Whether a kernel has a cache on disk, and nothing in it yet."""
    folder, function = compiled.stats.cache_path, compiled.py_func
    name = f"{Path(function.__code__.co_filename).stem}.{function.__name__}-*.nbi"
    return folder is not None and not any(Path(folder).glob(name))


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a helper into the kernels that call it. Numba checks those calls; Python has none."""
    return _njit(forceinline=True, no_cpython_wrapper=True)(function)


@functools.cache
def _fingerprint(folder: Path) -> str:
    """Names the cache after every helper and constant that a kernel in `folder` can use.

    Numba itself notices only a change to the kernel's own file.
    """
    folders = {folder, folder.parent, Path(__file__).parent}
    digest = hashlib.sha256(str(_config.BOUNDSCHECK).encode())
    for path in sorted({path for each in folders for path in each.glob("*.py")}):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
