"""Slow edits, each split into a pure part for a worker thread and a quick part for the scene."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..splats import Camera, JellysplatError, Splats
from ..splats.arrays import Indices, Mask
from ..splats.errors import notices
from .body import DEFAULT_RESOLUTION, Body
from .document import SelectMode
from .scene import Scene, Wish
from .view.orbit import AXES, DEFAULT_UP, Vector, up_direction
from .view.vantage import clearest

Result = TypeVar("Result")

# Sharing more than this part of the smaller one, a new body is a correction of an old one.
_SAME_OBJECT_OVERLAP = 0.25
_LEVEL, _STEEPEST_DESK = np.cos(np.radians([1.5, 40]))
_FEWEST_TO_DOUBT = 2000
"""With fewer splats, a wall too easily passes for the ground."""


@dataclass(frozen=True)
class Job(Generic[Result]):
    """Either part may raise `JellysplatError`, and then the scene is as it was."""

    label: str
    compute: Callable[[], Result]
    """For any thread: it reads only what was captured when the job was made."""
    apply: Callable[[Result], None]
    """For the scene's own thread."""

    def run(self) -> None:
        self.apply(self.compute())


def subject_of(splats: Splats, wish: Wish, up: Vector, hidden: Mask | None) -> Mask:
    """The splats that `wish` names."""
    if isinstance(wish.subject, str) and wish.subject == "all":
        return np.ones(len(splats), bool)
    if not isinstance(wish.subject, str) and wish.subject.dtype == bool:
        return wish.subject.astype(bool)
    from .picking import nearest_splat
    from .subject import find_subject, object_at

    if isinstance(wish.subject, str):
        return find_subject(splats, up, hidden=hidden)
    splat = nearest_splat(splats, wish.subject - splats.origin, hidden=hidden)
    if splat is None:
        raise JellysplatError("there is no solid splat to take as the subject")
    return object_at(splats, splat, up, hidden=hidden)


def doubt_up(splats: Splats, up: Vector) -> Vector | None:
    """If -Y is up only by default and the ground faces another way, say so and return that way."""
    from .subject.ground import UPRIGHT, find_ground

    assumed = splats.up is None and up == DEFAULT_UP
    ground = find_ground(splats, up) if assumed and len(splats) >= _FEWEST_TO_DOUBT else None
    if ground is None or ground.normal @ up >= UPRIGHT:
        return None
    axis = max(AXES, key=lambda name: float(ground.normal @ AXES[name]))
    remedy = f"press L in the viewer, or give --up {axis}"
    notices.warning("the ground faces %s; if the scene is not upright, %s", axis, remedy)
    return up_direction(ground.normal)


def first_body(scene: Scene) -> Job[tuple[Vector | None, Body]] | None:
    """Grant `scene.wish`, if it has one, and frame the subject unless the view has been moved."""
    if scene.wish is None or scene.project_path is not None:
        return None
    splats, up, fit = scene.splats, scene.up, soften(scene, None, cage=scene.wish.cage).compute

    def apply(result: tuple[Vector | None, Body]) -> None:
        ground, body = result
        if scene.bodies:
            return
        if scene.history.undo_label or scene.history.redo_label:
            scene.edit("Make soft body", bodies=(body,), wished_subject=True)
        else:
            scene.configure(bodies=(body,), wished_subject=True)
        scene.present(ground=ground)

    return Job("Finding the subject", lambda: (doubt_up(splats, up), fit()), apply)


def soften(
    scene: Scene, mask: Mask | None, *, cage: str = "fitted", resolution: int = DEFAULT_RESOLUTION
) -> Job[Body]:
    """Make these splats, or the subject, a body. It replaces any body that is the same object."""
    splats, up, bodies, visible = scene.splats, scene.up, scene.bodies, scene.visible
    wish = (scene.wish or Wish()) if mask is None else Wish(scene.checked(mask))

    def compute() -> Body:
        members = subject_of(splats, wish, up, ~visible) & visible
        count = members.sum()
        for other in bodies:
            overlap = members[other.members].sum()
            if overlap <= _SAME_OBJECT_OVERLAP * min(count, len(other.members)):
                members[other.members] = False
        return _built(splats, np.flatnonzero(members), up, cage, resolution)

    def apply(body: Body) -> None:
        others = [old for old in scene.bodies if not np.isin(old.members, body.members).any()]
        nothing = np.zeros(len(splats), bool)
        scene.edit("Make soft body", bodies=(*others, body), selected=nothing, wished_subject=False)

    return Job("Fitting a cage", compute, apply)


def refit(
    scene: Scene, body: Body, *, cage: str | None = None, resolution: int | None = None
) -> Job[Body]:
    """Give a body another kind of cage, or another resolution. It keeps its material.

    From one fitted cage to another, it also keeps its pins and its pose.
    """
    members = body.members[~scene.state.deleted[body.members]]
    settings = (scene.up, cage or body.kind, resolution or body.resolution)

    def apply(new: Body) -> None:
        if body not in scene.bodies:
            raise JellysplatError("the body changed while its new cage was being fitted")
        if body.kind == new.kind == "fitted" and body.up @ new.up > _LEVEL:
            new.take_material(body)
            new.take_pose(body)
        else:
            _start_afresh(new, body)
        scene.edit("Change cage", bodies=tuple(new if old is body else old for old in scene.bodies))

    return Job("Fitting a cage", partial(_built, scene.splats, members, *settings), apply)


def stand_up(scene: Scene, up: str | ArrayLike | None) -> Job[tuple[Vector, tuple[Body, ...]]]:
    """Choose the up direction or, with None, level the scene to its ground.

    Bodies stand on their lowest cells, so those that would be left leaning get new cages. A
    subject that was found automatically is looked for again, since what it stands on has changed.
    """
    splats, state, hidden = scene.splats, scene.state, ~scene.visible
    chosen = None if up is None else up_direction(up)
    wish = scene.wish if state.wished_subject and len(state.bodies) == 1 else None

    def compute() -> tuple[Vector, tuple[Body, ...]]:
        up = chosen or _ground_normal(splats, state.up, hidden)
        return up, tuple(stood_up(body, up) for body in state.bodies)

    def stood_up(body: Body, up: Vector) -> Body:
        if body.up @ up > _LEVEL:
            return body
        subject = body.members
        if wish is not None:
            ignored = hidden.copy()
            ignored[subject] = state.deleted[subject]  # A hidden body is still the subject.
            subject = np.flatnonzero(subject_of(splats, wish, up, ignored))
        return _built(splats, subject[~state.deleted[subject]], up, body.kind, body.resolution)

    def apply(result: tuple[Vector, tuple[Body, ...]]) -> None:
        up, bodies = result
        if scene.bodies != state.bodies:
            raise JellysplatError("the bodies changed while the scene was being stood up")
        for old, new in zip(state.bodies, bodies, strict=True):
            if new is not old:
                _start_afresh(new, old)
        scene.edit("Level" if chosen is None else "Up axis", up=up, bodies=bodies)
        if chosen is not None or np.dot(up, state.up) < _STEEPEST_DESK:
            scene.view = clearest(scene.framing(), splats)

    return Job("Standing the scene up", compute, apply)


def select_object(
    scene: Scene, camera: Camera, x: float, y: float, mode: SelectMode = "replace"
) -> Job[Mask]:
    """Select the object at a pixel, without the surface that it stands on."""
    moment, up = scene.moment, scene.up

    def compute() -> Mask:
        from .subject import object_at

        hit = moment.pick(camera, x, y)
        if hit is None:
            return np.zeros(len(moment.splats), bool)
        return object_at(moment.splats, hit.splat, up, hidden=moment.look.hidden)

    return Job("Selecting", compute, lambda mask: scene.select(mask, mode))


def select_region(
    scene: Scene,
    camera: Camera,
    region: Mask,
    mode: SelectMode = "replace",
    *,
    through: bool = False,
) -> Job[Mask]:
    """Select what is seen in a (height, width) region of pixels, or all that lies behind it."""
    moment = scene.moment

    def compute() -> Mask:
        from .selection import splats_in_region

        look = moment.look
        return splats_in_region(
            moment.splats,
            camera,
            region,
            through=through,
            binding=look.binding,
            pose=moment.pose,
            hidden=look.hidden,
        )

    return Job("Selecting", compute, lambda mask: scene.select(mask, mode))


def _built(splats: Splats, members: Indices, up: Vector, cage: str, resolution: int) -> Body:
    """On a tilted desk, a body's base and its gravity follow the desk."""
    from .subject.ground import find_ground

    ground = find_ground(splats, up)
    tilted = ground is not None and _STEEPEST_DESK < ground.normal @ up < _LEVEL
    footing = ground.normal if ground is not None and tilted else up
    return Body.build(splats, members, footing, kind=cage, resolution=resolution)


def _start_afresh(new: Body, old: Body) -> None:
    new.take_material(old)
    if len(old.pin_markers):
        notices.warning("the new cage has none of the old one's pins; undo brings them back")


def _ground_normal(splats: Splats, up: Vector, hidden: Mask) -> Vector:
    from .subject.ground import find_ground

    ground = find_ground(splats, up, hidden=hidden)
    if ground is None:
        raise JellysplatError("found no flat ground to level the scene to; choose the up axis")
    return up_direction(ground.normal)
