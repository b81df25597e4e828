"""Commands on the view, and on which way is up."""

import numpy as np

from ...scene import jobs
from ..desk import Desk
from ..fonts import Icon
from .command import always, command


def _has_cameras(desk: Desk) -> bool:
    return bool(desk.scene.cameras)


@command("Frame", Icon.FRAME, "Fill the view with the selection, or the bodies", "F")
def frame(desk: Desk) -> None:
    desk.session.navigator.glide_to(desk.scene.framing())


@command("Reset camera", Icon.HOME, "Frame the subject from the side that it opened on", "Home")
def reset_camera(desk: Desk) -> None:
    desk.session.navigator.reset()


@command("Flip", Icon.FLIP, "Turn the scene upside down")
def flip(desk: Desk) -> None:
    desk.session.edit(lambda: jobs.stand_up(desk.scene, np.negative(desk.scene.up)))


@command("Level", Icon.LEVEL, "Find the ground, and make it horizontal", "L")
def level(desk: Desk) -> None:
    session = desk.session
    session.edit(
        lambda: jobs.stand_up(desk.scene, None),
        lambda: session.toasts.remark("Levelled to the ground"),
    )


@command("Previous camera", Icon.PREVIOUS, "The camera before", "Left", when=_has_cameras)
def previous_camera(desk: Desk) -> None:
    navigator = desk.session.navigator
    navigator.jump_to_camera((navigator.camera_index or 0) - 1)


@command("Next camera", Icon.NEXT, "The next camera", "Right", when=_has_cameras)
def next_camera(desk: Desk) -> None:
    navigator = desk.session.navigator
    navigator.jump_to_camera(0 if navigator.camera_index is None else navigator.camera_index + 1)


@command("Load cameras…", Icon.CAMERA, "Open the cameras.json of this capture")
def load_cameras(desk: Desk) -> None:
    desk.documents.browse_for_cameras()


@command("Hide the panels", Icon.HIDE, "Hide or show the panels", "Tab", when=always)
def toggle_hud(desk: Desk) -> None:
    desk.shows_hud = not desk.shows_hud
    if not desk.shows_hud:
        desk.session.toasts.remark("Tab brings the panels back")


@command("Cancel", Icon.CLOSE, "End a drag or a replay, or else select nothing", "Esc")
def cancel(desk: Desk) -> None:
    if desk.pointer.gesture is not None:
        desk.pointer.cancel()
    elif desk.scene.replay is not None:
        desk.session.navigator.end_replay()
    else:
        desk.scene.select(None)
