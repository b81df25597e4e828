"""What each command does."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from ..scene import Scene
from ..scene.opening import check_openable
from ..splats import Camera, JellysplatError
from ..splats.files import check_not_input, check_writable
from ..splats.formats import check_savable
from . import staging, stills

_GIF_SIZE = (640, 480)


def view(options: Namespace) -> None:
    check_openable(*options.files)
    from .window import run_viewer

    run_viewer(partial(staging.staged, options), backend=options.backend, size=options.size)


def render(options: Namespace) -> None:
    output: Path = options.output
    if stills.is_picture(output):
        check_writable(output, overwrite=options.overwrite)
    scene = staging.staged(options)
    if options.show_cage:
        staging.add_first_body(scene)
    shots = _shots(scene, options)
    with _progress_bar("picture", shown=len(shots) > 1 and sys.stderr.isatty()) as progress:
        stills.save_pictures(
            scene.moment,
            {path: _sized(camera, options) for path, camera in shots.items()},
            backend=options.backend,
            cage=bool(options.show_cage),
            alpha=options.alpha,
            overwrite=options.overwrite,
            progress=progress,
        )
    print(f"{output}: {_counted(len(shots), 'picture')}")


def record(options: Namespace) -> None:
    from .clip import Clip, check_clip_name, is_video

    output: Path = options.output
    check_clip_name(output, alpha=options.alpha, ply=options.ply)
    if is_video(output):
        check_writable(output, overwrite=options.overwrite)
    if options.cameras is not None and options.camera is None:
        options.camera = "0"
    scene = staging.staged(options)
    saved_takes = scene.takes
    take = staging.chosen_take(scene, options.take)
    box_demo = take not in saved_takes and options.cage == "box"
    usual_size = _GIF_SIZE if output.suffix.lower() == ".gif" else stills.DEFAULT_SIZE
    clip = Clip.of(
        scene,
        take,
        size=options.size or usual_size,
        fps=options.fps,
        cage=box_demo if options.show_cage is None else options.show_cage,
        alpha=options.alpha,
        ply=options.ply,
    )
    with _progress_bar("frame") as progress:
        count = clip.write(
            output,
            frames=options.frames,
            backend=options.backend,
            overwrite=options.overwrite,
            progress=progress,
        )
    print(f"{output}: {_counted(count, 'frame')}")


def convert(options: Namespace) -> None:
    check_not_input(options.output, options.files)
    check_savable(options.output, overwrite=options.overwrite)
    scene = staging.staged(options)
    if options.body is not None and options.body > len(scene.bodies):
        raise JellysplatError(f"there is no body {options.body}: the scene has {len(scene.bodies)}")
    body = None if options.body is None else scene.bodies[options.body - 1]
    count = stills.save_posed(scene.moment, options.output, body=body, overwrite=options.overwrite)
    print(f"{options.output}: {_counted(count, 'splat')}")


def info(options: Namespace) -> None:
    from .info import describe

    for label, value in describe(staging.staged(options)):
        print(f"{label:14}{value}")


def bench(options: Namespace) -> None:
    from .bench import bench

    scene = staging.staged(options)
    if options.cameras is None:
        staging.frame_subject(scene)
        cameras = [scene.view.orbited(yaw).camera(1920, 1080) for yaw in range(0, 360, 90)]
    else:
        cameras = scene.cameras
    sized = [_sized(camera, options) for camera in cameras]
    bench(scene, sized, options.backend, frames=options.frames, as_json=options.json)


def doctor(options: Namespace) -> None:
    from .doctor import doctor

    doctor()


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    command.__name__: command for command in (view, render, record, convert, info, bench, doctor)
}


def _shots(scene: Scene, options: Namespace) -> dict[Path, Camera]:
    """The pictures that `render` is asked for."""
    output: Path = options.output
    cameras = list(scene.cameras)
    if options.camera is not None:
        cameras = [staging.chosen_camera(scene, options.camera)]
    if cameras and not stills.is_picture(output):
        return stills.named_shots(output, cameras)
    if options.camera is None and options.cameras is None:
        stills.check_picture_name(output, alpha=options.alpha)
        staging.frame_subject(scene)
        return {output: scene.camera(*options.size or stills.DEFAULT_SIZE)}
    if len(cameras) > 1:
        raise JellysplatError(
            f"{output}: {len(cameras)} cameras need a folder; or pick one with --camera"
        )
    return {output: cameras[0]}


def _sized(camera: Camera, options: Namespace) -> Camera:
    return camera if options.size is None else camera.resized(*options.size)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def _progress_bar(unit: str, *, shown: bool = True) -> Iterator[Callable[[int, int], None]]:
    """It appears at the first report, so an early error or notice has the line to itself."""
    from tqdm import tqdm

    bars: list[tqdm] = []
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            if not bars:
                interval = 0.1 if sys.stderr.isatty() else 5
                bar = tqdm(total=total, unit=unit, mininterval=interval, disable=not shown)
                bars.append(stack.enter_context(bar))
            bars[0].update(done - bars[0].n)

        yield report
