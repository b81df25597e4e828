import numpy as np
import pytest
from jellysplat.scene import Body, Scene, Script, Take, open_scene
from jellysplat.scene.takes.demo import demo_take
from jellysplat.splats import JellysplatError

TOP = np.array([0, -2.0, 0])


def copy_of(scene):
    copy = Scene(scene.splats)
    copy.configure(bodies=(Body.restore(scene.bodies[0].snapshot()),))
    return copy


def kicked(scene):
    copy = copy_of(scene)
    copy.bodies[0].push((2, 0, 0), TOP, 1)
    return copy


def run(scene, seconds, fps):
    for _ in range(round(seconds * fps)):
        scene.advance(1 / fps)


@pytest.mark.parametrize("cage", ["fitted", "box"])
def test_the_motion_is_the_same_at_30_and_144_fps(scene, post, cage):
    scene.add_body(post, cage=cage, resolution=500)
    slow, fast = kicked(scene), kicked(scene)
    run(slow, 0.5, 30)
    run(fast, 0.5, 144)
    assert slow.shape.pose is not None
    assert np.array_equal(slow.shape.vertices, fast.shape.vertices)


def test_a_throw_is_the_same_at_any_frame_rate(scene):
    ends = []
    for fps in (20, 60):
        thrown = copy_of(scene)
        thrown.grab(TOP)
        for frame in range(1, fps // 4 + 1):
            thrown.drag(TOP + np.array([3 * frame / fps, 0, 0]))
            thrown.advance(1 / fps)
        thrown.release()
        run(thrown, 0.1, fps)
        ends.append(thrown.shape.vertices - thrown.shape.cages.rest)
    assert np.abs(ends[0]).max() > 0.3
    assert np.allclose(*ends, atol=1e-4)


def test_a_hitch_advances_a_tenth_of_a_second_at_most(scene):
    hitched, steady = kicked(scene), kicked(scene)
    hitched.advance(60)
    run(steady, 0.1, 60)
    assert np.array_equal(hitched.shape.vertices, steady.shape.vertices)


def test_the_display_moves_between_steps(scene):
    scene = kicked(scene)
    before = scene.shape.vertices
    scene.advance(1.25 / 60)
    after = scene.shape.vertices
    assert np.allclose(scene.moment.shape.vertices, before + 0.25 * (after - before), atol=1e-6)


def test_slow_motion_pause_and_single_step_share_one_motion(scene):
    normal, slow, stepped = (kicked(scene) for _ in range(3))
    run(normal, 0.1, 60)
    slow.speed = 0.25
    run(slow, 0.4, 60)
    for _ in range(6):
        stepped.single_step()
        stepped.advance(1)
    assert np.array_equal(slow.shape.vertices, normal.shape.vertices)
    assert np.array_equal(stepped.moment.shape.vertices, normal.shape.vertices)


def test_a_moment_stays_equal_until_something_changes(scene, post):
    scene.bodies[0].jiggle()
    run(scene, 0.1, 60)
    moving = scene.moment
    run(scene, 20, 10)
    still = scene.moment
    assert still != moving
    run(scene, 0.1, 144)
    assert scene.moment == still
    scene.select(post)
    assert scene.moment != still
    assert scene.moment.look.binding is still.look.binding


@pytest.mark.parametrize("fps", [12, 60, 144])
def test_a_replay_gives_the_live_positions_exactly(scene, fps):
    scene, twin = kicked(scene), kicked(scene)
    scene.start_recording()
    run(scene, 0.5, fps)
    take = scene.stop_recording()
    assert take.seconds == pytest.approx(0.5)
    for step in range(31):
        assert np.array_equal(take.at(step / 60)[1].vertices, twin.bodies[0].positions)
        twin.bodies[0].step()


def test_a_take_outlives_its_body_and_replays_without_simulating(scene, monkeypatch):
    take = demo_take(scene)
    expected = take.at(1)[1].vertices.copy()
    body = scene.bodies[0]
    scene.remove_body(body)
    monkeypatch.setattr(type(body), "step", lambda self: pytest.fail("simulated"))
    scene.play(take)
    scene.advance(1)
    assert np.array_equal(scene.moment.shape.vertices, expected)
    assert scene.moment.look.binding.vertex_count == len(expected)
    scene.advance(0.005)
    assert scene.moment == scene.moment


def test_changing_the_bodies_ends_a_recording_and_keeps_it(scene, caplog):
    scene.start_recording()
    run(scene, 0.2, 60)
    scene.grab(TOP)
    scene.remove_body(scene.bodies[0])
    assert (scene.recording, scene.hand) == (None, None)
    assert scene.takes[0].seconds == pytest.approx(0.2)
    assert "the bodies changed" in caplog.text


def test_an_undo_that_ends_a_recording_can_be_redone_and_keeps_the_take(scene):
    scene.remove_body(scene.bodies[0])
    scene.start_recording()
    run(scene, 0.2, 60)
    being_saved = scene.history.version
    scene.undo()
    scene.history.mark_saved(being_saved)
    assert (len(scene.bodies), len(scene.takes), scene.dirty) == (1, 1, True)
    scene.redo()
    assert (len(scene.bodies), len(scene.takes), scene.dirty) == (0, 1, True)


@pytest.mark.parametrize("cage", ["fitted", "box"])
def test_the_demo_orbits_once_pulls_the_top_and_lets_go(capture, post, cage):
    scene = open_scene(capture)
    scene.add_body(post, cage=cage, resolution=500)
    take = demo_take(scene)
    assert take.seconds == pytest.approx(4)
    assert take.views[-1].yaw - take.views[0].yaw == pytest.approx(-360)
    rest = take.cages.rest
    shifts = np.linalg.norm(np.array(take.vertices) - rest, axis=2)
    assert shifts.max() > 0.5
    assert rest[shifts.max(axis=0).argmax(), 1] < -1.5
    assert shifts[-1].max() < 0.1 * shifts.max()


def test_a_script_moves_the_view_and_holds_a_pose(scene):
    close = scene.view.zoomed(0.5)
    script = Script(scene).move_view(close, at=0.25, seconds=0.5)
    script.grab(TOP).drag((0.5, 0, 0), seconds=0.5).release(at=0.8, keep=True)
    take = script.run(2, name="Lean")
    assert scene.takes == (take,)
    assert take.at(0.25)[0].distance == pytest.approx(2 * close.distance)
    assert take.at(0.75)[0].distance == pytest.approx(close.distance)
    assert scene.extremity(scene.bodies[0], (1, -1, 0))[0] > 0.5


def test_a_failed_script_leaves_no_take(scene):
    with pytest.raises(JellysplatError, match="grab first"):
        Script(scene).drag((1, 0, 0), at=0.1, seconds=1).run(1)
    assert (scene.takes, scene.recording) == ((), None)


def test_a_turntable_keeps_the_pose_and_has_a_limit(scene):
    take = scene.turntable(2)
    assert take.at(0.5)[0].yaw == pytest.approx(scene.view.yaw + 90)
    assert len(set(map(id, take.vertices))) == 1
    with pytest.raises(JellysplatError, match="a take lasts"):
        Take.turntable(scene.view, scene.shape, 1e9)
