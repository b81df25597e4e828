"""Seeded random use of the whole viewer, and opening and switching over and over."""

import ctypes
import gc
import random
from dataclasses import replace
from pathlib import Path

import pytest
from jellysplat.app.window_exports import FileExporter
from jellysplat.ui.commands import BY_CHORD
from jellysplat.ui.dialogs.files import _Browser
from jellysplat.ui.input import LEFT, MIDDLE, RIGHT

CHORDS = [*sorted(BY_CHORD), *"123456WASDQE", "Esc", "Esc"]
SIZES = [(760, 720), (760, 720), (760, 720), (640, 400), (300, 200), (1, 1)]
NAMES = ["capture.ply", "work", "work.jelly", "a %d ##b", "-x", "玩具", "", "clip.mp4"]


@pytest.fixture
def fenced(folder, monkeypatch):
    """Random clicks must not lead a dialog out of the folder, nor order hours of exporting."""
    enter, writer = _Browser.enter, FileExporter.writer

    def enter_inside(browser, path):
        enter(browser, path if path.is_relative_to(folder) else folder)

    def small_writer(exporter, session, order, path, overwrite):
        assert path.is_relative_to(folder)
        return writer(exporter, session, replace(order, size=(32, 24), fps=1), path, overwrite)

    monkeypatch.setattr(_Browser, "enter", enter_inside)
    monkeypatch.setattr(FileExporter, "writer", small_writer)
    (folder / "bad.spz").write_bytes(b"\x1f\x8b\x08 not really")


def act_at_random(app, chance, folder):
    width, height = app.window.size

    def anywhere():
        if chance.random() < 0.6:
            return chance.gauss(width * 0.3, 50), chance.gauss(height * 0.55, 90)
        return chance.uniform(-50, width + 50), chance.uniform(-50, height + 50)

    def click_a_control():
        if app.spy.rectangles:
            controls = sorted(set(app.spy.rectangles.values()))
            left, top, right, bottom = chance.choice(controls)
            app.click_at((chance.uniform(left, right), (top + bottom) / 2))

    def let_go():
        for button in list(app.keys.buttons):
            app.release(button)
        for name in ("Shift", "Ctrl", "Alt"):
            if getattr(app.keys, name.lower()):
                app.set_key(name, False)

    def drop_a_file():
        app.desk.documents.open([chance.choice(sorted(folder.iterdir()))])

    buttons = [LEFT, LEFT, LEFT, RIGHT, MIDDLE]
    actions = [
        (30, click_a_control),
        (16, lambda: app.key(chance.choice(CHORDS))),
        (12, lambda: app.drag(anywhere(), anywhere(), anywhere(), button=chance.choice(buttons))),
        (5, lambda: app.hold_and_move(anywhere(), anywhere(), button=chance.choice(buttons))),
        (6, lambda: app.click_at(anywhere())),
        (2, lambda: app.double_click(anywhere())),
        (4, lambda: app.scroll(anywhere(), chance.gauss(0, 4))),
        (2, lambda: app.set_key(chance.choice(["Shift", "Ctrl", "Alt"]), True)),
        (14, let_go),
        (2, lambda: app.type(chance.choice(NAMES))),
        (1, drop_a_file),
        (1, lambda: setattr(app.window, "size", chance.choice(SIZES))),
        (1, lambda: setattr(app.desk, "shows_hud", True)),
        (1, app.viewer.rest),
    ]
    weights, choices = zip(*actions, strict=True)
    chance.choices(choices, weights)[0]()
    app.flush()


def footprint(app, folder):
    """GL objects and resident megabytes, with the capture freshly open on `cpu`."""
    app.session.backend = "cpu"
    app.run_until(lambda: not any(lane.busy for lane in app.session.lanes))
    app.scene.stop_recording()
    app.scene.history.mark_saved(app.scene.history.version)
    app.open(folder / "capture.ply")
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return app.gl_objects(), pages * 4096 / 1e6


@pytest.mark.parametrize("count", [150, pytest.param(20_000, marks=pytest.mark.soak)])
def test_random_actions_raise_nothing_and_leak_nothing(app, folder, fenced, count):
    chance, footprints = random.Random(count), []
    for _ in range(2):
        for _ in range(count // 2):
            act_at_random(app, chance, folder)
        footprints.append(footprint(app, folder))
    assert app.window.ctx.error == "GL_NO_ERROR"
    assert footprints[1][0] == footprints[0][0]
    if count > 1000:  # By half-way through a long run, all is imported and compiled.
        assert footprints[1][1] - footprints[0][1] < 40


@pytest.mark.parametrize("count", [2, pytest.param(200, marks=pytest.mark.soak)])
def test_opening_and_switching_leak_nothing(app, folder, count):
    app.window.size, footprints = (200, 150), []
    for _ in range(2):
        for _ in range(count // 2):
            app.open(folder / "capture.ply")
            for backend in ("gl", "hybrid", "cpu"):
                app.session.switch_backend(backend)
                app.settle()
                assert app.session.picture.backend == backend
        footprints.append(footprint(app, folder))
    assert footprints[1][0] == footprints[0][0]
    assert footprints[1][1] - footprints[0][1] < 20
