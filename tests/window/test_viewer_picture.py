"""When the picture is drawn, at what size and by which backend."""

import math
import threading
import time

import numpy as np
import pytest
from jellysplat.kernels import BackendError, create_renderer
from jellysplat.kernels.gl.compute import ComputeRenderer
from jellysplat.ui.input import RIGHT
from jellysplat.ui.pace import FRAME_BUDGET, SCALES, Pace


def viewport_pixels(app):
    left, top, width, height, _ = map(int, app.viewer.screen.viewport)
    return app.screenshot()[top : top + height, left : left + width].astype(int)


def assert_shows_the_scene(app):
    """Below the cards at the top and above those at the foot, the window is `render`'s picture."""
    app.desk.toolbox.show_cage = False
    app.settle()
    app.run_until(lambda: app.session.picture.shows(app.scene.moment))
    moment = app.scene.moment
    with create_renderer(moment.splats, "cpu") as renderer:
        moment.look.apply(renderer)
        expected = renderer.render(moment.view.camera(*app.session.picture.pixels), moment.pose)
    error = (viewport_pixels(app) - expected)[20:440, 90:]
    assert expected[20:440, 90:].std() > 20
    assert np.sqrt(np.mean(error**2)) < 1.5


def test_a_still_scene_is_not_drawn_again_and_the_window_sleeps(app):
    assert_shows_the_scene(app)
    drawn = app.session.picture.pace.count
    app.move((200, 200))
    for _ in range(5):
        app.frame()
    assert app.session.picture.pace.count == drawn
    assert app.viewer.patience() == math.inf


def test_the_hud_answers_during_a_slow_frame_and_the_newest_view_wins(app, monkeypatch):
    renderer, go_on, cameras = app.session.picture.feeder.renderer, threading.Event(), []
    prepare = renderer.prepare

    def held_up(camera, pose):
        cameras.append(camera)
        go_on.wait()
        return prepare(camera, pose)

    monkeypatch.setattr(renderer, "prepare", held_up)
    shown = app.session.picture.shown
    try:
        app.scroll((400, 90), 1)
        app.run_until(lambda: cameras)
        for _ in range(5):
            app.scroll((400, 90), 1)
        app.click("View")
        assert app.desk.tab == "View"
        assert app.viewer.screen.moment is shown.moment
    finally:
        go_on.set()
    app.settle()
    assert len(cameras) == 2
    assert cameras[1].position == pytest.approx(app.scene.view.position)


def test_slow_frames_shrink_while_orbiting_and_the_full_picture_follows(app, monkeypatch):
    picture = app.session.picture
    prepare = picture.feeder.renderer.prepare

    def slowly(camera, pose):
        time.sleep(3 * FRAME_BUDGET * (camera.width / picture.pixels[0]) ** 2)
        return prepare(camera, pose)

    def orbit_until_reduced():
        app.move((app.keys.position[0] + 1, 90))
        return picture.shown.scale < 0.6

    monkeypatch.setattr(picture.feeder.renderer, "prepare", slowly)
    app.hold_and_move((300, 90), (310, 90), button=RIGHT)
    app.run_until(orbit_until_reduced)
    app.release(RIGHT)
    assert_shows_the_scene(app)
    assert picture.shown.scale == 1


@pytest.mark.parametrize("full_seconds", [0.01, 0.04, 0.1, 0.25, 5])
def test_the_scale_comes_to_rest_at_the_largest_that_holds_the_frame_rate(full_seconds):
    pace, scales = Pace(), []
    for frame in range(120):
        load = 20 if frame < 10 else 1
        pace.record(load * full_seconds * pace.scale**2, pace.scale, frame / 30)
        scales.append(pace.scale)
    fitting = [scale for scale in SCALES if full_seconds * scale**2 < FRAME_BUDGET]
    assert set(scales[-40:]) == {max(fitting, default=SCALES[-1])}


def test_one_hitch_does_not_lower_the_resolution():
    pace = Pace()
    for frame, seconds in enumerate([0.01, 0.01, 2, 0.01]):
        pace.record(seconds, 1, frame)
        assert pace.scale == 1


def test_every_backend_shows_the_same_pose_and_a_drag_survives_the_switch(app):
    x, y = app.on_body()
    app.hold_and_move((x, y), (x + 50, y))
    app.run_until(lambda: app.session.picture.shown.moment.pose is not None)
    app.session.switch_backend("hybrid")
    app.run_until(lambda: app.session.picture.backend == "hybrid")
    assert app.scene.hand is not None
    app.key("Space")
    app.release()
    pose = app.scene.moment.pose
    for backend in ("gl", "cpu", "hybrid"):
        app.click(backend)
        app.scene.paused, app.scene.speed = False, 0
        assert_shows_the_scene(app)
        assert app.session.picture.backend == backend
        assert np.array_equal(app.scene.moment.pose.vertices, pose.vertices)


def test_a_backend_that_fails_to_draw_gives_way_and_says_so(app, monkeypatch):
    def out_of_memory(*_):
        raise BackendError("the GPU is out of memory")

    monkeypatch.setattr(ComputeRenderer, "draw", out_of_memory)
    app.click("gl")
    app.run_until(lambda: app.toasts)
    assert app.toasts == "the GPU is out of memory; drawing with cpu"
    assert_shows_the_scene(app)


@pytest.mark.parametrize("size", [(1, 1), (1, 500), (620, 400), (2000, 3)])
def test_any_size_of_window_works_and_comes_back(app, size):
    usual = app.window.size
    app.key("Ctrl+O")
    app.window.size = size
    app.settle()
    app.key("Esc")
    app.drag((0, 0), (30, 30))
    app.window.size = usual
    app.key("R")
    assert_shows_the_scene(app)


def test_a_dense_screen_gets_a_full_picture_and_the_same_layout(app):
    app.frame()
    layout, (width, height) = app.spy.place("Jiggle"), app.session.picture.pixels
    app.scale, app.window.size = 2, tuple(2 * side for side in app.window.size)
    app.settle()
    assert app.session.picture.shown.pixels == (2 * width, 2 * height)
    assert app.spy.place("Jiggle") == pytest.approx(layout, abs=1)
