"""Paths, folders, and files that are not what they should be."""

import gzip
import json
import re
import struct
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import splat_files as files
from jellysplat.splats import JellysplatError, load, save
from jellysplat.splats.formats import READABLE_SUFFIXES, capture_files, find_cameras, format_name
from splat_files import assert_close, ply_columns, random_splats, write_ply, write_sog


def refusal(path):
    with pytest.raises(JellysplatError) as caught:
        load(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    return message.removeprefix(f"{path}: ")


def test_content_decides_the_format_and_case_does_not(tmp_path):
    for path in files.one_of_each(tmp_path):
        expected, name = load(path), format_name(path)
        suffixes = [".SPLAT"] if path.suffix == ".splat" else [".PLY", ".splat", ""]
        for suffix in suffixes:
            path = path.rename(path.with_name(f"-é 猫 {path.stem}{suffix}"))
            assert np.array_equal(load(path).positions, expected.positions)
            assert format_name(path) == name
        path.unlink()


def test_a_splat_file_may_start_like_json(tmp_path):
    x = np.frombuffer(b'{"\x80\x3f', np.float32)[0]
    save(random_splats(1, positions=[[x, 0, 0]]), tmp_path / "a.splat")
    assert load(tmp_path / "a.splat").positions[0, 0] == x


def test_an_empty_name_is_not_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(random_splats(5), "a.ply")
    with pytest.raises(JellysplatError, match="no file"):
        load("")


def test_several_files_make_one_scene(tmp_path, caplog):
    first = random_splats(5, 0, extras={"label": np.arange(5, dtype=np.uint8)}, up=(0, 0, 1))
    second = random_splats(9, 2, seed=1, antialiased=True)
    first, second = replace(first, origin=[5e6 + 7, 0, 0]), replace(second, origin=[5e6, 0, 0])
    save(first, tmp_path / "part 9.ply")
    save(second, tmp_path / "part 10.ply")
    (tmp_path / "._part 9.ply").write_bytes(b"Finder's")
    (tmp_path / "cameras.json").write_text("[]")
    fractions = []
    whole = load(tmp_path, progress=fractions.append)
    assert_close(whole.subset(slice(5, None)), second)
    padded = replace(first, sh=np.pad(first.sh, [(0, 0), (0, 8), (0, 0)]))
    assert_close(whole.subset(slice(5)), padded)
    assert whole.extras["label"].tolist() == [0, 1, 2, 3, 4] + [0] * 9
    assert (whole.up, whole.antialiased, fractions) == ((0, 0, 1), True, [0.5, 1])
    assert "differ in anti-aliasing" in caplog.text


def test_a_training_folder_gives_its_latest_result_and_its_cameras(tmp_path):
    for iteration, count in ((7000, 3), (30000, 4)):
        folder = tmp_path / "point_cloud" / f"iteration_{iteration}"
        folder.mkdir(parents=True)
        save(random_splats(count), folder / "point_cloud.ply")
    (tmp_path / "point_cloud" / "iteration_40000").mkdir()
    write_ply(tmp_path / "input.ply", dict.fromkeys("xyz", np.zeros(2)))
    (tmp_path / "cameras.json").write_text("[]")
    assert len(load(tmp_path)) == 4
    assert capture_files(tmp_path) == [folder / "point_cloud.ply"]
    assert find_cameras(tmp_path) == find_cameras(*capture_files(tmp_path))
    assert find_cameras(tmp_path) == tmp_path / "cameras.json"
    assert find_cameras(tmp_path / "input.ply") is None


def test_progress_rises_to_one_and_can_cancel(tmp_path):
    class Cancelled(Exception):
        pass

    def cancel(fraction):
        raise Cancelled

    for path in files.one_of_each(tmp_path):
        fractions = []
        load(path, progress=fractions.append)
        assert fractions == sorted(fractions)
        assert fractions[-1] == 1
        with pytest.raises(Cancelled):
            load(path, progress=cancel)


@pytest.mark.parametrize("suffix", READABLE_SUFFIXES)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS"),
        (b"\n\n<!DOCTYPE html><html lang='en'>", "web page"),
        (b"404: Not Found".ljust(32), "404: Not Found|not valid JSON"),
        (np.random.default_rng(0).bytes(6400), "not a|not valid JSON|not supported"),
    ],
    ids=["missing", "empty", "lfs", "html", "text", "noise"],
)
def test_foreign_files_are_named(tmp_path, suffix, content, cause):
    path = tmp_path / f"scene{suffix}"
    if content is not None:
        path.write_bytes(content)
    assert re.search(cause, refusal(path))


def test_point_clouds_meshes_and_incomplete_splats_are_named(tmp_path):
    path, points = tmp_path / "a.ply", dict.fromkeys("xyz", np.zeros(2))
    assert re.match("a point cloud.*export", refusal(write_ply(path, points)))
    assert re.match("a mesh.*export", refusal(write_ply(path, points, face=points)))
    columns = ply_columns(random_splats())
    del columns["opacity"], columns["rot_2"]
    assert "missing: rot_2, opacity" in refusal(write_ply(path, columns))
    (tmp_path / "empty").mkdir()
    assert "no splat files" in refusal(tmp_path / "empty")


@pytest.mark.parametrize(("name", "kind"), [("a.OBJ", "a mesh"), ("a.xyz", "a point cloud")])
def test_other_kinds_of_geometry_are_named(tmp_path, name, kind):
    (tmp_path / name).write_text("0 0 0\n")
    with pytest.raises(JellysplatError, match=f"{kind}, not Gaussian splats; export"):
        load(tmp_path / name)


def test_every_truncated_file_is_refused(tmp_path):
    for path in files.one_of_each(tmp_path):
        data = path.read_bytes()
        for length in (len(data) // 2 + 1, len(data) - 30):
            path.write_bytes(data[:length])
            assert re.search("truncated|not valid JSON", refusal(path)), path


def test_false_promises_are_refused_before_memory_is_taken(tmp_path):
    def spz(count, body):
        return gzip.compress(struct.pack("<4sIIBBBB", b"NGSP", 3, count, 3, 12, 0, 0) + body)

    def mspl(count, body):
        return struct.pack("<4sBBBBI", b"MSPL", 1, 3, 12, 0, count) + gzip.compress(body)

    binary, text = (
        write_ply(tmp_path / "a.ply", ply_columns(random_splats()), encoding).read_bytes()
        for encoding in ("binary_little_endian", "ascii")
    )
    v4 = files.spz_bytes(4)
    cases = [
        (binary.replace(b"00000040", b"90000000"), "truncated"),
        (text.replace(b"00000040", b"90000000"), "truncated"),
        (binary.replace(b"00000040", b"100000001"), "limit of 100,000,000"),
        (v4[:8] + struct.pack("<I", 90_000_000) + v4[12:], "does not match"),
    ]
    for make in (spz, mspl):
        cases += [(make(90_000_000, bytes(999)), "truncated"), (make(2**32 - 1, b""), "limit")]
        cases += [(make(1, bytes(20_000_000)), "more than its header allows")]
    sog = write_sog(tmp_path / "sog", count=90_000_000)
    cases += [(files.bundle(sog.parent, tmp_path / "a.sog").read_bytes(), "8 pixels")]
    for data, cause in cases:
        (tmp_path / "a").write_bytes(data)
        tracemalloc.start()
        try:
            assert cause in refusal(tmp_path / "a")
            assert tracemalloc.get_traced_memory()[1] < 8 << 20
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize("name", ["../other/{}", "..\\other\\{}", "{root}/other/{}", "link/{}"])
def test_names_inside_files_stay_inside_their_folder(tmp_path, name):
    write_sog(tmp_path / "other")
    document, buffer = files.gltf_parts(random_splats())
    (tmp_path / "other" / "a.bin").write_bytes(buffer)
    folder = tmp_path / "scene"
    sog = write_sog(folder, quats={"files": [name.format("quats.webp", root=tmp_path)]})
    (folder / "link").symlink_to(tmp_path / "other")
    gltf = files.write_gltf(folder / "a.gltf", document, b"", name.format("a.bin", root=tmp_path))
    lod = files.write_lod(folder)
    outside = {"environment": name.format("meta.json", root=tmp_path)}
    lod.write_text(json.dumps(json.loads(lod.read_text()) | outside))
    for path in (sog, gltf, lod):
        assert "outside" in refusal(path)


def test_packed_files_load_without_numba_or_scipy(tmp_path):
    heavier = (".ply", ".glb", ".gltf")
    paths = [path for path in files.one_of_each(tmp_path) if path.suffix not in heavier]
    script = (
        "import sys; from jellysplat.splats import load; load(*sys.argv[1:])\n"
        "assert not {'numba', 'scipy'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script, *paths]).returncode == 0
