"""Commands on the selection."""

from ...scene import jobs
from ...scene.jobs import Job
from ...scene.selection import floaters
from ...splats.arrays import Mask
from ..desk import Desk
from ..fonts import Icon
from ..tools.catalogue import GRAB
from .command import command


def _has_selection(desk: Desk) -> bool:
    return desk.counts.selected > 0


@command("Make soft body", Icon.BODY, "Fit a cage to the selection", "Enter", when=_has_selection)
def soften(desk: Desk) -> None:
    scene, session = desk.scene, desk.session

    def play_with_it() -> None:
        session.body_index = len(scene.bodies) - 1
        desk.take_up(GRAB)

    # A second press, while the first is at work, finds nothing selected.
    session.edit(
        lambda: jobs.soften(scene, scene.selected) if scene.selected.any() else None, play_with_it
    )


@command("Find the subject", Icon.WAND, "Make the main object a soft body")
def soften_subject(desk: Desk) -> None:
    desk.session.edit(lambda: jobs.soften(desk.scene, None))


@command(
    "Hide the rest", Icon.SHOW, "Hide all that is not selected", "Shift+H", when=_has_selection
)
def isolate(desk: Desk) -> None:
    desk.scene.hide(~desk.scene.selected)


@command("Hide", Icon.HIDE, "Leave the selection out of view and exports", "H", when=_has_selection)
def hide(desk: Desk) -> None:
    desk.scene.hide(desk.scene.selected)


@command("Show all", Icon.SHOW, "Bring back what is hidden", "U", when=lambda d: d.counts.hidden)
def show_all(desk: Desk) -> None:
    desk.scene.show_all()


@command(
    "Delete", Icon.DELETE, "Take the selection out of the scene", "Delete", when=_has_selection
)
def delete(desk: Desk) -> None:
    desk.scene.delete(desk.scene.selected)


@command("All", Icon.BOX, "Select all that is visible", "Ctrl+A")
def select_all(desk: Desk) -> None:
    desk.scene.select(desk.scene.visible)


@command("None", Icon.CLOSE, "Select nothing", "Ctrl+D", when=_has_selection)
def select_none(desk: Desk) -> None:
    desk.scene.select(None)


@command("Invert", Icon.INVERT, "Select the rest instead", "Ctrl+I")
def invert(desk: Desk) -> None:
    desk.scene.select(~desk.scene.selected)


@command("Preview", Icon.FLOATERS, "Select the floaters, to see what would go")
def select_floaters(desk: Desk) -> None:
    _with_floaters(desk, remove=False)


@command("Remove", Icon.DELETE, "Delete the splats that are this large or this faint")
def remove_floaters(desk: Desk) -> None:
    _with_floaters(desk, remove=True)


@command("Smaller brush", Icon.BRUSH, "Make the brush smaller", "[")
def shrink_brush(desk: Desk) -> None:
    desk.toolbox.resize_brush(0.8)


@command("Larger brush", Icon.BRUSH, "Make the brush larger", "]")
def grow_brush(desk: Desk) -> None:
    desk.toolbox.resize_brush(1.25)


def _with_floaters(desk: Desk, *, remove: bool) -> None:
    scene, size, opacity = desk.scene, desk.toolbox.floater_size, desk.toolbox.floater_opacity

    def find() -> Mask:
        return floaters(scene.splats, larger_than=size, fainter_than=opacity)

    def apply(found: Mask) -> None:
        found = found & scene.visible
        if not remove:
            scene.select(found)
        elif found.any():
            scene.delete(found, label="Remove floaters")
        desk.session.toasts.remark(f"{'Removed' if remove else 'Found'} {found.sum():,} floaters")

    desk.session.edit(lambda: Job("Finding floaters", find, apply))
