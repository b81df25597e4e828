"""Runs the real `jellysplat` command, and answers a test's questions between its frames.

A question is a line of JSON on stdin that holds a Python expression; so is the answer on stdout.
"""

import json
import queue
import sys
import threading
import traceback

import numpy as np
from jellysplat.app.cli import main
from jellysplat.ui.viewer import Viewer
from widget_spy import WidgetSpy
from window_queries import is_quiet, place_of

spy = WidgetSpy()
questions = queue.SimpleQueue()
counts = {"frames": 0}
compiled_on_main_thread = []


def listen(window):
    for line in sys.stdin:
        questions.put(json.loads(line))
        window.wake()


def answer(viewer):
    session = viewer.session
    names = {
        **globals(),
        "viewer": viewer,
        "session": session,
        "desk": viewer.desk,
        "scene": session.scene,
        "picture": session.picture,
        "quiet": is_quiet(viewer),
        "toasts": [toast.text for toast in session.toasts.showing()],
        "dialog": session.dialogs.top and session.dialogs.top.title,
        "place_of": lambda point: place_of(viewer, point),
    }
    if not (viewer.keys.events or viewer.keys.changed or questions.empty()):
        value = eval(questions.get(), names)
        print(json.dumps(value, default=lambda array: np.asarray(array).tolist()), flush=True)
    if not questions.empty():
        viewer.window.wake()


def watch_compiler():
    from numba.core import event

    class Watcher(event.Listener):
        def on_start(self, compiling):
            if threading.current_thread() is threading.main_thread():
                compiled_on_main_thread.append("".join(traceback.format_stack()))

        def on_end(self, compiling):
            pass

    event.register("numba:compiler_lock", Watcher())


def probed(frame):
    def probed_frame(viewer, *arguments):
        if not counts["frames"]:
            threading.Thread(target=listen, args=[viewer.window], daemon=True).start()
        frame(viewer, *arguments)
        counts["frames"] += 1
        answer(viewer)

    return probed_frame


if __name__ == "__main__":
    watch_compiler()
    Viewer.frame = probed(Viewer.frame)
    sys.exit(main())
