"""Commands on files, and on the history."""

from ..desk import Desk
from ..dialogs.export import ExportDialog
from ..exports import Order
from ..fonts import Icon
from .command import always, command


@command("Open", Icon.OPEN, "Open a capture or a project, or drop it here", "Ctrl+O", when=always)
def open_files(desk: Desk) -> None:
    desk.documents.browse()


@command("Save", Icon.SAVE, "Save the project; the capture is never written to", "Ctrl+S")
def save(desk: Desk) -> None:
    desk.documents.save()


@command("Save as", Icon.SAVE, "Save the project under another name", "Ctrl+Shift+S")
def save_as(desk: Desk) -> None:
    desk.documents.save_as()


@command("Export", Icon.EXPORT, "Export a clip, a picture or the posed splats", "Ctrl+E")
def export(desk: Desk) -> None:
    first_export_of_a_take = desk.scene.takes and desk.exports.order == Order()
    kind = "clip" if desk.tab == "Record" or first_export_of_a_take else None
    desk.session.dialogs.show(ExportDialog(desk.session, desk.exports, kind))


@command("Screenshot", Icon.CAMERA, "Save this picture at once, in your Pictures folder", "F12")
def screenshot(desk: Desk) -> None:
    desk.exports.screenshot()


@command("Undo", Icon.UNDO, "Undo", "Ctrl+Z", when=lambda desk: desk.scene.history.undo_label)
def undo(desk: Desk) -> None:
    desk.pointer.cancel()
    label = desk.scene.history.undo_label
    desk.scene.undo()
    desk.session.toasts.remark(f"Undid: {label}")


@command(
    "Redo", Icon.REDO, "Redo", "Ctrl+Shift+Z", "Ctrl+Y", when=lambda d: d.scene.history.redo_label
)
def redo(desk: Desk) -> None:
    desk.pointer.cancel()
    label = desk.scene.history.redo_label
    desk.scene.redo()
    desk.session.toasts.remark(f"Redid: {label}")


@command("Quit", Icon.CLOSE, "Quit", "Ctrl+Q", when=always)
def leave(desk: Desk) -> None:
    desk.documents.quit()
