from dataclasses import replace

import numpy as np
import pytest
from jellysplat.scene import Scene, Script, jobs, open_scene
from jellysplat.splats import JellysplatError, load

TOP = (0, -2, 0)


def summary(scene):
    state = scene.state
    masks = [mask.tobytes() for mask in (state.selected, state.hidden, state.deleted)]
    bodies = [
        (body.kind, body.stiffness, body.dropped, body.pinned.tobytes()) for body in scene.bodies
    ]
    return scene.view.up, state.up, state.background, masks, bodies, state.takes


def members_of(scene):
    (body,) = scene.bodies
    return np.isin(np.arange(len(scene.splats)), body.members)


def change_body(scene, change):
    with scene.editing("Change", scene.bodies[0]):
        change(scene.bodies[0])


def test_every_edit_is_undone_and_redone(capture, post):
    scene = open_scene(capture)
    edits = [
        lambda: scene.select(post),
        lambda: scene.add_body(scene.selected, resolution=500),
        lambda: scene.set_background((1, 1, 1)),
        lambda: change_body(scene, lambda body: setattr(body, "stiffness", 50)),
        lambda: (scene.grab(TOP), scene.release(keep=True)),
        lambda: Script(scene).run(0.1),
        lambda: change_body(scene, lambda body: body.drop()),
        lambda: jobs.refit(scene, scene.bodies[0], cage="box").run(),
        lambda: jobs.stand_up(scene, "+z").run(),
        lambda: scene.hide(~post),
        scene.show_all,
        lambda: scene.remove_take(scene.takes[0]),
        lambda: scene.delete(post),
    ]
    states = [summary(scene)]
    for edit in edits:
        edit()
        states.append(summary(scene))
        assert states[-1] != states[-2]
    assert scene.bodies == ()
    for state in reversed(states[:-1]):
        assert scene.dirty
        scene.undo()
        assert summary(scene) == state
    assert not scene.dirty
    for state in states[1:]:
        scene.redo()
        assert summary(scene) == state


def test_a_slider_drag_is_one_step(scene):
    for values in ((100, 90, 80), (70, 60)):
        for value in values:
            with scene.editing("Stiffness", scene.bodies[0], merge=True):
                scene.bodies[0].stiffness = value
        scene.history.seal()
    scene.undo()
    assert scene.bodies[0].stiffness == 80
    scene.undo()
    assert scene.bodies[0].stiffness == 180


def test_moving_a_pinned_part_is_one_step_back_to_the_first_pose(scene):
    Script(scene).grab(TOP).drag((0.5, 0, 0), seconds=0.2).release(at=0.3, keep=True).run(0.4)
    pinned, positions = scene.bodies[0].pinned, scene.bodies[0].positions
    for keep in (True, False):
        scene.grab_handle(scene.bodies[0].pin_markers[0])
        scene.drag((-0.5, -2, 0))
        scene.advance(0.1)
        scene.release(keep=keep)
        scene.undo()
        assert np.array_equal(scene.bodies[0].pinned, pinned)
        assert np.array_equal(scene.bodies[0].positions, positions)


def test_the_first_view_looks_past_a_wall(capture, post):
    scene = open_scene(capture)
    scene.frame(post)
    across, up = np.random.default_rng(0).uniform(-0.8, 0.8, (2, (~post).sum()))
    wall = np.column_stack([across, up, np.full_like(up, 2)]) @ scene.view.rotation.T
    scene.splats.positions[~post] = scene.view.position + wall
    scene.opening_view = scene.view
    scene.present(post)
    camera = scene.camera(64, 64)
    for height in (0.2, 1, 1.8):
        assert post[scene.moment.pick(camera, *camera.project((0, -height, 0))[0]).splat]


def test_a_body_on_a_tilted_desk_stands_on_the_desk(capture, post):
    scene = open_scene(capture, up=(0.3, -1, 0))
    assert scene.add_body(post, resolution=500).up == pytest.approx((0, -1, 0), abs=0.01)


def test_undoing_a_selection_leaves_a_body_wobbling(scene, post):
    body = scene.bodies[0]
    scene.select(post)
    body.jiggle()
    scene.undo()
    assert scene.bodies == (body,)
    assert not body.asleep


def test_the_first_body_is_the_subject_and_is_no_edit(capture, post):
    scene = open_scene(capture)
    jobs.first_body(scene).run()
    members = members_of(scene)
    assert members[post].mean() > 0.9 > 0.05 > members[~post].mean()
    assert not scene.dirty
    pixels = scene.camera(600, 600).project(scene.splats.positions[post])[0]
    assert 0 < pixels.min() < pixels.max() < 600
    assert np.ptp(pixels[:, 1]) > 360


def test_finding_the_subject_does_not_move_a_view_that_the_user_has(capture):
    scene = open_scene(capture)
    job = jobs.first_body(scene)
    scene.view = moved = scene.view.orbited(30)
    job.run()
    assert scene.view == moved


def test_a_corrected_selection_replaces_its_body_and_another_object_joins_it(scene, post):
    upper = post & (scene.splats.positions[:, 1] < -0.5)
    scene.add_body(upper, resolution=500)
    assert [len(body.members) for body in scene.bodies] == [upper.sum()]
    scene.add_body(scene.splats.positions[:, 1] > -0.55, cage="box")
    first, second = scene.bodies
    assert len(first.members) == upper.sum()
    assert np.array_equal(np.sort(np.r_[first.members, second.members]), np.arange(len(post)))


def test_a_click_selects_the_object_and_a_region_removes_from_it(scene, post):
    camera = scene.camera(200, 200)
    x, y = camera.project((0, -1.2, 0))[0]
    assert scene.surface_at(camera, x, y)[1] is scene.bodies[0]
    jobs.select_object(scene, camera, x, y).run()
    assert (scene.selected == post).mean() > 0.95
    jobs.select_region(scene, camera, np.ones((200, 200), bool), "remove", through=True).run()
    assert not scene.selected.any()


def test_levelling_finds_the_mat_and_keeps_a_body_that_stands_on_it(capture, post):
    scene = open_scene(capture, up=(0.2, -1, 0.1))
    body = scene.add_body(post, cage="box")
    jobs.stand_up(scene, None).run()
    assert scene.bodies == (body,)
    assert scene.view.up == pytest.approx((0, -1, 0), abs=0.01)


def test_posed_export_moves_only_the_body_and_leaves_out_what_is_hidden(scene, post):
    Script(scene).grab(TOP).drag((0.5, 0, 0), seconds=0.3).release(at=0.4, keep=True).run(0.5)
    whole = scene.posed()
    assert np.array_equal(whole.positions[~post], scene.splats.positions[~post])
    assert np.abs(whole.positions - scene.splats.positions).max() > 0.4
    scene.hide(~post)
    assert np.array_equal(scene.posed().positions, whole.positions[post])
    scene.show_all()
    assert np.array_equal(scene.posed(scene.bodies[0]).positions, whole.positions[post])


def test_a_subject_that_cannot_be_caged_changes_nothing(capture):
    splats = load(capture)
    scene = Scene(replace(splats, positions=np.zeros_like(splats.positions)))
    for mask, cause in ((scene.visible, "one point"), (~scene.visible, "no splats")):
        with pytest.raises(JellysplatError, match=cause):
            scene.add_body(mask)
    assert (scene.bodies, scene.dirty) == ((), False)


def test_a_mask_of_the_wrong_kind_is_refused(scene):
    with pytest.raises(JellysplatError, match="one bool for each"):
        scene.select(np.arange(5))


@pytest.mark.parametrize("resolutions", [(500, 1500), (1500, 500)])
def test_another_resolution_keeps_the_pins_and_the_pose(capture, post, resolutions):
    scene = open_scene(capture)
    body = scene.add_body(post, resolution=resolutions[0])
    Script(scene).grab(TOP).drag((0.6, 0, 0), seconds=0.3).release(at=0.6, keep=True).run(3)
    top = scene.splats.positions[:, 1] < -1.95
    before = scene.posed().positions[top]
    jobs.refit(scene, body, resolution=resolutions[1]).run()
    Script(scene).run(3)
    (body,) = scene.bodies
    assert np.abs(before - scene.splats.positions[top]).max() > 0.5
    assert np.abs(scene.posed().positions[top] - before).max() < 0.1
    (marker,) = body.pin_markers
    assert body.unpin(body.positions[marker])
    assert np.array_equal(body.pinned, body.anatomy.base)


def test_another_resolution_leaves_a_body_at_rest_or_dropped(scene):
    jobs.refit(scene, scene.bodies[0], resolution=600).run()
    assert scene.moment.pose is None
    scene.bodies[0].drop()
    jobs.refit(scene, scene.bodies[0], resolution=700).run()
    assert scene.bodies[0].dropped and not scene.bodies[0].pinned.any()


def test_posed_export_keeps_the_opacities_when_the_picture_does(scene):
    Script(scene).grab(TOP).drag((0.5, -0.5, 0), seconds=0.2).run(0.3)
    assert not np.array_equal(scene.posed().opacities, scene.splats.opacities)
    scene.configure(opacity_follows_volume=False)
    assert np.array_equal(scene.posed().opacities, scene.splats.opacities)


def test_framing_shows_every_visible_body_or_else_what_is_left(capture, post):
    splats = load(capture)
    splats.positions[~post] += (40, 0, 0)
    splats.positions[:] += (0, 0, 100)
    scene = Scene(splats)
    scene.add_body(post, cage="box")
    scene.hide(post)
    assert scene.framing() == scene.framing(~post)
    scene.show_all()
    scene.add_body(~post, cage="box")
    pixels = scene.framing().camera(100, 100).project(splats.positions)[0]
    assert 0 < pixels.min() < pixels.max() < 100


def test_the_demo_does_not_reach_for_deleted_splats(scene):
    scene.delete(scene.splats.positions[:, 1] < -1)
    assert scene.extremity(scene.bodies[0], TOP)[1] == pytest.approx(-1, abs=0.02)


def test_a_hidden_subject_is_still_the_subject_when_the_scene_is_stood_up(capture, post):
    scene = open_scene(capture, up="+x")
    jobs.first_body(scene).run()
    scene.hide(members_of(scene))
    jobs.stand_up(scene, "-y").run()
    members = members_of(scene)
    assert members[post].mean() > 0.9 > 0.05 > members[~post].mean()


def test_undoing_a_pose_neither_ends_a_recording_nor_loses_the_redo(scene):
    scene.start_recording()
    scene.grab(TOP)
    scene.drag((0.5, -2, 0))
    scene.advance(0.1)
    scene.release(keep=True)
    scene.undo()
    scene.advance(0.1)
    scene.redo()
    assert len(scene.bodies[0].pin_markers) == 1
    assert scene.stop_recording().seconds == pytest.approx(0.2)
