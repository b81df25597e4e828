"""Turns presses over the picture into gestures."""

from typing import TYPE_CHECKING

import glfw
import imgui
import numpy as np

from ...scene import Body
from ...splats.arrays import Doubles
from .. import theme
from ..cage_overlay import Marker, ScreenCages, handle_marks, marker_at, pin_marks
from ..gl import Viewport
from ..input import LEFT, MIDDLE, NOWHERE, Input, Point
from ..marks import Mark
from ..session import Session
from .catalogue import BOX, BRUSH, LASSO, OBJECT, POSE, Toolbox
from .gesture import Gesture, Orbiting, Panning
from .selecting import Boxing, Brushing, Choosing, Lassoing, mode_colour, select_mode
from .touching import Posing, Pulling, Touch

if TYPE_CHECKING:
    from ...scene.picking import Hit

NEAR_MISS = 0.05
"""In lengths of the body."""

_SELECTING = {OBJECT: Choosing, BOX: Boxing, LASSO: Lassoing, BRUSH: Brushing}


class Pointer:
    def __init__(self, session: Session, toolbox: Toolbox) -> None:
        self.gesture: Gesture | None = None
        self.place: Point = NOWHERE
        """Where it is over the picture: nowhere while it is over the HUD."""
        self._session, self._toolbox = session, toolbox

    @property
    def shows_cage(self) -> bool:
        """A selection's tint is easier to judge without it."""
        return self._toolbox.show_cage and not self._toolbox.tool.selects

    @property
    def resting_place(self) -> Point:
        """Where it lights things up: nowhere during a gesture."""
        return self.place if self.gesture is None else NOWHERE

    @property
    def cursor(self) -> int:
        if self._session.scene.hand is not None:
            return glfw.HAND_CURSOR
        aiming = self._toolbox.tool.selects and self.place != NOWHERE
        return glfw.CROSSHAIR_CURSOR if aiming else glfw.ARROW_CURSOR

    def update(self, keys: Input, screen: ScreenCages | None) -> None:
        if self.gesture is not None and self.gesture.scene is not self._session.scene:
            self.cancel()
        over_hud = imgui.get_io().want_capture_mouse
        self.place = NOWHERE if over_hud else keys.position
        if self.gesture is not None:
            self._continue(self.gesture, keys)
        elif screen is not None and not over_hud:
            if keys.wheel:
                self._session.navigator.zoom(keys.wheel)
            if keys.pressed is not None:
                self.gesture = self._begin(keys, screen)

    def cancel(self) -> None:
        if self.gesture is not None:
            self.gesture.cancel()
        self.gesture = None

    def marks(self, screen: ScreenCages) -> list[Mark]:
        """Handles, pins, and the hand."""
        place, marks = self.resting_place, []
        if self.shows_cage:
            hovered = None if place == NOWHERE else marker_at(screen.handles, place)
            held = self.gesture and self.gesture.vertex
            marks += handle_marks(screen, held if hovered is None else hovered.vertex)
        if (self.shows_cage or self._toolbox.tool is POSE) and (pins := self._pins(screen)):
            marks += pin_marks(pins, marker_at(pins, place))
        return marks + (self.gesture.marks() if self.gesture else [])

    def draw(self, keys: Input, viewport: Viewport) -> None:
        """The outline that is being drawn, and the brush."""
        draw = imgui.get_background_draw_list()
        draw.push_clip_rect(*viewport.at(0, 0), *viewport.at(1, 1))
        if self.gesture is not None:
            self.gesture.draw()
        if self._toolbox.tool is BRUSH:
            colour = theme.packed(mode_colour(select_mode(self._toolbox, keys)))
            draw.add_circle(*self.place, self._toolbox.brush_radius, colour, 48, 1.5)
        draw.pop_clip_rect()

    def _continue(self, gesture: Gesture, keys: Input) -> None:
        if keys.wheel:
            gesture.scroll(keys.wheel)
        gesture.follow(keys)
        if gesture.button not in keys.buttons:
            self.gesture = None
            gesture.finish(keys)

    def _begin(self, keys: Input, screen: ScreenCages) -> Gesture:
        session, tool = self._session, self._toolbox.tool
        if keys.pressed != LEFT or keys.alt:
            pans = keys.pressed == MIDDLE or keys.shift
            return (Panning if pans else Orbiting)(session, screen, keys)
        if session.scene.replay is not None:
            session.navigator.steer(session.scene.view)
            return Gesture(session, screen, keys)
        if keys.double_clicked and (hit := self._pick(screen)):
            session.navigator.glide_to(
                session.scene.view.focused(screen.moment.splats.origin + hit.point)
            )
            return Gesture(session, screen, keys)
        if tool.selects:
            return _SELECTING[tool](session, screen, keys, self._toolbox)
        if touch := self._touch(screen):
            touching = Posing if tool is POSE else Pulling
            return touching(session, screen, keys, touch, self._toolbox.grip_radius)
        return (Panning if keys.shift else Orbiting)(session, screen, keys)

    def _touch(self, screen: ScreenCages) -> Touch | None:
        """The pin, the handle or the body's surface under the pointer."""
        scene = self._session.scene
        if not self._shows_live_bodies(screen):
            return None
        pin = marker_at(self._pins(screen), self.place)
        if marker := pin or marker_at(screen.handles if self.shows_cage else [], self.place):
            body = screen.cages.owner_of(marker.vertex)[0]
            point = screen.moment.shape.vertices[marker.vertex].astype(np.float64)
            return Touch(body, point, None if pin else marker.vertex, on_pin=pin is not None)
        if (hit := self._pick(screen)) is None:
            return None
        body = scene.body_of(hit.splat) or self._body_around(hit.point)
        return body and Touch(body, hit.point)

    def _body_around(self, point: Doubles) -> Body | None:
        """A leaf that the selection missed should not make a whole bush slip out of the hand."""
        body = self._session.scene.body_near(point)
        gap = np.linalg.norm(body.positions - point, axis=1).min()
        return body if body.kind == "fitted" and gap < NEAR_MISS * body.size else None

    def _pick(self, screen: ScreenCages) -> "Hit | None":
        if not self._session.can_pick:
            return None
        return screen.moment.pick(screen.camera, *screen.viewport.pixel(self.place))

    def _pins(self, screen: ScreenCages) -> list[Marker]:
        pinned = [body.pin_markers for body in screen.cages.bodies]
        if not (any(map(len, pinned)) and self._shows_live_bodies(screen)):
            return []
        return screen.markers(screen.cages.renumbered(pinned))

    def _shows_live_bodies(self, screen: ScreenCages) -> bool:
        """Not a take's, nor those from before an edit that has yet to be drawn."""
        scene = self._session.scene
        return bool(scene.bodies) and scene.replay is None and screen.cages.bodies == scene.bodies
