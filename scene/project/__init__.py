"""Projects: the work done on a capture, saved beside it. docs/projects.md gives the format."""

from .file import PROJECT_SUFFIX, is_project, read_project, restore, save_project, saving

__all__ = ["PROJECT_SUFFIX", "is_project", "read_project", "restore", "save_project", "saving"]
