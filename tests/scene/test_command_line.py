import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from jellysplat.app.arguments import parse
from jellysplat.kernels import create_renderer
from jellysplat.scene import Script, save_project
from jellysplat.splats import Camera, load, save
from PIL import Image

SMALL = ("--backend", "cpu", "--size", "96x64")
CAMERA = Camera.look_at((3, -2, -3), (0, -1, 0), size=(80, 60))


def read(path):
    with Image.open(path) as image:
        return np.asarray(image)


def write_cameras(*names):
    lens = {"width": 80, "height": 60, "fx": CAMERA.fx, "fy": CAMERA.fy}
    place = {"position": CAMERA.position.tolist(), "rotation": CAMERA.rotation.tolist()}
    Path("views.json").write_text(json.dumps([{"img_name": n, **lens, **place} for n in names]))


def test_help_imports_nothing_heavy():
    code = (
        "import sys, contextlib; from jellysplat.app.cli import main\n"
        "with contextlib.suppress(SystemExit): main(['--help'])\n"
        "print({'numpy', 'numba', 'PIL', 'moderngl'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "record" in printed
    assert printed.endswith("set()\n")


def test_values_may_start_with_a_dash_and_options_go_anywhere():
    words = "--up -y record a.ply --subject -1,2,3 b.ply -o -clip.mp4 -- -c.ply"
    options = parse(words.split())
    assert (options.command, options.up, options.subject) == ("record", "-y", (-1, 2, 3))
    assert (options.files, options.output) == (
        [*map(Path, ["a.ply", "b.ply", "-c.ply"])],
        Path("-clip.mp4"),
    )


@pytest.mark.parametrize("words", ["", "a.ply", "view a.ply", "a.ply record", "--camera info"])
def test_the_viewer_is_the_default(words):
    assert parse(words.split()).command == "view"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("render missing.ply -o a.png", "missing.ply"),
        ("render capture.ply", "-o"),
        ("render capture.ply -o a.bmp", "a.bmp: a picture's name"),
        ("render capture.ply -o a.jpg --alpha", "only a PNG"),
        ("render capture.ply -o nowhere/a.png", "nowhere does not exist"),
        ("render capture.ply -o a.png --size 12", "such as 1920x1080"),
        ("render capture.ply -o a.png --size 99999x9", "pixels a side"),
        ("render capture.ply -o a.png --up sideways", "an axis"),
        ("render capture.ply -o a.png --background 1.5,0,0", "0 to 1"),
        ("render capture.ply -o a.png --background 256,0,0", "up to 255"),
        ("render capture.ply -o a.png --background #ffffff00", "--alpha"),
        ("render capture.ply -o pictures", "a folder is for --cameras"),
        ("record capture.ply --output=", "empty"),
        ("rendr capture.ply -o a.png", "did you mean `render`"),
        ("help", "--help"),
        ("render capture.ply -o a.png --camera 0", "--cameras"),
        ("record capture.ply -o a.mov", "an .mp4, a .gif"),
        ("record capture.ply -o a.mp4 --alpha", "alpha needs a folder"),
        ("record capture.ply -o a.mp4 --fps 0 --take turntable", "frames a second"),
        ("record capture.ply -o a --frames 120:130 --cage box", "0:120"),
        ("record capture.ply -o a.mp4 --take 3", "no take '3'"),
        ("convert capture.ply -o a.ply --body 1", "no body 1"),
        ("convert capture.ply -o capture.ply --overwrite", "input"),
        ("info", "FILE"),
        ("missing.ply", "missing.ply"),
        ("missing.jelly", "missing.jelly"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(capture, cli_error, words, message):
    assert message in cli_error(*words.split())
    assert list(capture.parent.iterdir()) == [capture]


def test_render_gives_the_renderers_picture_for_each_camera(capture, cli):
    write_cameras("first", "left/0.5")
    cli("render", capture, "--cameras", "views.json", "-o", "out", "--backend", "cpu")
    cli("render", capture, "--cameras", "views.json", "--camera", 1, "-o", "one.png", *SMALL[:2])
    expected = create_renderer(load(capture), "cpu").render(CAMERA)
    for path in ("out/first.png", "out/left/0.5.png", "one.png"):
        assert np.array_equal(read(path), expected)


def test_render_uses_a_training_folders_own_cameras(capture, cli, cli_error):
    write_cameras("first", "second")
    Path("views.json").rename("cameras.json")
    cli("render", ".", "-o", "all", *SMALL)
    cli("render", ".", "-o", "one", "--camera", "second", *SMALL)
    written = {path.as_posix() for path in Path().glob("*/*")}
    assert written == {"all/first.png", "all/second.png", "one/second.png"}
    assert "a picture's name" in cli_error("render", ".", "-o", "a.bmp")
    assert "--overwrite" in cli_error("render", ".", "-o", "all")


def test_record_starts_from_the_first_of_the_cameras_given(capture, cli):
    write_cameras("first")
    options = ["--take", "turntable", "--frames", ":1", "--backend", "cpu", "--size", "80x60"]
    cli("record", capture, "--cameras", "views.json", "-o", "out", *options)
    expected = create_renderer(load(capture), "cpu").render(CAMERA)
    assert np.abs(read("out/frame_00000.png").astype(int) - expected).max() <= 1


@pytest.mark.parametrize(
    "text", ["#336699", "336699", "#369", "0.2,0.4,0.6", "51,102,153", "(51, 102, 153)", ".2 .4 .6"]
)
def test_a_colour_as_people_spell_it(text):
    assert parse(["--background", text]).background == pytest.approx((0.2, 0.4, 0.6))


@pytest.mark.parametrize(
    ("names", "message"),
    [(["../up"], "outside"), (["a", "a"], "its own"), ([""], "empty"), (["\ud800"], "file name")],
)
def test_camera_names_cannot_escape_or_collide(capture, cli_error, names, message):
    write_cameras(*names)
    assert message in cli_error("render", capture, "--cameras", "views.json", "-o", "out")
    assert not list(capture.parent.rglob("*.png"))


def test_render_obeys_its_options(capture, cli, cli_error):
    def picture(*options):
        cli("render", capture, "-o", "a.png", "--overwrite", *SMALL, *options)
        return read("a.png")

    def mat_row(picture):
        grey = (np.ptp(picture, axis=2) < 5) & (picture[:, :, 0] > 40)
        return np.nonzero(grey)[0].mean()

    plain = picture()
    assert plain.shape == (64, 96, 3)
    assert mat_row(plain) > 32 > mat_row(picture("--up", "+y"))
    assert picture("--background", "#336699")[0, 0].tolist() == [0x33, 0x66, 0x99]
    assert picture("--alpha")[[0, 32], [0, 48], 3] == pytest.approx([0, 255], abs=2)
    assert picture("--antialias").sum() < plain.sum()
    assert "already exists" in cli_error("render", capture, "-o", "a.png")


@pytest.mark.parametrize(("scale", "shift"), [(1e-3, 0), (1e3, 0), (1, 5e6)])
def test_the_demo_looks_the_same_in_any_units_and_place(capture, cli, scale, shift):
    splats = load(capture)
    sized = {name: getattr(splats, name) * scale for name in ("positions", "scales")}
    save(replace(splats, origin=np.full(3, shift), **sized), "other.ply")
    for name in ("capture", "other"):
        cli("record", f"{name}.ply", "-o", name, "--frames", "25:26", "--cage", "box", *SMALL)
    difference = read("other/frame_00025.png").astype(int) - read("capture/frame_00025.png")
    assert np.abs(difference).mean() < 1


def test_a_scene_on_its_side_gets_a_hint(capture, cli):
    splats = load(capture)
    turned = {name: getattr(splats, name)[:, [0, 2, 1]] for name in ("positions", "scales")}
    save(replace(splats, **turned), "side.ply")
    assert "--up -z" in cli("render", "side.ply", "-o", "a.png", *SMALL).err
    assert not cli("render", "side.ply", "-o", "b.png", "--up", "-z", *SMALL).err
    assert not cli("render", capture, "-o", "c.png", *SMALL).err


@pytest.mark.parametrize("command", ["render -o frame_00000.png", "record -o . --frames :1"])
@pytest.mark.parametrize(("axes", "signs"), [([0, 2, 1], (1, 1, -1)), ([0, 1, 2], (1, -1, 1))])
def test_a_scene_that_is_not_upright_is_not_seen_from_under_its_ground(
    capture, cli, command, axes, signs
):
    splats = load(capture)
    positions = splats.positions[:, axes] * signs
    save(replace(splats, positions=positions, scales=splats.scales[:, axes] * 1.5), "turned.ply")
    cli(*command.split(), "turned.ply", *SMALL)
    red, _, blue = read("frame_00000.png")[32, 48]
    assert red > 200 > 50 > blue


def test_a_missing_ffmpeg_is_named(capture, cli_error, monkeypatch):
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(capture.parent / "gone"))
    error = cli_error("record", capture, "-o", "a.mp4", "--take", "turntable", *SMALL)
    assert "a.mp4: cannot write: ffmpeg does not start" in error
    assert list(capture.parent.iterdir()) == [capture]


def test_both_of_two_splats_are_framed(capture, cli):
    save(load(capture).subset([0, 1199]), "two.ply")
    cli("render", "two.ply", "-o", "a.png", *SMALL)
    picture = read("a.png")
    assert picture[:24].any()
    assert picture[40:].any()
    assert not picture[24:40].any()


def test_a_floater_at_the_end_of_float32_changes_nothing(capture, cli, recwarn):
    splats = load(capture)
    splats.positions[-1] = 1e30
    save(splats, "floater.ply")
    cli("render", "floater.ply", "-o", "a.png", *SMALL)
    assert read("a.png")[32, 48, 0] > 200
    assert not recwarn


def test_every_command_takes_a_project(scene, post, cli):
    script = Script(scene).grab((0, -2, 0)).drag((0.6, 0, 0), seconds=0.1)
    script.release(at=0.15, keep=True).run(0.2, name="Lean")
    scene.select(post)
    save_project(scene, "work.jelly")

    cli("convert", "work.jelly", "-o", "body.ply", "--body", 1)
    assert np.allclose(load("body.ply").positions, scene.posed(scene.bodies[0]).positions)
    cli("render", "work.jelly", "-o", "a.png", *SMALL)
    expected = create_renderer(scene.posed(), "cpu").render(scene.camera(96, 64))
    assert np.abs(read("a.png").astype(int) - expected).mean() < 0.1
    assert "6 frames" in cli("record", "work.jelly", "-o", "frames", *SMALL).out
    assert "'Lean', 0.20 s" in cli("info", "work.jelly").out


def test_convert_joins_files_and_info_describes_them(capture, cli):
    cli("convert", capture, capture, "-o", "both.spz", "--antialias")
    lines = {line[:14].strip(): line[14:] for line in cli("info", "both.spz").out.splitlines()}
    assert (lines["splats"], lines["SH degree"], lines["anti-aliased"]) == ("5,600", "0", "yes")
    assert lines["format"].startswith("SPZ")


def test_a_subject_that_cannot_be_caged_is_still_shown(capture, cli):
    splats = load(capture)
    save(replace(splats, positions=np.zeros_like(splats.positions)), "point.ply")
    printed = cli("record", "point.ply", "-o", "frames", "--frames", "0:1", *SMALL)
    assert "nothing will wobble" in printed.err
    assert read("frames/frame_00000.png").any()
