"""Inria's cameras.json."""

from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Doubles
from ..camera import Camera
from ..errors import JellysplatError
from ..files import PathLike, read_json
from .reading import blaming

_FILE_NAME = "cameras.json"


def load_cameras(path: PathLike) -> list[Camera]:
    """Read a cameras.json, or the one in a training folder. `Camera.name` is the `img_name`."""
    with blaming(str(path)):
        file = Path(path, _FILE_NAME) if Path(path).is_dir() else path
    entries = read_json(file)
    if not isinstance(entries, list):
        raise JellysplatError(f"{file}: not Inria's cameras.json, which is a list of cameras")
    if not entries:
        raise JellysplatError(f"{file}: the list of cameras is empty")
    cameras = []
    for index, entry in enumerate(entries):
        with blaming(f"{file}: camera {index}"):
            cameras.append(_camera(entry))
    return cameras


def find_cameras(*paths: PathLike) -> Path | None:
    """The cameras.json of a training folder, given that folder or something inside it."""
    for path in paths:
        folder = Path(path).absolute()
        if folder.name == "point_cloud.ply":
            folder = folder.parent
        if folder.name.startswith("iteration_"):
            folder = folder.parent
        if folder.name == "point_cloud":
            folder = folder.parent
        if (folder / _FILE_NAME).is_file():
            return folder / _FILE_NAME
    return None


def _camera(entry: Any) -> Camera:
    if not isinstance(entry, dict):
        raise JellysplatError("not a JSON object")
    name = entry["img_name"]
    if isinstance(name, bool) or not isinstance(name, str | int) or name == "":
        raise JellysplatError("'img_name' must be text, and not empty")
    rotation = _numbers(entry, "rotation", (3, 3))
    if np.abs(rotation.T @ rotation - np.eye(3)).max() > 0.03 or np.linalg.det(rotation) < 0:
        raise JellysplatError("'rotation' is not a rotation: it scales, shears or mirrors")
    fx, fy, width, height = (float(_numbers(entry, key)) for key in ("fx", "fy", "width", "height"))
    if not (width.is_integer() and height.is_integer()):
        raise JellysplatError("'width' and 'height' must be whole numbers")
    position = _numbers(entry, "position", (3,))
    return Camera(position, rotation, fx, fy, int(width), int(height), str(name))


def _numbers(entry: dict[str, Any], key: str, shape: tuple[int, ...] = ()) -> Doubles:
    try:
        values = np.array(entry[key], np.float64)
        if values.shape == shape and (np.abs(values) < 1e30).all():
            return values
    except (ValueError, TypeError, OverflowError):
        pass
    wanted = f"{'×'.join(map(str, shape))} finite numbers" if shape else "a finite number"
    raise JellysplatError(f"{key!r} must be {wanted}")
