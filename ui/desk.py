"""The parts of the window that commands and panels act on, in one place."""

from typing import Literal, NamedTuple

import numpy as np

from ..scene import Scene
from ..scene.document import State
from .documents import Documents
from .exports import Exporter, Exports
from .session import Session
from .tools.catalogue import GRAB, Tool, Toolbox
from .tools.pointer import Pointer

Tab = Literal["Body", "Select", "View", "Record"]


class Counts(NamedTuple):
    selected: int
    hidden: int
    visible: int


class Desk:
    def __init__(self, session: Session, exporter: Exporter) -> None:
        self.session = session
        self.documents = Documents(session, lambda: self.take_up(GRAB))
        self.exports = Exports(session, self.documents, exporter)
        self.toolbox = Toolbox()
        self.pointer = Pointer(session, self.toolbox)
        self.tab: Tab = "Body"
        self.shows_hud = True
        self._counted: tuple[State, Counts] | None = None

    @property
    def scene(self) -> Scene:
        return self.session.scene

    @property
    def counts(self) -> Counts:
        """Splats, counted once for each edit."""
        state = self.scene.state
        if self._counted is None or self._counted[0] is not state:
            masks = (state.selected, state.hidden & ~state.deleted, self.scene.visible)
            self._counted = state, Counts(*(int(np.count_nonzero(mask)) for mask in masks))
        return self._counted[1]

    def take_up(self, tool: Tool) -> None:
        """Change the tool, and show the panel that goes with it."""
        self.toolbox.tool = tool
        self.tab = "Select" if tool.selects else "Body"
