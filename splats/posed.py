"""Bakes a cage's pose into ordinary splats, for export."""

import copy

import numpy as np

from . import covariance
from .arrays import Indices
from .binding import UNBOUND, Binding, Pose
from .deform import Deformation, deformation
from .errors import JellysplatError
from .formats.blocks import row_blocks, threaded_map
from .formats.ply_columns import NORMAL
from .sh import rotate_sh
from .splats import Splats


def posed(splats: Splats, binding: Binding, pose: Pose) -> Splats:
    """Splats that look, with no cage, as `splats` do in `pose`. Unbound ones are unchanged."""
    if not np.isfinite(pose.maps).all():
        raise JellysplatError("the pose holds a NaN or an infinite value")
    deformed = deformation(splats.positions, splats.opacities, binding, pose)
    baked = copy.deepcopy(splats)
    bound = np.flatnonzero(binding.tet_of_splat != UNBOUND)
    shares = (bound[rows] for rows in row_blocks(len(bound)))
    list(threaded_map(lambda which: _bake(baked, deformed, which), shares))
    return baked


def _bake(splats: Splats, deformed: Deformation, which: Indices) -> None:
    rest = covariance.from_scale_rotation(splats.scales[which], splats.wxyz[which])
    stretched = covariance.transform(rest, deformed.gradients[which])
    splats.scales[which], splats.wxyz[which] = covariance.to_scale_rotation(stretched)
    splats.positions[which] = deformed.centres[which]
    splats.opacities[which] = deformed.opacities[which]
    rotations = covariance.rotation_matrices(deformed.wxyz[which])
    splats.sh[which] = rotate_sh(splats.sh[which], rotations)
    if all(name in splats.extras for name in NORMAL):
        columns = [splats.extras[name] for name in NORMAL]
        normals = np.einsum("nij,jn->in", rotations, np.stack([c[which] for c in columns]))
        for column, turned in zip(columns, normals, strict=True):
            column[which] = turned
