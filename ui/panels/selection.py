"""The Select tab: how the tools select, and what to do with the selection."""

from ...scene.document import SelectMode
from .. import widgets
from ..commands import selection
from ..desk import Desk
from ..tools.catalogue import BRUSH, BRUSH_RADII, FLOATER_OPACITIES, FLOATER_SIZES, OBJECT
from .rows import command_row

_MODES: dict[SelectMode, str] = {"replace": "New", "add": "Add", "remove": "Remove"}
_DEPTHS = {False: "Visible surface", True: "Right through"}


def draw_selection_tab(desk: Desk) -> None:
    _draw_tool(desk)
    counts = desk.counts
    widgets.heading(f"{counts.selected:,} selected" if counts.selected else "Nothing selected")
    command_row(desk, selection.soften, look=widgets.PRIMARY)
    command_row(desk, selection.isolate, selection.hide)
    command_row(desk, selection.show_all, selection.delete)
    command_row(desk, selection.select_all, selection.select_none, selection.invert)
    _draw_floaters(desk)


def _draw_tool(desk: Desk) -> None:
    box = desk.toolbox
    box.mode = widgets.choice("mode", _MODES, box.mode) or box.mode
    if box.tool.selects and box.tool is not OBJECT:
        box.through ^= widgets.choice("depth", _DEPTHS, box.through) is not None
    else:
        widgets.note("Click an object. The box, the lasso and the brush correct the selection.")
    if box.tool is BRUSH:
        radius = widgets.slider("Brush", box.brush_radius, BRUSH_RADII, "%.0f", logarithmic=True)
        box.brush_radius = radius or box.brush_radius


def _draw_floaters(desk: Desk) -> None:
    box = desk.toolbox
    widgets.heading("Floaters")
    box.floater_size = widgets.percent_slider(
        "Larger than", box.floater_size, FLOATER_SIZES, "As a share of the scene's radius"
    )
    box.floater_opacity = widgets.percent_slider(
        "Fainter than", box.floater_opacity, FLOATER_OPACITIES, "Opacity"
    )
    command_row(desk, selection.select_floaters, selection.remove_floaters)
