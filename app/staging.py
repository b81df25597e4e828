"""From a command line's options to the scene, the camera and the take that they describe."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..scene import Scene, Take, jobs, open_scene
from ..scene.scene import Wish
from ..scene.takes.demo import demo_take
from ..splats import Camera, JellysplatError, load_cameras
from ..splats.errors import notices
from ..splats.formats import Progress

Named = TypeVar("Named", Camera, Take)


def staged(options: Namespace, progress: Progress | None = None) -> Scene:
    """The scene with the options applied. A capture's body is still only a wish."""
    cameras = None if options.cameras is None else tuple(load_cameras(options.cameras))
    scene = open_scene(*options.files, up=options.up, progress=progress)
    scene.cameras = cameras or scene.cameras
    if options.background is not None:
        scene.configure(background=options.background)
    if options.antialias is not None:
        scene.configure(antialiased=options.antialias)
    scene.wish = wish = _wish(options, scene.wish or Wish())
    if scene.project_path is not None and options.subject is not None:
        scene.add_body(cage=wish.cage)
    elif scene.project_path is not None and options.cage is not None:
        for body in scene.bodies:
            if body.kind != options.cage:
                jobs.refit(scene, body, cage=options.cage).run()
    if options.camera is not None:
        scene.view = scene.view.through(chosen_camera(scene, options.camera))
        scene.opening_view = None
    return scene


def chosen_camera(scene: Scene, name: str) -> Camera:
    if not scene.cameras:
        raise JellysplatError("--camera needs cameras: give --cameras JSON")
    return chosen(scene.cameras, name, "camera", first_number=0)


def chosen_take(scene: Scene, name: str | None) -> Take:
    """A saved take goes before a built-in one of the same name."""
    if name is None and scene.takes:
        return scene.takes[-1]
    if name not in (None, "demo", "turntable") or any(take.name == name for take in scene.takes):
        return chosen(scene.takes, str(name), "take", first_number=1)
    if name == "turntable":
        frame_subject(scene)
        return scene.turntable()
    add_first_body(scene)
    return demo_take(scene)


def chosen(among: Sequence[Named], name: str, noun: str, *, first_number: int) -> Named:
    numbered = {str(number): each for number, each in enumerate(among, first_number)}
    found = (numbered | {each.name: each for each in among}).get(name)
    if found is None:
        some = ", ".join(repr(each.name) for each in among[:5]) + (len(among) > 5) * ", ..."
        raise JellysplatError(f"there is no {noun} {name!r}; the {noun}s are: {some or 'none'}")
    return found


def frame_subject(scene: Scene) -> None:
    """As the viewer would, but with no cage made."""
    if scene.wish is not None and scene.view == scene.opening_view:
        ground = jobs.doubt_up(scene.splats, scene.up)
        scene.present(jobs.subject_of(scene.splats, scene.wish, scene.up, None), ground)


def add_first_body(scene: Scene) -> None:
    """A scene that cannot be caged can still be orbited."""
    try:
        if job := jobs.first_body(scene):
            job.run()
        elif not scene.bodies:
            scene.add_body(cage=(scene.wish or Wish()).cage)
    except JellysplatError as error:
        notices.warning("%s; nothing will wobble", error)


def _wish(options: Namespace, default: Wish) -> Wish:
    wish = replace(default, cage=options.cage or default.cage)
    if isinstance(options.subject, tuple):
        return replace(wish, subject=np.array(options.subject))
    return replace(wish, subject="all") if options.subject == "all" else wish
