"""Which of a body's vertices are pinned, and by whom."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...splats.arrays import Doubles, Indices, Mask

_FREE, _BASE, _USER = 0, 1, 2
_FIRMLY_HELD = 0.25
"""A pin takes the vertices where the finger's falloff is over this."""


@dataclass(frozen=True, eq=False)
class Pins:
    codes: Indices
    """(v,): `_FREE`, `_BASE`, or `_USER` plus the vertex that marks one of the user's pins."""

    def __post_init__(self) -> None:
        if ((self.codes < _FREE) | (self.codes >= _USER + len(self.codes))).any():
            raise ValueError("its pins are out of range")

    @classmethod
    def of_base(cls, base: Mask) -> "Pins":
        return cls(np.where(base, _BASE, _FREE))

    @cached_property
    def mask(self) -> Mask:
        return self.codes != _FREE

    @property
    def by_user(self) -> Mask:
        return self.codes >= _USER

    @cached_property
    def markers(self) -> Indices:
        return np.unique(self.codes[self.by_user]) - _USER

    def of_marker(self, marker: int) -> Mask:
        """The vertices of one of the user's pins."""
        return self.codes == _USER + marker

    def with_pin(self, falloff: Doubles) -> "Pins":
        """A new pin swallows those that it overlaps."""
        falloff = falloff * (self.codes != _BASE)
        held = falloff > _FIRMLY_HELD
        held |= self._whole_pins(held)
        return Pins(np.where(held, _USER + falloff.argmax(), self.codes))

    def without_user_pins(self, touched: Mask) -> "Pins":
        return self.without(self._whole_pins(touched))

    def without(self, vertices: Mask) -> "Pins":
        return Pins(np.where(vertices, _FREE, self.codes))

    def _whole_pins(self, touched: Mask) -> Mask:
        return np.isin(self.codes, self.codes[touched & self.by_user])
