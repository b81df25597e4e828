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
