"""The part of a scene that is edited, undone and saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..splats import JellysplatError, Splats
from ..splats.arrays import Mask
from .body import Body
from .history import History
from .takes.take import Take
from .view.orbit import DEFAULT_UP, Vector, up_direction, vector

SelectMode = Literal["replace", "add", "remove"]


@dataclass(frozen=True, eq=False)
class State:
    """Each edit makes a new one. Masks have one bool a splat, and are never written to."""

    up: Vector
    antialiased: bool
    selected: Mask
    hidden: Mask
    deleted: Mask
    background: Vector = (0, 0, 0)
    opacity_follows_volume: bool = True
    bodies: tuple[Body, ...] = ()
    wished_subject: bool = False
    """Whether the bodies' splats were found automatically, and not chosen by the user."""
    takes: tuple[Take, ...] = ()


class _BodyRecord(NamedTuple):
    revision: object
    snapshot: dict[str, np.ndarray]


class _Record(NamedTuple):
    state: State
    bodies: tuple[_BodyRecord, ...]


class Document:
    """Splats and the edits made to them. The splats themselves never change."""

    def __init__(self, splats: Splats, up: str | ArrayLike | None = None) -> None:
        self.splats = splats
        self.history: History[_Record] = History()
        up = up_direction((splats.up or DEFAULT_UP) if up is None else up)
        nothing = np.zeros(len(splats), bool)
        self.state = State(up, splats.antialiased, nothing, nothing, nothing)
        # Bodies change in place. One that keeps its revision is left wobbling by an undo.
        self._revisions: dict[Body, object] = {}

    @property
    def up(self) -> Vector:
        return self.state.up

    @property
    def bodies(self) -> tuple[Body, ...]:
        """An undo may put a new object in a body's place: keep its index, not the body."""
        return self.state.bodies

    @property
    def takes(self) -> tuple[Take, ...]:
        return self.state.takes

    @property
    def selected(self) -> Mask:
        return self.state.selected

    @property
    def visible(self) -> Mask:
        return ~(self.state.hidden | self.state.deleted)

    @property
    def dirty(self) -> bool:
        """Whether there is unsaved work."""
        return self.history.dirty

    def edit(self, label: str, *, merge: bool = False, **changes: Any) -> None:
        """Change fields of `state` as one step of undo. See `History.push` for `merge`."""
        self.history.push(label, self._record(), merge=merge)
        self.configure(**changes)

    def configure(self, **changes: Any) -> None:
        """Change fields of `state` as if the scene had been opened that way."""
        self.state = replace(self.state, **changes)
        self._revisions = {body: self._revisions.get(body, object()) for body in self.bodies}
        self._after_edit()

    @contextmanager
    def editing(self, label: str, *bodies: Body, merge: bool = False) -> Iterator[None]:
        """Make what the block does to these bodies (pins, material, drop) one step of undo."""
        before = self._record()
        yield
        self._note_edit(label, before, bodies, merge=merge)

    def undo(self) -> None:
        self._travel(back=True)

    def redo(self) -> None:
        self._travel(back=False)

    def set_background(self, colour: ArrayLike, *, merge: bool = False) -> None:
        """Red, green and blue from 0 to 1."""
        self.edit("Background", merge=merge, background=vector(np.clip(colour, 0, 1), "a colour"))

    def select(self, mask: Mask | None, mode: SelectMode = "replace") -> None:
        """Select these splats; None clears the selection."""
        mask = np.zeros_like(self.selected) if mask is None else self.checked(mask) & self.visible
        if mode != "replace":
            mask = self.selected | mask if mode == "add" else self.selected & ~mask
        if not np.array_equal(mask, self.selected):
            self.edit("Select", selected=mask)

    def hide(self, mask: Mask) -> None:
        """Leave these splats out of pictures and exports, until `show_all`."""
        hidden = self.state.hidden | self.checked(mask)
        self.edit("Hide", hidden=hidden, selected=self.selected & ~hidden)

    def show_all(self) -> None:
        if self.state.hidden.any():
            self.edit("Show all", hidden=np.zeros_like(self.state.hidden))

    def delete(self, mask: Mask, *, label: str = "Delete") -> None:
        """Take these splats out of the scene, with any body that has no others."""
        deleted = self.state.deleted | self.checked(mask)
        bodies = tuple(body for body in self.bodies if not deleted[body.members].all())
        self.edit(label, deleted=deleted, selected=self.selected & ~deleted, bodies=bodies)

    def remove_body(self, body: Body) -> None:
        """Its splats go back to where they were captured."""
        self.edit("Remove body", bodies=tuple(other for other in self.bodies if other is not body))

    def add_take(self, take: Take) -> None:
        self.edit("Record", takes=(*self.takes, take))

    def remove_take(self, take: Take) -> None:
        self.edit("Delete take", takes=tuple(other for other in self.takes if other is not take))

    def checked(self, mask: ArrayLike) -> Mask:
        """`mask`, if it has one bool for each splat."""
        mask = np.asarray(mask)
        if mask.dtype != bool or mask.shape != (len(self.splats),):
            raise JellysplatError(f"a mask needs one bool for each of {len(self.splats):,} splats")
        return mask

    def _after_edit(self) -> None:
        """Called once `state` is new."""

    def _keep_take(self, take: Take) -> None:
        """Add it with no step of undo, which would cost the steps that can be redone."""

        def with_take(record: _Record) -> _Record:
            return record._replace(state=replace(record.state, takes=(*record.state.takes, take)))

        self.history.rewrite(with_take)
        self.configure(takes=(*self.takes, take))

    def _note_edit(
        self, label: str, before: _Record, bodies: tuple[Body, ...], *, merge: bool
    ) -> None:
        self.history.push(label, before, merge=merge)
        self._revisions.update({body: object() for body in bodies})

    def _record(self) -> _Record:
        records = (_BodyRecord(self._revisions[body], body.snapshot()) for body in self.bodies)
        return _Record(self.state, tuple(records))

    def _travel(self, *, back: bool) -> None:
        record = self.history.travel(self._record(), back=back)
        if record is None:
            return
        untouched = {revision: body for body, revision in self._revisions.items()}
        self._revisions = {
            untouched.get(revision) or Body.restore(snapshot, body.anatomy): revision
            for body, (revision, snapshot) in zip(record.state.bodies, record.bodies, strict=True)
        }
        self.state = replace(record.state, bodies=tuple(self._revisions))
        self._after_edit()
