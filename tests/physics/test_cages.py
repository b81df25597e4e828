import numpy as np
import pytest
from jellysplat.physics import Cage, bind, block_cage
from jellysplat.scene.body.anatomy import Anatomy
from jellysplat.splats import JellysplatError
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial.transform import Rotation
from shells import UP, as_splats, ellipsoid, rabbit


def rig_of(points, opacities=0.9, kind="fitted", resolution=5000, up=UP):
    return Anatomy.build(as_splats(points, opacities), np.arange(len(points)), up, kind, resolution)


def blend(binding, values):
    return np.einsum("nk,nk...->n...", binding.weights, values[binding.tets[binding.tet_of_splat]])


def pieces_joined_by_faces(cage):
    tets, faces = np.nonzero(cage.neighbours >= 0)
    links = np.ones(len(tets)), (tets, cage.neighbours[tets, faces])
    return csgraph.connected_components(sparse.coo_array(links, shape=(len(cage.tets),) * 2))[0]


def test_a_block_is_filled_by_tetrahedra_that_meet_face_to_face():
    cage = block_cage((3, 2, 2), (3, 2, 1))
    assert cage.volumes.sum() == pytest.approx(6)
    assert (cage.neighbours < 0).sum() == 2 * 2 * (6 + 6 + 4)
    assert len(block_cage((1, 1, 1), 1).edges) == 18


def test_a_pose_is_exact_at_rest_and_for_an_affine_motion():
    cage = block_cage((3, 2, 2), 1)
    assert (cage.pose(cage.vertices).maps[:, :, :3] == np.eye(3)).all()
    matrix = np.random.default_rng(0).normal(size=(3, 3))
    assert np.allclose(cage.pose(cage.vertices @ matrix.T + 2).maps[:, :, :3], matrix, atol=1e-6)


def test_vertex_gradients_are_averaged_by_volume():
    cage = Cage([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, -3)], [range(4), (0, 1, 2, 4)])
    positions = cage.vertices.copy()
    positions[3, 2] = 2
    assert np.allclose(cage.pose(positions).maps[:, 2, 2], [1.25, 1.25, 1.25, 2, 1])


@pytest.mark.parametrize(
    ("vertices", "tets", "cause"),
    [
        (np.eye(4, 2), [range(4)], "shape"),
        (np.full((4, 3), np.nan), [range(4)], "finite"),
        (np.eye(4, 3), [(0, 1, 2, 4)], "does not have"),
        (np.eye(4, 3), [(0, 1, 2, 2)], "no volume"),
        (np.eye(4, 3), [(0, 1, 2, 2.5)], "integers"),
        (np.eye(4, 3), [], "at least one"),
    ],
)
def test_a_bad_mesh_is_refused(vertices, tets, cause):
    with pytest.raises(JellysplatError, match=cause):
        Cage(vertices, tets)


def test_points_find_the_tetrahedron_that_holds_them():
    cage = block_cage((4, 4, 4), 1)
    points = np.random.default_rng(0).uniform(-0.1, 1.1, (5000, 3))
    binding = bind(cage, points)
    assert np.allclose(blend(binding, cage.vertices), points, atol=1e-6)
    assert binding.weights[((points > 0) & (points < 1)).all(axis=1)].min() > -1e-6


def test_the_box_stands_upright_round_its_subject():
    turn = Rotation.from_rotvec((0.3, 0.5, 0))
    anatomy = rig_of(turn.apply(rabbit()), kind="box", up=turn.apply(UP))
    assert (len(anatomy.cage.tets), len(anatomy.handles)) == (5, 8)
    assert anatomy.binding.weights.min() >= 0
    assert np.allclose(
        np.sort(anatomy.cage.vertices @ anatomy.up), [-0.04] * 4 + [1.04] * 4, atol=0.01
    )


@pytest.mark.parametrize("resolution", [500, 5000, 20_000])
def test_a_fitted_cage_is_one_solid_of_about_the_size_asked(resolution):
    anatomy = rig_of(rabbit(), resolution=resolution)
    assert len(anatomy.cage.tets) == pytest.approx(resolution, rel=0.25)
    assert pieces_joined_by_faces(anatomy.cage) == 1
    assert np.allclose(blend(anatomy.binding, anatomy.cage.vertices), rabbit(), atol=1e-5)
    assert anatomy.binding.weights.min() > -0.01


def test_a_shell_with_holes_and_no_underside_is_filled():
    shell = ellipsoid((0, 0, 0), 0.5, 30_000)
    holes = np.linalg.norm(shell[:, None] - ellipsoid((0, 0, 0), 0.5, 8, 1), axis=2).min(axis=1)
    anatomy = rig_of(shell[(shell[:, 2] > -0.2) & (holes > 0.08)])
    inside = ellipsoid((0, 0, 0.05), 0.2, 500) * np.random.default_rng(0).random((500, 1))
    assert bind(anatomy.cage, inside).weights.min() > -1e-6


def test_parts_that_are_merely_near_share_no_vertex():
    points = rabbit()
    anatomy = rig_of(points, resolution=2000)
    corners = anatomy.cage.tets[anatomy.binding.tet_of_splat]
    left, right = (corners[(points[:, 2] > 0.65) & (points[:, 0] * side > 0)] for side in (-1, 1))
    assert anatomy.cell > 0.06, "the gap between the ears should be narrower than a cell"
    assert not np.intersect1d(left, right).size


def test_fur_and_strays_are_bound_but_do_not_shape_the_cage():
    fur = ellipsoid((0, 0, 0.2), 0.33, 300)
    points = np.concatenate([rabbit(), fur[fur[:, 2] > 0], [(40, 0, -30)]])
    anatomy = rig_of(points, np.where(np.arange(len(points)) < len(rabbit()), 0.9, 0.02))
    assert anatomy.size == pytest.approx(1, abs=0.01)
    assert anatomy.binding.tet_of_splat.min() >= 0
    assert np.allclose(blend(anatomy.binding, anatomy.cage.vertices), points, atol=1e-4)


@pytest.mark.parametrize("kind", ["fitted", "box"])
@pytest.mark.parametrize("extent", [(1, 1, 0), (1, 0, 1), (1, 0, 0), (0, 0, 1)])
@pytest.mark.parametrize("count", [2, 5000])
def test_sheets_and_lines_get_a_cage(kind, extent, count):
    anatomy = rig_of(
        np.random.default_rng(0).random((count, 3)) * extent, kind=kind, resolution=1000
    )
    assert pieces_joined_by_faces(anatomy.cage) == 1
    assert anatomy.binding.weights.min() > -0.01
    assert len(anatomy.handles) > 0
    assert np.isfinite(anatomy.heft).all()


@pytest.mark.parametrize("kind", ["fitted", "box"])
@pytest.mark.parametrize(
    ("count", "cause"), [(0, "no splats"), (1, "one point"), (99, "one point")]
)
def test_a_subject_with_no_shape_is_refused(kind, count, cause):
    with pytest.raises(JellysplatError, match=cause):
        rig_of(np.full((count, 3), 0.3), kind=kind)


def test_a_subject_too_far_out_for_float32_is_told_so():
    points = np.random.default_rng(0).normal(5e6, 3, (100, 3)).astype(np.float32)
    with pytest.raises(JellysplatError, match="too far for single precision"):
        rig_of(points)
