from dataclasses import replace

import numpy as np
import pytest
from jellysplat.scene import Orbit
from jellysplat.scene.view.orbit import AXES, up_direction
from jellysplat.splats import Camera, JellysplatError

VIEW = Orbit((1, 2, 3), 5)
UPS = [*AXES.values(), up_direction((0.3, -0.8, 0.5))]


def pixel(view, point):
    return view.camera(800, 600).project(point)[0]


@pytest.mark.parametrize("up", UPS)
def test_it_is_the_level_camera_that_looks_at_its_target(up):
    view = replace(VIEW, up=up, yaw=110, pitch=30)
    twin = Camera.look_at(view.position, view.target, up=up, size=(800, 600), fov_degrees=view.fov)
    assert np.allclose(view.rotation, twin.rotation)
    assert view.camera(800, 600).fx == pytest.approx(twin.fx)
    assert (view.position - view.target) @ up == pytest.approx(5 * np.sin(np.radians(30)))


def test_orbiting_goes_right_and_stops_short_of_the_pole():
    assert (VIEW.orbited(10).position - VIEW.position) @ VIEW.rotation[:, 0] > 0
    assert VIEW.orbited(0, 500).pitch == 89


def test_panning_keeps_the_target_under_the_pointer():
    assert pixel(VIEW.panned(60 / 600, -30 / 600), VIEW.target) == pytest.approx((460, 270))


def test_zooming_and_flying_are_proportional():
    assert VIEW.zoomed(0.5).zoomed(0.5).distance == 1.25
    assert np.allclose(VIEW.flown(0, 0, 1).position, VIEW.target)


def test_focusing_turns_on_the_spot():
    focused = VIEW.focused((2, 2.5, 3))
    assert np.allclose(focused.position, VIEW.position)
    assert pixel(focused, (2, 2.5, 3)) == pytest.approx((400, 300))


@pytest.mark.parametrize("up", UPS)
def test_it_can_take_the_place_of_a_rolled_camera(up):
    camera = Camera.look_at((4, -3, 9), (0, 1, 0), up=(0.4, -1, 0.2), size=(640, 480))
    twin = replace(VIEW, up=up).through(camera).camera(640, 480)
    points = np.random.default_rng(0).normal(size=(20, 3))
    assert np.allclose(twin.project(points)[0], camera.project(points)[0])


def test_blending_goes_the_short_way_round_the_target():
    between = replace(VIEW, yaw=350).blended(replace(VIEW, yaw=10, distance=20), 0.5)
    assert (between.yaw % 360, between.distance) == pytest.approx((0, 10))


@pytest.mark.parametrize("up", ["w", "", (0, 0, 0), (1, np.nan, 0), (1, 2)])
def test_a_meaningless_up_is_refused(up):
    with pytest.raises(JellysplatError, match="up must"):
        up_direction(up)
