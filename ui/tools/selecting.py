"""Gestures that select: a click on an object, a box, a lasso and a brush."""

import math
from abc import ABC, abstractmethod

import imgui

from ...scene import jobs
from ...scene import selection as regions
from ...scene.document import SelectMode
from ...splats import Camera
from ...splats.arrays import Mask
from .. import theme
from ..cage_overlay import ScreenCages
from ..input import Input, Point
from ..session import Session
from ..theme import packed
from .catalogue import BRUSH, Toolbox
from .gesture import Gesture, Orbiting


def select_mode(toolbox: Toolbox, keys: Input) -> SelectMode:
    """A brush never starts afresh, since a second stroke would wipe the first."""
    if keys.ctrl or keys.shift:
        return "remove" if keys.ctrl else "add"
    return "add" if toolbox.tool is BRUSH and toolbox.mode == "replace" else toolbox.mode


def mode_colour(mode: SelectMode) -> theme.Colour:
    return theme.RED if mode == "remove" else theme.GOLD


class Choosing(Orbiting):
    """A click selects an object. A drag has nothing else to do, so it orbits."""

    def __init__(self, session: Session, screen: ScreenCages, keys: Input, box: Toolbox) -> None:
        super().__init__(session, screen, keys)
        self._mode: SelectMode = select_mode(box, keys)

    def finish(self, keys: Input) -> None:
        if not self.dragged:
            camera, (x, y) = self.camera(), self.pixel(self.start)
            self.session.edit(lambda: jobs.select_object(self.scene, camera, x, y, self._mode))


class _Outlining(Gesture, ABC):
    def __init__(self, session: Session, screen: ScreenCages, keys: Input, box: Toolbox) -> None:
        super().__init__(session, screen, keys)
        self.mode: SelectMode = select_mode(box, keys)
        self.colour = mode_colour(self.mode)
        self.radius, self.through = box.brush_radius, box.through
        self.path: list[Point] = [self.start]

    def drag(self, keys: Input) -> None:
        for place in keys.path:
            if math.dist(place, self.path[-1]) >= 2:
                self.path.append(place)

    def scroll(self, ticks: float) -> None:
        """The view stays still under an outline."""

    def finish(self, keys: Input) -> None:
        camera = self.camera()
        region = self.region(camera, [self.pixel(place) for place in self.path])
        self.session.edit(
            lambda: jobs.select_region(self.scene, camera, region, self.mode, through=self.through)
        )

    @abstractmethod
    def region(self, camera: Camera, pixels: list[Point]) -> Mask: ...


class Boxing(_Outlining):
    def region(self, camera: Camera, pixels: list[Point]) -> Mask:
        return regions.box_region(camera, pixels[0], pixels[-1])

    def draw(self) -> None:
        (left, right), (top, bottom) = map(sorted, zip(self.start, self.path[-1], strict=True))
        draw = imgui.get_background_draw_list()
        draw.add_rect_filled(left, top, right, bottom, packed(self.colour, 0.15))
        draw.add_rect(left, top, right, bottom, packed(self.colour), thickness=1.5)


class Lassoing(_Outlining):
    def region(self, camera: Camera, pixels: list[Point]) -> Mask:
        return regions.lasso_region(camera, pixels)

    def draw(self) -> None:
        draw = imgui.get_background_draw_list()
        draw.add_polyline(self.path, packed(self.colour), thickness=2)
        draw.add_line(*self.path[-1], *self.start, packed(self.colour, 0.4), 1.5)


class Brushing(_Outlining):
    def region(self, camera: Camera, pixels: list[Point]) -> Mask:
        return regions.brush_region(camera, pixels, self.radius * self.viewport.scale)

    def draw(self) -> None:
        """Dabs at even distances, so that the stroke is as dense at any speed."""
        draw, colour = imgui.get_background_draw_list(), packed(self.colour, 0.1)
        spacing, (x, y) = self.radius / 2, self.start
        draw.add_circle_filled(x, y, self.radius, colour, 24)
        for place in self.path:
            while (gap := math.dist((x, y), place)) >= spacing:
                x, y = x + (place[0] - x) * spacing / gap, y + (place[1] - y) * spacing / gap
                draw.add_circle_filled(x, y, self.radius, colour, 24)
