"""`jellysplat bench`: how long a frame takes, still and with every splat moving."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..kernels import Renderer, create_renderer
from ..physics import Cage
from ..scene import Scene
from ..scene.body import Body, joint_binding
from ..splats import Camera, Pose
from .doctor import hardware

MAX_TWIST_DEGREES = 3
_POSES = 12
_GPU_WARM_UP_SECONDS = 0.5
_PERCENTILES = (50, 95, 99)

Timing = dict[str, Any]
"""Milliseconds: "p50", "p95" and "p99" of a frame, and "stages"."""


def bench(
    scene: Scene, cameras: Sequence[Camera], backend: str, *, frames: int, as_json: bool
) -> None:
    report = measure(scene, cameras, backend, frames=frames)
    print(json.dumps(report, indent=2) if as_json else _table(report))


def measure(
    scene: Scene, cameras: Sequence[Camera], backend: str, *, frames: int
) -> dict[str, Any]:
    splats, kind = scene.splats, scene.wish.cage if scene.wish else "fitted"
    with finishing_renderer(scene, backend) as (renderer, finish):
        body = Body.build(splats, np.arange(len(splats)), scene.up, kind=kind)
        renderer.set_binding(joint_binding([body], len(splats)))
        poses = twists(body.cage, scene.up)
        return {
            "backend": renderer.backend,
            "hardware": hardware(getattr(renderer, "context", None)),
            "splats": len(splats),
            "tetrahedra": len(body.cage.tets),
            "size": [cameras[0].width, cameras[0].height],
            "cameras": len(cameras),
            "frames": frames,
            "still": time_frames(renderer, finish, cameras, [None], frames),
            "moving": time_frames(renderer, finish, cameras, poses, frames),
            "solver_step": _time_solver(body, frames),
        }


Finish = Callable[[Camera, Pose | None], object]


@contextmanager
def finishing_renderer(scene: Scene, backend: str) -> Iterator[tuple[Renderer, Finish]]:
    """A renderer, and a call that returns when a frame's pixels are done, with no read-back."""
    with create_renderer(scene.splats, backend) as renderer:
        scene.moment.look.unselected().apply(renderer)
        if renderer.backend == "cpu":
            yield renderer, renderer.render
            return
        on_gl: Any = renderer

        def finish(camera: Camera, pose: Pose | None) -> None:
            renderer.draw(renderer.prepare(camera, pose))
            on_gl.context.finish()

        with on_gl.current():
            yield renderer, finish


def twists(cage: Cage, up: ArrayLike) -> list[Pose]:
    """Poses that turn the cage about `up`, by an angle that grows with height."""
    up = np.asarray(up, np.float64)
    arms = cage.vertices - np.median(cage.vertices, axis=0)
    heights = arms @ up
    level = arms - np.outer(heights, up)
    shares = (heights - heights.min()) / np.ptp(heights)
    poses = []
    for degrees in np.linspace(-MAX_TWIST_DEGREES, MAX_TWIST_DEGREES, _POSES):
        angles = np.radians(degrees) * shares[:, None]
        turned = level * np.cos(angles) + np.cross(up, level) * np.sin(angles)
        poses.append(cage.pose(cage.vertices + turned - level))
    return poses


def time_frames(
    renderer: Renderer,
    finish: Finish,
    cameras: Sequence[Camera],
    poses: Sequence[Pose | None],
    frames: int,
) -> Timing:
    """Each figure is the mean over the cameras. Stages are timed apart, as timing them costs."""
    percentiles, stages = [], []
    # A GPU takes a while to leave its idle clocks.
    finish(cameras[0], poses[0])
    warm_at = time.perf_counter() + (0 if renderer.backend == "cpu" else _GPU_WARM_UP_SECONDS)
    while time.perf_counter() < warm_at:
        finish(cameras[0], poses[0])
    for camera in cameras:
        times = wall_times(lambda at, camera=camera: finish(camera, poses[at % len(poses)]), frames)
        percentiles.append(np.percentile(times, _PERCENTILES))
        samples = []
        renderer.stage_times()
        for at in range(min(frames, 5)):
            finish(camera, poses[at % len(poses)])
            samples.append(list(renderer.stage_times().values()))
        stages.append(np.median(samples, axis=0))
    names = [f"p{percentile}" for percentile in _PERCENTILES]
    timing: Timing = dict(zip(names, np.mean(percentiles, axis=0).tolist(), strict=True))
    timing["stages"] = dict(
        zip(renderer.stage_times(), np.mean(stages, axis=0).tolist(), strict=True)
    )
    return timing


def wall_times(work: Callable[[int], object], count: int, *, warm_up: int = 3) -> list[float]:
    """Milliseconds of `work(index)`, after a warm-up."""
    times = []
    for index in range(warm_up + count):
        started = time.perf_counter()
        work(index)
        times.append(1e3 * (time.perf_counter() - started))
    return times[warm_up:]


def _time_solver(body: Body, steps: int) -> float:
    """A step, and the pose that the renderer is given for it."""

    def step(index: int) -> None:
        if index % 20 == 0:
            body.jiggle()
        body.step()
        body.cage.pose(body.positions)

    return float(np.median(wall_times(step, steps)))


def _table(report: dict[str, Any]) -> str:
    width, height = report["size"]
    columns = [f"p{percentile}" for percentile in _PERCENTILES]
    lines = [
        f"{report['backend']} on {report['hardware']}",
        f"{report['splats']:,} splats at {width}x{height}, {report['cameras']} cameras, "
        f"{report['frames']} frames each",
        "",
        "ms    " + "".join(f"{name:>9}" for name in (*columns, *report["still"]["stages"])),
    ]
    for name in ("still", "moving"):
        values = [*(report[name][column] for column in columns), *report[name]["stages"].values()]
        lines.append(f"{name:6}" + "".join(f"{value:9.3f}" for value in values))
    solver = f"{report['tetrahedra']:,} tetrahedra: {report['solver_step']:.3f} ms a solver step"
    return "\n".join([*lines, "", solver])
