"""Deforming and drawing splats, behind one interface."""

from .backends import BACKENDS, create_renderer
from .errors import BackendError
from .renderer import Frame, Renderer

__all__ = ["BACKENDS", "BackendError", "Frame", "Renderer", "create_renderer"]
