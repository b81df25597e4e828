"""The rigid part of a shape or of a motion."""

import numpy as np

from ..splats.arrays import Doubles


def rigid_fit(rest: Doubles, positions: Doubles, weights: Doubles) -> Doubles:
    """`rest` (v, 3), turned and moved to lie as near `positions` as it can."""
    shares = weights / weights.sum()
    arms, centre = rest - shares @ rest, shares @ positions
    left, _, right = np.linalg.svd((arms.T * shares) @ (positions - centre))
    left[:, 2] *= np.linalg.det(left @ right)
    return arms @ (left @ right) + centre


def spin_velocities(positions: Doubles, velocities: Doubles, masses: Doubles) -> Doubles:
    """(v, 3): the turning about the centre of mass that has the same angular momentum."""
    arms = positions - masses @ positions / masses.sum()
    levers = arms.T * masses
    spread, moments = levers @ arms, levers @ velocities
    inertia = np.trace(spread) * np.eye(3) - spread
    momentum = (moments - moments.T)[(1, 2, 0), (2, 0, 1)]
    # Least squares, because a body squeezed into a line has no inertia about it.
    x, y, z = np.linalg.lstsq(inertia, momentum)[0]
    return arms @ np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]])
