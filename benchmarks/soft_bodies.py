"""Times the elastic solver beside MuJoCo, each preset on the default cage, and fitting.

    uv run --with mujoco benchmarks/soft_bodies.py [CAPTURE...] [--quick]

Without captures it uses the built-in toy. Everything runs on one core.
"""

import argparse
import importlib.util
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from jellysplat.physics import PRESETS, STEP, ElasticSolver, Material, block_cage
from jellysplat.scene.body import Body
from jellysplat.scene.subject import find_subject
from jellysplat.scene.toy import toy_scene
from jellysplat.splats import Splats, load

CUBE = Material(young=250e3, poisson=0.3, density=1000)
GRAVITY = 9.81 * np.array([np.sin(np.pi / 6), 0, -np.cos(np.pi / 6)])
RIGHT_SWAY = (0.11, 0.135)
UP = (0, -1, 0)


class MujocoCube:
    """MuJoCo's explicit flex on the same mesh, behind the names of `ElasticSolver`."""

    def __init__(self, cells: int, substeps: int) -> None:
        import mujoco

        def text(array: np.ndarray) -> str:
            return " ".join(map(str, np.ravel(array)))

        mujoco.set_mju_user_warning(lambda _: None)  # Or each blow-up is logged to a file.
        self.mujoco, self.substeps = mujoco, substeps
        self.cage = cage = block_cage((cells,) * 3, 1)
        self.model = mujoco.MjModel.from_xml_string(f"""
            <mujoco>
              <option timestep="{STEP / substeps}" gravity="{text(GRAVITY)}">
                <flag contact="disable" constraint="disable" autoreset="disable"/>
              </option>
              <worldbody>
                <flexcomp name="cube" type="direct" dim="3" mass="{CUBE.density}" radius="0"
                          point="{text(cage.vertices)}" element="{text(cage.tets)}">
                  <elasticity young="{CUBE.young}" poisson="{CUBE.poisson}"/>
                  <contact contype="0" conaffinity="0" selfcollide="none"/>
                  <pin id="{text(np.flatnonzero(cage.vertices[:, 2] == 0))}"/>
                </flexcomp>
              </worldbody>
            </mujoco>""")
        self.data = mujoco.MjData(self.model)

    def step(self) -> None:
        self.mujoco.mj_step(self.model, self.data, self.substeps)

    @property
    def positions(self) -> np.ndarray:
        return self.data.flexvert_xpos


def our_cube(cells: int) -> ElasticSolver:
    cage = block_cage((cells,) * 3, 1)
    return ElasticSolver(cage, CUBE, gravity=GRAVITY, pinned=cage.vertices[:, 2] == 0)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


def swing(cube: ElasticSolver | MujocoCube, steps: int) -> tuple[float, float]:
    """The median step in ms, and the peak sway: infinite if the cube blows up."""
    top, times, peak = cube.cage.vertices[:, 2] == 1, [], 0.0
    for _ in range(steps):
        times.append(milliseconds(cube.step))
        moved = cube.positions - cube.cage.vertices
        if not np.abs(moved).max() < 0.5:
            return np.inf, np.inf
        peak = max(peak, moved[top, 0].mean())
    return float(np.median(times)), peak


def best_mujoco(cells: int, steps: int) -> tuple[float, float, int]:
    """With the fewest substeps that give the right sway, or NaN if none do."""
    for substeps in range(cells // 3, 2 * cells):
        cost, sway = swing(MujocoCube(cells, substeps), steps)
        if sway < RIGHT_SWAY[1]:
            return cost, sway, substeps
    return np.nan, np.nan, 0


def time_cubes(sizes: list[int], steps: int) -> None:
    print("The cube: ms a step (substeps, sway in m)")
    for cells in sizes:
        cube = our_cube(cells)
        cost, sway = swing(cube, steps)
        assert RIGHT_SWAY[0] < sway < RIGHT_SWAY[1], f"a sway of {sway:.3f} m is wrong"
        line = f"{len(cube.cage.tets):8,} tets  ours {cost:.3f} ({cube.substeps}, {sway:.3f})"
        if importlib.util.find_spec("mujoco"):
            theirs, sway, substeps = best_mujoco(cells, steps)
            line += f"  MuJoCo {theirs:.3f} ({substeps}, {sway:.3f})  {theirs / cost:.1f} times"
        print(line)


def time_presets(name: str, subject: Splats, steps: int) -> None:
    body = Body.build(subject, np.arange(len(subject)), subject.up or UP)
    print(f"{name}, {len(body.cage.tets):,} tets: ms a step, swinging / pulled half its length")
    for preset in PRESETS:
        body.reset()
        body.preset = preset
        body.grab_handle(int(body.handles[body.positions[body.handles].dot(body.up).argmax()]))
        start, pulled = body.hand, []
        for step in range(steps):
            body.move_hand(start + np.roll(body.up, 1) * body.size * min(0.5, step / steps))
            pulled.append(milliseconds(body.step))
        body.release()
        swinging = [milliseconds(body.step) for _ in range(steps) if not body.asleep]
        print(f"  {preset:8}{np.median(swinging):.2f} / {np.median(pulled[steps // 2 :]):.2f}")
    pose = np.median([milliseconds(lambda: body.cage.pose(body.positions)) for _ in range(steps)])
    print(f"  {'its pose':8} {pose:.2f}")


def time_fitting(subject: Splats, counts: list[int]) -> None:
    rng, size = np.random.default_rng(0), np.ptp(subject.positions, axis=0).max()
    for count in counts:
        many = replace(subject, sh=subject.sh[:, :1]).subset(rng.integers(len(subject), size=count))
        many = replace(many, positions=many.positions + rng.normal(0, size / 1000, (count, 3)))
        build = partial(Body.build, many, np.arange(count), subject.up or UP)
        cost = min(milliseconds(build) for _ in range(3))
        print(f"  fitting and binding {count:9,} splats: {cost:.0f} ms")


def subject_of(path: Path | None) -> Splats:
    if path is None:
        splats, toy = toy_scene()
        return splats.subset(toy)
    splats = load(path)
    return splats.subset(find_subject(splats, splats.up or UP))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the soft bodies.")
    parser.add_argument("captures", nargs="*", type=Path)
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    options = parser.parse_args()
    steps = 40 if options.quick else 120
    time_cubes([6] if options.quick else [6, 10, 16], steps)
    for path in options.captures or [None]:
        subject = subject_of(path)
        time_presets(path.name if path else "The toy", subject, steps)
        time_fitting(subject, [20_000] if options.quick else [125_000, 500_000, 2_000_000])


if __name__ == "__main__":
    main()
