from dataclasses import replace

import numpy as np
import pytest
from jellysplat.physics import PRESETS, STEP, Cage, ElasticSolver, Hand, Material, Plane, block_cage
from jellysplat.physics.clusters import Clusters
from jellysplat.physics.forces import add_forces
from jellysplat.splats import JellysplatError
from linear_fem import matrices, sag_and_frequency
from scipy.linalg import eigh
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

DOWN = np.array([0, 0, -9.81])
LENGTH, SIDE, YOUNG = 1.0, 0.125, 20e6


def run(solver, steps, measure=lambda solver: None):
    return np.array([(solver.step(), measure(solver))[1] for _ in range(steps)])


def beam(across):
    cage = block_cage((8 * across, across, across), (LENGTH, SIDE, SIDE))
    return cage, cage.vertices[:, 0] == 0, cage.vertices[:, 0] == LENGTH


def linear_beam(across):
    cage, root, tip = beam(across)
    moved, frequency = sag_and_frequency(cage.vertices, cage.tets, root, DOWN, YOUNG, 0.3, 1000)
    return -moved[tip, 2].mean(), frequency


def test_a_beam_sags_and_swings_as_linear_elements_say():
    cage, root, tip = beam(4)
    solver = ElasticSolver(cage, Material(YOUNG, 0.3, 1000), gravity=DOWN, pinned=root)
    heights = run(solver, 90, lambda solver: solver.positions[tip, 2].mean())
    spectrum = np.abs(np.fft.rfft((heights - heights.mean()) * np.hanning(len(heights)), 8192))
    solver.material = replace(solver.material, damping=25)
    run(solver, 45)

    sag, frequency = linear_beam(4)
    assert SIDE / 2 - solver.positions[tip, 2].mean() == pytest.approx(sag, rel=0.02)
    assert spectrum.argmax() / (8192 * STEP) == pytest.approx(frequency, rel=0.02)


def test_linear_elements_approach_beam_theory():
    rigidity, line_mass = YOUNG * SIDE**4 / 12, 1000 * SIDE**2
    sag = line_mass * 9.81 * LENGTH**4 / (8 * rigidity)
    frequency = 1.8751**2 / (2 * np.pi * LENGTH**2) * np.sqrt(rigidity / line_mass)
    errors = np.abs(np.array([linear_beam(across) for across in (2, 4, 6)]) / (sag, frequency) - 1)
    assert (np.diff(errors, axis=0) < 0).all()
    assert (errors[-1] < 0.07).all()


def leaning_cube(cells, young):
    cage = block_cage((cells,) * 3, 1)
    gravity = 9.81 * np.array([np.sin(np.pi / 6), 0, -np.cos(np.pi / 6)])
    material = Material(young=young, poisson=0.3, density=1000, damping=0)
    return ElasticSolver(cage, material, gravity=gravity, pinned=cage.vertices[:, 2] == 0)


def sway(solver):
    return (solver.positions - solver.cage.vertices)[solver.cage.vertices[:, 2] == 1, 0].mean()


@pytest.mark.parametrize(("cells", "most_substeps"), [(6, 3), (10, 5), (16, 7)])
def test_the_cube_sways_right_in_few_substeps(cells, most_substeps):
    sways, substeps = run(leaning_cube(cells, 250e3), 90, lambda s: (sway(s), s.substeps)).T
    assert 0.11 < sways.max() < 0.135
    assert substeps.max() <= most_substeps


@pytest.mark.parametrize("cells", [6, 10])
def test_a_soft_undamped_cube_neither_inverts_nor_gains_energy(cells):
    solver = leaning_cube(cells, 100e3)
    sways, volumes = run(
        solver, 300, lambda s: (sway(s), s.cage.volume_ratios(s.positions).min())
    ).T
    assert volumes.min() > 0.2
    assert sways[200:].max() == pytest.approx(sways[:100].max(), rel=0.1)


@pytest.mark.parametrize(("damping", "spin_lost"), [(0, 1e-3), (5, 0.05)])
def test_a_free_body_keeps_its_momentum_and_its_spin(damping, spin_lost):
    solver = ElasticSolver(block_cage((6, 4, 3), (1, 0.7, 0.5)), Material(250e3, damping=damping))
    noise = np.random.default_rng(0).normal(0, 0.2, solver.positions.shape)
    solver.velocities = np.cross((1, 2, 5), solver.positions) + np.array([30, 0, 0]) + noise

    def momenta():
        arms = solver.positions - np.average(solver.positions, 0, solver.masses)
        return solver.masses @ solver.velocities, solver.masses @ np.cross(arms, solver.velocities)

    linear, angular = momenta()
    run(solver, 120)
    assert np.linalg.norm(momenta()[0] - linear) < 1e-4 * np.linalg.norm(linear)
    assert np.linalg.norm(momenta()[1] - angular) < spin_lost * np.linalg.norm(angular)


def test_damping_does_not_brake_a_fall():
    solver = ElasticSolver(block_cage((2, 2, 2), 1), Material(250e3, damping=40), gravity=DOWN)
    run(solver, 60)
    assert np.allclose(solver.positions - solver.cage.vertices, DOWN / 2, atol=1e-3)


def test_damping_is_a_rate():
    solver = leaning_cube(6, 2.5e6)
    solver.material = replace(solver.material, damping=2)
    swings = np.ptp(run(solver, 120, sway).reshape(4, 30), axis=1)
    assert np.log(swings[1] / swings[3]) == pytest.approx(1, rel=0.2)


def test_plush_keeps_its_volume_between_frictionless_plates():
    solver = ElasticSolver(block_cage((6, 6, 6), 1), PRESETS["plush"])
    for step in range(180):
        solver.planes = [Plane((0, 0, 1)), Plane((0, 0, -1), min(step / 60, 1) / 3 - 1)]
        solver.step()
    assert np.ptp(solver.positions[:, 2]) == pytest.approx(2 / 3, abs=1e-3)
    volume = solver.cage.volume_ratios(solver.positions) @ solver.cage.volumes
    assert volume == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("friction", [0.3, 0.6])
def test_a_block_slides_as_far_as_coulomb_says(friction):
    floor = Plane((0, 0, 1), 0, friction)
    cage = block_cage((4, 4, 1), (1, 1, 0.2))
    solver = ElasticSolver(cage, Material(2e6, damping=20), gravity=DOWN, planes=[floor])
    solver.velocities[:, 0] = 2
    run(solver, 60)
    slid = (solver.positions - cage.vertices)[:, 0].mean()
    assert slid == pytest.approx(2**2 / (2 * friction * 9.81), rel=0.05)
    assert solver.positions[:, 2].min() > -1e-5


def forces_at(cage, lame_ratio, positions):
    moves, forces = np.zeros((2, len(positions), 4), np.float32)
    moves[:, :3] = positions - cage.vertices
    blocks = Clusters.of(cage, cage.volumes).blocks(np.ones(len(positions), bool))
    stiffening, _ = add_forces(blocks, lame_ratio, moves, forces)
    return forces[:, :3], stiffening


def test_forces_are_the_gradient_of_the_energy():
    cage, rng = block_cage((3, 2, 2), 1), np.random.default_rng(1)
    turned = Rotation.random(random_state=rng).apply(cage.vertices)
    positions = turned + rng.normal(0, 0.04, turned.shape)

    def energy(positions):
        f = np.einsum("tki,tkj->tij", positions[cage.tets], cage.weight_gradients)
        j = np.linalg.det(f)
        return cage.volumes @ (np.square(f).sum(axis=(1, 2)) / 2 - j + 2.5 / 2 * (j - 1) ** 2)

    nudges = 1e-6 * np.eye(positions.size).reshape(-1, *positions.shape)
    slopes = [(energy(positions + nudge) - energy(positions - nudge)) / 2e-6 for nudge in nudges]
    assert np.allclose(forces_at(cage, 1.5, positions)[0].ravel(), -np.array(slopes), atol=1e-5)


def irregular_cage():
    rng = np.random.default_rng(2)
    points = block_cage((3, 3, 3), 1).vertices + rng.uniform(-0.1, 0.1, (64, 3))
    cage = Cage(points, Delaunay(points).simplices)
    return Cage(points, cage.tets[cage.volumes > 2e-4])


def test_substeps_follow_the_true_stability_limit_of_any_mesh():
    cage = irregular_cage()
    solver = ElasticSolver(cage, Material(50e6))
    solver.step()
    stiffness, _ = matrices(cage.vertices, cage.tets, 50e6, 0.3, 1000)
    fastest = np.sqrt(eigh(stiffness.toarray(), np.diag(solver.masses.repeat(3)))[0][-1])
    assert 1 < solver.substeps / (STEP * fastest / 2) < 1.1


def test_rest_is_exact_and_steps_are_deterministic():
    solver = ElasticSolver(irregular_cage(), PRESETS["rubber"])
    run(solver, 3)
    assert np.array_equal(solver.positions, solver.cage.vertices)
    first, second = (run(leaning_cube(6, 100e3), 20, lambda s: s.positions) for _ in range(2))
    assert np.array_equal(first, second)
    assert not np.array_equal(first[0], first[-1])


def test_orientation_and_unused_vertices_do_not_matter():
    plain = leaning_cube(3, 250e3)
    tets = plain.cage.tets.copy()
    tets[::2] = tets[::2][:, [1, 0, 2, 3]]
    cage = Cage([*plain.cage.vertices, (5, 5, 5)], tets)
    odd = ElasticSolver(cage, plain.material, gravity=plain.gravity, pinned=[*plain.pinned, False])
    run(plain, 20), run(odd, 20)
    assert np.allclose(odd.positions, [*plain.positions, (5, 5, 5)], atol=1e-5)


def test_bad_arguments_are_named():
    cage, material = block_cage((1, 1, 1), 1), Material(1e5)
    with pytest.raises(JellysplatError, match="poisson"):
        Material(1e5, poisson=0.5)
    with pytest.raises(JellysplatError, match="pinned"):
        ElasticSolver(cage, material, pinned=[0, 1])
    with pytest.raises(JellysplatError, match="gravity"):
        ElasticSolver(cage, material, gravity=9.81).step()
    with pytest.raises(JellysplatError, match="too stiff"):
        ElasticSolver(cage, Material(1e22)).step()
    solver = ElasticSolver(cage, material)
    solver.positions[0] = np.nan
    with pytest.raises(JellysplatError, match="finite"):
        solver.step()


def test_motion_may_be_set_from_lists_and_a_wrong_shape_is_named():
    solver = ElasticSolver(block_cage((1, 1, 1), 1), Material(1e5))
    solver.velocities = [(0.6, 0, 0)] * 8
    solver.step()
    assert np.allclose(solver.positions - solver.cage.vertices, (0.01, 0, 0), atol=1e-6)
    solver.velocities = (1, 0, 0)
    with pytest.raises(JellysplatError, match="shape"):
        solver.step()


@pytest.mark.parametrize("shuffled", ["corners and cells", "everything"])
def test_the_order_of_tetrahedra_does_not_matter(shuffled):
    cage, rng = block_cage((3, 3, 2), 1), np.random.default_rng(2)
    positions = cage.vertices + rng.normal(0, 0.04, cage.vertices.shape)
    tets = rng.permuted(cage.tets, axis=1)
    if shuffled == "everything":
        tets = rng.permutation(tets)
    else:
        tets = np.concatenate([rng.permutation(cell) for cell in tets.reshape(-1, 5, 4)])
    other = Cage(cage.vertices, tets)
    assert len(Clusters.of(other, other.volumes).pattern) == (1 if shuffled == "everything" else 5)
    assert np.allclose(
        forces_at(other, 3, positions)[0], forces_at(cage, 3, positions)[0], atol=1e-6
    )


def test_lifting_every_pin_wakes_the_cells_that_were_skipped():
    cage = block_cage((2, 2, 2), 1)
    pinned, free = (ElasticSolver(cage, PRESETS["jelly"]) for _ in range(2))
    pinned.pinned[:] = True
    pinned.positions = free.positions = cage.vertices * 1.1
    pinned.step()
    assert np.array_equal(pinned.positions, free.positions)
    pinned.pinned[:] = False
    run(pinned, 200)
    assert np.ptp(pinned.positions, axis=0) == pytest.approx([1, 1, 1], abs=0.02)


def test_a_hand_beyond_the_cage_is_refused():
    solver = ElasticSolver(block_cage((1, 1, 1), 1), PRESETS["jelly"])
    solver.hand = Hand(np.array([8]), np.ones(1), np.zeros(3))
    with pytest.raises(IndexError, match="does not have"):
        solver.step()
