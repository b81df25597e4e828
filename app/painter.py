"""Pictures of moments, with no window."""

from typing import Self

from ..kernels import BackendError, create_renderer
from ..scene.moment import Look, Moment
from ..splats import Camera, Splats
from ..splats.arrays import Bytes
from ..splats.errors import notices


class Painter:
    """Owns a renderer, and keeps it up to date. The selection's tint is left out."""

    def __init__(self, splats: Splats, backend: str = "auto") -> None:
        self._renderer = create_renderer(splats, backend)
        self._may_fall_back = backend == "auto"
        self._failed: tuple[str, ...] = ()
        self._look: Look | None = None

    def picture(self, moment: Moment, camera: Camera, *, alpha: bool = False) -> Bytes:
        look = moment.look.unselected()
        try:
            look.apply(self._renderer, since=self._look)
            self._look = look
            return self._renderer.render(camera, moment.pose, alpha)
        except BackendError as error:
            if not self._may_fall_back or self._renderer.backend == "cpu":
                raise
            self._fall_back(error)
            return self.picture(moment, camera, alpha=alpha)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._renderer.close()

    def _fall_back(self, error: BackendError) -> None:
        self._failed += (self._renderer.backend,)
        self._renderer.close()
        self._renderer = create_renderer(self._renderer.splats, "auto", avoid=self._failed)
        self._look = None
        notices.warning("%s; going on with %s", error, self._renderer.backend)
