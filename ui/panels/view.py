"""The View tab: the camera, which way is up, and the background."""

import functools
from dataclasses import replace

import imgui

from ...scene import jobs
from ...scene.view.orbit import AXES
from ...splats import Camera
from .. import theme, widgets
from ..commands import view
from ..desk import Desk
from ..fonts import Icon
from .rows import command_row

_AXIS_NAMES = {axis: name.upper() for name, axis in AXES.items()}
_FIELDS_OF_VIEW = (10, 110)
_BACKGROUNDS = {
    "Black": (0, 0, 0),
    "Slate": (0.13, 0.15, 0.19),
    "Grey": (0.5, 0.5, 0.5),
    "Sky": (0.68, 0.82, 0.95),
    "White": (1, 1, 1),
    "Green screen": (0, 0.69, 0.25),
}


def draw_view_tab(desk: Desk) -> None:
    _draw_camera(desk)
    widgets.heading("Which way is up" + "  ·  levelled" * (desk.scene.up not in _AXIS_NAMES))
    if axis := widgets.choice("up", _AXIS_NAMES, desk.scene.up):
        desk.session.edit(lambda: jobs.stand_up(desk.scene, axis))
    command_row(desk, view.flip, view.level)
    _draw_background(desk)
    _draw_switches(desk)


def _draw_camera(desk: Desk) -> None:
    scene, navigator = desk.scene, desk.session.navigator
    command_row(desk, view.frame, view.reset_camera)
    if fov := widgets.slider("Field of view", scene.view.fov, _FIELDS_OF_VIEW, "%.0f°"):
        navigator.steer(replace(scene.view, fov=fov))
    if not scene.cameras:
        command_row(desk, view.load_cameras)
        return
    for each in (view.previous_camera, view.next_camera):
        each.button(desk, 34, label=f"{each.icon}##{each.label}")
        imgui.same_line()
    current = 0 if navigator.camera_index is None else navigator.camera_index + 1
    chosen = widgets.menu("cameras", _camera_names(scene.cameras), current)
    if chosen and chosen != current:
        navigator.jump_to_camera(chosen - 1)


@functools.lru_cache(maxsize=1)
def _camera_names(cameras: tuple[Camera, ...]) -> list[str]:
    return ["Free camera", *(each.name or f"Camera {n}" for n, each in enumerate(cameras, 1))]


def _draw_background(desk: Desk) -> None:
    scene = desk.scene
    widgets.heading("Background")
    width, draw = widgets.share(len(_BACKGROUNDS) + 1), imgui.get_window_draw_list()
    for name, colour in _BACKGROUNDS.items():
        chosen = colour == scene.state.background
        if (
            imgui.color_button(name, *colour, 1, imgui.COLOR_EDIT_NO_TOOLTIP, width, 0)
            and not chosen
        ):
            scene.set_background(colour)
        widgets.tooltip(name)
        ring = theme.packed(theme.ACCENT if chosen else theme.CONTROL_HELD)
        corners = (*imgui.get_item_rect_min(), *imgui.get_item_rect_max())
        draw.add_rect(*corners, ring, theme.ROUNDING, thickness=2 if chosen else 1)
        imgui.same_line()
    _draw_colour_picker(desk)


def _draw_colour_picker(desk: Desk) -> None:
    (x, y), now = imgui.get_cursor_screen_pos(), desk.scene.state.background
    flags = imgui.COLOR_EDIT_NO_INPUTS | imgui.COLOR_EDIT_NO_TOOLTIP | imgui.COLOR_EDIT_NO_OPTIONS
    changed, colour = imgui.color_edit3("##Any colour", *now, flags)
    if changed:
        desk.scene.set_background(colour, merge=True)
    ink = theme.PANEL if sum(now) > 1.5 else theme.TEXT
    imgui.get_window_draw_list().add_text(x + 5, y + 6, theme.packed(ink), Icon.PALETTE)


def _draw_switches(desk: Desk) -> None:
    scene, state = desk.scene, desk.scene.state
    widgets.heading("Picture")
    label, tip = "Anti-aliased capture", "For splats trained with Mip-Splatting's 2D filter"
    if widgets.switch(label, state.antialiased, tip) != state.antialiased:
        scene.edit(label, antialiased=not state.antialiased)
    label, tip = "Opacity follows volume", "Stretched splats thin out; squashed ones thicken"
    if widgets.switch(label, state.opacity_follows_volume, tip) != state.opacity_follows_volume:
        scene.edit(label, opacity_follows_volume=not state.opacity_follows_volume)
