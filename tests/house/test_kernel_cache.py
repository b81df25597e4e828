"""Compiled kernels after an upgrade, and where nothing can be written."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from helper import answer
from jellysplat.splats.jit import kernel

@kernel
def ask():
    return answer()

print(ask(), sum(ask.stats.cache_hits.values()))
"""
HELPER = """
from jellysplat.splats.jit import inline

@inline
def answer():
    return {}
"""


@pytest.fixture
def run(tmp_path):
    """Gives the kernel's answer, and whether it came from the cache."""
    (tmp_path / "program.py").write_text(KERNEL)

    def run(answer, cache):
        (tmp_path / "helper.py").write_text(HELPER.format(answer))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "XDG_CACHE_HOME": str(cache)}
        command = [sys.executable, "-B", tmp_path / "program.py"]
        output = subprocess.check_output(command, env=environment, text=True)
        return tuple(map(int, output.split()))

    return run


def test_a_changed_helper_is_never_served_from_an_old_cache(run, tmp_path):
    assert [run(answer, tmp_path / "cache") for answer in (1, 1, 2)] == [(1, 0), (1, 1), (2, 0)]


@pytest.mark.skipif(sys.platform != "linux", reason="names the user's cache by XDG_CACHE_HOME")
def test_kernels_run_where_no_cache_can_be_written(run, tmp_path):
    # Files in the place of folders stop even the superuser.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "cache").touch()
    assert run(3, tmp_path / "cache") == (3, 0)


FIRST_PICTURE = """
import pathlib, sys
sys.path.append(pathlib.Path("scripts"))
import numpy as np
from jellysplat.kernels import create_renderer
from jellysplat.kernels.cpu.blend import blend
from jellysplat.splats import Camera, Splats

dot = Splats(*map(np.array, ([[0, 0, 5]], [[1, 1, 1]], [[1, 0, 0, 0]], [1], [[[1, 1, 1]]])))
picture = create_renderer(dot, "cpu").render(Camera.look_at((0, 0, 0), (0, 0, 1), size=(8, 8)))
assert picture.any()
assert (len(blend.stats.cache_hits), len(blend.stats.cache_misses)) == (1, 0)
"""


def test_a_first_picture_takes_its_blending_from_a_second_process(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", FIRST_PICTURE], env=environment, cwd=tmp_path, check=True)
