"""The pointer and the keys over the picture."""

import json

import numpy as np
import pytest
from jellysplat.ui.input import MIDDLE, RIGHT
from window_queries import place_of

SKY = (400, 90)


def shifted(place, right, down=0):
    return place[0] + right, place[1] + down


def displacement(app):
    body = app.scene.bodies[0]
    return np.abs(body.positions - body.cage.vertices).max() / body.size


def test_right_drag_orbits_middle_drag_pans_and_the_wheel_zooms_in_proportion(app):
    start = app.scene.view
    app.drag(SKY, shifted(SKY, -100), button=RIGHT)
    assert app.scene.view == start.orbited(30)

    target_before = place_of(app.viewer, start.target)
    app.drag(SKY, shifted(SKY, -40, 25), button=MIDDLE)
    assert place_of(app.viewer, start.target) == pytest.approx(shifted(target_before, -40, 25))

    app.scroll(SKY, 2)
    app.scroll(SKY, -5)
    assert app.scene.view.distance == pytest.approx(start.distance * 1.12**3)
    assert not app.scene.dirty


def test_alt_gives_a_trackpad_orbit_and_pan_even_over_a_body(app):
    start, place = app.scene.view, app.on_body()
    app.set_key("Alt", True)
    app.drag(place, shifted(place, 50))
    assert app.scene.view == start.orbited(-15)
    app.set_key("Shift", True)
    app.drag(place, shifted(place, 50))
    assert app.scene.view.target != start.target
    assert app.scene.bodies[0].at_rest


def test_the_hud_keeps_its_clicks_drags_and_wheel(app):
    start = app.scene.view
    for place in ((700, 600), (300, 3), (14, 100)):
        app.drag(place, SKY, shifted(SKY, 50))
        app.drag(place, SKY, button=RIGHT)
        app.scroll(place, 3)
    assert app.scene.view == start


def test_w_flies_forward_but_not_while_a_name_is_typed(app):
    start = app.scene.view
    app.key("W")
    step = app.scene.view.position - start.position
    assert step / np.linalg.norm(step) == pytest.approx(start.rotation[:, 2])

    start = app.scene.view
    app.key("Ctrl+O")
    for name in "WASDJ1":
        app.key(name)
    assert app.scene.view == start
    assert app.scene.bodies[0].asleep


def test_a_double_click_focuses_and_home_comes_back(app):
    start, place = app.scene.view, shifted(app.on_body(), 15, 20)
    camera = start.camera(*app.viewer.screen.viewport.pixels)
    point = app.scene.moment.pick(camera, *app.viewer.screen.viewport.pixel(place)).point
    app.double_click(place)
    app.settle()
    assert app.scene.view.target == pytest.approx(point, abs=0.02)
    assert app.scene.view.position == pytest.approx(start.position)
    app.key("R")
    app.key("Home")
    app.settle()
    assert app.scene.view.position == pytest.approx(start.position, abs=0.01)


def test_a_pulled_body_follows_and_swings_back_while_shift_leaves_it(app):
    place = app.on_body()
    app.hold_and_move(place, shifted(place, 60))
    assert place_of(app.viewer, app.scene.hand) == pytest.approx(shifted(place, 60), abs=0.5)
    app.run_until(lambda: displacement(app) > 0.05)
    app.release()
    app.flush()
    assert app.scene.hand is None
    assert not app.scene.dirty

    app.key("R")
    app.settle()
    app.hold_and_move(place, shifted(place, 60))
    app.run_until(lambda: displacement(app) > 0.05)
    app.set_key("Shift", True)
    app.release()
    app.flush()
    assert len(app.scene.bodies[0].pin_markers) == 1


def test_the_pose_tool_pins_with_a_click_and_unpins_with_another(app):
    app.key("2")
    app.click_at(app.on_body())
    body = app.scene.bodies[0]
    (marker,) = body.pin_markers
    app.settle()
    app.click_at(place_of(app.viewer, body.positions[marker]))
    assert not len(body.pin_markers)
    assert (body.pinned == body.anatomy.base).all()
    app.key("Ctrl+Z")
    assert len(app.scene.bodies[0].pin_markers) == 1


def test_a_slider_drag_is_one_step_of_undo(app):
    app.frame()
    app.drag(*(app.spy.place("Stiffness", along) for along in (0.5, 0.7, 0.9, 1.5)))
    assert app.scene.bodies[0].stiffness == 500
    app.click("Damping", 0.01)
    assert app.scene.bodies[0].damping == 0.5
    app.key("Ctrl+Z")
    app.key("Ctrl+Z")
    assert app.scene.bodies[0].stiffness == 180
    assert not app.scene.dirty


def test_the_resolution_slider_refits_once_when_it_is_let_go(app):
    before = app.scene.bodies[0]
    app.hold_and_move(app.spy.place("Resolution"), app.spy.place("Resolution", 0.1))
    app.settle()
    assert app.scene.bodies[0] is before
    app.release()
    app.settle()
    assert len(app.scene.bodies[0].cage.tets) < len(before.cage.tets) / 3


def test_box_lasso_and_brush_add_and_remove_what_they_cover(app):
    places = np.array([place_of(app.viewer, point) for point in app.scene.splats.positions])
    x, y = app.on_body()

    def depth_inside(left, top, right, bottom):
        return np.minimum(places - (left, top), (right, bottom) - places).min(axis=1)

    app.key("4")
    app.click("Right through")
    app.drag((x - 60, y - 60), (x + 60, y + 60))
    app.settle()
    in_box = depth_inside(x - 60, y - 60, x + 60, y + 60)
    assert app.scene.selected[in_box > 2].all()
    assert not app.scene.selected[in_box < -2].any()

    app.key("5")
    app.set_key("Ctrl", True)
    app.drag((x, y - 80), (x + 80, y - 80), (x + 80, y + 80), (x, y + 80))
    app.set_key("Ctrl", False)
    app.settle()
    in_left_half = depth_inside(x - 60, y - 60, x, y + 60)
    assert app.scene.selected[in_left_half > 2].all()
    assert not app.scene.selected[in_left_half < -2].any()

    app.key("6")
    app.click_at((x + 40, y))
    app.settle()
    under_brush = np.linalg.norm(places - (x + 40, y), axis=1) < 25
    assert under_brush.any()
    assert app.scene.selected[under_brush | (in_left_half > 2)].all()


def test_hiding_deleting_and_floaters_change_the_picture_and_are_undone(app):
    app.key("3")
    app.settle()
    x, y = map(int, app.on_body())
    whole = app.screenshot()[y, x]
    for chord in ("H", "Delete"):
        app.click_at((x, y))
        app.settle()
        selected = app.desk.counts.selected
        assert (app.screenshot()[y, x] != whole).any()
        app.key(chord)
        assert app.desk.counts.visible == len(app.scene.splats) - selected > 0
        app.key("Ctrl+Z")
        app.key("Ctrl+Z")
        app.settle()
        assert (app.screenshot()[y, x] == whole).all()

    app.click("Larger than", 0.4)
    app.click("Preview")
    app.settle()
    found = app.scene.selected
    app.click("Remove##")
    app.settle()
    assert found.any()
    assert (app.scene.state.deleted == found).all()


def test_the_view_tab_stands_the_scene_up_and_sets_the_background(app):
    app.click("View")
    app.click("Flip")
    app.settle()
    assert app.scene.up == (0, 1, 0)
    app.click("-Y")
    app.settle()
    app.click("Level")
    app.settle()
    assert app.scene.history.undo_label == "Level"
    assert app.scene.up == pytest.approx((0, -1, 0), abs=0.05)
    app.click("White")
    app.settle()
    assert (app.screenshot()[60, 440] == 255).all()


def test_dropped_cameras_can_be_stepped_through(app, folder):
    views = [app.scene.view.orbited(turn, 10).camera(640, 480) for turn in (60, 200)]
    cameras = [
        {"img_name": "a##b", "position": view.position.tolist(), "rotation": view.rotation.tolist()}
        | {"fx": view.fx, "fy": view.fy, "width": 640, "height": 480}
        for view in views
    ]
    (folder / "views.json").write_text(json.dumps(cameras))
    app.open(folder / "views.json")
    assert app.scene.view.position == pytest.approx(views[0].position)
    app.key("Right")
    app.settle()
    assert app.scene.view.rotation == pytest.approx(views[1].rotation)


def test_minimising_lets_go_of_the_body_and_of_the_keys(app):
    place = app.on_body()
    app.set_key("Shift", True)
    app.hold_and_move(place, shifted(place, 60))
    app.set_key("Shift", False)
    app.release()
    app.viewer.rest()
    assert app.scene.hand is None
    assert not (app.keys.buttons or app.keys.held or app.scene.dirty)


def test_letting_go_of_ctrl_first_does_not_turn_a_shortcut_into_flight(app):
    start = app.scene.view
    for name, down in (("Ctrl", True), ("A", True), ("Ctrl", False), ("A", False)):
        app.set_key(name, down)
    app.flush()
    assert app.scene.selected.all()
    assert app.scene.view == start
