import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from jellysplat.app import painter, video
from jellysplat.app.export import Clip, save_picture, save_posed
from jellysplat.scene import Script, open_scene
from jellysplat.splats import JellysplatError, load
from PIL import Image

SMALL = ("--backend", "cpu", "--size", "96x64")
COMMAND = [sys.executable, "-c", "import sys, jellysplat.app.cli as cli; sys.exit(cli.main())"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and sets limits")


@pytest.fixture
def take(scene):
    script = Script(scene).orbit(20, seconds=0.2).grab((0, -2, 0)).drag((0.6, 0, 0), seconds=0.2)
    return script.run(0.2)


def read(path):
    with Image.open(path) as image:
        return np.asarray(image)


def read_video(path):
    reader = imageio_ffmpeg.read_frames(str(Path(path).absolute()))
    facts = next(reader)
    width, height = facts["size"]
    return facts, [np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader]


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.mark.parametrize(
    ("size", "written"),
    [((1920, 1080), (1920, 1080)), ((1080, 1920), (1080, 1920)), ((641, 481), (640, 480))],
)
def test_an_mp4_reads_back_at_its_size_and_length(scene, take, caplog, size, written):
    Clip.of(scene, take, size=size, fps=15).write("clip.mp4", backend="cpu")
    facts, frames = read_video("clip.mp4")
    assert (facts["size"], facts["fps"], len(frames)) == (written, 15, 3)
    assert facts["codec"] == "h264"
    assert facts["pix_fmt"].startswith("yuv420p(tv, bt709")
    assert ("even sides, so it is 640x480" in caplog.text) == (size != written)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.GIF", "-é 日本 %03d ##:'a'.mp4"])
def test_a_video_shows_what_the_frames_show(scene, take, name):
    scene.set_background((0.1, 0.6, 0.3))
    clip = Clip.of(scene, take, size=(160, 120))
    clip.write(name, backend="cpu")
    clip.write("frames", backend="cpu")
    pictures = np.array([read(f"frames/{frame}") for frame in names("frames")], int)
    if name.endswith("GIF"):
        with Image.open(name) as gif:
            assert (gif.info["loop"], gif.n_frames) == (0, 6)
            gif.seek(5)
            assert np.abs(np.asarray(gif.convert("RGB")) - pictures[5]).mean() < 2
    else:
        assert np.abs(np.array(read_video(name)[1]) - pictures).mean() < 3
    assert names() == sorted(["capture.ply", "frames", name])


def test_shares_of_the_frames_add_up_to_the_whole_clip(capture, cli, cli_error):
    cli("record", capture, "-o", "whole", *SMALL)
    cli("record", capture, "-o", "shares", "--frames", "30:33", *SMALL)
    cli("record", capture, "-o", "shares", "--frames", "118:150", *SMALL)
    assert names("whole") == [f"frame_{frame:05}.png" for frame in range(120)]
    assert names("shares") == [f"frame_{frame:05}.png" for frame in (30, 31, 32, 118, 119)]
    for name in names("shares"):
        assert np.array_equal(read(f"shares/{name}"), read(f"whole/{name}"))
    assert "frame_00030.png: already exists" in cli_error(
        "record", capture, "-o", "shares", "--cage", "box"
    )
    assert len(names("shares")) == 5


@pytest.mark.parametrize("size", [[32, 24], (32.0, 24.0), np.array([32, 24])])
def test_a_size_is_any_pair_of_numbers(scene, take, caplog, size):
    assert Clip.of(scene, take, size=size).write("a.mp4", frames=slice(1), backend="cpu") == 1
    assert not caplog.text


def test_frames_have_alpha_on_request(scene, take):
    Clip.of(scene, take, size=(96, 64), alpha=True, cage=True).write("frames", backend="cpu")
    assert read("frames/frame_00000.png")[[0, 32], [0, 48], 3].tolist() == [0, 255]


def test_a_ply_sequence_keeps_count_and_order_and_says_its_size(scene, take, post, caplog):
    scene.hide(~post)
    clip = Clip.of(scene, take, ply=True)
    clip.write("plys", progress=lambda *_: "6 PLY files take" in caplog.text or pytest.fail("late"))
    sizes = [Path("plys", name).stat().st_size for name in names("plys")]
    assert sum(sizes) == pytest.approx(clip.ply_bytes, rel=0.02)
    frames = np.array([load(f"plys/{name}").positions for name in names("plys")])
    assert np.allclose(frames[0], scene.splats.positions[post])
    assert 0.02 < np.abs(np.diff(frames, axis=0)).max() < 0.3


@pytest.mark.parametrize("cage", ["box", "fitted"])
def test_the_cage_is_cyan_with_gold_handles_where_it_projects(capture, post, cage):
    scene = open_scene(capture)
    body = scene.add_body(post, cage=cage, resolution=500)
    scene.hide(scene.visible)
    save_picture(scene.moment, "cage.png", size=(400, 400), cage=True, backend="cpu")
    picture = read("cage.png").astype(int)
    pixels, depths = scene.camera(400, 400).project(body.positions[body.handles])
    x, y = pixels[depths.argmin()].astype(int)
    assert picture[y, x] == pytest.approx((255, 199, 51), abs=12)
    assert (picture[:, :, 2] - picture[:, :, 0] > 20).sum() > 500
    scene.view = scene.view.zoomed(0.01)
    save_picture(scene.moment, "inside.png", size=(64, 64), cage=True, backend="cpu")


def test_drawing_overlaps_encoding_but_stays_a_few_frames_ahead(scene, monkeypatch):
    drawn, leads = [], []
    picture = painter.Painter.picture

    def counted_picture(*args, **options):
        drawn.append(None)
        return picture(*args, **options)

    def slow_write(picture, path, overwrite):
        time.sleep(0.02)
        leads.append(len(drawn) - int(path.stem[-5:]))

    monkeypatch.setattr(painter.Painter, "picture", counted_picture)
    monkeypatch.setattr("jellysplat.app.clip.write_picture", slow_write)
    Clip.of(scene, scene.turntable(1), size=(16, 16)).write("frames", backend="cpu")
    assert len(leads) == 30
    assert 1 < max(leads) <= 10


def test_a_posed_export_can_be_cancelled(scene):
    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_posed(scene.moment, "posed.ply", progress=cancel)
    assert names() == ["capture.ply"]


def test_a_progress_bar_that_loses_its_pipe_does_not_pass_for_the_end(scene, take):
    def broken(done, total):
        if done:
            raise BrokenPipeError

    with pytest.raises(JellysplatError):
        Clip.of(scene, take, size=(64, 64)).write("clip.mp4", backend="cpu", progress=broken)
    assert names() == ["capture.ply"]


@pytest.mark.parametrize("name", ["clip.mp4", "clip.gif"])
def test_cancelling_keeps_the_old_file_and_ends_ffmpeg(scene, take, monkeypatch, name):
    processes, start = [], subprocess.Popen

    def watched(*args, **options):
        processes.append(start(*args, **options))
        return processes[-1]

    def cancel(done, total):
        if done >= 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(video.subprocess, "Popen", watched)
    Path(name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        Clip.of(scene, take, size=(64, 64)).write(
            name, backend="cpu", overwrite=True, progress=cancel
        )
    assert (names(), Path(name).read_text()) == (["capture.ply", name], "old")
    assert processes
    assert all(process.returncode is not None for process in processes)


@on_linux
@pytest.mark.parametrize("name", ["clip.mp4", "clip.gif", "frames"])
def test_a_full_disk_gets_a_message_and_leaves_no_file(scene, take, name):
    import resource

    clip = Clip.of(scene, take, size=(320, 240))
    save_picture(scene.moment, "warm.png", size=(8, 8), backend="cpu")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(JellysplatError, match=f"{name}.*cannot write: File"):
            clip.write(name, backend="cpu")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert sorted(path.name for path in Path().rglob("*") if path.is_file()) == [
        "capture.ply",
        "warm.png",
    ]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@on_linux
@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_no_clip_and_no_ffmpeg(capture, sent):
    words = ["record", capture, "-o", "clip.mp4", "--take", "turntable", "--fps", "120"]
    no_gl = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent", "DISPLAY": ""}
    with subprocess.Popen(
        [*COMMAND, *words, "--backend", "cpu", "--size", "1280x720", "--subject", "all"],
        stderr=subprocess.PIPE,
        text=True,
        env=no_gl,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as record:
        try:
            wait_for(lambda: list(Path().glob(".*/output")))
            (ffmpeg,) = Path(f"/proc/{record.pid}/task/{record.pid}/children").read_text().split()
            record.send_signal(getattr(signal, sent))
            complaint = record.communicate(timeout=60)[1]
        finally:
            record.kill()
    wait_for(lambda: not running(ffmpeg), 30)
    assert not Path("clip.mp4").exists()
    if sent != "SIGKILL":
        assert (record.returncode, names()) == (130, ["capture.ply"])
        assert "cancelled" in complaint
        assert "Traceback" not in complaint
