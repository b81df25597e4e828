"""Cages made of boxes, five tetrahedra to a box."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..splats.arrays import Doubles, Floats, Indices
from ..splats.errors import JellysplatError
from .cage import Cage

CORNERS: Indices = np.indices((2, 2, 2)).reshape(3, 8).T
"""A cell's corners; corner 4x + 2y + z is at (x, y, z)."""
TETS_PER_CELL = 5

# The middle tetrahedron comes first. Odd cells are mirrored, so that neighbours' diagonals agree.
_EVEN_TETS = np.array([[0, 3, 5, 6], [1, 0, 3, 5], [2, 0, 3, 6], [4, 0, 5, 6], [7, 3, 5, 6]])
_TETS_BY_PARITY = np.stack([_EVEN_TETS, _EVEN_TETS ^ 1])

_BOX_PADDING = 0.04
_BOUNDS_SAMPLE = 50_000


@dataclass(frozen=True, eq=False)
class Bounds:
    """A box that stands upright."""

    axes: Doubles
    """(3, 3) unit rows; the last is up."""
    low: Doubles
    high: Doubles
    """(3,) along `axes`."""

    @classmethod
    def around(cls, points: Floats, up: ArrayLike) -> "Bounds":
        """The bounds of `points` (n, 3), less any strays far from the rest."""
        if len(points) == 0:
            raise JellysplatError("the subject has no splats to put a cage round")
        axes = upright_axes(np.asarray(up, np.float64))
        upright = axes @ points.T
        sample = upright[:, :: len(points) // _BOUNDS_SAMPLE + 1]
        low, high = np.quantile(sample, [0.005, 0.995], axis=1)
        reach = (high - low).max() / 2
        distance = np.abs([low, high]).max()
        # Smaller than this, float32 cannot tell one cell from the next.
        if not reach > 1e-5 * distance:
            if reach > 1e-12 * distance:
                raise JellysplatError(
                    f"the subject is {2 * reach:.3g} across and {distance:.3g} from the origin, "
                    "too far for single precision; export it nearer the origin, or as doubles"
                )
            raise JellysplatError("the subject's splats all lie in one point, so it has no shape")
        near = (upright >= low[:, None] - reach) & (upright <= high[:, None] + reach)
        low = upright.min(axis=1, where=(kept := near.all(axis=0)), initial=np.inf)
        return cls(axes, low, upright.max(axis=1, where=kept, initial=-np.inf))

    @property
    def size(self) -> float:
        """The longest side."""
        return float((self.high - self.low).max())

    def to_scene(self, upright: Doubles) -> Floats:
        """Rounded as poses are, so that a pose at rest is exactly the rest shape."""
        return (upright @ self.axes).astype(np.float32)


def box_cage(bounds: Bounds) -> Cage:
    """Eight vertices and five tetrahedra, a little larger than `bounds`."""
    padding = _BOX_PADDING * bounds.size
    corners = np.where(CORNERS, bounds.high + padding, bounds.low - padding)
    return Cage(bounds.to_scene(corners), _EVEN_TETS)


def block_cage(cells: tuple[int, int, int], size: ArrayLike) -> Cage:
    """A block from the origin to `size`, with that many `cells` along each axis."""
    shape = [count + 1 for count in cells]
    places = np.indices(cells).reshape(3, -1).T
    corners = (places[:, None] + CORNERS) @ np.array([shape[1] * shape[2], shape[2], 1])
    vertices = np.indices(shape).reshape(3, -1).T / cells * np.asarray(size)
    return Cage(vertices, cut_cells(places, corners))


def cut_cells(places: Indices, corners: Indices) -> Indices:
    """Tetrahedra (5c, 4) for cells at grid `places` (c, 3) with vertices `corners` (c, 8)."""
    patterns = _TETS_BY_PARITY[places.sum(axis=1) % 2]
    return corners[np.arange(len(places))[:, None, None], patterns].reshape(-1, 4)


def upright_axes(up: Doubles) -> Doubles:
    """(3, 3) unit rows; the last is `up`."""
    if up.shape != (3,) or not np.isfinite(up).all() or not up.any():
        raise JellysplatError("up must be a direction: three finite numbers, not all zero")
    up = up / np.linalg.norm(up)
    side = np.cross(np.eye(3)[np.abs(up).argmin()], up)
    side /= np.linalg.norm(side)
    return np.stack([side, np.cross(up, side), up])
