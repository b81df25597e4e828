"""One moment, saved as a picture or as posed splats."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from PIL import Image

from ..scene import Body
from ..scene.moment import Moment
from ..splats import Camera, JellysplatError, save
from ..splats.arrays import Bytes
from ..splats.files import PathLike, check_not_input, check_writable, inside, replacing
from .cage_overlay import with_cage
from .painter import Painter

DEFAULT_SIZE = (1920, 1080)

Progress = Callable[[int, int], object]
"""Told how many are done, out of how many. It may raise to cancel."""

_PICTURE_OPTIONS = {
    ".png": {"compress_level": 3},
    ".jpg": {"quality": 95},
    ".jpeg": {"quality": 95},
}


def save_picture(
    moment: Moment,
    path: PathLike,
    *,
    size: tuple[int, int] = DEFAULT_SIZE,
    backend: str = "auto",
    cage: bool = False,
    alpha: bool = False,
    overwrite: bool = False,
) -> None:
    """Draw `scene.moment` into a PNG or a JPEG."""
    shots = {Path(path): moment.view.camera(*size)}
    save_pictures(moment, shots, backend=backend, cage=cage, alpha=alpha, overwrite=overwrite)


def save_pictures(
    moment: Moment,
    shots: dict[Path, Camera],
    *,
    backend: str = "auto",
    cage: bool = False,
    alpha: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> None:
    """One moment through several cameras. Every path is checked before anything is drawn."""
    for path in shots:
        check_picture_name(path, alpha=alpha)
    check_outputs(shots, moment.input_files, overwrite=overwrite)
    with Painter(moment.splats, backend) as painter:
        for done, (path, camera) in enumerate(shots.items(), 1):
            picture = painter.picture(moment, camera, alpha=alpha)
            write_picture(with_cage(picture, moment, camera) if cage else picture, path, overwrite)
            if progress is not None:
                progress(done, len(shots))


def save_posed(
    moment: Moment,
    path: PathLike,
    *,
    body: Body | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> int:
    """Write the visible splats, or one body's, as posed in `scene.moment`. Returns their count."""
    check_outputs([Path(path)], moment.input_files, overwrite=overwrite)
    splats = moment.posed(body)
    if progress is not None:
        progress(1, 2)  # The last moment at which a cancel leaves no file.
    save(splats, path, overwrite=overwrite)
    return len(splats)


def named_shots(folder: Path, cameras: Sequence[Camera]) -> dict[Path, Camera]:
    """`folder/<img_name>.png` for each camera. The folders are made."""
    if not folder.is_dir() and folder.suffix.lower() in Image.registered_extensions():
        check_picture_name(folder, alpha=False)
    paths = [inside(folder, f"{camera.name}.png") for camera in cameras]
    path, count = Counter(paths).most_common(1)[0]
    if count > 1:
        raise JellysplatError(f"{path}: {count} cameras have this 'img_name'; each needs its own")
    for parent in {path.parent for path in paths}:
        make_folder(parent)
    return dict(zip(paths, cameras, strict=True))


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _PICTURE_OPTIONS


def check_picture_name(path: Path, *, alpha: bool) -> None:
    if not is_picture(path):
        raise JellysplatError(
            f"{path}: a picture's name ends in .png or .jpg; a folder is for --cameras"
        )
    if alpha and path.suffix.lower() != ".png":
        raise JellysplatError(f"{path}: only a PNG has alpha")


def check_outputs(paths: Iterable[Path], inputs: Sequence[Path], *, overwrite: bool) -> None:
    for path in paths:
        check_not_input(path, inputs)
        check_writable(path, overwrite=overwrite)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise JellysplatError(f"{path}: is a file, but a folder is needed") from error
    except OSError as error:
        raise JellysplatError(f"{path}: cannot make this folder: {error.strerror}") from error


def write_picture(picture: Bytes, path: Path, overwrite: bool) -> None:
    with replacing(path, overwrite=overwrite) as draft:
        Image.fromarray(picture).save(draft, None, **_PICTURE_OPTIONS[path.suffix.lower()])
