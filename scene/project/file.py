"""The project file: JSON that holds the work done on a capture."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ...splats import Camera, JellysplatError
from ...splats.files import PathLike, check_not_input, read_json, replacing
from ..body import Body
from ..body.anatomy import Anatomy
from ..cages import Cages
from ..jobs import Job
from ..scene import Scene
from ..takes.take import Take
from ..view.orbit import Orbit, up_direction, vector
from . import capture
from .arrays import packed, unpacked

PROJECT_SUFFIX = ".jelly"

_FORMAT = "jellysplat project"
_VERSION = 1
_MASKS = ("selected", "hidden", "deleted")
_SWITCHES = ("antialiased", "opacity_follows_volume")
_VIEW_NUMBERS = ("distance", "yaw", "pitch", "roll", "fov")


def is_project(path: PathLike) -> bool:
    return Path(path).suffix.lower() == PROJECT_SUFFIX


def save_project(scene: Scene, path: PathLike, *, overwrite: bool = False) -> None:
    """Save the selection, bodies, pins, materials, view and takes. The capture is not copied."""
    saving(scene, path, overwrite=overwrite).run()


def saving(scene: Scene, path: PathLike, *, overwrite: bool = False) -> Job[None]:
    """`save_project`, with the writing left for a worker."""
    path, sources, state, version = Path(path), scene.sources, scene.state, scene.history.version
    if not is_project(path):
        raise JellysplatError(f"{path}: a project's name ends in {PROJECT_SUFFIX}")
    if sources is None:
        raise JellysplatError(f"{path}: a project refers to a capture; save the splats, open that")
    check_not_input(path, scene.input_files)
    scene.history.seal()
    work = {
        "up": state.up,
        "background": state.background,
        **{name: getattr(state, name) for name in (*_SWITCHES, *_MASKS)},
        "view": asdict(scene.view),
        "bodies": [body.snapshot() for body in state.bodies],
        "cameras": [_plain_camera(camera) for camera in scene.cameras],
    }

    def write() -> None:
        reference = capture.describe(scene.splats, sources, path)
        takes = [_plain_take(take) for take in state.takes]
        tree = {
            "format": _FORMAT,
            "version": _VERSION,
            "capture": reference,
            **work,
            "takes": takes,
        }
        with replacing(path, overwrite=overwrite) as draft, draft.open("w") as file:
            json.dump(packed(tree), file, indent=1)

    def note_saved(_: None) -> None:
        scene.project_path = path.absolute()
        scene.history.mark_saved(version)

    return Job("Saving", write, note_saved)


def read_project(path: Path) -> dict[str, Any]:
    document = read_json(path)
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise JellysplatError("not a jellysplat project")
    if document["version"] > _VERSION:
        raise JellysplatError(
            f"saved by a newer jellysplat (project version {document['version']}, "
            f"and this one reads {_VERSION}); upgrade to open it"
        )
    return unpacked(document)


def restore(scene: Scene, project: dict[str, Any]) -> None:
    """Give a fresh scene of the project's capture the work that was saved."""
    for name in _SWITCHES:
        if project[name] not in (True, False):
            raise JellysplatError(f"{name!r} must be true or false")
    count = len(scene.splats)
    bodies = tuple(Body.restore(_arrays(body)) for body in project["bodies"])
    _bound(bodies, count)
    scene.view = _view(project["view"])
    scene.cameras = tuple(_camera(camera) for camera in project["cameras"])
    scene.configure(
        up=up_direction(project["up"]),
        background=vector(np.clip(project["background"], 0, 1), "'background'"),
        **{name: bool(project[name]) for name in _SWITCHES},
        **{name: scene.checked(project[name]) for name in _MASKS},
        bodies=bodies,
        takes=tuple(_take(take, count) for take in project["takes"]),
    )


def _plain_camera(camera: Camera) -> dict[str, Any]:
    return {name: np.asarray(value).tolist() for name, value in asdict(camera).items()}


def _camera(plain: dict[str, Any]) -> Camera:
    lens = float(plain["fx"]), float(plain["fy"]), int(plain["width"]), int(plain["height"])
    return Camera(plain["position"], plain["rotation"], *lens, str(plain["name"]))


def _view(plain: dict[str, Any]) -> Orbit:
    numbers = {name: float(plain[name]) for name in _VIEW_NUMBERS}
    return Orbit(vector(plain["target"], "'target'"), up=up_direction(plain["up"]), **numbers)


def _plain_take(take: Take) -> dict[str, Any]:
    """A body at rest has one shape for many ticks, which is stored once."""
    shapes = {id(vertices): vertices for vertices in take.vertices}
    numbers = {key: number for number, key in enumerate(shapes)}
    return {
        "name": take.name,
        "bodies": [body.anatomy.to_arrays() for body in take.cages.bodies],
        "views": {
            name: np.array([getattr(view, name) for view in take.views], np.float64)
            for name in ("target", "up", *_VIEW_NUMBERS)
        },
        "shapes": np.stack(list(shapes.values())),
        "shape_of_tick": np.array([numbers[id(vertices)] for vertices in take.vertices], np.int32),
    }


def _take(plain: dict[str, Any], splat_count: int) -> Take:
    bodies = tuple(Body(Anatomy.from_arrays(_arrays(body))) for body in plain["bodies"])
    cages, vertices = _bound(bodies, splat_count), plain["shapes"].astype(np.float32)
    ticks, columns = plain["shape_of_tick"].tolist(), plain["views"]
    if vertices.shape[1:] != cages.rest.shape or not np.isfinite(vertices).all() or len(ticks) < 2:
        raise JellysplatError("damaged: a take's motion does not fit its cages")
    shapes = list(vertices)
    views = (_view({name: columns[name][tick] for name in columns}) for tick in range(len(ticks)))
    return Take(str(plain["name"]), cages, tuple(views), tuple(shapes[number] for number in ticks))


def _arrays(plain: dict[str, Any]) -> dict[str, np.ndarray]:
    return {name: np.asarray(value) for name, value in ({"firmness": 1} | plain).items()}


def _bound(bodies: tuple[Body, ...], splat_count: int) -> Cages:
    if any(body.members.max(initial=-1) >= splat_count for body in bodies):
        raise JellysplatError("damaged: a body names a splat that the capture does not have")
    return Cages(bodies, splat_count)
