"""Opening, saving and exporting from the window."""

import os
import shutil
import threading
from dataclasses import replace

import imageio.v3 as iio
import imgui
import pytest
from jellysplat.scene import open_scene
from jellysplat.splats import load, save
from jellysplat.ui.dialogs.files import list_folder
from jellysplat.ui.fonts import fonts

ODD_NAME = "-é 100%s ##Привет 玩具"


def export(app, kind, file_format, name, *clicks):
    app.key("Ctrl+E")
    for control in (kind, file_format, *clicks, "Export…"):
        app.click(control)
    app.answer_file_dialog(name)


def record_briefly(app):
    app.key("T")
    app.key("J")
    app.run_until(lambda: app.scene.recording.seconds > 0.1)
    app.key("T")
    return app.scene.takes[-1]


def test_a_listing_has_folders_first_and_only_files_that_open(tmp_path):
    for name in ("b.PLY", "a.txt", ".hidden.ply", "A.spz"):
        (tmp_path / name).touch()
    (tmp_path / "z").mkdir()
    (tmp_path / "broken.ply").symlink_to("nowhere")
    names = [entry.path.name for entry in list_folder(tmp_path, (".ply", ".spz"))]
    assert names == ["z", "A.spz", "b.PLY"]


def test_the_open_dialog_walks_into_a_folder_and_opens_odd_names(app, folder):
    (folder / ODD_NAME).mkdir()
    # Bytes that are no UTF-8, as an old archive leaves them.
    path = folder / ODD_NAME / (ODD_NAME + os.fsdecode(b"\xe9.ply"))
    shutil.copy(folder / "capture.ply", path)
    app.key("Ctrl+O")
    for _ in range(2):
        app.click("name")
        app.double_click(app.spy.place("entry 0"))
    app.settle()
    assert app.scene.sources == (path,)
    assert fonts.plain(app.desk.documents.name) == f"{ODD_NAME}?.ply"
    assert app.desk.documents.title.encode()


def test_the_open_dialog_says_what_is_wrong_with_a_typed_name(app):
    app.key("Ctrl+O")
    for name in ("missing.ply", "x" * 400, "capture.ply/deeper"):
        app.answer_file_dialog(name)
        assert name in app.session.dialogs.top.problem


def test_hashes_and_percent_signs_in_a_name_are_drawn(app):
    def drawn(text):
        app.session.toasts.remark(text)
        for _ in range(3):
            app.frame()
        return imgui.get_draw_data().total_vtx_count

    assert drawn("a##b%s%n") == drawn("abcdefgh") == drawn("abcd") + 4 * 4


@pytest.mark.parametrize("content", [b"", b"ply\nformat", b"<html>"])
def test_a_bad_file_leaves_the_scene_and_its_history(app, folder, content):
    app.key("Ctrl+A")
    scene = app.scene
    (folder / "bad.ply").write_bytes(content)
    app.open(folder / "bad.ply")
    assert "bad.ply" in app.toasts
    assert app.dialog is None
    assert app.scene is scene
    assert scene.history.undo_label == "Select"


def test_opening_over_unsaved_work_asks_and_can_save_it_first(app, folder):
    app.key("Ctrl+A")
    scene = app.scene
    app.open(folder / "capture.ply")
    app.click("Cancel")
    assert app.scene is scene

    app.open(folder / "capture.ply")
    app.click("Save##")
    app.answer_file_dialog(ODD_NAME)
    app.run_until(lambda: app.scene is not scene)
    assert open_scene(folder / f"{ODD_NAME}.jelly").selected.all()


def test_a_file_opened_during_a_recording_and_a_drag_keeps_the_take(app, folder):
    scene, (x, y) = app.scene, app.on_body()
    app.key("T")
    app.hold_and_move((x, y), (x + 40, y))
    app.run_until(lambda: scene.recording.seconds > 0.05)
    app.open(folder / "capture.ply")
    assert app.dialog == "Save your work?"
    assert len(scene.takes) == 1
    app.release()
    app.click("Don't save")
    app.settle()
    assert app.scene is not scene
    assert app.desk.pointer.gesture is None


def test_a_failed_save_does_not_quit(app, folder):
    app.key("Ctrl+A")
    app.scene.project_path = folder / "gone" / "work.jelly"
    app.key("Ctrl+Q")
    app.click("Save##")
    app.settle()
    assert "work.jelly" in app.toasts
    assert app.scene.dirty
    assert not app.desk.documents.may_close


def test_an_export_replaces_a_file_only_when_told_and_never_the_capture(app, folder):
    (folder / "old.ply").write_text("precious")
    export(app, "Posed splats", "PLY", "old", "This body alone")
    assert app.dialog == "Replace?"
    app.key("Esc")
    assert (folder / "old.ply").read_text() == "precious"
    app.click("Save##")
    app.click("Replace")
    app.settle()
    assert len(load(folder / "old.ply")) == len(app.scene.bodies[0].members)

    capture = (folder / "capture.ply").read_bytes()
    export(app, "Posed splats", "PLY", "capture.ply")
    app.click("Replace")
    app.settle()
    assert "Exported" not in app.session.toasts.showing()[-1].text
    assert (folder / "capture.ply").read_bytes() == capture


def test_pictures_and_frames_come_out_as_ordered(app, folder):
    app.key("F12")
    app.settle()
    (screenshot,) = folder.glob("capture-*.png")
    assert iio.imread(screenshot).shape[1::-1] == app.session.picture.pixels

    export(app, "Picture", "PNG", "clear", "Small", "Transparent background")
    app.settle()
    alpha = iio.imread(folder / "clear.png")[..., 3]
    assert (alpha.shape, alpha[0, 0], alpha.max()) == ((480, 640), 0, 255)

    take = record_briefly(app)
    export(app, "Clip", "PLY frames", "frames", "24 fps")
    app.settle()
    assert len(list((folder / "frames").glob("*.ply"))) == round(take.seconds * 24)


def test_a_cancelled_export_says_so_and_leaves_nothing(app, folder):
    before, threads = set(folder.iterdir()), threading.active_count()
    export(app, "Clip", "MP4", ODD_NAME, "Small", "60 fps")
    app.run_until(lambda: "Cancel##task 0" in app.spy.rectangles)
    app.click("Cancel##task 0")
    app.settle()
    assert "cancelled" in app.toasts
    assert set(folder.iterdir()) == before
    app.run_until(lambda: threading.active_count() <= threads + 1)


def test_a_replay_is_scrubbed_and_left(app):
    take = record_briefly(app)
    app.click("take 0")
    app.click("Replay time", 0.5)
    app.settle()
    assert app.scene.replay.seconds == pytest.approx(take.seconds / 2, rel=0.05)
    assert app.session.picture.shown.moment.view == take.views[0]
    app.click("Back to live")
    assert app.scene.replay is None
    assert not app.scene.paused


def test_a_wobble_waits_behind_a_dialog(app):
    app.key("J")
    app.key("Ctrl+E")
    app.settle()
    moment = app.scene.moment
    app.run_until(lambda: app.viewer.patience() > 1)
    assert app.scene.moment == moment
    app.key("Esc")
    app.run_until(lambda: app.scene.moment != moment)


def test_typing_replaces_the_suggested_name_whatever_an_earlier_dialog_held(app):
    for chord, name in (("Ctrl+O", "abc"), ("Ctrl+S", "work"), ("Ctrl+S", "other")):
        app.key(chord)
        app.run_until(lambda: app.viewer.gui.io.want_text_input)
        app.type(name)
        assert app.session.dialogs.top.name == name
        app.key("Esc")
        app.run_until(lambda: not app.viewer.gui.io.want_text_input)


def test_open_with_nothing_chosen_opens_the_folder_that_is_shown(app, folder, monkeypatch):
    opened = []
    monkeypatch.setattr(app.desk.documents, "open", opened.extend)
    app.key("Ctrl+O")
    app.click("Open")
    assert opened == [folder]


def test_saving_does_not_start_in_a_folder_that_cannot_be_written(app, folder, monkeypatch):
    (home := folder / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(os, "access", lambda path, _: path != folder)
    app.key("Ctrl+S")
    assert app.session.dialogs.top.folder == home


def test_a_capture_opens_ready_to_be_grabbed(app, folder):
    app.key("4")
    app.open(folder / "capture.ply")
    assert (app.desk.toolbox.tool.name, app.desk.tab) == ("Grab", "Body")


def test_the_first_export_after_a_take_is_a_clip(app):
    record_briefly(app)
    app.click("Body")
    app.key("Ctrl+E")
    app.click("MP4")


@pytest.mark.parametrize(("answer", "up"), [("Stand it up", (0, 0, -1)), ("Leave it", (0, -1, 0))])
def test_a_capture_on_its_side_offers_to_stand_up(app, folder, answer, up):
    assert answer not in app.spy.rectangles
    toy = load(folder / "capture.ply")
    save(replace(toy, positions=toy.positions[:, [0, 2, 1]].copy(), up=None), folder / "side.ply")
    app.open(folder / "side.ply")
    app.scroll((400, 600), -3)
    app.click(answer)
    app.settle()
    assert app.scene.up == pytest.approx(up, abs=0.05)
    framed = app.scene.view.distance == pytest.approx(app.scene.framing().distance)
    assert framed == (answer == "Stand it up")
    assert answer not in app.spy.rectangles
