"""Linear finite elements from the textbook, sharing no code with the solver."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

# Voigt strain rows, as (displacement component, derivative) pairs.
STRAINS = [[(0, 0)], [(1, 1)], [(2, 2)], [(0, 1), (1, 0)], [(1, 2), (2, 1)], [(0, 2), (2, 0)]]


def matrices(vertices, tets, young, poisson, density):
    """Stiffness and consistent mass."""
    homogeneous = np.concatenate([np.ones((len(tets), 4, 1)), vertices[tets]], axis=2)
    volumes = np.abs(np.linalg.det(homogeneous))[:, None, None] / 6
    derivatives = np.linalg.inv(homogeneous)[:, 1:]
    b = np.zeros((len(tets), 6, 12))
    for row, pairs in enumerate(STRAINS):
        for component, derivative in pairs:
            b[:, row, component::3] = derivatives[:, derivative]
    d = np.diag([1 - 2 * poisson] * 3 + [0.5 - poisson] * 3)
    d[:3, :3] += poisson
    d *= young / ((1 + poisson) * (1 - 2 * poisson))
    dofs = (3 * tets[:, :, None] + np.arange(3)).reshape(-1, 12)
    places = dofs.repeat(12, axis=1).ravel(), np.tile(dofs, 12).ravel()
    stiffness = volumes * (b.swapaxes(1, 2) @ d @ b)
    mass = volumes * density / 20 * np.kron(1 + np.eye(4), np.eye(3))
    return [sparse.csc_array((blocks.ravel(), places)) for blocks in (stiffness, mass)]


def sag_and_frequency(vertices, tets, pinned, gravity, young, poisson, density):
    """Static displacements (v, 3), and the lowest natural frequency in Hz."""
    stiffness, mass = matrices(vertices, tets, young, poisson, density)
    free = np.repeat(~pinned, 3)
    load = mass @ np.tile(gravity, len(vertices))
    stiffness, mass = stiffness[free][:, free], mass[free][:, free]
    solve = splu(stiffness, "MMD_AT_PLUS_A", options={"SymmetricMode": True}).solve
    displacements = np.zeros(vertices.size)
    displacements[free] = solve(load[free])
    inverse = LinearOperator(stiffness.shape, solve)
    lowest = eigsh(stiffness, 1, mass, sigma=0, OPinv=inverse)[0][0]
    return displacements.reshape(-1, 3), np.sqrt(lowest) / (2 * np.pi)
