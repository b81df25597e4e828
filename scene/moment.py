"""Everything that one picture shows, frozen so that any thread may use it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..splats import Binding, Camera, JellysplatError, Pose, Splats
from ..splats.arrays import Mask
from .body import Body
from .cages import Shape
from .document import State
from .view.orbit import DEFAULT_UP, Orbit, Vector

if TYPE_CHECKING:
    from ..kernels import Renderer
    from .picking import Hit


@dataclass(frozen=True, eq=False)
class Look:
    """What a renderer is told between frames. A mask of None means no splat."""

    binding: Binding | None
    hidden: Mask | None
    """Deleted splats too."""
    selected: Mask | None
    background: Vector
    antialiased: bool
    opacity_follows_volume: bool

    def updated(self, old: State, new: State) -> "Look":
        """This look of `old`, made a look of `new`. What is unchanged stays the same object."""
        hidden, selected = self.hidden, self.selected
        if new.hidden is not old.hidden or new.deleted is not old.deleted:
            hidden = _unless_empty(new.hidden | new.deleted)
        if new.selected is not old.selected:
            selected = _unless_empty(new.selected)
        settings = (new.background, new.antialiased, new.opacity_follows_volume)
        return Look(self.binding, hidden, selected, *settings)

    def unselected(self) -> "Look":
        return replace(self, selected=None)

    def apply(self, renderer: "Renderer", *, since: "Look | None" = None) -> None:
        """Bring up to date a renderer that was last given `since`, sending only what differs."""
        if since is None or self.binding is not since.binding:
            renderer.set_binding(self.binding)
        if since is None or self.hidden is not since.hidden or self.selected is not since.selected:
            renderer.set_flags(hidden=self.hidden, selected=self.selected)
        renderer.background = self.background
        renderer.antialiased = self.antialiased
        renderer.opacity_follows_volume = self.opacity_follows_volume


@dataclass(frozen=True)
class Moment:
    """A scene at one instant. Comparing two is cheap, and equal ones give the same picture."""

    splats: Splats
    view: Orbit
    look: Look
    shape: Shape
    input_files: tuple[Path, ...]

    @property
    def pose(self) -> Pose | None:
        return self.shape.pose

    def pick(self, camera: Camera, x: float, y: float) -> "Hit | None":
        """The surface seen at a pixel."""
        from .picking import pick

        binding, hidden = self.look.binding, self.look.hidden
        return pick(self.splats, camera, x, y, binding=binding, pose=self.pose, hidden=hidden)

    def posed(self, body: Body | None = None) -> Splats:
        """The visible splats, or one body's, as they are posed: ready for `save`."""
        from ..splats.posed import posed

        splats, binding, hidden = self.splats, self.look.binding, self.look.hidden
        kept = np.ones(len(splats), bool) if hidden is None else ~hidden
        if body is not None:
            kept &= np.isin(np.arange(len(splats)), body.members, kind="table")
        if not kept.any():
            raise JellysplatError("there is nothing to export: every splat is hidden or deleted")
        which = slice(None) if kept.all() else kept
        splats = splats.subset(which)
        if binding is not None and self.pose is not None:
            ties = {"tet_of_splat": binding.tet_of_splat[which], "weights": binding.weights[which]}
            baked = posed(splats, replace(binding, **ties), self.pose)
            keeps_opacity = not self.look.opacity_follows_volume
            splats = replace(baked, opacities=splats.opacities) if keeps_opacity else baked
        up = splats.up if self.view.up == (splats.up or DEFAULT_UP) else self.view.up
        return replace(splats, antialiased=self.look.antialiased, up=up)


def _unless_empty(mask: Mask) -> Mask | None:
    return mask if mask.any() else None
