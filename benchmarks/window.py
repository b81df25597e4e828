"""What the window costs beside the renderer, and how soon it shows a picture.

    python benchmarks/window.py [FILE...] [--backend gl] [--size 1920x1080] [--headless]

The first table is CPU time a frame while a body is dragged round in circles, at no more than 60
frames a second. Time inside the GL driver counts, except for waiting on the swap. The second is
the time from launching Python to the first picture. `--headless` uses EGL, for a machine with no
display.
"""

import argparse
import functools
import math
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from jellysplat.app.window_exports import FileExporter
from jellysplat.scene import Scene, open_scene
from jellysplat.scene.cages import Shape
from jellysplat.ui.desktop import open_window
from jellysplat.ui.input import LEFT, Input, Move
from jellysplat.ui.viewer import Viewer

WARM_UP_FRAMES = 20
APART = ("renderer", "swap")


class Stopwatch:
    """Each part's own CPU time on any thread, without that of the parts that it calls."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self._inner = threading.local()

    def watch(self, part: str, owner: object, name: str) -> None:
        function: Callable[..., Any] = getattr(owner, name)

        @functools.wraps(function)
        def watched(*arguments: Any, **options: Any) -> Any:
            outer, self._inner.seconds = getattr(self._inner, "seconds", 0), 0
            started = time.thread_time()
            try:
                return function(*arguments, **options)
            finally:
                spent = time.thread_time() - started
                self.seconds[part] += spent - self._inner.seconds
                self._inner.seconds = outer + spent

        setattr(owner, name, watched)


def start_viewer(options: argparse.Namespace) -> Viewer:
    """Returns once the first picture is in the window."""
    woken = threading.Event()
    if options.headless:
        from moderngl_window.context.headless.window import Window

        window = Window(size=options.size, gl_version=(4, 3), backend="egl")
    else:
        window = open_window(options.size)
    viewer = Viewer(window, Input(), woken.set, options.backend, FileExporter())
    documents = viewer.desk.documents
    documents.start_with(lambda progress: open_scene(*options.files, progress=progress))
    while viewer.session.picture.shown is None:
        if documents.failure is not None:
            sys.exit(str(documents.failure))
        woken.wait(min(viewer.patience(), 1))
        woken.clear()
        viewer.frame()
    return viewer


def watch_parts(viewer: Viewer) -> Stopwatch:
    stopwatch, feeder = Stopwatch(), viewer.session.picture.feeder
    assert feeder is not None
    for part, owner, name in (
        ("renderer", feeder.renderer, "prepare"),
        ("renderer", feeder.renderer, "draw"),
        ("swap", viewer.window, "swap_buffers"),
        ("input", viewer, "_begin_hud"),
        ("input", viewer.desk.pointer, "update"),
        ("physics", Scene, "advance"),
        ("pose", vars(Shape)["pose"], "func"),
        ("blit and overlay", viewer, "_draw_scene"),
        ("HUD", viewer, "_lay_out_hud"),
        ("HUD", viewer.gui, "paint"),
        ("the rest", viewer, "frame"),
    ):
        stopwatch.watch(part, owner, name)
    return stopwatch


def time_frames(options: argparse.Namespace) -> None:
    viewer = start_viewer(options)
    session, keys = viewer.session, viewer.keys
    while session.editing.busy or session.navigator.moving or not session.picture.settled:
        time.sleep(0.05)
        viewer.frame()
    assert viewer.screen is not None
    _, x, y = min(viewer.screen.handles, key=lambda handle: abs(handle.y - options.size[1] / 3))
    keys.events.append(Move(x, y))
    keys.click(LEFT, True)
    stopwatch, frames = watch_parts(viewer), []
    for frame in range(WARM_UP_FRAMES + options.frames):
        started = time.perf_counter()
        keys.events.append(Move(x + 60 * math.sin(frame / 10), y + 60 - 60 * math.cos(frame / 10)))
        viewer.frame()
        time.sleep(max(started + 1 / 60 - time.perf_counter(), 0))
        frames.append(stopwatch.seconds)
        stopwatch.seconds = Counter()
    assert session.scene.hand is not None, "the drag missed the body"
    report(viewer, frames[WARM_UP_FRAMES:])
    viewer.close()


def report(viewer: Viewer, frames: list[Counter[str]]) -> None:
    picture, scene = viewer.session.picture, viewer.session.scene
    print(
        f"{len(scene.splats):,} splats, {len(scene.bodies[0].cage.tets):,} tetrahedra, "
        f"{picture.backend} on {viewer.window.ctx.info['GL_RENDERER']}: "
        f"{picture.pace.fps:.0f} FPS at {picture.pace.scale:.0%} of {picture.pixels}"
    )
    parts = sorted(
        {part for frame in frames for part in frame}, key=lambda part: (part in APART, part)
    )
    for part in parts:
        print(f"  {part:<18}{1000 * statistics.fmean(frame[part] for frame in frames):8.3f} ms")
    own = [sum(frame[part] for part in parts if part not in APART) for frame in frames]
    mean, median = 1000 * statistics.fmean(own), 1000 * statistics.median(own)
    print(f"  the window's own: {mean:.3f} ms on average, {median:.3f} ms in the median frame")


def time_launch(label: str, environment: dict[str, str]) -> None:
    started = time.perf_counter()
    command = [sys.executable, __file__, *sys.argv[1:], "--first-picture"]
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        backend = child.stdout.readline().decode().strip()
        print(f"first picture, {label}: {time.perf_counter() - started:.2f} s on {backend}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*")
    parser.add_argument("--backend", default="auto")
    parser.add_argument(
        "--size", default=(1920, 1080), type=lambda text: tuple(map(int, text.split("x")))
    )
    parser.add_argument("--frames", default=300, type=int)
    parser.add_argument("--headless", action="store_true")
    parser.add_argument("--no-launches", action="store_true", help="time the frames alone")
    parser.add_argument("--first-picture", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.first_picture:
        print(start_viewer(options).session.picture.backend, flush=True)
        os._exit(0)
    time_frames(options)
    if not options.no_launches:
        time_launch("warm", {})
        with tempfile.TemporaryDirectory() as empty:
            caches = ("NUMBA_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH")
            time_launch("empty caches", dict.fromkeys(caches, empty))


if __name__ == "__main__":
    main()
