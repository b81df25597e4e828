"""Commands on the soft bodies, and on their clock."""

from collections.abc import Callable

from ...scene import Body
from ..desk import Desk
from ..fonts import Icon
from .command import command


def _has_body(desk: Desk) -> bool:
    return bool(desk.scene.bodies)


def _has_pins(desk: Desk) -> bool:
    return desk.session.body is not None and bool(desk.session.body.pinned.any())


def edit_body(
    desk: Desk, label: str, change: Callable[[Body], object], merge: bool = False
) -> None:
    """Change the chosen body as one step of undo."""
    if (body := desk.session.body) is not None:
        desk.session.navigator.end_replay()
        with desk.scene.editing(label, body, merge=merge):
            change(body)


@command("Jiggle", Icon.JIGGLE, "Give the bodies an outward impulse", "J", when=_has_body)
def jiggle(desk: Desk) -> None:
    desk.session.navigator.end_replay()
    for body in desk.scene.bodies:
        body.jiggle()


@command("Drop", Icon.DROP, "Unpin the body and let it fall; then throw it", "G", when=_has_body)
def drop(desk: Desk) -> None:
    edit_body(desk, "Drop", Body.drop)


@command("Reset cage", Icon.RESET, "Back to the captured shape and place", "R", when=_has_body)
def reset(desk: Desk) -> None:
    desk.pointer.cancel()
    body = desk.session.body
    if body and not body.dropped and (body.pinned == body.anatomy.base).all():
        body.reset()  # Stilling a wobble is no edit.
    else:
        edit_body(desk, "Reset cage", Body.reset)


@command("Unpin all", Icon.UNPIN, "Free every pinned point, the base too", when=_has_pins)
def unpin_all(desk: Desk) -> None:
    edit_body(desk, "Unpin all", Body.unpin_all)


@command("Remove", Icon.DELETE, "Make it rigid again; its splats stay", when=_has_body)
def remove(desk: Desk) -> None:
    if (body := desk.session.body) is not None:
        desk.scene.remove_body(body)


@command("Pause", Icon.PAUSE, "Pause, or go on", "Space")
def pause(desk: Desk) -> None:
    desk.scene.paused = not desk.scene.paused


@command("Step", Icon.STEP, "Pause, and move on by 1/60 s", ".")
def step(desk: Desk) -> None:
    desk.scene.single_step()


@command("Show cage", Icon.BODY, "Show or hide the cage and its handles", "C")
def show_cage(desk: Desk) -> None:
    desk.toolbox.show_cage = not desk.toolbox.show_cage
