import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from jellysplat.scene import Scene, Script, open_scene, project, save_project
from jellysplat.splats import Camera, JellysplatError, load, save

VERSION_1 = Path(__file__).with_name("version_1.jelly")


@pytest.fixture
def saved(scene, post):
    heights = scene.splats.positions[:, 1]
    scene.bodies[0].preset = "rubber"
    script = Script(scene).orbit(30, seconds=0.2).grab((0, -2, 0)).drag((0.5, 0, 0), seconds=0.1)
    script.release(at=0.15, keep=True).run(0.2, name="Léan")
    scene.hide(scene.splats.positions[:, 0] > 1)
    scene.delete(scene.splats.positions[:, 2] > 1)
    scene.select(heights < -1.5)
    scene.set_background((0.25, 0.5, 1))
    scene.cameras = (Camera.look_at((3, -2, 1), (0, 0, 0)),)
    save_project(scene, "work.jelly")
    return Path("work.jelly")


def rewrite(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def assert_same_work(opened, scene):
    assert opened.view == scene.view
    for name in ("up", "background", "antialiased", "selected", "hidden", "deleted"):
        assert np.array_equal(getattr(opened.state, name), getattr(scene.state, name))
    for name, array in scene.bodies[0].snapshot().items():
        assert np.array_equal(opened.bodies[0].snapshot()[name], array), name
    (take,), (original,) = opened.takes, scene.takes
    assert (take.name, take.views) == (original.name, original.views)
    assert np.array_equal(take.vertices, original.vertices)
    assert np.array_equal(opened.cameras[0].rotation, scene.cameras[0].rotation)


def test_a_project_holds_all_the_work(scene, saved):
    opened = open_scene(saved)
    assert_same_work(opened, scene)
    assert not (scene.dirty or opened.dirty)
    assert np.array_equal(opened.posed().positions, scene.posed().positions)


def test_a_take_of_the_camera_alone_is_kept(capture):
    scene = open_scene(capture)
    take = Script(scene).orbit(90, seconds=0.5).run(0.5)
    save_project(scene, "work.jelly")
    assert open_scene("work.jelly").takes[0].at(0.26)[0] == take.at(0.26)[0]


def test_a_version_1_project_still_opens(capture):
    scene = open_scene(shutil.copy(VERSION_1, "old.jelly"))
    (body,), (take,) = scene.bodies, scene.takes
    assert (body.kind, body.preset, len(body.pin_markers)) == ("fitted", "rubber", 1)
    assert (take.name, take.seconds) == ("Lean", pytest.approx(0.1))
    assert scene.state.background == (0.25, 0.5, 1)
    assert np.array_equal(take.at(0.1)[1].vertices, body.positions)
    assert (
        0.2 < np.abs(scene.posed(body).positions - scene.splats.positions[body.members]).max() < 1
    )


def test_it_opens_as_people_save_it(scene, saved):
    text = re.sub(r"(\d)\.0\b", r"\1", saved.read_text()).replace("\n", "\r\n")
    saved.write_bytes(text.replace('"version": 1', '"version": 1.0').encode("utf-8-sig"))
    assert_same_work(open_scene(saved), scene)


def test_it_moves_with_its_capture(scene, capture, tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    save_project(scene, "a/b/work.jelly")
    assert json.loads(Path("a/b/work.jelly").read_text())["capture"]["paths"] == [
        "../../capture.ply"
    ]
    (tmp_path / "moved").mkdir()
    for name in ("a", "capture.ply"):
        shutil.move(name, "moved")
    assert len(open_scene("moved/a/b/work.jelly").bodies) == 1


def test_a_moved_capture_is_named_and_can_be_given(scene, saved, capture):
    capture.rename("renamed.ply")
    with pytest.raises(JellysplatError, match=r"work\.jelly: its capture capture\.ply is missing"):
        open_scene(saved)
    assert_same_work(open_scene(saved, "renamed.ply"), scene)


@pytest.mark.parametrize(
    ("which", "cause"), [(slice(1, None), "2,800 splats"), (slice(None, None, -1), "another order")]
)
def test_a_changed_capture_is_refused(saved, capture, which, cause):
    save(load(capture).subset(which), capture, overwrite=True)
    with pytest.raises(JellysplatError, match=f"capture has changed.*{cause}"):
        open_scene(saved)


def test_a_recoloured_capture_is_noticed_and_opens(saved, capture, caplog):
    splats = load(capture)
    save(replace(splats, sh=splats.sh / 2), capture, overwrite=True)
    assert len(open_scene(saved).bodies) == 1
    assert "capture has changed" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(version=2), "newer jellysplat"),
        (lambda d: d.pop("format"), "not a jellysplat project"),
        (lambda d: d["view"].pop("yaw"), "'yaw' is missing"),
        (lambda d: d["bodies"][0].pop("pins"), "'pins'"),
        (lambda d: d["arrays"][0].update(type="object"), "unknown type"),
        (lambda d: d["arrays"][0].update(shape="1000000000000 3"), "stated size"),
        (lambda d: d["arrays"][0].update(data="AAAA" + d["arrays"][0]["data"][4:]), "damaged"),
        (lambda d: d.update(antialiased="no"), "true or false"),
    ],
)
def test_a_damaged_or_newer_project_names_the_cause(saved, change, message):
    rewrite(saved, change)
    with pytest.raises(JellysplatError, match=rf"^work\.jelly: .*{message}"):
        open_scene(saved)


def places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list) and key != "arrays":
            yield from places(value)


def test_any_wrong_value_gives_a_usable_scene_or_a_message(saved):
    text, random = saved.read_text(), np.random.default_rng(0)
    wrong = [None, "x", -1, 1e308, float("nan"), [], {}, [[1]], *({"array": n} for n in range(12))]
    refused = 0
    for _ in range(120):
        document = json.loads(text)
        spots = list(places(document))
        node, key = spots[random.integers(len(spots))]
        node[key] = wrong[random.integers(len(wrong))]
        saved.write_text(json.dumps(document))
        try:
            scene = open_scene(saved)
        except JellysplatError:
            refused += 1
            continue
        scene.advance(0.02)
        assert np.isfinite(scene.moment.shape.vertices).all()
    assert refused > 60


def test_saving_replaces_nothing_unasked(scene, saved, capture):
    before = saved.read_bytes()
    scene.show_all()
    with pytest.raises(JellysplatError, match="already exists"):
        save_project(scene, saved)
    with pytest.raises(JellysplatError, match=r"ends in \.jelly"):
        save_project(scene, capture, overwrite=True)
    with pytest.raises(JellysplatError, match="save the splats"):
        save_project(Scene(scene.splats), "other.jelly")
    assert scene.dirty
    assert saved.read_bytes() == before


def test_an_edit_made_while_saving_is_still_unsaved(scene, post):
    job = project.saving(scene, "work.jelly")
    scene.hide(post)
    job.run()
    assert scene.dirty
    assert open_scene("work.jelly").visible.all()
