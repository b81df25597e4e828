import runpy
import subprocess
import sys
from pathlib import Path

import imageio.v3 as imageio
import imageio_ffmpeg
import numpy as np
import pytest
from jellysplat.scene import open_scene
from jellysplat.splats import load

ROOT = Path(__file__).resolve().parents[2]


def run_demo(name, capture, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name, str(capture)])
    runpy.run_path(str(ROOT / "demos" / name), run_name="__main__")


@pytest.mark.parametrize(
    ("name", "clip", "frames"),
    [("01_box.py", "box.mp4", 120), ("02_drop.py", "drop.mp4", 75), ("03_flap.py", "flap.gif", 62)],
)
def test_a_demo_records_motion(capture, monkeypatch, name, clip, frames):
    run_demo(name, capture, monkeypatch)
    reader = imageio_ffmpeg.read_frames(clip)
    next(reader)
    pictures = np.array([np.frombuffer(frame, np.uint8)[::97] for frame in reader], int)
    assert len(pictures) == frames
    assert (np.abs(pictures - pictures[0]) > 50).mean(axis=1).max() > 0.02


def test_the_pose_demo_exports_a_bent_body(capture, monkeypatch):
    run_demo("04_pose_and_export.py", capture, monkeypatch)
    scene = open_scene("posed.jelly")
    rest = scene.splats.positions[np.sort(scene.bodies[0].members)]
    assert np.abs(load("posed.ply").positions - rest).max() > 0.4
    assert imageio.imread("posed.png").any()


@pytest.mark.soak
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_record_works_when_installed(tmp_path, source):
    def run(*words):
        subprocess.run([str(word) for word in words], cwd=tmp_path, check=True)

    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run("git", "clone", "--quiet", ROOT, "clone")
        run("uv", "build", "--wheel", "--out-dir", "dist", "clone")
        (requirement,) = tmp_path.glob("dist/*.whl")
    run("uv", "venv", "--python", sys.executable, "venv")
    run("uv", "pip", "install", "--python", "venv", requirement)
    run(tmp_path / "venv" / "bin" / "jellysplat", "record", "-o", "demo.mp4")
    assert imageio_ffmpeg.count_frames_and_secs(str(tmp_path / "demo.mp4")) == (120, 4)
