"""Batched maths on 3×3 covariances. Leading axes are free, and results are float64."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Doubles


def rotation_matrices(wxyz: ArrayLike) -> Doubles:
    """(..., 3, 3) from quaternions (..., 4) of any length but zero."""
    from scipy.spatial.transform import Rotation

    given = np.asarray(wxyz, np.float64)
    matrices = Rotation.from_quat(given.reshape(-1, 4), scalar_first=True).as_matrix()
    return matrices.reshape(*given.shape[:-1], 3, 3)


def quaternions(rotations: ArrayLike) -> Doubles:
    """Unit w, x, y, z (..., 4), with w never negative, from rotation matrices (..., 3, 3)."""
    from scipy.spatial.transform import Rotation

    matrices = np.asarray(rotations, np.float64)
    turns = Rotation.from_matrix(matrices.reshape(-1, 3, 3))
    return turns.as_quat(canonical=True, scalar_first=True).reshape(*matrices.shape[:-2], 4)


def from_scale_rotation(scales: ArrayLike, wxyz: ArrayLike) -> Doubles:
    """R diag(s²) Rᵀ."""
    return _compose(np.square(scales, dtype=np.float64), rotation_matrices(wxyz))


def to_scale_rotation(covariances: ArrayLike) -> tuple[Doubles, Doubles]:
    """Scales (..., 3), largest first, and unit quaternions (..., 4) that give `covariances`."""
    variances, axes = eigen(covariances)
    return np.sqrt(variances), quaternions(axes)


def transform(covariances: ArrayLike, gradients: ArrayLike) -> Doubles:
    """J Σ Jᵀ, for one gradient J (3, 3) or one each."""
    matrices = np.asarray(gradients, np.float64)
    return matrices @ np.asarray(covariances, np.float64) @ matrices.mT


def eigen(covariances: ArrayLike) -> tuple[Doubles, Doubles]:
    """Eigenvalues (..., 3), largest first and never negative, and a rotation of their axes.

    The axes are the columns. They stay orthonormal where eigenvalues repeat, as for a disc.
    """
    values, vectors = np.linalg.eigh(np.asarray(covariances, np.float64))
    longest, middle = vectors[..., 2], vectors[..., 1]
    axes = np.stack([longest, middle, np.cross(longest, middle)], axis=-1)
    return np.maximum(values[..., ::-1], 0), axes


def power(covariances: ArrayLike, exponent: float) -> Doubles:
    """Σ to a real power. A negative one needs Σ to have full rank."""
    values, axes = eigen(covariances)
    return _compose(values**exponent, axes)


def sqrt(covariances: ArrayLike) -> Doubles:
    """The symmetric square root."""
    return power(covariances, 0.5)


def log(covariances: ArrayLike) -> Doubles:
    """The matrix logarithm. An eigenvalue of zero counts as the least positive number."""
    values, axes = eigen(covariances)
    return _compose(np.log(np.maximum(values, np.finfo(np.float64).tiny)), axes)


def _compose(values: Doubles, axes: Doubles) -> Doubles:
    return (axes * values[..., None, :]) @ axes.mT
