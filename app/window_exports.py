"""Carries out the window's export orders with the writers that the command line uses."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..scene import Scene
from ..splats.formats import Progress
from ..ui.exports import PLY_FRAMES, Order, Writer
from ..ui.session import Session

if TYPE_CHECKING:
    from .export import Clip


class FileExporter:
    """The writers are imported late: they bring Numba with them."""

    def writer(self, session: Session, order: Order, path: Path, overwrite: bool) -> Writer:
        from .export import save_picture, save_posed

        scene, moment = session.scene, session.scene.moment
        # Only `cpu` is sure to run beside the window; `auto` falls back by itself.
        backend = "cpu" if session.picture.backend == "cpu" else "auto"
        if order.kind == "splats":
            body = session.body if order.body_only else None
            return lambda _: save_posed(moment, path, body=body, overwrite=overwrite)
        if order.kind == "picture":
            return lambda _: save_picture(
                moment,
                path,
                size=order.size,
                backend=backend,
                cage=order.cage,
                alpha=order.alpha and order.can_be_transparent,
                overwrite=overwrite,
            )
        clip = _clip(scene, order)

        def write(progress: Progress) -> None:
            clip.write(
                path,
                backend=backend,
                overwrite=overwrite,
                progress=lambda done, total: progress(done / total),
            )

        return write

    def ply_bytes(self, scene: Scene, order: Order) -> int:
        return _clip(scene, order).ply_bytes


def _clip(scene: Scene, order: Order) -> "Clip":
    from .export import Clip

    return Clip.of(
        scene,
        order.take or scene.turntable(),
        size=order.size,
        fps=order.fps,
        cage=order.cage,
        alpha=order.alpha and order.can_be_transparent,
        ply=order.format is PLY_FRAMES,
    )
