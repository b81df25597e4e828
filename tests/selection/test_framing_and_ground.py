import numpy as np
import pytest
from jellysplat.scene.subject.ground import find_ground
from jellysplat.scene.view.framing import bulk_sphere, spread_sample
from labelled_scenes import UP, Builder, balls, desk


def degrees_between(a, b):
    return np.degrees(np.arccos(min(a @ b, 1)))


@pytest.mark.parametrize("sky", [0, 3000, 12_000])
@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_bulk_ignores_far_floaters_and_sky(sky, unit):
    builder = Builder().ball("toy", (0, 0, 2), 1, 10_000).floaters(500, reach=100).sky(sky)
    centre, radius = bulk_sphere(builder.build(unit=unit).splats)
    assert np.allclose(centre / unit, (3, -2, 3), atol=0.05)
    assert 1 < radius / unit < 1.15


def test_bulk_of_a_part():
    scene = desk().ball("toy", (1, 0, 0.2), 0.2).build()
    centre, radius = bulk_sphere(scene.splats, scene.labels == "toy")
    assert np.allclose(centre, (4, -2, 1.2), atol=0.02)
    assert 0.2 < radius < 0.25


@pytest.mark.parametrize("count", [0, 1, 2, 500])
def test_bulk_of_nothing_or_one_point_has_a_radius(count):
    centre, radius = bulk_sphere(balls(np.full((count, 3), 0.1), scale=0))
    assert np.isfinite(centre).all() and radius > 0


def test_sample_does_not_fall_in_step_with_interleaved_rows():
    sample = spread_sample(8000, 1000)
    assert (np.diff(sample) > 0).all() and sample[-1] < 8000
    assert np.bincount(sample % 8).min() > 100


@pytest.mark.parametrize("tilt", [0, 25, 45, 90, 135, 180])
def test_ground_is_found_whatever_the_stated_up(tilt):
    scene = desk().snowman("toy", (0.3, 0, 0)).floaters().sky().build(tilt)
    ground = find_ground(scene.splats, UP)
    assert degrees_between(ground.normal, scene.true_up) < 0.2
    assert abs(ground.heights(np.array([3, -2, 1]))) < 0.003


def test_floor_wins_over_a_larger_wall():
    builder = desk().sheet("wall", (0, 1, 1.5), (1.5, 0, 1.5), 30_000).snowman("toy", (0, 0, 0))
    scene = builder.build(20)
    assert degrees_between(find_ground(scene.splats, UP).normal, scene.true_up) < 0.5


def test_no_ground_is_made_up():
    assert find_ground(Builder().snowman("toy", (0, 0, 1)).build().splats, UP) is None
    assert find_ground(balls(np.zeros((0, 3))), UP) is None
