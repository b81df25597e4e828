import resource
import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jellysplat.splats import JellysplatError, load, save
from jellysplat.splats.files import check_not_input, replacing
from jellysplat.splats.formats import WRITABLE_SUFFIXES
from jellysplat.splats.formats.blocks import BLOCK_ROWS
from splat_files import C0, assert_close, random_splats

HALF = 0.5001
"""Of a step, with room for float32."""
BYTES = {"opacity": HALF / 255, "base": HALF / 255 / C0}
FIXED_POINT = {"position": HALF / 4096}
PRECISION = {
    ".ply": {},
    ".splat": BYTES | {"turn": 1 / 128},
    ".mspl": BYTES | FIXED_POINT | {"scale": HALF * 9.5 / 255, "turn": 1 / 127, "sh": HALF / 32},
    ".spz": BYTES
    | FIXED_POINT
    | {"scale": HALF / 16, "turn": 0.0022, "base": HALF / 255 / 0.15, "sh": HALF / 128},
}


@pytest.mark.parametrize("suffix", WRITABLE_SUFFIXES)
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(
    count=st.integers(1, 300) | st.sampled_from([BLOCK_ROWS, BLOCK_ROWS + 1]),
    degree=st.integers(0, 3),
    seed=st.integers(0, 2**32),
)
def test_round_trips_stay_within_half_a_step(tmp_path_factory, suffix, count, degree, seed):
    splats, path = random_splats(count, degree, seed), tmp_path_factory.getbasetemp() / f"a{suffix}"
    save(splats, path, overwrite=True)
    loaded = load(path)
    assert loaded.sh_degree == (0 if suffix == ".splat" else degree)
    assert_close(loaded, splats, **PRECISION[suffix])


@pytest.mark.parametrize("suffix", WRITABLE_SUFFIXES)
def test_extreme_values_survive(tmp_path, suffix):
    wxyz = np.vstack([np.eye(4), -np.eye(4)])
    splats = random_splats(8, wxyz=wxyz, opacities=[0, 1] * 4, scales=[[0, 1, 0.1]] * 8)
    save(splats, tmp_path / f"a{suffix}")
    loaded = load(tmp_path / f"a{suffix}")
    assert np.allclose(np.abs(loaded.wxyz), np.abs(wxyz))
    assert loaded.opacities.tolist() == [0, 1] * 4
    assert np.allclose(loaded.scales, splats.scales, rtol=0.04, atol=1e-4)


def test_ply_has_the_inria_layout_and_keeps_everything(tmp_path, caplog):
    extras = {
        "nx": np.float32([1, 2]),
        "id": np.uint32([7, 2**32 - 1]),
        "t": np.array([0.1, 1e300]),
    }
    splats = random_splats(
        2, 1, extras=extras, antialiased=True, up=(0, 0.6, 0.8), opacities=[0, 1]
    )
    save(splats, tmp_path / "a.PLY")
    header, body = (tmp_path / "a.PLY").read_bytes().split(b"end_header\n")
    names = [line.split()[2] for line in header.decode().splitlines() if "property" in line]
    rest = " ".join(f"f_rest_{i}" for i in range(9))
    assert " ".join(names) == (
        f"x y z nx ny nz f_dc_0 f_dc_1 f_dc_2 {rest} opacity scale_0 scale_1 scale_2 "
        "rot_0 rot_1 rot_2 rot_3 id t"
    )
    assert np.isfinite(np.frombuffer(body, "<f4").reshape(2, -1)[:, :26]).all()
    loaded = load(tmp_path / "a.PLY")
    assert (loaded.antialiased, loaded.up) == (True, (0, 0.6, 0.8))
    for name, column in extras.items():
        assert loaded.extras[name].dtype == column.dtype
        assert np.array_equal(loaded.extras[name], column)
    assert not caplog.messages


def test_losses_are_told_in_one_line(tmp_path, caplog):
    save(random_splats(), tmp_path / "a.spz")
    assert not caplog.messages
    save(random_splats(sh=np.full((40, 4, 3), 9), antialiased=True), tmp_path / "a.splat")
    (line,) = caplog.messages
    assert all(word in line for word in ("SH above degree 0", "colours are clamped", "aliasing"))


@pytest.mark.parametrize(("suffix", "size"), [(".spz", 3000), (".spz", 0.002), (".mspl", 1)])
def test_fractional_bits_follow_the_scene(tmp_path, suffix, size):
    plain = random_splats()
    origin = [5e6, 0, 0] if suffix == ".mspl" else [0, 0, 0]
    scales = np.full((40, 3), min(0.05 * size, 1))
    splats = random_splats(positions=plain.positions * size, scales=scales, origin=origin)
    save(splats, tmp_path / f"a{suffix}")
    tolerances = PRECISION[suffix] | {"position": scales[0, 0] / 4}
    assert_close(load(tmp_path / f"a{suffix}"), splats, **tolerances)


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("a.mspl", {"scales": np.full((40, 3), 1.1)}, "scales up to 1,"),
        ("a.spz", {"scales": np.full((40, 3), 500)}, "scales up to 379"),
        ("a.spz", {"origin": [5e6, 0, 0]}, "out of range"),
        ("a.splat", {"origin": [5e6, 0, 0]}, "far from zero"),
        ("a.ply", {"opacities": np.full(40, np.nan)}, "NaN"),
        ("a.ply", {"wxyz": np.zeros((40, 4))}, "rotation of zero"),
        ("a.ply", {"extras": {"two words": np.zeros(40)}}, "cannot be named"),
        ("a.ply", {"count": 0}, "no splats"),
        ("a.sog", {}, "must end in"),
        ("missing/a.ply", {}, "does not exist"),
    ],
)
def test_refusals_give_the_reason_and_leave_nothing(tmp_path, name, fields, cause):
    with pytest.raises(JellysplatError, match=f"{name}: .*{cause}"):
        save(random_splats(**fields), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def old_file(tmp_path):
    path = tmp_path / "a.ply"
    path.write_text("old")
    return path


def test_nothing_is_replaced_unasked(old_file):
    with pytest.raises(JellysplatError, match="already exists"):
        save(random_splats(), old_file)
    assert old_file.read_text() == "old"
    late = old_file.with_name("late")
    with pytest.raises(JellysplatError, match="exists"), replacing(late, overwrite=False) as draft:
        draft.write_text("ours")
        late.write_text("theirs")
    assert late.read_text() == "theirs"


def test_overwriting_follows_a_link_and_keeps_permissions(old_file):
    old_file.chmod(0o600)
    link = old_file.with_name("link.ply")
    link.symlink_to(old_file)
    with pytest.raises(JellysplatError, match="input"):
        check_not_input(link, [old_file.with_name("gone"), old_file])
    save(random_splats(), link, overwrite=True)
    assert link.is_symlink()
    assert (len(load(old_file)), old_file.stat().st_mode & 0o777) == (40, 0o600)


def test_ctrl_c_leaves_the_old_file_and_nothing_else(old_file):
    with pytest.raises(KeyboardInterrupt), replacing(old_file, overwrite=True) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in old_file.parent.iterdir()] == ["old"]


def test_a_kill_leaves_the_old_file(old_file):
    script = (
        "import os, sys; from jellysplat.splats.files import replacing\n"
        "with replacing(sys.argv[1], overwrite=True) as draft:\n"
        "    draft.write_text('half'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, old_file]).returncode == -signal.SIGKILL
    assert [path.read_text() for path in old_file.parent.glob("[!.]*")] == ["old"]


@pytest.mark.parametrize("suffix", WRITABLE_SUFFIXES)
def test_a_full_disk_leaves_the_old_file_and_nothing_else(old_file, suffix):
    path = old_file.rename(old_file.with_suffix(suffix))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(JellysplatError, match="cannot write"):
            save(random_splats(3000), path, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
