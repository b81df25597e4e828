"""The real window under Xvfb, driven with xdotool."""

import os
import signal
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import pytest
from jellysplat.scene import open_scene
from jellysplat.splats import load
from real_window import PATIENCE, RIGHT, WHEEL_UP, RealWindow

SIZE = ("--size", "760x720")
GL_41 = {
    "MESA_GL_VERSION_OVERRIDE": "4.1",
    "MESA_GLSL_VERSION_OVERRIDE": "410",
    "MESA_EXTENSION_OVERRIDE": "-GL_ARB_compute_shader",
}
ON_BODY = "place_of(np.median(scene.splats.positions[scene.bodies[0].members], axis=0))"
READY = "quiet and scene.bodies"
STILL = "quiet and not session.in_motion"


def difference(one, other):
    return np.abs(one - other).mean()


def wait_until_still(window):
    window.wait_until(STILL)
    window.ask("None")  # One more frame, so that the last has reached the screen.


def pull_until_it_shows(window, start, end, before):
    window.press_and_move(start, end)
    window.wait_until("picture.shown.moment.pose is not None")
    for _ in range(2000):
        if difference(window.picture(), before) > 2:
            return
    pytest.fail("the picture did not change")


def test_drag_a_handle_slide_scroll_switch_and_resize(display, folder):
    workqueue = {"NUMBA_THREADING_LAYER": "workqueue"}
    with RealWindow(
        display, folder, "capture.ply", "--cage", "box", *SIZE, environment=workqueue
    ) as window:
        window.wait_until(READY)
        window.move((450, 60))
        wait_until_still(window)
        rest = window.picture()
        handles = [(x, y) for _, x, y in window.ask("viewer.screen.handles") if 90 < x < 450]
        x, y = min(handles, key=lambda place: abs(place[1] - 150))

        pull_until_it_shows(window, (x, y), (x + 90, y + 60), rest)
        window.move((1000, 300))
        window.release()  # Outside the window.
        window.wait_until("scene.hand is None")
        window.move((450, 60))
        wait_until_still(window)
        assert difference(window.picture(), rest) < 0.05

        view = window.ask("scene.view.distance, scene.view.yaw")
        window.click("Stiffness", 0.9)
        window.wait_until("scene.bodies[0].stiffness > 400")
        window.click_at((300, 300), WHEEL_UP, times=3)
        window.wait_until(f"abs(scene.view.distance * 1.12**3 / {view[0]} - 1) < 1e-9")
        window.drag((300, 300), (250, 300), button=RIGHT)
        window.wait_until(f"abs(scene.view.yaw - {view[1]} - 15) < 1e-9")

        window.move((450, 60))
        wait_until_still(window)
        on_cpu = window.picture()
        window.click("gl")
        window.wait_until("picture.backend == 'gl'")
        window.move((450, 60))
        wait_until_still(window)
        assert difference(window.picture(), on_cpu) < 0.5

        window.click("cpu")
        window.wait_until("picture.backend == 'cpu'")
        window.xdotool("windowsize", window.id, 1, 1)
        window.wait_until("quiet and picture.shown.pixels == (1, 1)")
        window.xdotool("windowsize", window.id, 900, 600)
        window.wait_until("quiet and picture.shown.pixels == (600, 554)")
        assert window.picture().std() > 20
        assert window.ask("compiled_on_main_thread") == []
    assert window.errors.read_text() == ""
    assert not (folder / "imgui.ini").exists()


def test_the_whole_job(display, folder):
    capture = (folder / "capture.ply").read_bytes()
    with RealWindow(display, folder, *SIZE) as window:
        window.click("Open")
        window.answer_file_dialog("capture.ply")
        window.wait_until(f"desk.documents.name == 'capture.ply' and {READY}")
        x, y = window.ask(ON_BODY)

        window.click("Object")
        window.click_at((x, y))
        window.wait_until("desk.counts.selected")
        window.click("Hide the rest")
        window.click("Make soft body")
        window.wait_until(f"desk.tab == 'Body' and {STILL}")
        visible = window.ask("desk.counts.visible")

        window.click("Pose")
        for pins, start in enumerate([(x, y - 40), (x, y + 70)], 1):
            window.press_and_move(start, (start[0] + 40, start[1]))
            window.wait_until("scene.hand is not None")
            window.wait_until("np.allclose(scene.hand, scene.bodies[0].hand)")
            window.release()
            window.wait_until(
                f"scene.history.undo_label and len(scene.bodies[0].pin_markers) == {pins}"
            )
        window.key("ctrl+z")
        window.wait_until("len(scene.bodies[0].pin_markers) == 1")

        window.click("Record##")
        window.click("Jiggle")
        window.wait_until("scene.recording.seconds > 0.2")
        window.key("t")
        window.wait_until("scene.takes")
        seconds = window.ask("scene.takes[0].seconds")
        assert window.ask("compiled_on_main_thread") == []

        window.ask("viewer.window.glfw_window_close(viewer.window._window)")
        window.click("Save##")
        window.answer_file_dialog("work")
        assert window.wait_for_exit() == 0

    with RealWindow(display, folder, "work.jelly", *SIZE) as window:
        window.wait_until(READY)
        assert window.ask("len(scene.bodies[0].pin_markers), scene.dirty") == [1, False]
        for clicks, name in ((("Clip", "Small"), "clip"), (("Posed splats",), "posed")):
            for control in ("Export", *clicks, "Export…"):
                window.click(control)
            window.answer_file_dialog(name)
            window.wait_until(f"any('Exported' in text and {name!r} in text for text in toasts)")
        assert window.ask("compiled_on_main_thread") == []
        window.key("ctrl+q")
        assert window.wait_for_exit() == 0

    frames = imageio_ffmpeg.read_frames(str(folder / "clip.mp4"))
    assert next(frames)["size"] == (640, 480)
    pictures = [np.frombuffer(frame, np.uint8).astype(int) for frame in frames]
    assert len(pictures) == round(seconds * 30)
    assert difference(pictures[0], pictures[-1]) > 0.05

    scene, posed = open_scene(folder / "work.jelly"), load(folder / "posed.ply")
    assert 0 < len(posed) == visible < len(scene.splats)
    moved = np.linalg.norm(posed.positions - scene.splats.positions[scene.visible], axis=1)
    assert 0.02 < moved.max() / scene.bodies[0].size < 0.5
    assert (folder / "capture.ply").read_bytes() == capture


def test_the_penguins_wing_moves_far_more_than_its_feet(display, folder, shared):
    with RealWindow(display, folder, shared / "scenes/penguin.spz", *SIZE) as window:
        window.wait_until(READY)
        points = "scene.splats.positions[scene.bodies[0].members]"
        rest = np.array(window.ask(f"{points}[::40]"))
        across, height = rest @ window.ask("scene.view.rotation[:, 0]"), -rest[:, 1]
        wing, feet = across > np.quantile(across, 0.98), height < np.quantile(height, 0.05)
        x, y = window.ask(f"place_of({np.median(rest[wing], axis=0).tolist()})")

        window.press_and_move((x, y), (x + 10, y - 40), (x + 15, y - 90))
        window.wait_until(
            "scene.hand is not None and np.allclose(scene.hand, scene.bodies[0].hand)"
        )
        window.wait_until("scene.recording or scene.start_recording()")
        window.wait_until("scene.recording.seconds > 0.5")
        posed = np.array(window.ask("scene.posed(scene.bodies[0]).positions[::40]"))
    moved = np.linalg.norm(posed - rest, axis=1)
    assert moved[wing].mean() > 0.1 * np.ptp(height)
    assert moved[wing].mean() > 10 * moved[feet].mean()


def test_gl_41_says_why_gl_cannot_run_works_on_hybrid_and_ctrl_c_saves(display, folder):
    arguments = ("capture.ply", "--backend", "gl", *SIZE)
    with RealWindow(display, folder, *arguments, environment=GL_41) as window:
        window.wait_until(READY)
        assert "needs OpenGL 4.3" in window.errors.read_text()
        window.click("hybrid")
        window.wait_until("picture.backend == 'hybrid'")
        window.click("gl")
        window.wait_until("any(text.endswith('has 4.1') for text in toasts)")
        wait_until_still(window)
        x, y = window.ask(ON_BODY)
        pull_until_it_shows(window, (x, y), (x + 90, y), window.picture())
        assert window.ask("picture.backend, viewer.window.ctx.error") == ["hybrid", "GL_NO_ERROR"]

        window.release()
        window.key("ctrl+a")
        window.wait_until("scene.dirty")
        window.process.send_signal(signal.SIGINT)
        assert window.wait_for_exit() != 0
    (rescued,) = folder.glob("data/jellysplat/*.jelly")
    assert str(rescued) in window.errors.read_text()
    assert open_scene(rescued).selected.all()


def test_a_bad_drop_is_told_an_idle_window_sleeps_and_a_crash_saves_the_work(display, folder):
    with RealWindow(display, folder, "capture.ply", *SIZE) as window:
        window.wait_until(READY)
        window.ask("viewer.window._dropped(None, ['stderr.txt'])")
        window.wait_until("any('stderr.txt' in text for text in toasts)")
        window.ask("[session.toasts.dismiss(toast) for toast in session.toasts.showing()]")
        window.key("ctrl+a")
        window.wait_until("scene.dirty and viewer.patience() == np.inf")
        window.ask("setattr(viewer.hud, 'draw', None)")
        window.move((300, 300))
        assert window.wait_for_exit() == 1
    (rescued,) = folder.glob("data/jellysplat/*.jelly")
    assert window.errors.read_text().splitlines()[-1].endswith(f"unsaved work is in {rescued}")
    assert open_scene(rescued).selected.all()


def run_jellysplat(*arguments, display=None):
    unset = ("DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    program = "import sys; from jellysplat.app.cli import main; sys.exit(main())"
    return subprocess.run(
        [sys.executable, "-c", program, *arguments],
        env=environment | ({"DISPLAY": display} if display else {}),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_names_record():
    result = run_jellysplat()
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "no display" in line
    assert "record" in line


def test_a_truncated_file_on_the_command_line_gets_one_line(display, folder):
    (folder / "cut.ply").write_bytes((folder / "capture.ply").read_bytes()[:5000])
    result = run_jellysplat("cut.ply", display=display)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "cut.ply" in line
