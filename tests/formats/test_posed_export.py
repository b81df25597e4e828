"""Covariance maths, SH rotation, and baking a pose."""

from dataclasses import replace

import numpy as np
import pytest
from jellysplat.kernels import create_renderer
from jellysplat.physics import Cage
from jellysplat.physics.binding import bind
from jellysplat.physics.lattice import block_cage
from jellysplat.splats import UNBOUND, Camera, covariance, load, load_cameras, save
from jellysplat.splats.posed import posed
from jellysplat.splats.sh import rotate_sh, sh_basis
from scipy import linalg, special
from scipy.spatial.transform import Rotation
from splat_files import assert_close, random_splats

DIRECTIONS = Rotation.random(30, 0).apply([0, 0, 1])


def test_the_basis_is_the_real_spherical_harmonics():
    x, y, z = DIRECTIONS.T
    basis = sh_basis(DIRECTIONS, 3)
    for band in range(4):
        for order in range(-band, band + 1):
            value = special.sph_harm_y(band, abs(order), np.arccos(z), np.arctan2(y, x))
            real = (value.imag if order < 0 else value.real) * (2**0.5 if order else 1)
            assert np.allclose(basis[:, band**2 + band + order], real)
    assert sh_basis(DIRECTIONS.astype(np.float32), 2).dtype == np.float32


@pytest.mark.parametrize("degree", range(4))
def test_rotated_sh_show_the_same_colours_along_rotated_views(degree):
    sh, turns = random_splats(30, degree).sh, Rotation.random(30, 1)
    before = sh_basis(DIRECTIONS, degree)[:, None] @ sh
    after = sh_basis(turns.apply(DIRECTIONS), degree)[:, None] @ rotate_sh(sh, turns.as_matrix())
    assert np.allclose(before, after, atol=1e-5)


def test_a_quarter_turn_swaps_two_variances():
    turned = covariance.from_scale_rotation([1, 2, 3], [1, 0, 0, 1])
    assert np.allclose(turned, np.diag([4, 1, 9]))
    shear = [[1, 1, 0], [0, 1, 0], [0, 0, 2]]
    assert np.allclose(covariance.transform(turned, shear), [[5, 1, 0], [1, 1, 0], [0, 0, 36]])


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
@pytest.mark.parametrize(
    "shape", [(3, 2, 1), (1, 1, 1), (1, 1, 0), (1, 0, 0), (1, 1, 1e-4), (1, 1e-4, 1e-4), (0, 0, 0)]
)
def test_splitting_undoes_composing_for_spheres_discs_and_needles(size, shape):
    wxyz = random_splats(60).wxyz.reshape(3, 20, 4)
    matrices = covariance.from_scale_rotation(size * np.array(shape), wxyz)
    scales, found = covariance.to_scale_rotation(matrices)
    assert np.allclose(scales / size, shape, atol=1e-7)
    assert np.allclose(np.linalg.norm(found, axis=-1), 1)
    again = covariance.from_scale_rotation(scales, found)
    assert np.allclose(again / size**2, matrices / size**2, atol=1e-12)
    assert np.isfinite(covariance.log(matrices)).all()


def test_functions_of_covariances_match_scipy():
    splats = random_splats(5)
    matrices = covariance.from_scale_rotation(splats.scales * 10, splats.wxyz)
    assert np.allclose(covariance.sqrt(matrices), [linalg.sqrtm(m) for m in matrices])
    assert np.allclose([linalg.expm(m) for m in covariance.log(matrices)], matrices)
    assert np.allclose(covariance.power(matrices, -1), np.linalg.inv(matrices))


def cage_round(splats, cells=(2, 4, 2)):
    low, high = splats.positions.min(axis=0) - 0.1, splats.positions.max(axis=0) + 0.1
    block = block_cage(cells, high - low)
    return Cage(block.vertices - block.vertices.min(axis=0) + low, block.tets)


def test_a_rigid_pose_turns_normals_and_leaves_unbound_splats_alone():
    normals = dict(zip(("nx", "ny", "nz"), DIRECTIONS.T.copy(), strict=True))
    splats, turn = random_splats(30, extras=normals), Rotation.from_rotvec([1, 2, 0.5])
    cage = cage_round(splats)
    binding = bind(cage, splats.positions)
    binding = replace(binding, tet_of_splat=np.r_[[UNBOUND] * 10, binding.tet_of_splat[10:]])
    baked = posed(splats, binding, cage.pose(turn.apply(cage.vertices)))
    exactly = dict.fromkeys(("position", "scale", "turn", "opacity"), 0)
    assert_close(baked.subset(slice(10)), splats.subset(slice(10)), **exactly)
    assert_close(splats, random_splats(30), **exactly)
    turned = np.stack(list(baked.extras.values()), axis=1)
    assert np.allclose(turned[10:], turn.apply(DIRECTIONS[10:]), atol=1e-5)


@pytest.mark.parametrize("stretch", [(1, 1, 0), (0, 0, 0), (1, 1, -0.3)])
def test_flat_and_inverted_poses_bake_to_finite_values(tmp_path, stretch):
    splats = random_splats(opacities=[0, 1] * 20)
    cage = cage_round(splats)
    baked = posed(splats, bind(cage, splats.positions), cage.pose(cage.vertices * stretch))
    save(baked, tmp_path / "a.ply")
    body = (tmp_path / "a.ply").read_bytes().split(b"end_header\n")[1]
    assert np.isfinite(np.frombuffer(body, "<f4")).all()
    assert np.allclose(load(tmp_path / "a.ply").positions, splats.positions * stretch, atol=1e-5)


def psnrs_of_an_exported_twist(splats, cameras, path):
    cage = cage_round(splats)
    centre, height = cage.vertices.mean(axis=0), np.ptp(cage.vertices[:, 1])
    offsets = cage.vertices - centre
    twist = Rotation.from_rotvec(offsets * (0, 1.5 / height, 0))
    binding = bind(cage, splats.positions)
    pose = cage.pose(centre + twist.apply(offsets) * (0.9, 1.3, 1.1))
    save(posed(splats, binding, pose), path)
    assert load(path).antialiased
    with create_renderer(splats, "cpu") as live, create_renderer(load(path), "cpu") as exported:
        live.set_binding(binding)
        for camera in cameras:
            picture = live.render(camera, pose).astype(float)
            assert np.abs(picture - live.render(camera)).mean() > 1
            error = np.mean((picture - exported.render(camera)) ** 2)
            yield 10 * np.log10(255**2 / max(error, 1e-12))


def test_an_exported_pose_gives_the_posed_picture(tmp_path):
    sides = [(9, 0, 0), (0, 0, 9), (-9, 0, 0), (0, 0, -9)]
    cameras = [Camera.look_at(side, (0, 0, 0), size=(160, 120)) for side in sides]
    splats = random_splats(3000, antialiased=True)
    assert min(psnrs_of_an_exported_twist(splats, cameras, tmp_path / "a.ply")) >= 55


def test_an_exported_penguin_gives_the_posed_picture(shared, tmp_path):
    cameras = [camera.resized(640, 360) for camera in load_cameras(shared / "cameras/penguin.json")]
    penguin = load(shared / "scenes/penguin.spz")
    assert min(psnrs_of_an_exported_twist(penguin, cameras, tmp_path / "a.ply")) >= 55
