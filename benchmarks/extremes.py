"""Frames far from the usual: tiny, 4K, inside the scene, a speck, and millions of splats."""

import argparse
import math
import resource
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from jellysplat.app.bench import finishing_renderer, time_frames
from jellysplat.scene import Scene, open_scene
from jellysplat.scene.view.framing import bulk_sphere
from jellysplat.splats import Camera, Splats


def tiled(splats: Splats, count: int, spacing: float) -> Splats:
    """Copies side by side on a square, with -Y up."""
    index = np.arange(count)
    copies = splats.subset(index % len(splats))
    side = math.ceil(math.sqrt(count / len(splats)))
    row, column = np.divmod(index // len(splats), side)
    shifts = np.stack([column, 0 * row, row], axis=1) - np.array([1, 0, 1]) * (side - 1) / 2
    return replace(copies, positions=copies.positions + spacing * shifts)


def cases(splats: Splats, millions: list[float]) -> Iterator[tuple[str, Splats, Camera]]:
    centre, radius = bulk_sphere(splats)

    def camera(radii: float, size: tuple[int, int] = (1920, 1080)) -> Camera:
        return Camera.look_at(
            centre + radii * radius * np.array([0.3, -0.4, 0.87]), centre, size=size
        )

    yield (
        "1,000 splats at 256x256",
        splats.subset(slice(0, None, len(splats) // 1000)),
        camera(3, (256, 256)),
    )
    yield "1080p", splats, camera(3)
    yield "4K", splats, camera(3, (3840, 2160))
    yield "a speck", splats, camera(500)
    yield "inside the scene", splats, camera(0.05)
    for opacity in (0.5, 0.02):
        fog = np.arange(len(splats)) % (len(splats) // 5000) == 0
        scales = np.where(fog[:, None], 3 * radius, splats.scales)
        foggy = replace(splats, scales=scales, opacities=np.where(fog, opacity, splats.opacities))
        yield f"5,000 screen-filling splats of opacity {opacity}", foggy, camera(1.5)
    for count in millions:
        crowd = tiled(splats, round(count * 1e6), 2 * radius)
        yield f"{count:g} million splats", crowd, camera(2.5 * math.sqrt(len(crowd) / len(splats)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", nargs="*", help="default: the built-in scene")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--millions", type=float, nargs="*", default=[0.6, 2, 6])
    options = parser.parse_args()
    for name, splats, camera in cases(open_scene(*options.capture).splats, options.millions):
        with finishing_renderer(Scene(splats), options.backend) as (renderer, finish):
            timing = time_frames(renderer, finish, [camera], [None], 10)
            on_gpu = f", GPU {renderer.gpu_bytes >> 20} MiB" if renderer.backend != "cpu" else ""
        stages = ", ".join(f"{stage} {time:.3f}" for stage, time in timing["stages"].items())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(f"{name}: {timing['p50']:.3f} ms ({stages}); peak {peak} MiB{on_gpu}", flush=True)


if __name__ == "__main__":
    main()
