"""Finds the ground, and the objects that stand on it. docs/selection.md gives the method."""

from .search import find_subject, object_at

__all__ = ["find_subject", "object_at"]
