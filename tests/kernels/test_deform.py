import numpy as np
import pytest
from jellysplat.physics import Cage
from jellysplat.splats import UNBOUND, Binding, JellysplatError
from jellysplat.splats.deform import deformation, deformed_positions
from scipy.spatial.transform import Rotation

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], float)
CAGE = Cage(CORNERS, [[0, 1, 2, 3]])


def deform_affinely(matrix, shift=(0, 0, 0), count=37):
    """Every third splat stays unbound."""
    rng = np.random.default_rng(1)
    weights = rng.dirichlet(np.ones(4), count)
    positions = (weights @ CORNERS).astype(np.float32)
    opacities = np.linspace(0, 1, count, dtype=np.float32)
    tet_of_splat = np.where(np.arange(count) % 3 == 1, UNBOUND, 0)
    binding = Binding(np.array([[0, 1, 2, 3]]), tet_of_splat, weights, 4)
    pose = CAGE.pose(CORNERS @ matrix.T + shift)
    result = deformation(positions, opacities, binding, pose)
    assert np.array_equal(deformed_positions(positions, binding, pose), result.centres)
    return positions, opacities, tet_of_splat == 0, result


@pytest.mark.parametrize("volume", [0.4, 1.3, 2.5])
def test_an_affine_pose_is_followed_exactly_and_unbound_splats_stay(volume):
    matrix = np.array([[volume, 0.3, -0.2], [0, 1, 0.5], [0, 0, 1]])
    positions, opacities, bound, result = deform_affinely(matrix, (3, -2, 1))
    moved = positions @ matrix.T + (3, -2, 1)
    thinned = 1 - (1 - opacities.astype(float)) ** (1 / np.clip(volume, 0.6, 1.8))
    assert np.allclose(result.centres[bound], moved[bound], atol=1e-6)
    assert np.allclose(result.gradients[bound], matrix, atol=1e-6)
    assert np.allclose(result.opacities[bound], thinned[bound], atol=1e-5)
    assert np.array_equal(result.centres[~bound], positions[~bound])
    assert np.array_equal(result.opacities[~bound], opacities[~bound])


@pytest.mark.parametrize(
    "stretch", [(1, 1, 1), (3, 0.5, 0.4), (1, 1, 0), (1, 1, -0.3), (2, 1, -0.7), (1e-3, 2e-3, 1e-3)]
)
def test_nearest_rotation_of_healthy_flat_and_inverted_gradients(stretch):
    half_turn = Rotation.from_rotvec([0, np.pi, 0])
    for turn in [Rotation.identity(), half_turn, *Rotation.random(20, 3)]:
        axes = Rotation.from_rotvec([0.3, -1, 0.5]).as_matrix()
        _, _, bound, result = deform_affinely(turn.as_matrix() @ axes @ np.diag(stretch) @ axes.T)
        found = Rotation.from_quat(result.wxyz[bound], scalar_first=True)
        assert (found * turn.inv()).magnitude().max() < 1e-4


def test_a_cage_crushed_to_a_point_gives_finite_values():
    *_, result = deform_affinely(np.zeros((3, 3)))
    assert all(np.isfinite(array).all() for array in result)


def test_a_pose_of_another_cage_is_refused():
    binding = Binding(np.array([[0, 1, 2, 3]]), np.zeros(1), np.full((1, 4), 0.25), 5)
    pose = CAGE.pose(CORNERS)
    with pytest.raises(JellysplatError, match="4 vertices"):
        deformed_positions(np.zeros((1, 3), np.float32), binding, pose)
