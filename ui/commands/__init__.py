"""All that a button or a key can do. The panels, the shortcuts and the help share these."""

from . import bodies, files, selection, takes, view
from .command import BY_CHORD, Command

__all__ = ["BY_CHORD", "Command", "bodies", "files", "selection", "takes", "view"]
