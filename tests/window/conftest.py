import shutil

import pytest
from headless_viewer import SIZE, HeadlessViewer, HeadlessWindow, small_toy
from jellysplat.splats import save
from real_window import virtual_screen
from widget_spy import WidgetSpy


@pytest.fixture(scope="session")
def toy_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.ply"
    save(small_toy(), path)
    return path


@pytest.fixture
def folder(tmp_path, toy_file, monkeypatch):
    """The working folder, with `capture.ply` in it. Nothing is written outside it."""
    shutil.copy(toy_file, tmp_path / "capture.ply")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr("platformdirs.user_pictures_path", lambda: tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def headless_window(unavailable):
    try:
        window = HeadlessWindow()
    except Exception as error:
        unavailable(f"no headless OpenGL: {error}")
    yield window
    window.real.destroy()


@pytest.fixture
def empty_app(headless_window, folder, monkeypatch):
    headless_window.size = SIZE
    app = HeadlessViewer(WidgetSpy(monkeypatch.setattr), headless_window)
    yield app
    app.viewer.close()


@pytest.fixture
def app(empty_app, folder):
    """The viewer with no display, showing the capture with its subject made soft."""
    empty_app.open(folder / "capture.ply")
    assert len(empty_app.scene.bodies) == 1
    return empty_app


@pytest.fixture(scope="session")
def display(unavailable):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        unavailable("Xvfb and xdotool are needed")
    with virtual_screen() as name:
        yield name
