"""What `jellysplat info` says about a scene."""

from collections.abc import Iterable, Iterator

import numpy as np
from tqdm import tqdm

from ..scene import Scene
from ..scene.view.framing import bulk_sphere
from ..scene.view.orbit import AXES, DEFAULT_UP, Vector
from ..splats.formats import format_name


def describe(scene: Scene) -> Iterator[tuple[str, str]]:
    """Labels and values, a line each."""
    yield from _capture(scene)
    if scene.project_path is not None:
        yield from _work(scene)


def _capture(scene: Scene) -> Iterator[tuple[str, str]]:
    splats, files = scene.splats, scene.input_files
    if scene.sources:
        size = tqdm.format_sizeof(sum(file.stat().st_size for file in files))
        several = f" in {len(files)} files" if len(files) > 1 else ""
        yield "format", f"{format_name(*scene.sources)}, {size}B{several}"
    yield "splats", f"{len(splats):,}"
    yield "SH degree", str(splats.sh_degree)
    yield "anti-aliased", "yes" if scene.state.antialiased else "no"
    assumed = splats.up is None and scene.project_path is None and scene.up == DEFAULT_UP
    yield "up", _direction(scene.up) + assumed * " (assumed; see --up)"
    low, high = splats.origin + splats.positions.min(0), splats.origin + splats.positions.max(0)
    yield "bounds", f"{_point(low)} to {_point(high)}"
    bulk = bulk_sphere(splats)
    yield "bulk", f"within {bulk.radius:.4g} of {_point(splats.origin + bulk.centre)}"
    if splats.extras:
        yield "extra columns", ", ".join(map(repr, splats.extras))
    if scene.cameras:
        yield "cameras", str(len(scene.cameras))


def _work(scene: Scene) -> Iterator[tuple[str, str]]:
    yield "capture", ", ".join(map(str, scene.sources or ["the built-in scene"]))
    for name in ("selected", "hidden", "deleted"):
        yield name, f"{np.count_nonzero(getattr(scene.state, name)):,}"
    for number, body in enumerate(scene.bodies, 1):
        cage = f"{body.kind} cage of {len(body.cage.tets):,} tetrahedra"
        details = f"{cage}, {body.preset}, pins: {len(body.pin_markers)}"
        yield f"body {number}", f"{len(body.members):,} splats, {details}"
    for number, take in enumerate(scene.takes, 1):
        yield f"take {number}", f"{take.name!r}, {take.seconds:.2f} s"


def _direction(up: Vector) -> str:
    return next((name for name, axis in AXES.items() if axis == up), _point(up))


def _point(coordinates: Iterable[float]) -> str:
    """As `--subject` and `--up` take one."""
    return ",".join(f"{x:.3f}" if 1 <= abs(x) < 1e12 else f"{x:.3g}" for x in coordinates)
