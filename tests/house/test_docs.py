"""The manual's examples run, its commands parse, and its links lead somewhere."""

import json
import re
import shlex
from pathlib import Path

import pytest
from jellysplat.app.arguments import parse
from jellysplat.scene.toy import toy_scene
from jellysplat.splats import Camera, save

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def capture():
    return toy_scene()[0].subset(slice(0, None, 4))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run_and_write_what_they_name(page, capture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(capture, "capture.ply")
    camera = Camera.look_at((0, -1.5, -4), (0, -1, 0), size=(64, 48))
    entry = {key: getattr(camera, key) for key in ("width", "height", "fx", "fy")}
    entry |= {"position": camera.position.tolist(), "rotation": camera.rotation.tolist()}
    Path("cameras.json").write_text(json.dumps([entry | {"img_name": "front"}]))
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), {})
        for name in re.findall(r'"(\w+\.\w+)"', example):
            assert Path(name).stat().st_size > 0


def test_shell_examples_are_valid_commands():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines if "jellysplat" in line]
    assert commands
    for words in commands:
        assert parse(words[words.index("jellysplat") + 1 :]).command


def test_links_lead_to_files_and_the_readme_lists_every_page():
    linked = set()
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
            if page == PAGES[0]:
                linked.add(ROOT / target)
    assert linked >= set(PAGES[1:])
