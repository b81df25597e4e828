"""The bounds here are model-labelled, from tinted renders of each capture."""

import numpy as np
import pytest
from jellysplat.scene.jobs import doubt_up
from jellysplat.scene.picking import pick
from jellysplat.scene.subject import find_subject, object_at
from jellysplat.scene.subject.ground import find_ground
from jellysplat.scene.view.framing import bulk_sphere
from jellysplat.splats import load, load_cameras

UP = (0, -1, 0)


@pytest.mark.parametrize(
    ("file", "support_below", "object_above", "clicks"),
    [
        ("penguin.spz", 0.0, 0.35, [(741, 315), (889, 956), (1112, 704)]),
        ("bonsai.sog", -1.14, -0.95, [(815, 408), (889, 556)]),
        ("playbot", 0.15, 0.2, [(1000, 222), (1000, 519)]),
    ],
)
def test_subject_and_clicks_leave_the_support(shared, file, support_below, object_above, clicks):
    splats = load(shared / "scenes" / file)
    camera = load_cameras(shared / "cameras" / f"{file.split('.')[0]}.json")[1]
    heights = splats.positions @ UP
    hits = [pick(splats, camera, *click) for click in clicks]
    for chosen in [find_subject(splats, UP), *(object_at(splats, hit.splat, UP) for hit in hits)]:
        assert chosen[heights > object_above].mean() > 0.9999
        assert chosen[heights < support_below].mean() < 0.02
    assert find_ground(splats, UP).normal @ UP > np.cos(np.radians(1))


@pytest.mark.soak
def test_garden_gives_bushes(shared):
    splats, up = load(shared / "scenes" / "garden"), (0, 0, 1)
    hit = pick(splats, load_cameras(shared / "cameras" / "garden.json")[0], 260, 720)
    for chosen in (find_subject(splats, up), object_at(splats, hit.splat, up)):
        assert 0.5 < bulk_sphere(splats, chosen).radius < 3


def test_only_a_well_captured_ground_casts_doubt_on_the_up_axis(shared):
    assert doubt_up(load(shared / "formats/train-1000/original.ply"), UP) is None
    assert doubt_up(load(shared / "scenes/garden"), UP)[2] > 0.99
