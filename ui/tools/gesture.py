"""One press of a button, from down to up; and the gestures that steer the view."""

import math

from ...scene import Orbit
from ...splats import Camera
from ..cage_overlay import ScreenCages
from ..cameras import camera_of
from ..input import CLICK_SLOP, Input, Point
from ..marks import Mark
from ..navigation import DEGREES_A_POINT
from ..session import Session


class Gesture:
    """By itself it does nothing. Places are in the window's points."""

    def __init__(self, session: Session, screen: ScreenCages, keys: Input) -> None:
        self.session, self.scene, self.viewport = session, session.scene, screen.viewport
        self.button = keys.pressed
        self.start = self.last = keys.position
        self.dragged = False
        self.vertex: int | None = None
        """The handle that it holds."""

    def follow(self, keys: Input) -> None:
        self.dragged |= any(math.dist(self.start, place) > CLICK_SLOP for place in keys.path)
        if self.dragged:
            self.drag(keys)
            self.last = keys.position

    def drag(self, keys: Input) -> None:
        """Called each frame once the pointer has left the place of the press."""

    def scroll(self, ticks: float) -> None:
        self.session.navigator.zoom(ticks)

    def finish(self, keys: Input) -> None:
        """The button went up."""

    def cancel(self) -> None:
        """It ends, with nothing more to come of it."""

    def marks(self) -> list[Mark]:
        """What shows it over the picture."""
        return []

    def draw(self) -> None:
        """Show it over the picture with imgui, where marks will not do."""

    def camera(self) -> Camera:
        return camera_of(self.scene.view, self.viewport.pixels)

    def pixel(self, place: Point) -> Point:
        return self.viewport.pixel(place)


class Orbiting(Gesture):
    def drag(self, keys: Input) -> None:
        if keys.position != self.last:
            right, down = (
                now - before for now, before in zip(keys.position, self.last, strict=True)
            )
            self.session.navigator.steer(self.moved(right, down))

    def moved(self, right: float, down: float) -> Orbit:
        return self.scene.moment.view.orbited(-right * DEGREES_A_POINT, down * DEGREES_A_POINT)


class Panning(Orbiting):
    def moved(self, right: float, down: float) -> Orbit:
        side = max(min(self.viewport.width, self.viewport.height), 1)
        return self.scene.moment.view.panned(right / side, down / side)
