"""A take, its recording and its replay."""

import functools
from dataclasses import dataclass

from ...physics import STEP
from ...splats import JellysplatError
from ...splats.arrays import Floats
from ..cages import Cages, Shape
from ..clock import SLACK
from ..view.orbit import Orbit

LONGEST_TAKE_SECONDS = 600


@dataclass(frozen=True, eq=False)
class Take:
    """The view and the cages' shape at every 1/60 s, both ends included.

    It has its own cages, so it outlives the bodies that it was made with.
    """

    name: str
    cages: Cages
    views: tuple[Orbit, ...]
    vertices: tuple[Floats, ...]
    """Ticks in which nothing moved share one array."""

    @classmethod
    def turntable(cls, view: Orbit, shape: Shape, seconds: float = 6) -> "Take":
        """One full orbit of a still pose; it loops without a seam."""
        ticks = ticks_in(seconds)
        views = tuple(view.orbited(360 * tick / ticks) for tick in range(ticks + 1))
        return cls("Turntable", shape.cages, views, (shape.vertices,) * len(views))

    @property
    def seconds(self) -> float:
        return (len(self.views) - 1) * STEP

    def at(self, seconds: float) -> tuple[Orbit, Shape]:
        """Exactly what was recorded at a tick, and a blend between ticks."""
        ticks = min(max(seconds, 0), self.seconds) / STEP
        tick = int(ticks + SLACK)
        fraction = ticks - tick
        view, shape = self.views[tick], Shape(self.cages, self.vertices[tick])
        if fraction < SLACK:
            return view, shape
        following = Shape(self.cages, self.vertices[tick + 1])
        return view.blended(self.views[tick + 1], fraction), shape.blended(following, fraction)


def ticks_in(seconds: float) -> int:
    """The length of a take that lasts this long."""
    if not STEP <= seconds <= LONGEST_TAKE_SECONDS:
        raise JellysplatError(f"a take lasts 1/60 to {LONGEST_TAKE_SECONDS} s, not {seconds:g}")
    return round(seconds / STEP)


class Recording:
    """A take in the making."""

    def __init__(self, view: Orbit, shape: Shape) -> None:
        self._views = [view]
        self._cages, self._vertices = shape.cages, [shape.vertices]

    @property
    def seconds(self) -> float:
        return (len(self._views) - 1) * STEP

    def add(self, view: Orbit, shape: Shape, *, ticks_left: int = 1) -> None:
        """One tick. A frame that spans several moves the view a share of the way in each."""
        self._views.append(
            view if ticks_left == 1 else self._views[-1].blended(view, 1 / ticks_left)
        )
        self._vertices.append(shape.vertices)

    def take(self, name: str) -> Take:
        return Take(name, self._cages, tuple(self._views), tuple(self._vertices))


class Replay:
    """A take being shown, in a loop. Set `seconds` to scrub."""

    def __init__(self, take: Take) -> None:
        self.take = take
        self.seconds = 0.0
        self._at = functools.lru_cache(maxsize=1)(take.at)

    def shown(self) -> tuple[Orbit, Shape]:
        """The same objects for as long as `seconds` stays."""
        return self._at(self.seconds)

    def advance(self, seconds: float) -> None:
        self.seconds = (self.seconds + seconds) % max(self.take.seconds, STEP)
