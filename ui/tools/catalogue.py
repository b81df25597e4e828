"""The tools, and their settings."""

from dataclasses import dataclass
from typing import NamedTuple

from ...scene.document import SelectMode
from ..fonts import Icon

Hint = tuple[str, str]
"""A gesture or a key, and what it does."""


class Tool(NamedTuple):
    name: str
    icon: str
    tip: str
    hints: tuple[Hint, ...]
    selects: bool = True


_CORRECTING = (("Shift", "add"), ("Ctrl", "remove"), ("Right drag", "orbit"))

GRAB = Tool(
    "Grab",
    Icon.GRAB,
    "Pull a soft body by its surface or by a handle, and let go",
    (
        ("Drag", "pull and let go"),
        ("Shift", "leave it there"),
        ("Right drag", "orbit"),
        ("Wheel", "zoom"),
    ),
    selects=False,
)
POSE = Tool(
    "Pose",
    Icon.PIN,
    "Drag a part and it stays there; click to pin or unpin a point",
    (("Drag", "move and pin"), ("Click", "pin or unpin"), ("Right drag", "orbit")),
    selects=False,
)
OBJECT = Tool(
    "Object",
    Icon.WAND,
    "Click an object to select it, without what it stands on",
    (("Click", "select an object"), *_CORRECTING),
)
BOX = Tool("Box", Icon.BOX, "Select with a rectangle", (("Drag", "select a box"), *_CORRECTING))
LASSO = Tool("Lasso", Icon.LASSO, "Select with a loop", (("Drag", "draw a loop"), *_CORRECTING))
BRUSH = Tool(
    "Brush",
    Icon.BRUSH,
    "Paint the selection",
    (("Drag", "add"), ("Ctrl", "remove"), ("[  ]", "size"), ("Right drag", "orbit")),
)
TOOLS = (GRAB, POSE, OBJECT, BOX, LASSO, BRUSH)

BRUSH_RADII = (4.0, 150.0)
GRIP_RADII = (0.04, 0.5)
FLOATER_SIZES = (0.005, 1.0)
FLOATER_OPACITIES = (0.004, 0.5)


@dataclass
class Toolbox:
    tool: Tool = GRAB
    mode: SelectMode = "replace"
    through: bool = False
    brush_radius: float = 28
    """In points."""
    grip_radius: float = 0.15
    """In lengths of the body."""
    floater_size: float = 0.1
    floater_opacity: float = 0.02
    show_cage: bool = True

    def resize_brush(self, factor: float) -> None:
        self.brush_radius = min(max(self.brush_radius * factor, BRUSH_RADII[0]), BRUSH_RADII[1])
