"""Everything that leaves a scene as a file: clips, pictures and posed splats."""

from .clip import Clip
from .stills import save_picture, save_posed

__all__ = ["Clip", "save_picture", "save_posed"]
