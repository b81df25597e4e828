from dataclasses import replace

import numpy as np
import pytest
from jellysplat.kernels import create_renderer
from jellysplat.physics import Cage
from jellysplat.scene.picking import nearest_splat, pick
from jellysplat.scene.selection import (
    box_region,
    brush_region,
    floaters,
    lasso_region,
    splats_in_region,
)
from jellysplat.splats import UNBOUND, Binding, Camera, JellysplatError
from labelled_scenes import balls
from scipy.spatial.transform import Rotation

CAMERA = Camera((0, 0, 0), np.eye(3), 100, 100, 200, 100)


def wall(depth, half_width=1.0):
    across = np.linspace(-half_width, half_width, 41)
    x, y = np.meshgrid(across, across)
    return np.stack([x.ravel(), y.ravel(), np.full(x.size, depth)], axis=1)


def two_walls():
    """A small wall in front of a large one, and the mask of the small one."""
    splats = balls(np.concatenate([wall(4, 0.5), wall(6, 2)]), np.repeat([0.02, 0.08], 41 * 41))
    return splats, splats.positions[:, 2] == 4


def affine_pose(splats, bound, matrix, shift):
    corners = np.concatenate([np.zeros((1, 3)), np.eye(3)])
    weights = np.column_stack([1 - splats.positions.sum(axis=1), splats.positions])
    binding = Binding([[0, 1, 2, 3]], np.where(bound, 0, UNBOUND), weights, 4)
    pose = Cage(corners, binding.tets).pose(corners @ matrix.T + shift)
    return {"binding": binding, "pose": pose}


def test_pick_gives_the_nearest_surface_on_the_ray():
    splats, front = two_walls()
    hit = pick(splats, CAMERA, 105, 48)
    assert front[hit.splat]
    assert np.allclose(hit.point, (0.2, -0.08, 4), atol=0.01)
    assert pick(splats, CAMERA, 125, 50).depth == pytest.approx(6, abs=0.05)
    assert pick(splats, CAMERA, 190, 50) is None


def test_hidden_splats_and_those_behind_the_camera_are_not_picked():
    splats, front = two_walls()
    assert pick(splats, CAMERA, 100, 50, hidden=front).depth == pytest.approx(6, abs=0.01)
    assert pick(balls(wall(-4), 0.1), CAMERA, 100, 50) is None
    assert pick(balls(np.zeros((0, 3))), CAMERA, 100, 50) is None


def test_haze_is_ignored_but_a_wall_of_faint_splats_is_not():
    haze = np.linspace((0, 0, 1), (0, 0, 2), 12)
    opacities = np.concatenate([np.full(12, 0.1), np.ones(41 * 41)])
    assert pick(balls(np.concatenate([haze, wall(4)]), 0.1, opacities), CAMERA, 100, 50).depth > 3.9
    splats = balls(np.concatenate([wall(4), wall(6)]), 0.15, np.repeat([0.06, 1], 41 * 41))
    assert pick(splats, CAMERA, 100, 50).depth < 4.1


def test_point_lies_in_the_plane_of_a_large_slanted_disc():
    turn = Rotation.from_euler("y", 50, degrees=True)
    disc = balls([(0, 0, 10)], opacity=1)
    disc = replace(disc, scales=[(0.5, 0.5, 1e-4)], wxyz=[turn.as_quat(scalar_first=True)])
    point = pick(disc, CAMERA, 102.5, 50).point
    assert abs(point[2] - 10) > 0.2
    assert abs((point - (0, 0, 10)) @ turn.apply((0, 0, 1))) < 0.02


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_pick_follows_units_and_a_far_origin(unit):
    origin = np.array([5e6, -4e6, 100])
    splats = replace(balls(wall(4) * unit, 0.05 * unit), origin=origin)
    hit = pick(splats, replace(CAMERA, position=origin), 100, 50)
    assert np.allclose(hit.point / unit, (0, 0, 4), atol=0.01)


def test_pick_and_selection_follow_the_pose():
    splats, front = two_walls()
    posed = affine_pose(splats, front, np.eye(3), (2, 0, 0))
    assert not front[pick(splats, CAMERA, 100, 50, **posed).splat]
    assert np.allclose(pick(splats, CAMERA, 150, 50, **posed).point, (2, 0, 4), atol=0.02)
    region = box_region(CAMERA, (136, 0), (199, 99))
    assert np.array_equal(splats_in_region(splats, CAMERA, region, **posed), front)


@pytest.mark.parametrize("antialiased", [False, True])
def test_pick_hits_exactly_where_the_picture_is_half_opaque(antialiased):
    random = np.random.default_rng(3)
    splats = replace(
        balls(random.normal((0, 0, 5), 0.7, (40, 3)), opacity=0.8),
        scales=random.uniform(0.01, 0.25, (40, 3)),
        wxyz=Rotation.random(40, random_state=1).as_quat(),
        antialiased=antialiased,
    )
    shear = np.array([[1.5, 0.6, 0], [0, 0.9, 0], [0.3, 0, 1]])
    posed = affine_pose(splats, np.ones(40, bool), shear, 0)
    with create_renderer(splats, "cpu") as renderer:
        renderer.set_binding(posed["binding"])
        alpha = renderer.render(CAMERA, posed["pose"], alpha=True)[..., 3] / 255
    rows, columns = np.nonzero((np.abs(alpha - 0.5) > 0.02) & (np.abs(alpha - 0.5) < 0.15))
    assert len(rows) > 100
    for row, column in zip(rows, columns, strict=True):
        hit = pick(splats, CAMERA, column + 0.5, row + 0.5, **posed)
        assert (hit is not None) == (alpha[row, column] > 0.5)


def test_nearest_splat_is_solid_and_shown():
    splats = balls([(0, 0, 0), (1, 0, 0), (2, 0, 0)], opacity=np.array([0.01, 1, 1]))
    assert nearest_splat(splats, (0, 0, 0)) == 1
    assert nearest_splat(splats, (0, 0, 0), hidden=np.array([False, True, False])) == 2
    assert nearest_splat(splats, (0, 0, 0), hidden=np.ones(3, bool)) is None


def test_region_takes_the_visible_surface_or_goes_right_through():
    splats, front = two_walls()
    region = box_region(CAMERA, (108, 58), (92, 42))
    pixels, _ = CAMERA.project(splats.positions)
    framed = ((pixels >= (92, 42)) & (pixels < (109, 59))).all(axis=1)
    assert np.array_equal(splats_in_region(splats, CAMERA, region, through=True), framed)
    assert np.array_equal(splats_in_region(splats, CAMERA, region), framed & front)
    assert np.array_equal(splats_in_region(splats, CAMERA, region, hidden=front), framed & ~front)


def test_visible_floor_is_selected_without_gaps_at_a_low_angle():
    floor = balls(wall(0, 2)[:, [0, 2, 1]] + (0, 1, 6), 0.08)
    floor = replace(floor, scales=floor.scales * (1, 0.01, 1))
    camera = CAMERA.resized(1600, 800)
    assert splats_in_region(floor, camera, np.ones((800, 1600), bool)).all()


def test_shapes_cover_their_area():
    triangle = lasso_region(CAMERA, [(10, 10), (110, 10), (10, 90)])
    assert triangle.sum() == pytest.approx(4000, rel=0.04)
    assert triangle[20, 20] and not triangle[80, 100]
    assert brush_region(CAMERA, [(50, 50)], 20).sum() == pytest.approx(400 * np.pi, rel=0.06)
    stroke = brush_region(CAMERA, [(50, 50), (150, 50)], 20)
    assert stroke.sum() == pytest.approx(4000 + 400 * np.pi, rel=0.06)


def test_empty_and_outside_shapes_select_nothing():
    splats, _ = two_walls()
    for region in (
        lasso_region(CAMERA, [(100, 50), (101, 50)]),
        lasso_region(CAMERA, []),
        brush_region(CAMERA, [], 5),
        box_region(CAMERA, (-50, -50), (-10, -10)),
    ):
        assert not splats_in_region(splats, CAMERA, region).any()
    with pytest.raises(JellysplatError, match="another size"):
        splats_in_region(splats, CAMERA, np.ones((3, 3), bool))


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_floaters_are_the_large_and_the_faint(unit):
    scales, opacities = np.full(41 * 41, 0.02), np.ones(41 * 41)
    scales[5], opacities[9] = 1, 0.005
    splats = balls(wall(0) * unit, scales * unit, opacities)
    assert np.flatnonzero(floaters(splats)).tolist() == [5, 9]
    assert not floaters(splats, larger_than=2, fainter_than=0).any()
