"""Hollow shapes made of splats, as captures are. Up is +Z."""

import numpy as np
from jellysplat.splats import Splats

UP = (0, 0, 1)


def ellipsoid(centre, radii, count, seed=0):
    directions = np.random.default_rng(seed).normal(size=(count, 3))
    return centre + directions / np.linalg.norm(directions, axis=1, keepdims=True) * radii


def as_splats(points, opacities=0.9, scale=1.0):
    count = len(points)
    return Splats(
        positions=np.asarray(points) * scale,
        scales=np.full((count, 3), 0.004 * scale),
        wxyz=np.tile([1, 0, 0, 0], (count, 1)),
        opacities=np.broadcast_to(opacities, count).copy(),
        sh=np.zeros((count, 1, 3)),
    )


def rabbit():
    """A body with no underside and two long ears close together, one unit tall."""
    body = ellipsoid((0, 0, 0.2), (0.25, 0.25, 0.3), 9000)
    ears = [ellipsoid((x, 0, 0.72), (0.04, 0.06, 0.28), 2000) for x in (-0.07, 0.07)]
    return np.concatenate([body[body[:, 2] > 0], *ears])


def tree():
    """A heavy crown on a slim trunk."""
    trunk = ellipsoid((0, 0, 0.3), (0.03, 0.03, 0.3), 2000)
    foot = ellipsoid((0, 0, 0.03), (0.2, 0.2, 0.03), 3000)
    return np.concatenate([trunk, foot, ellipsoid((0, 0, 0.75), (0.3, 0.3, 0.25), 9000)])
