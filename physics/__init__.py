"""Cages, the binding of points to them, and the solvers that move them."""

from .binding import bind
from .cage import Cage
from .elastic import ElasticSolver
from .lattice import Bounds, block_cage, box_cage, upright_axes
from .material import PRESETS, Material
from .solver import STEP, Hand, Plane, Solver
from .springs import SpringSolver

__all__ = [
    "PRESETS",
    "STEP",
    "Bounds",
    "Cage",
    "ElasticSolver",
    "Hand",
    "Material",
    "Plane",
    "Solver",
    "SpringSolver",
    "bind",
    "block_cage",
    "box_cage",
    "upright_axes",
]
