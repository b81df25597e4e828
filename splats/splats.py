"""A set of 3D Gaussians."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Doubles, Floats, Indices, Mask
from .errors import JellysplatError


@dataclass(frozen=True, eq=False)
class Splats:
    """Gaussians in file order. Treat the arrays as read-only.

    Cages, poses and picked points share the frame of `positions`. Cameras and files use
    `origin + positions`, so a survey far from zero keeps its precision in float32.
    """

    positions: Floats
    """(n, 3) centres, relative to `origin`."""
    scales: Floats
    """(n, 3) standard deviations along each splat's own axes."""
    wxyz: Floats
    """(n, 4) unit quaternions."""
    opacities: Floats
    """(n,) from 0 to 1."""
    sh: Floats
    """(n, (degree + 1)², 3) spherical-harmonic coefficients, RGB innermost."""
    origin: Doubles = field(default_factory=lambda: np.zeros(3))
    antialiased: bool = False
    """Whether the splats were trained with opacity that compensates for the screen-space blur."""
    up: tuple[float, float, float] | None = None
    """The up direction, where the file states one."""
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """The file's other columns, (n,) each."""

    def __post_init__(self) -> None:
        # The kernels do not check bounds, so shapes and types are settled here.
        count = len(self.positions)
        allowed_shapes = {
            "positions": [(count, 3)],
            "scales": [(count, 3)],
            "wxyz": [(count, 4)],
            "opacities": [(count,)],
            "sh": [(count, terms, 3) for terms in (1, 4, 9, 16)],
        }
        for name, shapes in allowed_shapes.items():
            array = np.require(getattr(self, name), np.float32, ["C", "A", "W", "E"])
            if array.shape not in shapes:
                expected = " or ".join(map(str, shapes))
                raise JellysplatError(f"{name} has shape {array.shape}, expected {expected}")
            object.__setattr__(self, name, array)
        object.__setattr__(self, "origin", np.asarray(self.origin, np.float64))

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def sh_degree(self) -> int:
        return math.isqrt(self.sh.shape[1]) - 1

    def subset(self, which: Mask | Indices | slice) -> "Splats":
        """The chosen splats, with the same origin and flags."""
        return replace(
            self,
            positions=self.positions[which],
            scales=self.scales[which],
            wxyz=self.wxyz[which],
            opacities=self.opacities[which],
            sh=self.sh[which],
            extras={name: column[which] for name, column in self.extras.items()},
        )
