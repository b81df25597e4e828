"""Finds an object without the surface that it stands on."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ...splats import Splats
from ...splats.arrays import Doubles, Mask
from ..view.framing import Sphere, distances, spread_sample
from .cuts import Cut, cut_out, narrowed_to_mound, splats_of
from .ground import UPRIGHT, Survey, closer_look, survey
from .planes import ROUGHEST, Plane, Slab, find_planes, settle
from .voxels import Voxels, most_crowded, voxelise

# In voxels:
_FEWEST_VOXELS = 64
_SMALLEST_LOAD = 30
_SMALLEST_MOUND = 200

_FIRST_WINDOW_SPLATS = 2000
_SPRAWL = 2.5
"""A thing whose radius is more than this many times its height may be a row of things."""
_PATIENCE = 4
"""How far the window grows round a mound, in case its thicket turns out to be one object."""


def find_subject(splats: Splats, up: ArrayLike, *, hidden: Mask | None = None) -> Mask:
    """The splats of the scene's main object. Empty only if no splat is shown."""
    shown = np.ones(len(splats), bool) if hidden is None else ~hidden
    scene = survey(splats, up, hidden)
    if len(scene.voxels.points) < _FEWEST_VOXELS:
        return shown
    cut = _search(scene, _centre_of_attention(closer_look(scene)))
    subject = shown & splats_of(splats, cut) if cut else shown
    return subject if subject.any() else shown


def object_at(splats: Splats, splat: int, up: ArrayLike, *, hidden: Mask | None = None) -> Mask:
    """The splats of the object that `splat` (from `pick`) belongs to; on the ground, the ground."""
    shown = np.ones(len(splats), bool) if hidden is None else ~hidden
    scene = survey(splats, up, hidden)
    if len(scene.voxels.points) < _FEWEST_VOXELS:
        return shown
    if cut := _search(scene, splats.positions[splat].astype(np.float64)):
        shown &= splats_of(splats, cut)
    elif (scene := closer_look(scene)).ground:
        ground, thickness = scene.ground
        shown &= ground.heights(splats.positions) <= thickness + scene.voxels.size / 2
    return shown


def _centre_of_attention(scene: Survey) -> Doubles:
    """Where the capture spent most of its splats, away from flat surfaces."""
    voxels = scene.voxels
    weights = voxels.counts - np.float64(0.999)  # A voxel with one splat is likely a floater.
    for plane in scene.planes:
        weights[np.abs(plane.heights(voxels.points)) < 2 * voxels.size] *= 0.02
    if scene.ground:
        ground, thickness = scene.ground
        weights[ground.heights(voxels.points) < thickness + voxels.size / 2] *= 1e-4
    return most_crowded(voxels, weights)


def _search(scene: Survey, seed: Doubles) -> Cut | None:
    """Doubles a window round the seed until it holds a whole object that stands on something."""
    radius, largest = _radii(scene, seed)
    mound = clipped = None
    while radius < 0.7 * largest:
        cut = _standing(voxelise(scene.positions, Sphere(seed, radius)), scene, seed)
        if cut and cut.enclosed:
            return _sharpened(cut, scene, seed)
        if cut and not mound:
            part = narrowed_to_mound(cut, seed)
            if not part.enclosed:
                clipped = part
            elif len(part.points) >= _SMALLEST_MOUND:
                mound = part
        if mound and radius >= _PATIENCE * mound.voxels.window.radius:
            return mound
        radius *= 2
    voxels = voxelise(scene.positions, Sphere(seed, largest))
    cut = _standing(voxels, scene, seed) or _on_ground(voxels, scene, seed)
    if (mound or clipped) and not (cut and cut.enclosed):
        return mound or clipped
    return cut and _sharpened(cut, scene, seed)


def _radii(scene: Survey, seed: Doubles) -> tuple[float, float]:
    """Of the first window, which holds a few thousand splats, and of one that holds the scene."""
    sample = scene.positions[spread_sample(len(scene.positions), 50_000)]
    share = min(_FIRST_WINDOW_SPLATS / len(scene.positions), 0.5)
    largest = float(distances(seed, scene.voxels.window.centre)) + scene.voxels.window.radius
    first = max(float(np.quantile(distances(sample, seed), share)), largest / 512)
    return max(first, _size_at_a_glance(scene, seed)), largest


def _size_at_a_glance(scene: Survey, seed: Doubles) -> float:
    """How far the object reaches from the seed if the survey shows it standing alone, else zero."""
    cut = _on_ground(scene.voxels, scene, seed)
    if not (cut and cut.enclosed) or cut.bounds.radius > _SPRAWL * np.ptp(cut.points @ scene.up):
        return 0
    return 1.1 * float(distances(cut.points, seed).max()) + 3 * scene.voxels.size


def _on_ground(voxels: Voxels, scene: Survey, seed: Doubles) -> Cut | None:
    return cut_out(voxels, [scene.ground.refined(voxels)] if scene.ground else [], seed)


def _standing(voxels: Voxels, scene: Survey, seed: Doubles) -> Cut | None:
    """The object at the seed, cut from the nearest plane under it that really carries it."""
    planes = find_planes(voxels, scene.up)
    walls = [plane for plane in planes if plane.normal @ scene.up <= UPRIGHT]
    for floor, is_ground in _floors(planes, voxels, scene, seed):
        cut = cut_out(voxels, [floor], seed)
        if cut is None or not len(cut.feet):
            continue
        cut = _off_walls(cut, walls, seed) or cut
        if is_ground or not cut.enclosed or _is_carried(cut):
            return cut
    return None


def _floors(
    planes: list[Plane], voxels: Voxels, scene: Survey, seed: Doubles
) -> Iterator[tuple[Slab, bool]]:
    """What the seed might stand on, from the top down, and whether it is the scene's ground."""
    ground = scene.ground
    under = [
        plane for plane in planes if plane.normal @ scene.up > UPRIGHT and plane.heights(seed) > 0
    ]
    for plane in sorted(under, key=lambda plane: float(plane.heights(seed))):
        if ground and plane.matches(ground.plane, voxels.size):
            ground = ground._replace(plane=plane) if ground.thickness > voxels.size else ground
            break
        if _could_be_floor(slab := settle(plane, voxels), voxels):
            yield slab, False
    if ground and ground.plane.heights(seed) < voxels.window.radius:
        slab = ground.refined(voxels)
        # The survey of a landscape is too coarse to say where the ground is in a small window.
        if slab.thickness < ROUGHEST * voxels.size or ground.thickness < 4 * voxels.size:
            yield slab, True


def _could_be_floor(slab: Slab, voxels: Voxels) -> bool:
    """A rough layer is a lawn only if it is broad and nothing is under it; else it is foliage."""
    heights = slab.plane.heights(voxels.points) / voxels.size
    area, under = np.count_nonzero(np.abs(heights) < 1), np.count_nonzero(heights < -3)
    broad = area > (voxels.window.radius / voxels.size) ** 2 / 2
    return slab.thickness < ROUGHEST * voxels.size or bool(broad and under < 0.3 * area)


def _is_carried(cut: Cut) -> bool:
    """A shoulder is flat too, but it is small beside a head and does not reach all round it."""
    plane, thickness = cut.supports[0]
    area, feet = len(cut.points), cut.feet
    only_a_bump = thickness >= ROUGHEST * cut.voxels.size and len(feet) > 0.7 * area
    large = np.count_nonzero(plane.holds(cut.voxels)) > area >= _SMALLEST_LOAD
    if only_a_bump or not large:
        return False
    return plane.surrounds(cut.voxels, feet) and plane.borders(cut.voxels, feet)


def _off_walls(cut: Cut, walls: list[Plane], seed: Doubles) -> Cut | None:
    """The object without the walls that it touches, if they are larger and taller than it."""
    voxels = cut.voxels
    faces = [(wall, wall.holds(voxels) & cut.members) for wall in walls]
    faces = [(wall, face) for wall, face in faces if face.sum() > 0.2 * cut.members.sum()]
    slabs = [
        settle(wall if wall.heights(seed) > 0 else wall.flipped(), voxels) for wall, _ in faces
    ]
    freed = cut_out(voxels, cut.supports + slabs, seed) if faces else None
    if not (freed and freed.enclosed and len(freed.feet)):
        return None
    heights = cut.supports[0].plane.heights(voxels.points)
    top = heights[freed.members].max() + 2 * voxels.size
    dwarfed = (face.sum() > freed.members.sum() and heights[face].max() > top for _, face in faces)
    return freed if all(dwarfed) else None


def _sharpened(cut: Cut, scene: Survey, seed: Doubles) -> Cut:
    """The same cut in a window that fits the object, where voxels are finest."""
    centre, radius = cut.bounds
    voxels = voxelise(scene.positions, Sphere(centre, 1.15 * radius + 3 * cut.voxels.size))
    supports = [support.refined(voxels) for support in cut.supports]
    return cut_out(voxels, supports, seed, fitted=True) or cut
