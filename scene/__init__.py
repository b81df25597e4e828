"""What is being played with: splats, bodies, selection, takes and undo. No window, no GL."""

from .body import Body
from .opening import open_scene
from .project import PROJECT_SUFFIX, save_project
from .scene import Scene
from .takes.script import Script
from .takes.take import Take
from .view.orbit import Orbit

__all__ = [
    "PROJECT_SUFFIX",
    "Body",
    "Orbit",
    "Scene",
    "Script",
    "Take",
    "open_scene",
    "save_project",
]
