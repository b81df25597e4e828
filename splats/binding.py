"""What ties splats to a cage, and the cage's shape at one moment. `physics` makes both."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .errors import JellysplatError

UNBOUND = -1


@dataclass(frozen=True, eq=False)
class Binding:
    """Each splat's place in a cage, with all bodies concatenated."""

    tets: Ints
    """(m, 4) cage vertices of each tetrahedron."""
    tet_of_splat: Ints
    """(n,) in file order; a splat marked `UNBOUND` never changes."""
    weights: Floats
    """(n, 4) barycentric; they sum to one, and are negative outside the tetrahedron."""
    vertex_count: int

    def __post_init__(self) -> None:
        # The kernels follow these indices without checking them.
        for name, dtype in (
            ("tets", np.int32),
            ("tet_of_splat", np.int32),
            ("weights", np.float32),
        ):
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name), dtype))
        if self.tets.shape[1:] != (4,) or self.weights.shape != (*self.tet_of_splat.shape, 4):
            raise JellysplatError(
                "a binding needs four vertices a tetrahedron, four weights a splat"
            )
        if ((self.tets < 0) | (self.tets >= self.vertex_count)).any():
            raise JellysplatError("a binding names a vertex that its cage does not have")
        if ((self.tet_of_splat < UNBOUND) | (self.tet_of_splat >= len(self.tets))).any():
            raise JellysplatError("a binding names a tetrahedron that its cage does not have")


@dataclass(frozen=True, eq=False)
class Pose:
    """Where a cage's vertices are, and how space is deformed around each.

    A splat at rest position X with weights w gets the gradient J = Σ w F and the centre
    Σ w (x + ½ F (X - rest)) (James, "Phong Deformation", 2020). That is exact for an affine
    motion and has no creases between tetrahedra. Written as ½ J X + Σ w (x - ½ F rest), it is
    one blend of four 3×4 matrices, which is the form kept here.
    """

    vertices: Floats
    """(v, 3) positions x."""
    maps: Floats
    """(v, 3, 4) matrices [F | x - ½ F rest]."""
