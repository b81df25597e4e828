"""The viewer's main loop."""

import traceback

from ..splats import JellysplatError
from ..splats.errors import notices
from ..ui.desktop import DesktopWindow, open_window
from ..ui.documents import Documents, Opener
from ..ui.viewer import PROGRESS_INTERVAL, Viewer
from .window_exports import FileExporter


def run_viewer(
    open_scene: Opener, *, backend: str = "auto", size: tuple[int, int] | None = None
) -> None:
    """Show a window until it is closed. `open_scene` runs on a worker, with a progress callback.

    `JellysplatError` says why there can be no window, or why the scene did not open.
    """
    window = open_window(size)
    viewer = Viewer(window, window.input, window.wake, backend, FileExporter())
    documents = viewer.desk.documents
    window.on_drop, window.on_close = documents.open, documents.quit
    viewer.gui.use_clipboard(window.read_clipboard, window.write_clipboard)
    documents.start_with(open_scene)
    try:
        _loop(window, viewer)
    except BaseException as error:
        _rescue(documents, error)
        raise
    finally:
        viewer.close()
        window.destroy()
    if documents.failure is not None:
        raise documents.failure


def _loop(window: DesktopWindow, viewer: Viewer) -> None:
    documents = viewer.desk.documents
    while not (documents.may_close or documents.failure):
        if window.minimised:
            viewer.rest()
            window.wait(PROGRESS_INTERVAL)
            continue
        viewer.frame(window.scale)
        window.show_cursor(viewer.cursor)
        if window.title != documents.title:
            window.title = documents.title
        if not (documents.may_close or documents.failure):
            window.wait(viewer.patience())


def _rescue(documents: Documents, error: BaseException) -> None:
    """Save unsaved work before a crash or a Ctrl-C ends the program."""
    path = documents.rescue()
    if path is None:
        return
    if not isinstance(error, Exception):
        notices.warning("your unsaved work is in %s", path)
        return
    traceback.print_exception(error)
    raise JellysplatError(f"an unexpected error ended the viewer; your unsaved work is in {path}")
