"""When the HUD is laid out, and when its last drawing will do."""

import math
import time
from types import SimpleNamespace

import numpy as np
import pytest
from jellysplat.scene import Orbit
from jellysplat.ui import theme, viewer, widgets
from jellysplat.ui.dialogs import dialog
from jellysplat.ui.input import Text


@pytest.fixture
def layouts(app, monkeypatch):
    """Grows with each layout. From now on the viewer's frames are 1/60 s apart."""
    made, draw, frame = [], app.viewer.hud.draw, app.frame
    clock = SimpleNamespace(now=time.perf_counter(), monotonic=time.monotonic)
    clock.perf_counter = lambda: clock.now

    def timed_frame():
        clock.now += 1 / 59
        frame()

    monkeypatch.setattr(viewer, "time", clock)
    monkeypatch.setattr(app, "frame", timed_frame)
    monkeypatch.setattr(app.viewer.hud, "draw", lambda *given: made.append(draw(*given)))
    return made


def start_pulling(app, layouts):
    """Ends just after a layout, with none more owed."""
    x, y = app.on_body()
    app.hold_and_move((x, y), (x + 20, y))
    for _ in range(3):
        app.frame()
    layouts.clear()
    app.run_until(lambda: layouts)
    layouts.clear()
    return x, y


def test_a_drag_lays_the_hud_out_five_times_a_second_with_no_camera(app, layouts, monkeypatch):
    x, y = start_pulling(app, layouts)
    monkeypatch.setattr(Orbit, "camera", None)
    for step in range(60):
        hand = app.scene.hand.copy()
        app.move((x + 21 + step, y))
        app.frame()
        assert not np.array_equal(app.scene.hand, hand)
    assert len(layouts) == 5


def test_between_layouts_the_panels_stay_and_the_hand_is_followed(app, layouts):
    x, y = map(round, start_pulling(app, layouts))
    before = app.screenshot()
    app.move((x + 120, y - 200))
    after = app.screenshot()
    assert not layouts
    panel = np.s_[:, -theme.SIDE_PANEL_WIDTH :]
    assert before[panel].std() > 10
    assert np.array_equal(before[panel], after[panel])
    ring = after[y - 200, x + 120 + 12] / 255
    assert ring == pytest.approx(theme.GOLD[:3], abs=0.1)


def test_the_hud_hears_of_input_at_once_while_a_body_swings(app, layouts):
    start_pulling(app, layouts)
    app.release()
    for _ in range(4):
        app.frame()
    app.click_at(app.spy.place("View"))
    assert app.desk.tab == "View"


def test_the_window_does_not_sleep_on_a_stale_hud(app, layouts):
    app.hold_and_move((400, 90), (410, 90))
    app.settle()
    app.run_until(lambda: app.viewer.patience() == math.inf)
    app.frame()
    assert app.viewer.patience() <= viewer.HUD_INTERVAL


def test_the_window_stays_awake_while_a_dialog_dims_it(app, monkeypatch):
    monkeypatch.setattr(dialog, "FADE_SECONDS", math.inf)
    app.key("F1")
    for _ in range(5):
        app.frame()
    assert app.viewer.patience() == 0


def test_typing_takes_one_frame_however_many_letters_wait(app):
    app.key("Ctrl+O")
    app.run_until(lambda: app.viewer.gui.io.want_text_input)
    for letter in "penguin":
        app.set_key(letter.upper(), True)
        app.keys.events.append(Text(ord(letter)))
        app.set_key(letter.upper(), False)
    app.frame()
    assert app.session.dialogs.top.name == "penguin"
    assert not app.keys.held


def test_the_export_dialog_keeps_its_kinds_under_the_pointer(app):
    app.key("Ctrl+E")
    places = set()
    for kind in ("Clip", "Posed splats", "Picture", "Clip"):
        app.click(kind)
        places.add(app.spy.place("Clip"))
    assert len(places) == 1


def test_a_small_window_shows_the_hints_that_fit(app, monkeypatch):
    shown = []
    monkeypatch.setattr(widgets, "keycap", shown.append)
    app.window.size = (680, 600)
    app.frame()
    assert shown[:1] == ["Drag"]
    assert "Wheel" not in shown
