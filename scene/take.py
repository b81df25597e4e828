"""Takes: recorded motion that is replayed without simulating."""

from dataclasses import dataclass

from ..physics import STEP
from ..splats import JellysplatError
from .cages import Cages, Shape
from .motion import SLACK
from .orbit import Orbit

LONGEST_TAKE_SECONDS = 600


@dataclass(frozen=True, eq=False)
class Take:
    """The view and the cages' shape at every 1/60 s, both ends included.

    The shapes carry their own cages, so a take outlives the bodies that it was made with.
    """

    name: str
    views: tuple[Orbit, ...]
    shapes: tuple[Shape, ...]

    @classmethod
    def turntable(cls, view: Orbit, shape: Shape, seconds: float = 6) -> "Take":
        """One full orbit of a still pose; it loops without a seam."""
        ticks = ticks_in(seconds)
        views = tuple(view.orbited(360 * tick / ticks) for tick in range(ticks + 1))
        return cls("Turntable", views, (shape,) * len(views))

    @property
    def cages(self) -> Cages:
        return self.shapes[0].cages

    @property
    def seconds(self) -> float:
        return (len(self.views) - 1) * STEP

    def at(self, seconds: float) -> tuple[Orbit, Shape]:
        """Exactly what was recorded at a tick, and a blend between ticks."""
        ticks = min(max(seconds, 0), self.seconds) / STEP
        tick = int(ticks + SLACK)
        fraction = ticks - tick
        if fraction < SLACK:
            return self.views[tick], self.shapes[tick]
        return (
            self.views[tick].blended(self.views[tick + 1], fraction),
            self.shapes[tick].blended(self.shapes[tick + 1], fraction),
        )


def ticks_in(seconds: float) -> int:
    """The length of a take that lasts this long."""
    if not STEP <= seconds <= LONGEST_TAKE_SECONDS:
        raise JellysplatError(f"a take lasts 1/60 to {LONGEST_TAKE_SECONDS} s, not {seconds:g}")
    return round(seconds / STEP)


class Recording:
    """A take in the making."""

    def __init__(self, view: Orbit, shape: Shape) -> None:
        self._views = [view]
        self._shapes = [shape]

    @property
    def seconds(self) -> float:
        return (len(self._views) - 1) * STEP

    def add(self, view: Orbit, shape: Shape, *, ticks_left: int = 1) -> None:
        """One tick. A frame that spans several moves the view a share of the way in each."""
        self._views.append(
            view if ticks_left == 1 else self._views[-1].blended(view, 1 / ticks_left)
        )
        self._shapes.append(shape)

    def take(self, name: str) -> Take:
        return Take(name, tuple(self._views), tuple(self._shapes))


@dataclass
class Replay:
    """A take being shown, in a loop. Set `seconds` to scrub."""

    take: Take
    seconds: float = 0

    def advance(self, seconds: float) -> None:
        self.seconds = (self.seconds + seconds) % max(self.take.seconds, STEP)
