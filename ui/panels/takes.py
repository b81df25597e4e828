"""The Record tab: the takes."""

import imgui

from ...scene import Take
from .. import widgets
from ..commands import files, takes
from ..desk import Desk
from ..fonts import Icon

_DELETE_WIDTH = 34


def draw_takes_tab(desk: Desk) -> None:
    scene, width = desk.scene, widgets.share(2)
    label = f"{Icon.RECORD}  Record a take" if scene.recording is None else f"{Icon.STOP}  Stop"
    takes.record.button(desk, width, widgets.ALARM, label)
    imgui.same_line()
    takes.turntable.button(desk, width)
    widgets.heading("Takes")
    if not scene.takes:
        widgets.note(
            "A take holds all that you do to the camera and the bodies. "
            "It can be replayed here, and exported at any size."
        )
        return
    for index, take in enumerate(scene.takes):
        _draw_take(desk, index, take)
    imgui.dummy(0, 2)
    files.export.button(desk, -1, widgets.PRIMARY, f"{Icon.FILM}  Export a clip…")


def _draw_take(desk: Desk, index: int, take: Take) -> None:
    scene = desk.scene
    playing = scene.replay is not None and scene.replay.take is take
    clicked = widgets.text_row(
        f"take {index}",
        take.name,
        selected=playing,
        icon=Icon.STOP if playing else Icon.PLAY,
        detail=f"{take.seconds:.1f} s",
        width=widgets.share(1) - _DELETE_WIDTH,
    )
    if clicked and playing:
        desk.session.navigator.end_replay()
    elif clicked:
        takes.play(desk, take)
    imgui.same_line(spacing=0)
    label = f"{Icon.DELETE}##delete take {index}"
    if widgets.button(label, "Delete this take", look=widgets.QUIET, width=_DELETE_WIDTH):
        scene.remove_take(take)
