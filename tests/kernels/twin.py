"""The picture in slow, plain float64 NumPy, and scenes to try it on."""

import numpy as np
from jellysplat.physics import Cage
from jellysplat.splats import Binding, Camera, Splats
from scipy.spatial.transform import Rotation
from scipy.special import sph_harm_y

CORNERS = np.array([[-9, -9, -9], [40, -9, -9], [-9, 40, -9], [-9, -9, 40]], float)


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-9))


def front_camera(width=96, height=64, focal=80):
    """At the origin, looking along +z."""
    return Camera(np.zeros(3), np.eye(3), focal, focal, width, height)


def balls(positions, colours, opacities=1.0, radii=0.1, **fields):
    positions = np.array(positions, float).reshape(-1, 3)
    count = len(positions)
    sh = (np.broadcast_to(colours, (count, 3)) - 0.5) * 2 * np.sqrt(np.pi)
    scales = np.broadcast_to(np.reshape(radii, (-1, 1)), (count, 3))
    wxyz = np.tile([1, 0, 0, 0], (count, 1))
    return Splats(positions, scales, wxyz, np.broadcast_to(opacities, count), sh[:, None], **fields)


def cloud(count=300, degree=3, seed=0, **fields):
    rng = np.random.default_rng(seed)
    sh = rng.normal(0, 0.25, (count, (degree + 1) ** 2, 3))
    sh[:, 0] = rng.normal(0, 1, (count, 3))
    return Splats(
        rng.normal(0, 0.8, (count, 3)),
        np.exp(rng.uniform(-5, -1, (count, 3))),
        Rotation.random(count, seed).as_quat(scalar_first=True),
        rng.uniform(0, 1.2, count).clip(0, 1),
        sh,
        **fields,
    )


def affine_rig(splats, matrix, bound=True):
    """One tetrahedron round the whole scene, and its pose under `matrix`."""
    points = np.c_[splats.positions, np.ones(len(splats))]
    weights = points @ np.linalg.inv(np.c_[CORNERS, np.ones(4)])
    tet_of_splat = np.where(np.broadcast_to(bound, len(splats)), 0, -1)
    binding = Binding(np.array([[0, 1, 2, 3]]), tet_of_splat, weights, 4)
    return binding, Cage(CORNERS, binding.tets).pose(CORNERS @ matrix.T)


def harmonics(direction, degree):
    """From SciPy's complex ones, so that no constant is shared with the code under test."""
    polar, azimuth = np.arccos(direction[2]), np.arctan2(direction[1], direction[0])
    values = []
    for band in range(degree + 1):
        for order in range(-band, band + 1):
            value = sph_harm_y(band, abs(order), polar, azimuth) * (np.sqrt(2) if order else 1)
            values.append(value.imag if order < 0 else value.real)
    return np.array(values)


def nearest_rotation(matrix):
    left, _, right = np.linalg.svd(matrix)
    return left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right


def picture(splats, camera, matrix=None, background=(0, 0, 0)):
    matrix = np.eye(3) if matrix is None else matrix
    centres = splats.positions.astype(float) @ matrix.T
    axes = matrix @ Rotation.from_quat(splats.wxyz, scalar_first=True).as_matrix()
    axes = axes * splats.scales[:, None]
    volume = np.clip(np.linalg.det(matrix), 0.6, 1.8)
    opacities = 1 - (1 - splats.opacities.astype(float)) ** (1 / volume)
    offsets = centres - (camera.position - splats.origin)
    seen = offsets @ camera.rotation
    size, focal = np.array([camera.width, camera.height]), np.array([camera.fx, camera.fy])
    pixels = np.stack(np.meshgrid(*(np.arange(side) + 0.5 for side in size)), axis=-1)
    colours, light = np.zeros((*size[::-1], 3)), np.ones(size[::-1])
    for index in np.argsort(seen[:, 2], kind="stable"):
        slope, depth = seen[index, :2] / seen[index, 2], seen[index, 2]
        if depth < 0.01:
            continue
        lean = np.clip(slope, -0.65 * size / focal, 0.65 * size / focal)
        jacobian = focal[:, None] / depth * np.c_[np.eye(2), -lean]
        factor = jacobian @ camera.rotation.T @ axes[index]
        covariance = factor @ factor.T + 0.3 * np.eye(2)
        opacity = opacities[index]
        if splats.antialiased:
            opacity *= np.sqrt(abs(np.linalg.det(factor @ factor.T)) / np.linalg.det(covariance))
        gaps = pixels - (slope * focal + size / 2)
        distances = (gaps @ np.linalg.inv(covariance) * gaps).sum(axis=-1)
        alpha = np.minimum(0.99, opacity * np.exp(-distances / 2))
        alpha[alpha < 1 / 255] = 0
        direction = offsets[index] @ nearest_rotation(matrix) / np.linalg.norm(offsets[index])
        colour = np.maximum(0, 0.5 + harmonics(direction, splats.sh_degree) @ splats.sh[index])
        colours += (light * alpha)[..., None] * colour
        light *= 1 - alpha
    return np.round(255 * (colours + light[..., None] * background).clip(0, 1))
