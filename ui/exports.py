"""What the user wants exported. The writers live above this folder, behind `Exporter`."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import platformdirs

from ..scene import Scene, Take
from ..scene.jobs import Job
from ..splats.formats import Progress
from .documents import Documents
from .session import Session

Kind = Literal["clip", "picture", "splats"]
Writer = Callable[[Progress], object]


class Format(NamedTuple):
    label: str
    suffix: str
    """Empty for a folder of numbered files."""
    tip: str


PNG_FRAMES = Format("PNG frames", "", "A folder of numbered pictures, for an editor")
PLY_FRAMES = Format("PLY frames", "", "A folder of numbered splat files, alike in count and order")
PNG = Format("PNG", ".png", "Lossless, and can be transparent")
FORMATS: dict[Kind, tuple[Format, ...]] = {
    "clip": (
        Format("MP4", ".mp4", "A video that plays anywhere"),
        Format("GIF", ".gif", "A looping picture; best kept small"),
        PNG_FRAMES,
        PLY_FRAMES,
    ),
    "picture": (PNG, Format("JPEG", ".jpg", "Small")),
    "splats": (
        Format("PLY", ".ply", "Loses nothing; Blender and SuperSplat read it"),
        Format("SPZ", ".spz", "About a tenth of the size"),
        Format(".splat", ".splat", "For web viewers; it has no view-dependent colour"),
        Format("MSPL", ".mspl", "Compact, for small scenes"),
    ),
}


@dataclass(frozen=True)
class Order:
    kind: Kind = "picture"
    format: Format = PNG
    size: tuple[int, int] = (1920, 1080)
    fps: int = 30
    cage: bool = False
    alpha: bool = False
    take: Take | None = None
    """For a clip; None is a turntable of the present pose."""
    body_only: bool = False

    @property
    def has_pixels(self) -> bool:
        return self.kind != "splats" and self.format is not PLY_FRAMES

    @property
    def can_be_transparent(self) -> bool:
        return self.format in (PNG, PNG_FRAMES)

    @property
    def transparent(self) -> bool:
        return self.alpha and self.can_be_transparent


class Exporter(Protocol):
    def writer(self, session: Session, order: Order, path: Path, overwrite: bool) -> Writer:
        """Freeze the scene as it is now. What is returned writes it, on any thread."""
        ...

    def ply_bytes(self, scene: Scene, order: Order) -> int:
        """The room that a clip takes as PLY frames."""
        ...


class Exports:
    def __init__(self, session: Session, documents: Documents, exporter: Exporter) -> None:
        self.order = Order()
        """The settings last used, which the dialog starts from."""
        self.exporter = exporter
        self._session, self._documents = session, documents

    def ask_where(self, order: Order) -> None:
        self.order, suffix = order, order.format.suffix
        ending = {"splats": f"-posed{suffix}"}.get(order.kind, suffix or "-frames")
        self._documents.ask_where(
            f"Export {order.format.label}",
            ending,
            [suffix] if suffix else [],
            lambda path, overwrite: self._session.attempt(self.start, order, path, overwrite),
        )

    def screenshot(self) -> None:
        """The picture as it is on the screen, with no questions."""
        order = Order(size=self._session.picture.pixels)
        pictures = platformdirs.user_pictures_path()
        folder = pictures if pictures.is_dir() else Path.cwd()
        ending = time.strftime("-%Y%m%d-%H%M%S.png")
        self.start(order, self._documents.suggestion(ending, folder), False)

    def start(self, order: Order, path: Path, overwrite: bool) -> None:
        write = self.exporter.writer(self._session, order, path, overwrite)

        def done(_: object) -> None:
            self._session.toasts.success(f"Exported {path}")

        # A replay would take half of the machine from the export.
        self._session.navigator.end_replay()
        label = f"Exporting {path.name}"
        self._session.exporting.add(lambda progress: Job(label, lambda: write(progress), done))
