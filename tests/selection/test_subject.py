from dataclasses import replace

import numpy as np
import pytest
from jellysplat.scene.subject import find_subject, object_at
from labelled_scenes import UP, Builder, balls, desk


def assert_selects(scene, chosen, *names):
    precision, recall = scene.scores(chosen, *names)
    assert precision >= 0.95 and recall >= 0.95, (precision, recall)


def assert_clicks_select(scene, *names, heights=(0.15, 0.6, 1)):
    for height in heights:
        chosen = object_at(scene.splats, scene.splat_of(names[0], height), UP)
        assert_selects(scene, chosen, *names)


@pytest.mark.parametrize("tilt", [0, 15, 40, 90, 180])
def test_toy_on_a_tilted_desk_among_floaters_under_a_sky(tilt):
    scene = desk(tilt).snowman("toy", (0.2, 0.1, 0)).floaters().sky().build(tilt)
    assert_selects(scene, find_subject(scene.splats, UP), "toy")
    assert_clicks_select(scene, "toy")


def test_each_of_two_close_objects_is_selected_alone():
    builder = desk().snowman("toy", (0, 0, 0)).box("box", (0.6, 0, 0), (0.22, 0.3, 0.2), 4000)
    scene = builder.floaters().build(20)
    assert_clicks_select(scene, "toy")
    assert_clicks_select(scene, "box")
    assert_selects(scene, find_subject(scene.splats, UP), "toy")


def test_top_of_a_box_is_no_floor_for_its_taller_neighbour():
    builder = desk().snowman("toy", (0, 0, 0)).box("box", (0.8, 0, 0), (0.4, 0.4, 0.29), 12_000)
    assert_clicks_select(builder.build(10), "toy")


def test_units_do_not_matter():
    scenes = [desk().snowman("toy", (0, 0, 0)).build(10, unit) for unit in (1e-3, 1, 1e3)]
    small, plain, large = (find_subject(scene.splats, UP) for scene in scenes)
    assert_selects(scenes[1], plain, "toy")
    assert np.count_nonzero(small != plain) + np.count_nonzero(large != plain) < 10


def test_toy_on_a_table_in_a_room():
    builder = Builder().sheet("floor", (0, 0, 0), (4, 4, 0), 30_000)
    builder.sheet("wall", (0, 4, 1.5), (4, 0, 1.5), 12_000)
    builder.sheet("wall", (4, 0, 1.5), (0, 4, 1.5), 12_000)
    builder.sheet("table", (0, 0, 1), (1, 0.7, 0), 12_000)
    for x, y in ((-0.9, -0.6), (-0.9, 0.6), (0.9, -0.6), (0.9, 0.6)):
        builder.box("table", (x, y, 0), (0.04, 0.04, 0.5), 600)
    scene = builder.snowman("toy", (0.1, 0, 1), 0.6).build(12)
    assert_selects(scene, find_subject(scene.splats, UP), "toy")
    assert_clicks_select(scene, "toy")


def test_toy_on_a_pedestal():
    scene = Builder().box("pedestal", (0, 0, 0), (0.5, 0.5, 0.6), 25_000)
    scene = scene.snowman("toy", (0, 0, 1.2)).build(25)
    assert_selects(scene, find_subject(scene.splats, UP), "toy")
    assert_clicks_select(scene, "toy")


def test_toy_against_a_wall():
    builder = desk().sheet("wall", (0, 0.3, 1), (1.5, 0, 1), 20_000)
    scene = builder.snowman("toy", (0, 0, 0)).build(8)
    assert_clicks_select(scene, "toy")
    assert_selects(scene, find_subject(scene.splats, UP), "toy")


def test_small_toy_on_a_wide_rough_ground():
    builder = Builder(noise=0.004).sheet("ground", (0, 0, 0), (8, 8, 0), 80_000)
    scene = builder.snowman("toy", (2, 1, 0)).build(5)
    assert_selects(scene, find_subject(scene.splats, UP), "toy")
    assert_clicks_select(scene, "toy")


def test_sparse_toy_on_a_dense_desk():
    builder = Builder().sheet("desk", (0, 0, 0), (1.5, 1, 0), 80_000)
    scene = builder.snowman("toy", (0, 0, 0), count=1200).build(15)
    assert_selects(scene, find_subject(scene.splats, UP), "toy")
    assert_clicks_select(scene, "toy")


def test_toy_in_a_corner():
    builder = desk().sheet("wall", (0, 0.3, 1), (1.5, 0, 1)).sheet("wall", (0.3, 0, 1), (0, 1, 1))
    assert_clicks_select(builder.snowman("toy", (0, 0, 0)).build(8), "toy")


def test_hovering_robot_keeps_its_loose_hands_but_not_a_stone():
    builder = desk().ball("body", (0, 0, 0.7), (0.3, 0.3, 0.45), 12_000)
    builder.ball("hand", (0.52, 0, 0.6), 0.1, 1000).ball("hand", (-0.52, 0, 0.6), 0.1, 1000)
    scene = builder.ball("stone", (0.3, 0.2, 0.03), 0.1, 1500).build(10)
    assert_selects(scene, find_subject(scene.splats, UP), "body", "hand")
    assert_clicks_select(scene, "hand", "body", heights=[0.5])


def test_faint_fur_comes_along():
    builder = desk().snowman("toy", (0, 0, 0))
    scene = builder.ball("fur", (0, 0, 0.72), 0.25, 2000, opacities=(0.01, 0.1)).build()
    assert scene.scores(find_subject(scene.splats, UP), "fur")[1] > 0.995


@pytest.mark.parametrize("shape", ["snowman", "box", "robot"])
def test_object_with_no_ground_is_taken_whole(shape):
    builder = Builder()
    if shape == "snowman":
        builder.snowman("toy", (0, 0, 1))
    else:
        builder.box("toy", (0, 0, 0), (0.3, 0.2, 0.3))
    if shape == "robot":
        builder.box("toy", (0, 0, 0.6), (0.15, 0.2, 0.14), 2000)
    scene = builder.floaters(100).build(10)
    assert_selects(scene, find_subject(scene.splats, UP), "toy")
    assert_clicks_select(scene, "toy")


def test_one_bush_is_cut_out_of_a_long_row():
    builder = Builder(noise=0.004).sheet("ground", (0, 0, 0), (8, 3, 0), 60_000)
    for index in range(-9, 10):
        builder.ball(f"bush{index}", (0.8 * index, 0, 0.2), 0.4, 4000)
    assert_clicks_select(builder.build(), "bush2", heights=(0.6, 1))


def test_click_on_the_ground_selects_the_ground():
    scene = desk().snowman("toy", (0, 0, 0)).build(20)
    assert_clicks_select(scene, "desk", heights=[0.5])


def test_hidden_splats_are_neither_chosen_nor_considered():
    scene = desk().snowman("big", (0, 0, 0)).snowman("small", (0.8, 0, 0), 0.7, 4000).build()
    assert_selects(scene, find_subject(scene.splats, UP, hidden=scene.labels == "big"), "small")
    assert not find_subject(scene.splats, UP, hidden=np.ones(len(scene.splats), bool)).any()


def test_a_capture_made_only_of_faint_splats_has_a_subject():
    scene = desk().snowman("toy", (0, 0, 0)).build()
    faint = replace(scene.splats, opacities=scene.splats.opacities / 10)
    assert_selects(scene, find_subject(faint, UP), "toy")


@pytest.mark.parametrize(
    "positions",
    [
        np.zeros((0, 3)),
        np.ones((1, 3)),
        np.ones((500, 3)),
        np.linspace((0, 0, 0), (1, 2, 3), 500),
        np.random.default_rng(0).random((3000, 3)) * (1, 1, 0),
        np.random.default_rng(0).random((3000, 3)),
    ],
    ids=["empty", "one", "point", "line", "sheet", "cloud"],
)
def test_shapeless_captures_are_their_own_subject(positions):
    splats = balls(positions)
    assert find_subject(splats, UP).sum() >= 0.95 * len(splats)
    if len(splats):
        assert object_at(splats, 0, UP).sum() >= 0.95 * len(splats)


def add_random_object(builder, name, x):
    random = builder.random
    count = int(random.choice([1250, 5000, 15_000]))
    match random.integers(5):
        case 0:
            builder.snowman(name, (x, 0, 0), random.uniform(0.4, 1.2), count)
        case 1:
            builder.box(name, (x, 0, 0), random.uniform(0.06, 0.4, 3), count)
        case 2:
            builder.box(name, (x, 0, 0), (0.05, 0.05, 0.8), count)
        case 3:
            builder.box(name, (x, 0, 0), (0.05, 0.05, 0.25), count // 4)
            builder.ball(name, (x, 0, 0.58), (0.4, 0.4, 0.12), count)
        case 4:
            for across, along in ((-0.12, -0.3), (-0.12, 0.3), (0.12, -0.3), (0.12, 0.3)):
                builder.box(name, (x + across, along, 0), (0.04, 0.04, 0.17), count // 10)
            builder.ball(name, (x, 0, 0.42), (0.22, 0.45, 0.17), count)


@pytest.mark.soak
def test_clicks_on_random_scenes():
    for seed in range(1000, 1060):
        builder = Builder(seed, noise=0.001 * (seed % 4))
        random = builder.random
        width = random.uniform(1.5, 6)
        builder.sheet("desk", (0, 0, 0), (width, 0.7 * width, 0), random.integers(8000, 80_000))
        add_random_object(builder, "left", -0.5)
        add_random_object(builder, "right", 0.55)
        builder.floaters(random.integers(1500)).sky(random.integers(20_000))
        scene = builder.build(random.uniform(0, 35), 10 ** random.uniform(-2, 2))
        for name in ("left", "right"):
            chosen = object_at(scene.splats, scene.splat_of(name, random.uniform(0.2, 1)), UP)
            assert_selects(scene, chosen, name)
