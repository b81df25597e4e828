"""Every backend against closed forms, a float64 twin and gsplat's pictures."""

from dataclasses import replace

import imageio.v3 as iio
import numpy as np
import pytest
import twin
from jellysplat.splats import Camera, load, load_cameras
from scipy.spatial.transform import Rotation
from twin import affine_rig, balls, cloud, front_camera, psnr

TILTED = Camera.look_at((2, -1.5, -3), (0.2, 0, 0), up=(0.3, -1, 0.1), size=(101, 67))
WIDE = 1e3
"""A radius at which a splat's falloff cannot be seen."""


def assert_close(picture, expected, steps=1):
    assert np.abs(picture.astype(float) - expected).max() <= steps


def test_no_splats_give_the_background(renderer_of):
    renderer = renderer_of(balls([], 0))
    renderer.background = (0.2, 0.4, 1)
    assert np.array_equal(renderer.render(TILTED), np.tile([51, 102, 255], (67, 101, 1)))
    assert not renderer.render(TILTED, alpha=True).any()


@pytest.mark.parametrize("x", [32, 31.5, 33.25, 0, 96])
def test_one_splat_is_a_gaussian_across_tile_edges(renderer_of, x):
    """Off the axis, perspective widens it by 1 + slope²."""
    slope = (x - 48) / 80
    picture = renderer_of(balls([4 * slope, 0, 4], 1, 0.8, 0.25)).render(front_camera())
    dx, dy = np.meshgrid(np.arange(96) + 0.5 - x, np.arange(64) + 0.5 - 32)
    alpha = 0.8 * np.exp(-(dx**2 / (25 * (1 + slope**2) + 0.3) + dy**2 / 25.3) / 2)
    assert_close(picture[..., 0], 255 * np.where(alpha < 1 / 255, 0, alpha))


def test_alpha_is_clamped_and_colour_is_not(renderer_of):
    renderer = renderer_of(balls([0, 0, 4], (0, 1, -3), 1, WIDE))
    renderer.background = (1, 0, 1)
    assert renderer.render(front_camera())[32, 48].tolist() == [3, 252, 3]
    assert_close(renderer_of(balls([0, 0, 4], 3, 0.2, WIDE)).render(front_camera()), 153, 0)


def test_alphas_under_one_step_are_skipped(renderer_of):
    faint = balls(np.tile([0, 0, 4], (500, 1)), 1, 0.99 / 255, WIDE)
    assert not renderer_of(faint).render(front_camera()).any()


def test_alpha_pictures_are_straight(renderer_of):
    renderer = renderer_of(balls([0, 0, 4], (1, 0.4, 0), 0.6, WIDE))
    renderer.background = (1, 1, 1)
    assert_close(renderer.render(front_camera(), alpha=True), [255, 102, 0, 153])


def test_each_harmonic_has_its_constant_and_sign(renderer_of):
    direction = np.array([2, -3, 6]) / 7
    camera = Camera.look_at((0, 0, 0), direction, size=(9, 9))
    for first in range(1, 16, 3):
        sh = np.zeros((1, 16, 3))
        sh[0, first : first + 3] = 0.6 * np.eye(3)
        splats = replace(balls(4 * direction, 0, 1, WIDE), sh=sh)
        expected = 0.5 + 0.6 * twin.harmonics(direction, 3)[first : first + 3]
        assert_close(renderer_of(splats).render(camera)[4, 4], 255 * 0.99 * expected)


@pytest.mark.parametrize("degree", range(4))
def test_a_cloud_matches_the_twin_from_a_rotated_camera(renderer_of, degree):
    splats = cloud(degree=degree, seed=degree, antialiased=degree % 2 == 1)
    renderer = renderer_of(splats)
    renderer.background = (0.1, 0.5, 0.9)
    expected = twin.picture(splats, TILTED, background=renderer.background)
    assert psnr(renderer.render(TILTED), expected) >= 50


def test_sizes_that_are_no_multiple_of_a_tile(renderer_of):
    splats = cloud(60)
    renderer = renderer_of(splats)
    for size in [(1, 1), (33, 31), (3, 70), (130, 65), (64, 32)]:
        camera = TILTED.resized(*size)
        assert_close(renderer.render(camera), twin.picture(splats, camera), 2)


def test_a_camera_inside_screen_filling_splats(renderer_of):
    """On a GPU these take the path for large boxes, and outgrow the first list of pairs."""
    splats = cloud(1200, degree=0)
    splats = replace(splats, scales=splats.scales * 10, opacities=splats.opacities / 20)
    camera = Camera.look_at((0, 0, -2), (0, 0, 0), size=(2100, 2), fov_degrees=0.2)
    assert psnr(renderer_of(splats).render(camera), twin.picture(splats, camera)) >= 50


@pytest.mark.parametrize("count", [2, 30, 3000, 9000])
def test_equal_depths_keep_the_files_order(renderer_of, count):
    rng = np.random.default_rng(count)
    positions = np.c_[rng.uniform(-0.3, 0.3, (count, 2)), np.full(count, 4)]
    splats = balls(positions, rng.random((count, 3)), 0.9, 0.15)
    front_to_back = np.c_[positions[:, :2], 4 + 1e-6 * np.arange(count)]
    front_to_back[:, :2] *= front_to_back[:, 2:] / 4
    ordered = replace(
        splats, positions=front_to_back, scales=splats.scales * front_to_back[:, 2:] / 4
    )
    camera = front_camera(32, 32)
    assert_close(renderer_of(splats).render(camera), renderer_of(ordered).render(camera))


def test_a_tile_of_over_100_000_splats(renderer_of):
    """Behind a pile that covers one corner lie splats whose order shows; none may be lost."""
    rng = np.random.default_rng(5)
    count = 120_000
    depths = np.r_[rng.uniform(2, 9, count - 40), rng.uniform(1, 10, 40)]
    slopes = np.r_[np.full((count - 40, 2), -0.15), rng.uniform(0, 0.15, (40, 2))]
    colours = np.r_[np.ones((count - 40, 3)), rng.random((40, 3))]
    radii = depths * np.r_[np.full(count - 40, 1e-3), np.full(40, 0.02)]
    splats = balls(np.c_[slopes * depths[:, None], depths], colours, 0.7, radii)
    camera = front_camera(32, 32)
    picture = renderer_of(splats).render(camera)
    assert_close(
        picture[10:, 10:], twin.picture(splats.subset(slice(-40, None)), camera)[10:, 10:], 2
    )
    assert picture[3:5, 3:5].min() >= 253


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_units_and_origin_do_not_matter(renderer_of, unit):
    splats, origin = cloud(), np.array([5e6, -4e6, 1e5])
    scaled = replace(
        splats, positions=splats.positions * unit, scales=splats.scales * unit, origin=origin
    )
    camera = replace(TILTED, position=TILTED.position * unit + origin)
    assert_close(renderer_of(scaled).render(camera), renderer_of(splats).render(TILTED))


def test_discs_needles_and_points_are_drawn(renderer_of):
    splats = cloud(90)
    flat = np.arange(3) < np.arange(90)[:, None] % 4
    splats = replace(splats, scales=np.where(flat, 0, splats.scales * [1, 1, 300]))
    assert psnr(renderer_of(splats).render(TILTED), twin.picture(splats, TILTED)) >= 50


def test_hidden_splats_change_nothing_and_selected_ones_are_tinted(renderer_of):
    splats, chosen = cloud(), np.arange(300) % 3 == 0
    renderer = renderer_of(splats)
    plain = renderer.render(TILTED)
    renderer.set_flags(hidden=chosen, selected=chosen)
    assert_close(renderer.render(TILTED), renderer_of(splats.subset(~chosen)).render(TILTED))
    renderer.set_flags(selected=chosen)
    assert psnr(renderer.render(TILTED), plain) < 35
    renderer.set_flags()
    assert np.array_equal(renderer.render(TILTED), plain)


def posed_picture(renderer, matrix, camera=TILTED, bound=True):
    binding, pose = affine_rig(renderer.splats, matrix, bound)
    renderer.set_binding(binding)
    return renderer.render(camera, pose)


@pytest.mark.parametrize("rotation_vector", [(0.4, -1.1, 0.7), (0, np.pi, 0)])
def test_turning_the_cage_equals_turning_the_camera_back(renderer_of, rotation_vector):
    turn = Rotation.from_rotvec(rotation_vector).as_matrix()
    renderer = renderer_of(cloud())
    back = replace(TILTED, position=turn.T @ TILTED.position, rotation=turn.T @ TILTED.rotation)
    assert psnr(posed_picture(renderer, turn), renderer.render(back)) >= 60


@pytest.mark.parametrize("volume", [0.4, 1.3, 2.5, 0, -0.3])
def test_shears_match_the_twin_even_when_flat_or_inverted(renderer_of, volume):
    turn = Rotation.from_rotvec([0.2, 0.9, -0.4]).as_matrix()
    matrix = turn @ np.array([[1, 0.4, -0.2], [0, 1, 0.3], [0, 0, volume]])
    splats = cloud()
    picture = posed_picture(renderer_of(splats), matrix)
    assert psnr(picture, twin.picture(splats, TILTED, matrix)) >= 50


def test_unbound_splats_stay_exactly_as_they_were(renderer_of):
    renderer, bound = renderer_of(cloud()), np.arange(300) % 2 == 0
    renderer.set_flags(hidden=bound)
    still = renderer.render(TILTED)
    assert np.array_equal(posed_picture(renderer, np.diag([2, 0.3, 1.0]), bound=bound), still)


def test_opacity_can_ignore_volume(renderer_of):
    renderer = renderer_of(balls([0, 0, 4], 1, 0.64, WIDE))
    stretch = np.diag([1.5, 1, 1])
    assert_close(posed_picture(renderer, stretch, front_camera()), 255 * (1 - 0.36 ** (1 / 1.5)))
    renderer.opacity_follows_volume = False
    assert_close(posed_picture(renderer, stretch, front_camera()), 255 * 0.64)


@pytest.mark.parametrize("name", ["penguin", "bonsai", "playbot", "garden"])
def test_real_captures_match_gsplat(renderer_of, shared, name):
    renderer = renderer_of(load(next(shared.glob(f"scenes/{name}*"))))
    for camera in load_cameras(shared / "cameras" / f"{name}.json")[:2]:
        reference = iio.imread(shared / "reference" / f"{camera.name}.png")[..., :3]
        least = 45 if renderer_of.backend == "hybrid" else 50
        assert psnr(renderer.render(camera), reference) >= least
