"""Times the built-in scene, framing, the subject, picking and selection.

python benchmarks/selection.py [CAPTURE] [--up X Y Z] [--repeats N]
"""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np
from jellysplat.scene.picking import pick
from jellysplat.scene.selection import box_region, brush_region, floaters, splats_in_region
from jellysplat.scene.subject import find_subject, object_at
from jellysplat.scene.subject.ground import find_ground
from jellysplat.scene.toy import toy_scene
from jellysplat.scene.view.framing import bulk_sphere
from jellysplat.splats import Camera, Splats, load


def jobs(splats: Splats, up: np.ndarray) -> dict[str, Callable[[], object]]:
    """The pointer is on the subject, which fills a 1080p view."""
    subject = find_subject(splats, up)
    centre, radius = bulk_sphere(splats, subject)
    target, sideways = splats.origin + centre, np.linalg.svd(up[None])[2][1]
    camera = Camera.look_at(target + radius * (2.5 * sideways + 0.5 * up), target, up=up)
    on_subject = int(np.flatnonzero(subject)[np.count_nonzero(subject) // 2])
    on_ground = int(np.argsort(splats.positions @ up)[len(splats) // 50])
    dab, box = brush_region(camera, [(960, 540)], 40), box_region(camera, (560, 140), (1360, 940))
    return {
        "framing": lambda: bulk_sphere(splats),
        "ground": lambda: find_ground(splats, up),
        "subject": lambda: find_subject(splats, up),
        "pick": lambda: pick(splats, camera, 960, 540),
        "click on the subject": lambda: object_at(splats, on_subject, up),
        "click on the ground": lambda: object_at(splats, on_ground, up),
        "brush, visible": lambda: splats_in_region(splats, camera, dab),
        "box, visible": lambda: splats_in_region(splats, camera, box),
        "box, through": lambda: splats_in_region(splats, camera, box, through=True),
        "floaters": lambda: floaters(splats),
    }


def median_milliseconds(job: Callable[[], object], repeats: int) -> float:
    """After one run that is not counted, since it may compile."""
    job()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", nargs="?", help="the built-in scene if left out")
    parser.add_argument("--up", nargs=3, type=float, default=(0.0, -1.0, 0.0))
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    splats = load(options.capture) if options.capture else toy_scene()[0]
    work = {} if options.capture else {"built-in scene": toy_scene}
    print(f"{len(splats):,} splats")
    for name, job in (work | jobs(splats, np.array(options.up))).items():
        print(f"{name:<22}{median_milliseconds(job, options.repeats):9.1f} ms")


if __name__ == "__main__":
    main()
