import io

import numpy as np
import pytest
from jellysplat.physics import PRESETS, STEP
from jellysplat.scene.body import DAMPING_RANGE, STIFFNESS_RANGE, Body, joint_binding, joint_pose
from jellysplat.splats import UNBOUND, JellysplatError
from shells import UP, as_splats, ellipsoid, rabbit, tree

EAR, OTHER_EAR = np.array([0.07, 0, 1]), np.array([-0.07, 0, 1])


def body_of(points, scale=1.0, resolution=1500, **options):
    splats = as_splats(points, scale=scale)
    return Body.build(splats, np.arange(len(points)), UP, resolution=resolution, **options)


def carried(body):
    binding = body.anatomy.binding
    corners = body.positions[binding.tets[binding.tet_of_splat]]
    return np.einsum("nk,nki->ni", binding.weights, corners)


def where_is(body, points, place):
    return carried(body)[np.linalg.norm(points - place, axis=1).argmin()]


def drag(body, start, end, steps=20, wait=0):
    body.grab(start)
    for step in range(1, steps + wait + 1):
        body.move_hand(start + (end - start) * min(1, step / steps))
        body.step()


def settle(body, seconds=30):
    for step in range(round(seconds / STEP)):
        if body.asleep:
            return step * STEP
        body.step()
    pytest.fail("it never fell asleep")


def test_springs_follow_their_recurrence_and_only_the_handle_moves():
    body = body_of(rabbit(), kind="box")
    body.grab_handle(7)
    body.move_hand(body.hand + np.array([0.5, 0, 0]))
    for _ in range(10):
        body.step()
    body.release()
    x, v = 0.5, 0
    for _ in range(30):
        v = 0.92 * (v - 180 * x / 60)
        x += v / 60
        body.step()
        assert body.positions[7] - body.cage.vertices[7] == pytest.approx((x, 0, 0), abs=1e-6)
    assert np.array_equal(body.positions[:7], body.cage.vertices[:7])
    settle(body)
    assert body.at_rest


def test_a_pinned_body_does_not_sag():
    body = body_of(tree())
    body.stiffness = 10
    settle(body, 1)
    assert np.array_equal(body.positions, body.cage.vertices)


def test_an_ear_follows_the_hand_by_itself_and_swings_back():
    body = body_of(rabbit())
    drag(body, EAR, EAR + np.array([0.2, 0, -0.05]), wait=60)
    assert where_is(body, rabbit(), EAR) == pytest.approx(EAR + np.array([0.2, 0, -0.05]), abs=0.05)
    assert where_is(body, rabbit(), OTHER_EAR) == pytest.approx(OTHER_EAR, abs=0.06)
    assert np.array_equal(body.positions[body.pinned], body.cage.vertices[body.pinned])
    body.release()
    assert settle(body) > 3
    assert body.at_rest


def test_plush_settles_long_before_jelly():
    def wobble_seconds(preset):
        body = body_of(rabbit())
        body.preset = preset
        body.jiggle()
        return settle(body)

    assert 2 * wobble_seconds("plush") < wobble_seconds("jelly")


def test_a_detached_piece_returns_after_a_grab():
    hand = np.array([0.55, 0, 0.4])
    points = np.concatenate([rabbit(), ellipsoid(hand, 0.08, 1000)])
    body = body_of(points)
    drag(body, hand, hand + np.array([0, 0.1, 0.3]), wait=20)
    assert carried(body)[-1000:].mean(axis=0) == pytest.approx(
        hand + np.array([0, 0.1, 0.3]), abs=0.03
    )
    body.release()
    settle(body)
    assert body.at_rest


@pytest.mark.parametrize("kind", ["fitted", "box"])
@pytest.mark.parametrize("scale", [0.001, 1000])
def test_units_do_not_change_the_motion(kind, scale):
    def motion(scale):
        body = body_of(rabbit(), scale, kind=kind)
        drag(body, EAR * scale, (EAR + np.array([0.3, 0.1, 0])) * scale)
        body.release()
        body.drop()
        for _ in range(20):
            body.step()
        return carried(body) / scale

    assert np.abs(motion(1) - rabbit()).max() > 0.2
    assert np.allclose(motion(scale), motion(1), atol=2e-3)


@pytest.mark.parametrize("shape", [rabbit, tree])
def test_forty_times_the_tetrahedra_sway_at_a_like_rate(shape):
    def frequency(resolution):
        """Of the top, averaged over two directions."""
        body = body_of(shape(), resolution=resolution)
        top, sways = body.cage.vertices[:, 2] > 0.8, []
        body.push((0.2, 0.2, 0))
        for _ in range(120):
            body.step()
            sways.append((body.positions - body.cage.vertices)[top, :2].mean(axis=0))
        return np.abs(np.fft.rfft(sways, 2048, axis=0)).argmax(axis=0).mean() / (2048 * STEP)

    frequencies = [frequency(resolution) for resolution in (500, 1500, 5000, 20_000)]
    assert 0.6 < min(frequencies) <= max(frequencies) < 1.25 * min(frequencies)


@pytest.mark.parametrize("resolution", [1500, 10_000])
def test_a_pose_passes_to_another_cage_and_leaves_the_other_ear_free(resolution):
    old, new = body_of(rabbit(), resolution=5000), body_of(rabbit(), resolution=resolution)
    drag(old, EAR, EAR + np.array([0.2, 0, 0]), wait=20)
    old.hold()
    settle(old)
    new.take_pose(old)
    settle(new)
    assert np.abs(carried(old) - rabbit()).max() > 0.15
    assert np.abs(carried(new) - carried(old)).max() < 0.05


def test_a_held_pose_stays_until_it_is_unpinned():
    body = body_of(rabbit())
    drag(body, EAR, EAR + np.array([0.2, 0, 0]), wait=20)
    body.hold()
    settle(body)
    assert where_is(body, rabbit(), EAR)[0] > 0.22
    (marker,) = body.pin_markers
    assert not body.unpin((0, 0.25, 0.3))
    assert body.unpin(body.positions[marker])
    assert np.array_equal(body.pinned, body.anatomy.base)
    settle(body)
    assert body.at_rest


@pytest.mark.parametrize("kind", ["fitted", "box"])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_dropped_body_comes_to_rest_on_the_floor(kind, preset):
    body = body_of(rabbit(), kind=kind)
    body.preset = preset
    body.drop(floor=-0.5)
    settle(body)
    assert body.positions[:, 2].min() == pytest.approx(-0.5, abs=1e-3)
    assert body.cage.volume_ratios(body.positions).min() > 0.5
    body.reset()
    assert body.at_rest and not body.dropped


def test_a_thrown_body_keeps_the_speed_of_the_hand():
    body = body_of(ellipsoid((0, 0, 0.5), 0.5, 9000))
    body.preset = "plush"  # It soon stops swinging under the hand.
    body.drop(toss=0)
    top = np.array([0, 0, 1])
    drag(body, top, top + np.array([5, 0, 5]), steps=150)
    body.release()
    start = body.positions.mean(axis=0)
    for _ in range(15):
        body.step()
    assert (body.positions.mean(axis=0) - start)[0] / (15 * STEP) == pytest.approx(2, rel=0.2)


def maul(body, seed, seconds):
    """Violent grabs at random, with the sliders mostly at their ends."""
    rng, steps = np.random.default_rng(seed), 0
    while steps * STEP < seconds:
        body.preset = rng.choice(list(PRESETS))
        body.stiffness = rng.choice([*STIFFNESS_RANGE, rng.uniform(*STIFFNESS_RANGE)])
        body.damping = rng.choice([*DAMPING_RANGE, rng.uniform(*DAMPING_RANGE)])
        start = rng.choice(body.positions)
        body.grab(start, rng.choice([0, 0.05, 0.15, 0.5]))
        for _ in range(rng.integers(1, 5)):
            body.move_hand(body.cage.vertices[0] + rng.normal(0, rng.choice([0.3, 3]), 3))
            for _ in range(count := rng.integers(1, 15)):
                body.step()
            steps += count
            assert np.ptp(body.positions, axis=0).max() < 10
        (body.hold if rng.random() < 0.15 else body.release)()
        for marker in body.pin_markers[2:]:
            body.unpin(body.positions[marker])
    for marker in body.pin_markers:
        assert body.unpin(body.positions[marker])
    assert not len(body.pin_markers)


@pytest.mark.parametrize("seconds", [8, pytest.param(600, marks=pytest.mark.soak)])
@pytest.mark.parametrize("dropped", [False, True])
@pytest.mark.parametrize("shape", [rabbit, tree])
def test_violent_grabs_do_no_harm(shape, dropped, seconds):
    body = body_of(shape())
    if dropped:
        body.drop()
    maul(body, seed=seconds, seconds=seconds)
    body.preset, body.stiffness = "jelly", 180
    settle(body)
    assert body.cage.volume_ratios(body.positions).min() > 0.5
    assert dropped or body.at_rest


@pytest.mark.parametrize("kind", ["fitted", "box"])
def test_a_saved_body_is_restored_exactly(kind):
    body = body_of(rabbit(), kind=kind)
    body.preset, body.stiffness, body.damping = "rubber", 90, 0.8
    body.drop()
    drag(body, EAR, EAR + np.array([0.2, 0, 0]))
    body.hold()
    snapshot, file = body.snapshot(), io.BytesIO()
    kept = {name: array.copy() for name, array in snapshot.items()}
    np.savez(file, **snapshot)
    file.seek(0)
    twin = Body.restore(np.load(file))
    assert np.array_equal(twin.positions, body.positions)
    np.testing.assert_equal(twin.snapshot(), kept)
    settle(body), settle(twin)
    assert np.allclose(twin.positions, body.positions, atol=0.01)
    np.testing.assert_equal(snapshot, kept)


def test_a_damaged_snapshot_gives_a_message():
    snapshot = body_of(rabbit(), resolution=500).snapshot()
    for name, array in snapshot.items():
        with pytest.raises(JellysplatError, match=name):
            Body.restore({key: value for key, value in snapshot.items() if key != name})
        with pytest.raises(JellysplatError):
            Body.restore(snapshot | {name: np.zeros((2, 7))})
        if array.dtype.kind == "f" and array.size:
            with pytest.raises(JellysplatError):
                Body.restore(snapshot | {name: array * np.nan})


def test_bodies_share_one_binding_and_one_pose():
    points = np.concatenate([rabbit(), rabbit() + 2, [(9, 9, 9)]])
    splats, count = as_splats(points), len(rabbit())
    bodies = [
        Body.build(splats, np.arange(count), UP, resolution=500),
        Body.build(splats, np.arange(count, 2 * count), UP, kind="box"),
    ]
    binding = joint_binding(bodies, len(splats))
    pose = joint_pose(bodies, [bodies[0].positions, bodies[1].positions + 1])
    corners = pose.vertices[binding.tets[binding.tet_of_splat[:-1]]]
    centres = np.einsum("nk,nki->ni", binding.weights[:-1], corners)
    assert np.allclose(centres, np.concatenate([rabbit(), rabbit() + 3]), atol=1e-5)
    assert binding.tet_of_splat[-1] == UNBOUND
