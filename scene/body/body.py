"""One soft body, in the frame of `Splats.positions`."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...physics import PRESETS, STEP
from ...splats import UNBOUND, Binding, JellysplatError, Pose, Splats
from ...splats.arrays import Doubles, Floats, Indices, Ints, Mask
from ..view.orbit import vector
from .anatomy import DEFAULT_RESOLUTION, Anatomy
from .facing import compile_facing
from .motion import DEFAULT_STIFFNESS, GRAVITY, Motion, compile_solver
from .pins import Pins
from .placing import placed
from .touch import Grab, touch
from .transfer import transferred

STIFFNESS_RANGE = (10.0, 500.0)
DAMPING_RANGE = (0.5, 0.99)

_DEFAULT_PRESET = "jelly"
_BOX_DAMPING = 0.92

_FINGER = 0.15
"""The radius of a touch, in body lengths."""


class Body:
    """An anatomy in motion. Solvers see it one metre long, so a capture's units do not matter."""

    def __init__(self, anatomy: Anatomy) -> None:
        self.anatomy = anatomy
        self.kind, self.resolution, self.members = anatomy.kind, anatomy.resolution, anatomy.members
        self.up, self.size, self.cage = anatomy.up, anatomy.size, anatomy.cage
        self._stiffness = DEFAULT_STIFFNESS
        self._preset = _DEFAULT_PRESET
        self._damping = _BOX_DAMPING if anatomy.kind == "box" else _preset_damping(self._preset)
        self.reset()

    @classmethod
    def build(
        cls,
        splats: Splats,
        members: ArrayLike,
        up: ArrayLike,
        *,
        kind: str = "fitted",
        resolution: int = DEFAULT_RESOLUTION,
    ) -> "Body":
        """Cage the splats whose indices (or mask) are `members`. Any thread may do this."""
        return cls(Anatomy.build(splats, members, up, kind, resolution))._prepared()

    @property
    def preset(self) -> str:
        """A name in `PRESETS`. Setting it also sets `damping`."""
        return self._preset

    @preset.setter
    def preset(self, name: str) -> None:
        if name not in PRESETS:
            raise JellysplatError(f"the materials are {', '.join(PRESETS)}; not {name!r}")
        self._preset, self.damping = name, _preset_damping(name)

    @property
    def stiffness(self) -> float:
        """The springs' N/m; an elastic body has its preset's modulus at 180."""
        return self._stiffness

    @stiffness.setter
    def stiffness(self, value: float) -> None:
        self._stiffness = _within("stiffness", value, STIFFNESS_RANGE)
        self._motion.wake()

    @property
    def damping(self) -> float:
        """The share of its speed that a wobble keeps over a step."""
        return self._damping

    @damping.setter
    def damping(self, value: float) -> None:
        self._damping = _within("damping", value, DAMPING_RANGE)
        self._motion.wake()

    @property
    def edges(self) -> Ints:
        return self.anatomy.edges

    @property
    def handles(self) -> Indices:
        return self.anatomy.handles

    @property
    def pinned(self) -> Mask:
        return self._pins.mask

    @property
    def pin_markers(self) -> Indices:
        """One vertex for each of the user's pins."""
        return self._pins.markers

    @property
    def asleep(self) -> bool:
        return self._motion.asleep

    @property
    def at_rest(self) -> bool:
        return np.array_equal(self._motion.solver.positions, self._motion.rest)

    @property
    def dropped(self) -> bool:
        return self._motion.floor is not None

    @property
    def grabbed(self) -> bool:
        return self._grab is not None

    @property
    def hand(self) -> Doubles | None:
        return None if self._grab is None else self._grab.point * self.size

    def step(self) -> None:
        """Advance by `STEP`."""
        if self.asleep:
            return
        hand = None if self._grab is None else self._grab.advance()
        self._motion.step(self._preset, self._stiffness, self._damping, self.pinned, hand)
        self._publish()

    def reset(self) -> None:
        """Back to the rest shape, with the base pinned and no gravity."""
        self._motion = Motion(self.anatomy)
        self._pins = Pins.of_base(self.anatomy.base)
        self._grab: Grab | None = None
        self._publish()

    def drop(self, floor: float | None = None, toss: float = 0.3) -> None:
        """Unpin the body and let it fall, after a hop of `toss` times its size.

        `floor` is a height along `up`. It is never above where the body stood.
        """
        base = float((self.cage.vertices @ self.up).min())
        self._motion.drop(base if floor is None else min(base, _finite("floor", floor)))
        self.unpin_all()
        self.push(self.up * self.size * math.sqrt(2 * GRAVITY * _within("toss", toss, (0, 10))))

    def jiggle(self, strength: float = 1) -> None:
        self._motion.kick(self._motion.jiggle_velocities() * _finite("strength", strength))

    def push(
        self, velocity: ArrayLike, point: ArrayLike | None = None, radius: float | None = None
    ) -> None:
        """Add `velocity` to the whole body, or softly round `point`."""
        falloff = np.ones(len(self.positions)) if point is None else self._touch(point, radius)
        self._motion.kick(np.outer(falloff, self._standard(velocity)))

    def grab(self, point: ArrayLike, radius: float | None = None) -> None:
        """Take hold of the surface at `point`, in the current pose."""
        self._take(self._touch(point, radius), self._standard(point))

    def grab_handle(self, vertex: int) -> None:
        if not 0 <= vertex < len(self.positions):
            raise JellysplatError(f"the cage has no vertex {vertex}")
        if self.kind == "box":
            falloff = (np.arange(len(self.positions)) == vertex).astype(np.float64)
        else:
            falloff = self._touch(self.positions[vertex], None)
        self._take(falloff, self._motion.solver.positions[vertex])

    def move_hand(self, point: ArrayLike) -> None:
        if self._grab is not None:
            point = self._standard(point)
            if point.data != self._grab.point.data:
                self._grab.point = point
                self._motion.wake()

    def release(self) -> None:
        """Let go, keeping the hand's speed."""
        if self._grab is not None:
            self._motion.solver.velocities = self._grab.thrown(self._motion.solver.velocities)
            self._grab = None
            self._motion.wake()

    def hold(self) -> None:
        """Let go, leaving what was held pinned where it is."""
        if self._grab is not None:
            self._set_pins(self._pins.with_pin(self._grab.falloff))
            self._grab = None

    def pin(self, point: ArrayLike, radius: float | None = None) -> None:
        falloff = self._touch(point, radius)
        if self._grab is not None and self._grab.falloff @ falloff > 0:
            self._grab = None
        self._set_pins(self._pins.with_pin(falloff))

    def unpin(self, point: ArrayLike, radius: float | None = None) -> bool:
        """Remove the user's pin nearest to `point`, or else free the base there.

        False if nothing pinned was within `radius`.
        """
        distances = np.linalg.norm(self._motion.solver.positions - self._standard(point), axis=1)
        near = self.pinned & (distances <= self._reach(radius))
        if (users := near & self._pins.by_user).any():
            self._set_pins(self._pins.without_user_pins(distances == distances[users].min()))
        else:
            self._set_pins(self._pins.without(near))
        return bool(near.any())

    def unpin_all(self) -> None:
        self._set_pins(self._pins.without(self.pinned))

    def take_material(self, other: "Body") -> None:
        self.preset = other.preset
        self.stiffness, self.damping = other.stiffness, other.damping

    def take_pose(self, other: "Body") -> None:
        """Stand as `other` does, with its pins and its floor. It must hold all of these splats."""
        moves, self._pins = transferred(other.anatomy, self.anatomy, other.positions, other._pins)
        if other._motion.floor is not None:
            self._motion.drop(other._motion.floor)
        self._motion.solver.positions = self._motion.rest + moves / self.size
        self._motion.wake()
        self._publish()

    def snapshot(self) -> dict[str, np.ndarray]:
        """Everything but the hand, as plain arrays that must not be written to."""
        return self.anatomy.to_arrays() | {
            "preset": np.array(self._preset),
            "stiffness": np.array(self._stiffness),
            "damping": np.array(self._damping),
            "pins": self._pins.codes,
            "floor": np.array([] if self._motion.floor is None else [self._motion.floor]),
            "positions": self._motion.solver.positions,
            "velocities": self._motion.solver.velocities,
            "asleep": np.array(self.asleep and not self.grabbed),
        }

    @classmethod
    def restore(cls, snapshot: Mapping[str, np.ndarray], anatomy: Anatomy | None = None) -> "Body":
        """`anatomy` is the one that the snapshot was taken with, if it is still at hand."""
        try:
            body = cls(anatomy or Anatomy.from_arrays(snapshot))
            body._restore_state(snapshot)
        except KeyError as missing:
            raise JellysplatError(f"a saved body lacks its {missing}") from None
        except (TypeError, ValueError) as error:
            raise JellysplatError(f"a saved body is damaged: {error}") from None
        return body._prepared()

    def _restore_state(self, snapshot: Mapping[str, np.ndarray]) -> None:
        self.preset = str(snapshot["preset"])
        self.stiffness, self.damping = float(snapshot["stiffness"]), float(snapshot["damping"])
        count = len(self.positions)
        self._pins = Pins(np.asarray(snapshot["pins"], np.int64).reshape(count))
        motion = np.array([snapshot["positions"], snapshot["velocities"]], np.float64)
        if not np.isfinite(motion).all():
            raise ValueError("its motion is not finite")
        if snapshot["floor"].size:
            self._motion.drop(_finite("floor", snapshot["floor"].item()))
        self._motion.solver.positions, self._motion.solver.velocities = motion.reshape(2, count, 3)
        self._motion.wake()
        self._motion.asleep = bool(snapshot["asleep"])
        self._publish()

    def _prepared(self) -> "Body":
        """With the slow first uses done, on the thread that made it."""
        compile_solver()
        compile_facing()
        self.cage.pose(self.positions)
        _ = self.handles
        return self

    def _publish(self) -> None:
        solved = self.cage.checked(self._motion.solver.positions)
        self.positions: Floats = placed(solved, self._motion.rest, self.cage.vertices, self.size)
        """(v, 3); a new array after each change."""

    def _standard(self, values: ArrayLike) -> Doubles:
        return np.array(vector(values, "a point or a velocity")) / self.size

    def _reach(self, radius: float | None) -> float:
        return _FINGER if radius is None else _finite("radius", radius) / self.size

    def _touch(self, point: ArrayLike, radius: float | None) -> Doubles:
        positions = self._motion.solver.positions
        return touch(self.anatomy, positions, self._standard(point), self._reach(radius))

    def _take(self, falloff: Doubles, point: Doubles) -> None:
        self._set_pins(self._pins.without_user_pins(falloff > 0.5))
        self._grab = Grab(falloff * ~self.pinned, self._motion.solver, point)

    def _set_pins(self, pins: Pins) -> None:
        self._pins = pins
        self._motion.wake()


def joint_binding(bodies: Sequence[Body], splat_count: int) -> Binding:
    """The binding of a whole scene. A splat in several bodies follows the last."""
    tet_of_splat = np.full(splat_count, UNBOUND, np.int32)
    weights = np.zeros((splat_count, 4), np.float32)
    tets, tet_count, vertex_count = [np.empty((0, 4), np.int32)], 0, 0
    for body in bodies:
        if body.members.max(initial=-1) >= splat_count:
            raise JellysplatError("a body names a splat that the scene does not have")
        tet_of_splat[body.members] = body.anatomy.binding.tet_of_splat + tet_count
        weights[body.members] = body.anatomy.binding.weights
        tets.append(body.cage.tets + vertex_count)
        tet_count += len(body.cage.tets)
        vertex_count += len(body.cage.vertices)
    return Binding(np.concatenate(tets), tet_of_splat, weights, vertex_count)


def joint_pose(bodies: Sequence[Body], positions: Sequence[ArrayLike]) -> Pose:
    """The pose that goes with `joint_binding`, with each body's vertices at its `positions`."""
    poses = [body.cage.pose(at) for body, at in zip(bodies, positions, strict=True)]
    if len(poses) == 1:
        return poses[0]
    return Pose(
        np.concatenate([np.empty((0, 3), np.float32), *(pose.vertices for pose in poses)]),
        np.concatenate([np.empty((0, 3, 4), np.float32), *(pose.maps for pose in poses)]),
    )


def _preset_damping(name: str) -> float:
    return round(math.exp(-PRESETS[name].damping * STEP), 3)


def _within(name: str, value: float, limits: tuple[float, float]) -> float:
    # A slider's float32 may miss a limit by a rounding step.
    if not limits[0] - 1e-6 <= value <= limits[1] + 1e-6:
        raise JellysplatError(f"{name} runs from {limits[0]:g} to {limits[1]:g}, not {value:g}")
    return min(max(float(value), limits[0]), limits[1])


def _finite(name: str, value: float) -> float:
    if not math.isfinite(value):
        raise JellysplatError(f"{name} must be a finite number")
    return float(value)
