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
