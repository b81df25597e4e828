"""Undo and redo, over any immutable record of a state."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Record = TypeVar("Record")

_DEPTH = 100


class History(Generic[Record]):
    """The states before and after the present one, each named for the edit between them."""

    def __init__(self) -> None:
        self._past: deque[tuple[str, Record, int]] = deque(maxlen=_DEPTH)
        self._future: deque[tuple[str, Record, int]] = deque()
        self.version = self._newest_version = self._saved_version = 0
        self._merging = False

    @property
    def undo_label(self) -> str | None:
        return self._past[-1][0] if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1][0] if self._future else None

    @property
    def dirty(self) -> bool:
        """Whether the present state differs from the one last saved or opened."""
        return self.version != self._saved_version

    def push(self, label: str, before: Record, *, merge: bool = False) -> None:
        """Note an edit. Until `seal`, a run of merging edits with one label is undone as one."""
        if not (merge and self._merging and label == self.undo_label):
            self._past.append((label, before, self.version))
        self._future.clear()
        self.version = self._newest_version = self._newest_version + 1
        self._merging = merge

    def rewrite(self, change: Callable[[Record], Record]) -> None:
        """Change every state before and after the present one. None is then the saved one."""
        shift = self._newest_version + 1
        for steps in (self._past, self._future):
            for index, (label, record, version) in enumerate(list(steps)):
                steps[index] = label, change(record), version + shift
        self.version += shift
        self._newest_version += shift

    def seal(self) -> None:
        """End a run of merging edits, as when a slider is let go."""
        self._merging = False

    def mark_saved(self, version: int) -> None:
        """`version` is as it was when saving began: edits may have been made since."""
        self._saved_version = version

    def travel(self, present: Record, *, back: bool) -> Record | None:
        """Trade the present state for the one before or after it, if there is one."""
        source, destination = (self._past, self._future) if back else (self._future, self._past)
        if not source:
            return None
        label, record, version = source.pop()
        destination.append((label, present, self.version))
        self.version = version
        self.seal()
        return record
