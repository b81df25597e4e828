"""A frame's time on real captures, beside a peer in the same run.

DATA holds `scenes/NAME*`, `cameras/NAME.json` and, for the PSNR, `reference/IMG_NAME.png`.
Without references, the gsplat peer draws them.
"""

import argparse
from pathlib import Path

import imageio.v3 as iio
import numpy as np
from jellysplat.app.bench import measure, wall_times
from jellysplat.kernels import create_renderer
from jellysplat.scene import Scene
from jellysplat.splats import Camera, load, load_cameras
from render_peers import PEERS


def worst_psnr(scene: Scene, cameras: list[Camera], options: argparse.Namespace) -> float:
    errors = []
    with create_renderer(scene.splats, options.backend) as renderer:
        for camera in cameras:
            stored = options.data / "reference" / f"{camera.name}.png"
            if stored.exists():
                reference = iio.imread(stored)[..., :3]
            elif options.peer == "gsplat":
                colours = PEERS["gsplat"](scene.splats, camera)()
                reference = (colours.clamp(0, 1) * 255).round().cpu().numpy()
            else:
                continue
            errors.append(np.mean((renderer.render(camera) - reference.astype(float)) ** 2))
    return 10 * np.log10(255**2 / max(errors, default=np.nan))


def read_back_time(scene: Scene, camera: Camera, options: argparse.Namespace) -> float:
    """What a script pays: `render`, to an array."""
    with create_renderer(scene.splats, options.backend) as renderer:
        return float(np.median(wall_times(lambda _: renderer.render(camera), options.frames)))


def peer_time(scene: Scene, cameras: list[Camera], options: argparse.Namespace) -> float:
    frames = 1 if options.peer == "gausscam" else options.frames
    medians = []
    for camera in cameras:
        draw = PEERS[options.peer](scene.splats, camera)
        medians.append(np.median(wall_times(lambda _, draw=draw: draw(), frames, warm_up=1)))
    return float(np.mean(medians))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help="default: every scene that has cameras")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--peer", choices=PEERS)
    parser.add_argument("--frames", type=int, default=30)
    options = parser.parse_args()
    for name in options.names or sorted(path.stem for path in options.data.glob("cameras/*.json")):
        splats = load(next(options.data.glob(f"scenes/{name}*")))
        cameras = load_cameras(options.data / "cameras" / f"{name}.json")
        scene = Scene(splats, up=-np.mean([each.rotation[:, 1] for each in cameras], axis=0))
        report = measure(scene, cameras, options.backend, frames=options.frames)
        moving = report["moving"]
        stages = ", ".join(f"{stage} {time:.3f}" for stage, time in moving["stages"].items())
        print(f"{name}: {report['splats']:,} splats, {report['backend']} on {report['hardware']}")
        print(f"  moving {moving['p50']:.3f} ms (p99 {moving['p99']:.3f}; {stages})")
        print(f"  still {report['still']['p50']:.3f} ms", end="")
        print(f", to an array {read_back_time(scene, cameras[0], options):.2f} ms", end="")
        print(f", {worst_psnr(scene, cameras, options):.1f} dB at worst", flush=True)
        if options.peer:
            time = peer_time(scene, cameras, options)
            print(
                f"  {options.peer} {time:.2f} ms, {time / moving['p50']:.1f} times ours", flush=True
            )


if __name__ == "__main__":
    main()
