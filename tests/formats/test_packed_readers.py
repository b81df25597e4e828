"""SPZ, SOG, .ksplat and glTF, against values worked out from their layouts."""

import json
import struct

import numpy as np
import pytest
import splat_files as files
from jellysplat.splats import JellysplatError, covariance, load
from jellysplat.splats.formats import capture_files
from jellysplat.splats.sh import sh_basis
from scipy.spatial.transform import Rotation
from splat_files import C0, KHR, assert_close, gltf_parts, random_splats, write_gltf, write_sog


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize("degree", [0, 1, 4])
def test_spz(tmp_path, version, degree):
    unknown, right_forward_up = struct.pack("<II3x", 7, 3), struct.pack("<III", 0xADBE0003, 4, 12)
    data = files.spz_bytes(version, degree=degree, flags=3, extensions=unknown + right_forward_up)
    (tmp_path / "a.spz").write_bytes(data)
    loaded = load(tmp_path / "a.spz")
    assert (len(loaded), loaded.antialiased, loaded.up) == (5, True, (0, 0, 1))
    assert np.allclose(loaded.positions, [1, -2, 0.5])
    assert np.allclose(np.log(loaded.scales), [0, -1, -10])
    assert np.allclose(loaded.wxyz, [0.8, 0.6, 0, 0], atol=0.005)
    assert np.allclose(loaded.opacities, 0.2)
    assert np.allclose(0.15 * loaded.sh[:, 0], [-0.5, 0.5, -0.3])
    assert (128 * loaded.sh[4, 1:]).ravel().tolist() == list(range({0: 0, 1: 9, 4: 45}[degree]))


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("packing", ["folder", "meta", "bundle", "zipped folder"])
def test_sog(tmp_path, version, packing):
    meta = write_sog(tmp_path / "loose", version, model="antialiased")
    loaded = load(
        {
            "folder": meta.parent,
            "meta": meta,
            "bundle": files.bundle(meta.parent, tmp_path / "a.sog"),
            "zipped folder": files.bundle(meta.parent, tmp_path / "a.zip", "loose/"),
        }[packing]
    )
    alphas = 51 + np.arange(6)
    opacities = {1: 1 / (1 + np.exp(1 - alphas / 127.5)), 2: alphas / 255, 3: (alphas / 204) ** 2}
    assert np.allclose(loaded.opacities, opacities[version])
    assert np.allclose(loaded.positions, [1, 0, -1])
    assert np.allclose(np.log(loaded.scales), [-1, -0.6, 1])
    assert np.allclose(loaded.wxyz, [0.5**0.5, 0.5**0.5, 0, 0], atol=0.005)
    assert np.allclose(loaded.sh, [[1, -1, -0.6], *(2 * np.eye(3) - 1)])
    assert loaded.antialiased


def test_streamed_sog_gives_its_finest_level_and_its_environment(tmp_path):
    files.write_lod(tmp_path)
    loaded = load(tmp_path)
    assert np.allclose(loaded.positions[:, 0], [1] * 6 + [2] * 2 + [3])
    assert np.allclose(255 * loaded.opacities[6:8], [54, 55])
    assert set(capture_files(tmp_path)) == {path for path in tmp_path.rglob("*") if path.is_file()}


def test_ksplat(tmp_path):
    (tmp_path / "a.ksplat").write_bytes(files.ksplat_bytes())
    loaded = load(tmp_path / "a.ksplat")
    assert np.allclose(loaded.positions, 2 * [[2, 0, -1], [2, 0, -1], [12, 20, 29]])
    assert np.allclose(loaded.scales, [1, 0.5, 0.25])
    assert np.allclose(loaded.wxyz, [0, 0, 1, 0])
    assert np.allclose(loaded.opacities, 0.4)
    assert np.allclose(0.5 + C0 * loaded.sh[:, 0], [1, 0, 0.2], atol=1e-6)
    assert np.allclose(loaded.sh[:, 1:], [1, -1, -0.6])


@pytest.mark.parametrize(
    ("name", "uri"), [("a.glb", None), ("a.gltf", None), ("a.gltf", "b%20c.bin")]
)
def test_gltf_containers(tmp_path, name, uri):
    splats = random_splats()
    document, buffer = gltf_parts(splats)
    (tmp_path / "b c.bin").write_bytes(buffer)
    loaded = load(write_gltf(tmp_path / name, document, buffer, uri))
    assert_close(loaded, splats)
    assert loaded.up == (0, 1, 0)
    assert len(capture_files(tmp_path / name)) == (2 if uri else 1)


@pytest.mark.parametrize("scale", [(2, 2, 2), (-2, 2, 2), (1, 2, 3)])
def test_gltf_nodes_move_turn_and_stretch_splats(tmp_path, scale):
    splats, turn, shift = random_splats(), Rotation.from_rotvec([0.3, -1, 2]), [5e6, 1, 2]
    parent = np.eye(4)
    parent[:3, 3] = shift
    nodes = {"matrix": parent.T.ravel().tolist()}, {"rotation": [*turn.as_quat()], "scale": scale}
    loaded = load(write_gltf(tmp_path / "a.glb", *gltf_parts(splats, *nodes)))
    linear = turn.as_matrix() * scale
    assert (
        np.abs(loaded.positions + loaded.origin - shift - splats.positions @ linear.T).max() < 1e-5
    )
    before, after = (covariance.from_scale_rotation(s.scales, s.wxyz) for s in (splats, loaded))
    assert np.allclose(after, linear @ before @ linear.T, atol=1e-6)
    view = np.array([0.48, 0.6, 0.64])
    turned = turn.apply(view * np.sign(scale))
    assert np.allclose(sh_basis(turned, 3) @ loaded.sh, sh_basis(view, 3) @ splats.sh, atol=1e-5)


def test_gltf_linear_colours_become_srgb(tmp_path):
    splats = random_splats(1, sh=(np.array([[[0.002, 0.214041, 1]]]) - 0.5) / C0)
    parts = gltf_parts(splats, colour_space="lin_rec709_display")
    loaded = load(write_gltf(tmp_path / "a.glb", *parts))
    assert np.allclose(0.5 + C0 * loaded.sh, [0.02584, 0.5, 1], atol=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"asset"', '"extensionsRequired": ["EXT_meshopt_compression"], "asset"', "EXT_meshopt"),
        ('"ellipse"', '"wavelet"', "kernel 'wavelet'"),
        (f"{KHR}:ROTATION", "_ROTATION", "the draft"),
        ('"type": "SCALAR"', '"type": "SCALAR", "sparse": {}', "sparse"),
        (f'"{KHR}": ', '"other": ', "mesh or point cloud"),
        (f"{KHR}:SH_DEGREE_2_COEF_3", "other", "SH_DEGREE_2_COEF_3' is missing"),
        ('{"mesh": 0}', '{"mesh": 0, "children": [0]}', "tree"),
    ],
)
def test_gltf_features_are_refused_by_name(tmp_path, old, new, named):
    document, buffer = gltf_parts(random_splats())
    changed = json.loads(json.dumps(document).replace(old, new))
    with pytest.raises(JellysplatError, match=named):
        load(write_gltf(tmp_path / "a.glb", changed, buffer))


@pytest.mark.parametrize(("normalised", "scales"), [(True, [1, 0.2, 0]), (False, [255, 51, 0])])
def test_gltf_quantised_attributes(tmp_path, normalised, scales):
    document, buffer = gltf_parts(random_splats(1, 0))
    _, rotation, scale, opacity, _ = document["accessors"]
    rotation |= {"componentType": 5120, "normalized": True, "byteOffset": 0}
    scale |= {"componentType": 5121, "normalized": normalised, "byteOffset": 4}
    opacity |= {"componentType": 5123, "normalized": True, "byteOffset": 8}
    buffer = struct.pack("<4b3BxH2x", -128, 0, 0, 127, 255, 51, 0, 13107) + buffer[12:]
    loaded = load(write_gltf(tmp_path / "a.glb", document, buffer))
    assert np.allclose(loaded.wxyz, [0.5**0.5, -(0.5**0.5), 0, 0])
    assert np.allclose([*loaded.scales[0], *loaded.opacities], [*scales, 0.2])
