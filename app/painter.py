"""Pictures of moments, with no window."""

from typing import Self

from ..kernels import create_renderer
from ..scene.moment import Look, Moment
from ..splats import Camera, Splats
from ..splats.arrays import Bytes


class Painter:
    """Owns a renderer, and keeps it up to date. The selection's tint is left out."""

    def __init__(self, splats: Splats, backend: str = "auto") -> None:
        self._renderer = create_renderer(splats, backend)
        self._look: Look | None = None

    def picture(self, moment: Moment, camera: Camera, *, alpha: bool = False) -> Bytes:
        look = moment.look.unselected()
        look.apply(self._renderer, since=self._look)
        self._look = look
        return self._renderer.render(camera, moment.pose, alpha)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._renderer.close()
