import numpy as np
import pytest
from jellysplat.physics import PRESETS, ElasticSolver, Material, Plane, block_cage
from scipy.spatial.transform import Rotation

WRECKS = {
    "flattened": lambda rest, rng: rest * (1, 1, 0),
    "mirrored": lambda rest, rng: rest * (1, 1, -1),
    "turned through its centre": lambda rest, rng: -rest,
    "in one point": lambda rest, rng: rest * 0,
    "scattered": lambda rest, rng: rng.random(rest.shape),
    "scattered far": lambda rest, rng: rng.normal(0, 30, rest.shape),
}
MATERIALS = {"undamped": Material(250e3), **PRESETS}


def misfit(solver):
    rest, now = (
        points - points.mean(axis=0) for points in (solver.cage.vertices, solver.positions)
    )
    turned = Rotation.align_vectors(now, rest)[0].apply(rest)
    return np.linalg.norm(turned - now, axis=1).max()


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("material", MATERIALS)
@pytest.mark.parametrize("wreck", WRECKS)
def test_a_wrecked_body_returns_to_its_shape(wreck, material, pinned):
    cage = block_cage((6, 3, 3), (1, 0.5, 0.5))
    pins = pinned & (cage.vertices[:, 0] == 0)
    solver = ElasticSolver(cage, MATERIALS[material], pinned=pins)
    solver.positions[~pins] = WRECKS[wreck](cage.vertices, np.random.default_rng(0))[~pins]
    for _ in range(300):
        solver.step()
    assert cage.volume_ratios(solver.positions).min() > 0
    assert misfit(solver) < 0.01
    assert np.array_equal(solver.positions[pins], cage.vertices[pins])


def test_it_recovers_on_a_floor():
    cage = block_cage((4, 4, 4), 1)
    floor = Plane((0, 0, 1), 0, 0.6)
    material = Material(1e6, 0.4, damping=20)  # Damped enough to stop bouncing.
    solver = ElasticSolver(cage, material, gravity=(0, 0, -9.81), planes=[floor])
    solver.positions = np.random.default_rng(0).random(cage.vertices.shape)
    for _ in range(600):
        solver.step()
    assert misfit(solver) < 0.01
    assert solver.positions[:, 2].min() == pytest.approx(0, abs=1e-3)


def test_substeps_are_spent_only_under_strain():
    solver = ElasticSolver(block_cage((6, 6, 6), 1), PRESETS["plush"])
    solver.step()
    at_rest = solver.substeps
    solver.positions = solver.positions * (3, 3, 0.1)
    solver.step()
    assert solver.substeps > 1.5 * at_rest
    for _ in range(180):
        solver.step()
    assert solver.substeps == at_rest
