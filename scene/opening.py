"""From the paths that a user gives to a scene."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..splats import JellysplatError, load, load_cameras
from ..splats.errors import notices
from ..splats.files import PathLike
from ..splats.formats import Progress, capture_files, find_cameras
from ..splats.formats.reading import blaming
from . import jobs, project
from .project.capture import locate, recognise
from .scene import Scene, Wish


def open_scene(
    *paths: PathLike, up: str | ArrayLike | None = None, progress: Progress | None = None
) -> Scene:
    """Open a capture's files, a project or, with no path, the built-in scene.

    A project given together with a capture uses that one, wherever its own has gone.
    A capture comes with no body: see `Scene.add_body`.
    """
    projects = [Path(path) for path in paths if project.is_project(path)]
    captures = [Path(path) for path in paths if not project.is_project(path)]
    if len(projects) > 1:
        raise JellysplatError(f"{projects[1]}: only one project can be open at a time")
    if not projects:
        scene = _open_capture(captures, up, progress)
        _look_from_first_camera(scene, captures)
        scene.opening_view = scene.view
        return scene
    scene = _open_project(projects[0], captures, progress)
    if up is not None:
        jobs.stand_up(scene, up).run()
    return scene


def check_openable(*paths: PathLike) -> None:
    """Raise at once for a file that is missing, empty or foreign."""
    for path in paths:
        if project.is_project(path):
            with blaming(Path(path)):
                Path(path).stat()
        else:
            capture_files(path)


def _open_capture(
    paths: Sequence[Path], up: str | ArrayLike | None, progress: Progress | None
) -> Scene:
    if paths:
        scene = Scene(load(*paths, progress=progress), up=up)
        scene.wish = Wish()
        scene.input_files = tuple(file.absolute() for file in capture_files(*paths))
    else:
        from .toy import toy_scene

        splats, toy = toy_scene()
        scene = Scene(splats, up=up)
        scene.wish = Wish(toy)
        scene.frame(toy)
    scene.sources = tuple(path.absolute() for path in paths)
    return scene


def _open_project(path: Path, captures: Sequence[Path], progress: Progress | None) -> Scene:
    with blaming(path), np.errstate(all="ignore"):
        saved = project.read_project(path)
        scene = _open_capture(captures or locate(saved["capture"], path), None, progress)
        recognise(saved["capture"], scene.splats, path)
        project.restore(scene, saved)
    scene.project_path = path.absolute()
    return scene


def _look_from_first_camera(scene: Scene, paths: Sequence[Path]) -> None:
    """The side that was photographed first is likelier to be the front than any axis is."""
    file = find_cameras(*paths)
    if file is None:
        return
    try:
        scene.cameras = tuple(load_cameras(file))
    except JellysplatError as error:
        notices.warning("%s; opened without cameras", error)
        return
    seen = scene.view.through(scene.cameras[0])
    scene.view = replace(scene.view, yaw=seen.yaw, pitch=float(np.clip(seen.pitch, 0, 40)))
