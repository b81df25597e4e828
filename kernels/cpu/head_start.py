"""Shortens the first start: a second process compiles blending while this one compiles the rest.

Numba compiles one function at a time in a process. The result comes back through its disk cache,
so if anything goes wrong there, this process simply compiles it too.
"""

import functools
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np

from ...splats.jit import awaits_compiling
from ...splats.threads import thread_count
from ..picture import View
from .bins import Queue, empty_bins
from .blend import blend
from .project import FOOTPRINT_FLOATS

_PATIENCE = 60
"""Seconds."""

_running: list[subprocess.Popen[bytes]] = []


@functools.cache
def begin() -> None:
    # In a program that embeds Python, the executable is that program.
    has_python = Path(sys.executable).name.lower().startswith("python")
    if has_python and thread_count() > 1 and awaits_compiling(blend):
        command, null = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
        env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, sys.path)))}
        with suppress(OSError):
            _running.append(
                subprocess.Popen(command, stdin=null, stdout=null, stderr=null, env=env)
            )


def finish() -> None:
    """Wait for the other process, if there is one."""
    for process in list(_running):
        with suppress(subprocess.TimeoutExpired):
            process.wait(_PATIENCE)
        process.kill()
    _running.clear()


def _compile_blending() -> None:
    """For arguments of the same types as a frame's."""
    axis, numbers = (0.0, 0.0, 0.0), np.zeros(1, np.int64)
    arguments = (
        np.zeros((1, 8), np.int64),
        empty_bins(numbers, 1, (4, 4), (5, 5)),
        Queue(numbers, numbers, numbers),
        np.zeros((1, FOOTPRINT_FLOATS), np.float32),
        np.zeros(1, np.int32),
        View(axis, axis, axis, axis, axis, 1.0, 1.0, 1.0, 4, 4, False, False, False),
        np.zeros((4, 12), np.uint8),
    )
    cast(Any, blend).compile(tuple(map(numba.typeof, arguments)))


if __name__ == "__main__":
    _compile_blending()
