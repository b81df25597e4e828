"""A take as a video, a folder of pictures or a folder of PLY files."""

import math
import shutil
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..scene import Scene, Take
from ..scene.moment import Moment
from ..splats import JellysplatError, save
from ..splats.arrays import Bytes
from ..splats.errors import notices
from ..splats.files import PathLike, replacing
from ..splats.threads import thread_count
from . import video
from .cage_overlay import with_cage
from .painter import Painter
from .stills import DEFAULT_SIZE, Progress, check_outputs, make_folder, write_picture

_MOST_FPS = 120
# Browsers slow down a GIF whose frames last less than 20 ms.
_MOST_GIF_FPS = 50
_PALETTE_SAMPLES = 16
_PALETTE_SAMPLE_SIDE = 480
_MOST_PNG_WRITERS = 8
_VIDEO_SUFFIXES = (".mp4", ".gif")
_NOT_FOLDERS = ".avi .m4v .mkv .mov .webm .wmv .apng .jpeg .jpg .png .webp .ply .spz .jelly"


@dataclass(frozen=True, eq=False)
class Clip:
    """A take, and how to show it. It is frozen, so any thread may write it."""

    still: Moment
    take: Take
    size: tuple[int, int]
    fps: float
    cage: bool
    alpha: bool
    ply: bool

    @classmethod
    def of(
        cls,
        scene: Scene,
        take: Take,
        *,
        size: tuple[int, int] = DEFAULT_SIZE,
        fps: float = 30,
        cage: bool = False,
        alpha: bool = False,
        ply: bool = False,
    ) -> "Clip":
        """With the scene's present background and hidden splats; `ply` gives splats, not pixels."""
        if not 1 <= fps <= _MOST_FPS:
            raise JellysplatError(f"a clip has 1 to {_MOST_FPS} frames a second, not {fps:g}")
        width, height = map(int, size)
        scene.camera(width, height)  # Refuses a bad size now, not at the first frame.
        return cls(scene.moment, take, (width, height), fps, cage, alpha, ply)

    @property
    def frame_count(self) -> int:
        """The take's last instant is left out, so that a loop has no double frame."""
        return max(1, round(self.take.seconds * self.fps))

    @property
    def ply_bytes(self) -> int:
        """About how much room the whole clip takes as PLY files."""
        splats, hidden = self.still.splats, self.still.look.hidden
        row = 4 * (14 + 3 * splats.sh.shape[1]) + sum(x.itemsize for x in splats.extras.values())
        return row * (len(splats) - (0 if hidden is None else int(hidden.sum()))) * self.frame_count

    def moment(self, frame: int) -> Moment:
        view, shape = self.take.at(frame / self.fps)
        look = replace(self.still.look, binding=shape.cages.binding)
        return replace(self.still, view=view, shape=shape, look=look)

    def write(
        self,
        path: PathLike,
        *,
        frames: slice = slice(None),
        backend: str = "auto",
        overwrite: bool = False,
        progress: Progress | None = None,
    ) -> int:
        """Write an .mp4, a .gif or a folder of numbered files, and return the number of frames.

        `frames` picks some of the clip's frames, which keep their numbers. A video appears only
        when it is whole; in a folder, each frame does.
        """
        path = Path(path)
        check_clip_name(path, alpha=self.alpha, ply=self.ply)
        clip = self._suited_to(path)
        chosen = clip._chosen(frames)
        report = progress or (lambda done, total: None)
        if is_video(path):
            clip._write_video(path, chosen, backend, overwrite, report)
        elif self.ply:
            clip._write_plys(path, chosen, overwrite, report)
        else:
            clip._write_pictures(path, chosen, backend, overwrite, report)
        return len(chosen)

    def _suited_to(self, path: Path) -> "Clip":
        width, height = (max(2, side - side % 2) for side in self.size)
        if path.suffix.lower() == ".mp4" and (width, height) != self.size:
            notices.warning("%s: an MP4 needs even sides, so it is %dx%d", path, width, height)
            return replace(self, size=(width, height))
        if path.suffix.lower() == ".gif" and self.fps > _MOST_GIF_FPS:
            notices.warning("%s: it has %d frames a second, a GIF's most", path, _MOST_GIF_FPS)
            return replace(self, fps=_MOST_GIF_FPS)
        return self

    def _chosen(self, frames: slice) -> range:
        """A last share that runs past the end is cut short, as a job scheduler expects."""
        chosen = range(self.frame_count)[frames]
        if not chosen:
            raise JellysplatError(f"no frame is in that range: the clip has 0:{self.frame_count}")
        return chosen

    def _write_video(
        self, path: Path, frames: range, backend: str, overwrite: bool, progress: Progress
    ) -> None:
        check_outputs([path], self.still.input_files, overwrite=overwrite)
        with (
            Painter(self.still.splats, backend) as painter,
            replacing(path, overwrite=overwrite) as draft,
        ):
            if path.suffix.lower() == ".gif":
                encoder = video.gif(draft, self.size, self.fps, self._samples(painter, frames))
            else:
                encoder = video.mp4(draft, self.size, self.fps)
            with encoder as feed:
                tasks = (self._drawn(painter, frame, feed) for frame in frames)
                _overlapped(tasks, len(frames), 1, progress)

    def _write_pictures(
        self, folder: Path, frames: range, backend: str, overwrite: bool, progress: Progress
    ) -> None:
        paths = self._frame_paths(folder, frames, "png", overwrite)
        with Painter(self.still.splats, backend) as painter:
            tasks = (
                self._drawn(painter, frame, partial(write_picture, path=path, overwrite=overwrite))
                for frame, path in paths.items()
            )
            _overlapped(tasks, len(frames), min(thread_count(), _MOST_PNG_WRITERS), progress)

    def _write_plys(self, folder: Path, frames: range, overwrite: bool, progress: Progress) -> None:
        paths = self._frame_paths(folder, frames, "ply", overwrite)
        _announce_size(folder, len(frames), self.ply_bytes // self.frame_count * len(frames))
        tasks = (
            partial(save, self.moment(frame).posed(), path, overwrite=overwrite)
            for frame, path in paths.items()
        )
        _overlapped(tasks, len(frames), 1, progress)

    def _frame_paths(
        self, folder: Path, frames: range, suffix: str, overwrite: bool
    ) -> dict[int, Path]:
        """Makes the folder, and checks every name before any work is spent."""
        paths = {frame: folder / f"frame_{frame:05}.{suffix}" for frame in frames}
        make_folder(folder)
        check_outputs(paths.values(), self.still.input_files, overwrite=overwrite)
        if (leftover := folder / f"frame_{self.frame_count:05}.{suffix}").exists():
            notices.warning("%s: this and later frames are of an earlier, longer clip", leftover)
        return paths

    def _drawn(self, painter: Painter, frame: int, write: video.Feed) -> Callable[[], object]:
        """Draw the splats now. What is returned adds the cage and calls `write`, on any thread."""
        moment = self.moment(frame)
        camera = moment.view.camera(*self.size)
        picture = painter.picture(moment, camera, alpha=self.alpha)
        return lambda: write(with_cage(picture, moment, camera) if self.cage else picture)

    def _samples(self, painter: Painter, frames: range) -> list[Bytes]:
        """A few small frames from all over the clip."""
        shrink = min(1, _PALETTE_SAMPLE_SIDE / max(self.size))
        width, height = (max(1, round(side * shrink)) for side in self.size)
        small, samples = replace(self, size=(width, height)), []
        for frame in frames[:: math.ceil(len(frames) / _PALETTE_SAMPLES)]:
            small._drawn(painter, frame, samples.append)()
        return samples


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _VIDEO_SUFFIXES


def check_clip_name(path: Path, *, alpha: bool, ply: bool) -> None:
    if path.suffix.lower() in _NOT_FOLDERS.split() and not path.is_dir():
        raise JellysplatError(f"{path}: a clip is an .mp4, a .gif, or a folder of PNG or PLY files")
    if is_video(path) and (alpha or ply):
        wanted = "a PLY sequence" if ply else "alpha"
        raise JellysplatError(f"{path}: {wanted} needs a folder of frames, not a video")


def _overlapped(
    tasks: Iterable[Callable[[], object]], total: int, writers: int, progress: Progress
) -> None:
    """Make each task here while writers run the earlier ones. Few wait, so memory stays flat."""
    progress(0, total)
    pool = ThreadPoolExecutor(writers, "jellysplat-writer")
    pending: deque[Future[object]] = deque()
    try:
        for made, task in enumerate(tasks, 1):
            pending.append(pool.submit(task))
            while pending and (len(pending) > writers + 1 or made == total or pending[0].done()):
                pending.popleft().result()
                progress(made - len(pending), total)
    finally:
        pool.shutdown(cancel_futures=True)


def _announce_size(folder: Path, count: int, size: int) -> None:
    free = shutil.disk_usage(folder).free
    needs = f"{count} PLY files take {size / 1e6:,.1f} MB"
    if size > free:
        raise JellysplatError(f"{folder}: {needs}, and the disk has {free / 1e6:,.1f} MB free")
    notices.warning("%s: %s", folder, needs)
