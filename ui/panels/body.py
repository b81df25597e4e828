"""The Body tab: material, cage and clock."""

from collections.abc import Callable
from typing import Any

import imgui

from ...physics import PRESETS
from ...scene import Body, jobs
from ...scene.body import DAMPING_RANGE, KINDS, RESOLUTION_RANGE, STIFFNESS_RANGE
from .. import theme, widgets
from ..commands import bodies, selection, view
from ..desk import Desk
from ..fonts import Icon
from ..tools.catalogue import GRIP_RADII, OBJECT
from .rows import command_row

_MATERIALS = {name: name.title() for name in PRESETS}
_CAGES = {kind: kind.title() for kind in KINDS}
_CAGE_TIPS = {
    "fitted": "An elastic solid that follows the subject's shape",
    "box": "Eight corners on springs",
}
_SPEEDS = {0.1: "0.1×", 0.25: "0.25×", 0.5: "0.5×", 1.0: "1×"}


class BodyTab:
    def __init__(self) -> None:
        self._resolution: float | None = None
        """The slider's value while it is held: the cage is fitted when it is let go."""

    def draw(self, desk: Desk) -> None:
        body = desk.session.body
        if body is None:
            _draw_no_body(desk)
            return
        _draw_chooser(desk, body)
        command_row(desk, bodies.jiggle, bodies.drop)
        command_row(desk, bodies.reset, view.reset_camera)
        _draw_material(desk, body)
        self._draw_cage(desk, body)
        _draw_clock(desk)

    def _draw_cage(self, desk: Desk, body: Body) -> None:
        widgets.heading(f"Cage  ·  {len(body.cage.tets):,} tetrahedra")
        if kind := widgets.choice("cage", _CAGES, body.kind, _CAGE_TIPS):
            # A box's corners stand far out, and must come within reach.
            _refit(desk, (lambda: view.frame(desk)) if kind == "box" else None, cage=kind)
        if body.kind == "fitted":
            value, tip = self._resolution or body.resolution, "About how many tetrahedra"
            moved = widgets.slider(
                "Resolution", value, RESOLUTION_RANGE, "%.0f", tip, logarithmic=True
            )
            self._resolution = moved or self._resolution
            if self._resolution and imgui.is_item_deactivated():
                _refit(desk, None, resolution=round(self._resolution))
            elif not (imgui.is_item_active() or desk.session.editing.busy):
                self._resolution = None
            box, tip = desk.toolbox, "How much of the body the hand takes hold of"
            box.grip_radius = widgets.percent_slider("Grip", box.grip_radius, GRIP_RADII, tip)
        desk.toolbox.show_cage = widgets.switch(
            "Show cage", desk.toolbox.show_cage, bodies.show_cage.tip
        )
        command_row(desk, bodies.unpin_all, bodies.remove)


def _refit(desk: Desk, then: Callable[[], object] | None, **changes: Any) -> None:
    session = desk.session
    session.edit(lambda: session.body and jobs.refit(desk.scene, session.body, **changes), then)


def _draw_no_body(desk: Desk) -> None:
    if desk.session.loading.busy:
        return
    if desk.session.editing.busy:
        widgets.note("Getting the subject ready to wobble. You can look around meanwhile.")
        return
    widgets.note("Nothing is soft yet. Select an object and make it a soft body.")
    if widgets.button(f"{OBJECT.icon}  Select an object", look=widgets.PRIMARY, width=-1):
        desk.take_up(OBJECT)
    command_row(desk, selection.soften_subject)


def _draw_chooser(desk: Desk, body: Body) -> None:
    others = desk.scene.bodies
    if len(others) > 1:
        names = [f"Body {n}  ·  {len(each.members):,} splats" for n, each in enumerate(others, 1)]
        desk.session.body_index = widgets.menu("bodies", names, others.index(body))


def _draw_material(desk: Desk, body: Body) -> None:
    def change(name: str, value: object, *, merge: bool) -> None:
        bodies.edit_body(desk, name.title(), lambda body: setattr(body, name, value), merge)

    widgets.heading("Material")
    if body.kind == "box":
        imgui.align_text_to_frame_padding()
        widgets.coloured("Each corner hangs on a spring.", theme.MUTED)
    elif preset := widgets.choice("material", _MATERIALS, body.preset):
        change("preset", preset, merge=False)
    tip = "Stiffer is harder to pull, and wobbles faster"
    if value := widgets.slider("Stiffness", body.stiffness, STIFFNESS_RANGE, "%.0f", tip):
        change("stiffness", value, merge=True)
    tip = "The share of its speed that a wobble keeps each step: higher wobbles for longer"
    if value := widgets.slider("Damping", body.damping, DAMPING_RANGE, "%.2f", tip):
        change("damping", value, merge=True)


def _draw_clock(desk: Desk) -> None:
    scene = desk.scene
    widgets.heading("Time")
    look = widgets.CHOSEN if scene.paused else widgets.PLAIN
    bodies.pause.button(desk, 38, look, f"{Icon.PLAY if scene.paused else Icon.PAUSE}##Pause")
    imgui.same_line()
    bodies.step.button(desk, 38, label=f"{Icon.STEP}##Step")
    imgui.same_line()
    scene.speed = widgets.choice("speed", _SPEEDS, scene.speed) or scene.speed
