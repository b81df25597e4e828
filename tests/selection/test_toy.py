import numpy as np
import pytest
from jellysplat.scene.picking import pick
from jellysplat.scene.subject import find_subject
from jellysplat.scene.toy import toy_scene
from jellysplat.scene.view.framing import bulk_sphere
from jellysplat.splats import Camera
from jellysplat.splats.sh import sh_basis


@pytest.fixture(scope="module")
def toy():
    return toy_scene()


def test_toy_keeps_the_splats_that_saved_projects_name(toy):
    """A project on the toy holds splat numbers, so another toy would need a migration."""
    splats, _ = toy
    landmarks = [[0.200, -0.775, -0.046], [0.330, -0.565, 0.109], [0.390, -0.477, -0.173]]
    assert len(splats) == 106_536
    assert np.allclose(splats.positions[:90_000:30_000], landmarks, atol=1e-3)


def test_toy_is_valid_and_the_same_every_time(toy):
    (splats, mask), (again, mask_again) = toy, toy_scene()
    assert 90_000 < len(splats) < 110_000
    assert np.array_equal(mask, mask_again)
    for name in ("positions", "scales", "wxyz", "opacities", "sh"):
        assert np.isfinite(getattr(splats, name)).all()
        assert np.array_equal(getattr(splats, name), getattr(again, name))
    assert np.allclose(np.linalg.norm(splats.wxyz, axis=1), 1, atol=1e-5)


def test_toy_sits_on_its_ground_with_minus_y_up(toy):
    splats, mask = toy
    heights = splats.positions @ splats.up
    assert abs(heights[mask].min()) < 0.01
    assert heights[mask].max() > 2
    assert np.abs(heights[~mask]).max() < 0.05


def test_toy_is_glossy_and_its_ground_is_not(toy):
    splats, mask = toy
    front, side = sh_basis([(0, 0, 1), (1, 0, 0)], 3)
    change = np.abs(np.einsum("k,nkc->nc", front - side, splats.sh)).max(axis=1)
    assert np.quantile(change[mask], 0.9) > 0.1
    assert np.median(change[~mask]) == 0


@pytest.mark.parametrize("side", [(0, 0, -1), (0, 0, 1), (1, 0, 0), (-1, 0, 0)])
def test_head_is_opaque_from_every_side(toy, side):
    splats, mask = toy
    head = np.array([0, -1.2, 0])
    camera = Camera.look_at(head + 4 * np.array(side), head, size=(1000, 1000))
    for x, y in np.random.default_rng(0).uniform(450, 550, (10, 2)):
        hit = pick(splats, camera, x, y)
        assert mask[hit.splat] and hit.depth < 3.75


def test_subject_finder_and_framing_agree_with_the_mask(toy):
    splats, mask = toy
    assert np.mean(find_subject(splats, splats.up) == mask) > 0.99
    centre, radius = bulk_sphere(splats, mask)
    assert np.linalg.norm(splats.positions[mask] - centre, axis=1).max() < 1.1 * radius
