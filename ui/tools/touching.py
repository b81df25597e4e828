"""Gestures on a soft body: pulling, poking, posing and pinning."""

from typing import NamedTuple

from ...scene import Body
from ...splats import Camera
from ...splats.arrays import Doubles
from .. import theme
from ..cage_overlay import ScreenCages
from ..cameras import local_camera_of
from ..input import Input
from ..marks import Mark, disc
from ..session import Session
from .catalogue import GRIP_RADII
from .gesture import Gesture

POKE_SPEED = 2.5
"""In lengths of the body a second."""
DEPTH_A_TICK = 0.04
"""In lengths of the body."""


class Touch(NamedTuple):
    body: Body
    point: Doubles
    handle: int | None = None
    on_pin: bool = False


class Pulling(Gesture):
    """A drag pulls the body, and a click pokes it."""

    def __init__(
        self, session: Session, screen: ScreenCages, keys: Input, touch: Touch, reach: float
    ) -> None:
        super().__init__(session, screen, keys)
        self.touch, self.vertex = touch, touch.handle
        self.radius = reach * touch.body.size
        self._cages, self._holding = screen.cages, False
        pixel, depth = self._local_camera().project(touch.point)
        self._depth = float(depth)
        # A handle is seldom pressed on its very middle, and must not jump there.
        self._offset = (pixel - self.pixel(self.start)).tolist()
        session.body_index = self.scene.bodies.index(touch.body)

    @property
    def body_remains(self) -> bool:
        """An undo or a new cage may take it away in the middle of the gesture."""
        return self.touch.body in self.scene.bodies

    def drag(self, keys: Input) -> None:
        if not self._holding and self.body_remains:
            self._holding = True
            self._take_hold()
        (x, y), (right, down) = self.pixel(keys.position), self._offset
        self.scene.drag(self._local_camera().unproject(x + right, y + down, self._depth))

    def scroll(self, ticks: float) -> None:
        """Push what is held away, or draw it nearer."""
        moved = self._depth + ticks * DEPTH_A_TICK * self.touch.body.size
        self._depth, self.dragged = max(moved, self._depth / 2), True

    def finish(self, keys: Input) -> None:
        if self._holding:
            self.scene.release(keep=self.keeps(keys))
        elif self.body_remains:
            self.click()

    def cancel(self) -> None:
        self.scene.release()

    def keeps(self, keys: Input) -> bool:
        return keys.shift

    def click(self) -> None:
        body, forward = self.touch.body, self.scene.view.rotation[:, 2]
        body.push(forward * POKE_SPEED * body.size, self.touch.point, self.radius)

    def marks(self) -> list[Mark]:
        on_surface = self.vertex is None and self.scene.hand is not None
        return [disc(*self.last, 12, (*theme.GOLD[:3], 0.25), theme.GOLD, 1.5)] * on_surface

    def _take_hold(self) -> None:
        if self.vertex is not None and self.scene.shape.cages is self._cages:
            self.scene.grab_handle(self.vertex)
        else:
            self.scene.grab(self.touch.point, radius=self.radius, body=self.touch.body)

    def _local_camera(self) -> Camera:
        return local_camera_of(self.scene.view, self.viewport.pixels, self.scene.splats)


class Posing(Pulling):
    """A drag leaves the part where it is put; a click sets a pin, or lifts one."""

    def keeps(self, keys: Input) -> bool:
        return True

    def click(self) -> None:
        body, point = self.touch.body, self.touch.point
        if self.touch.on_pin:
            with self.scene.editing("Unpin", body):
                body.unpin(point, GRIP_RADII[0] * body.size)
        else:
            with self.scene.editing("Pin", body):
                body.pin(point, self.radius)
