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
    """The writers are imported late, so that they do not hold up the first picture."""

    def writer(self, session: Session, order: Order, path: Path, overwrite: bool) -> Writer:
        from .export import save_picture, save_posed

        moment, body = session.scene.moment, session.body if order.body_only else None
        clip = _clip(session.scene, order) if order.kind == "clip" else None
        # A GL backend needs a context of its own here; where it gets none, `auto` falls back.
        backend = "cpu" if session.picture.backend == "cpu" else "auto"

        def write(progress: Progress) -> None:
            def report(done: int, total: int) -> None:
                progress(done / total)

            if clip is not None:
                clip.write(path, backend=backend, overwrite=overwrite, progress=report)
            elif order.kind == "splats":
                save_posed(moment, path, body=body, overwrite=overwrite, progress=report)
            else:
                look = {"cage": order.cage, "alpha": order.transparent, "overwrite": overwrite}
                save_picture(moment, path, size=order.size, backend=backend, **look)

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
        alpha=order.transparent,
        ply=order.format is PLY_FRAMES,
    )
