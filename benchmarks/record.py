"""How well `record` overlaps drawing and encoding, and whether its memory grows with length.

    python benchmarks/record.py [FILE...] [--backend gl] [--size 1920x1080]

Where drawing has hardware of its own, a clip should take at most 1.3 times the slower of the two;
where they share the cores, 1.3 times their sum.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from jellysplat.app import video
from jellysplat.app.export import Clip
from jellysplat.app.painter import Painter
from jellysplat.scene import open_scene
from jellysplat.scene.takes.demo import demo_take
from jellysplat.splats.arrays import Bytes


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def draw(clip: Clip, painter: Painter, frame: int) -> Bytes:
    moment = clip.moment(frame)
    return painter.picture(moment, moment.view.camera(*clip.size))


def time_the_halves(clip: Clip, backend: str, path: Path) -> tuple[float, float]:
    """Drawing alone, with the renderer's set-up, and then encoding the same pictures alone."""
    pictures: list[Bytes] = []

    def draw_all(keep: Callable[[Bytes], object]) -> None:
        with Painter(clip.still.splats, backend) as painter:
            for frame in range(clip.frame_count):
                keep(draw(clip, painter, frame))

    def encode_all() -> None:
        with video.mp4(path, clip.size, clip.fps) as feed:
            for picture in pictures:
                feed(picture)

    draw_all(pictures.append)
    return seconds(lambda: draw_all(lambda _: None)), seconds(encode_all)


def peak_megabytes() -> str:
    """As Linux counts them. A child's figure is never below this process's at the fork."""
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    child = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return f"peak memory {own:.0f} MB, ffmpeg's at most {child:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--size", default="1920x1080")
    options = parser.parse_args()
    width, height = map(int, options.size.split("x"))

    scene = open_scene(*options.files)
    scene.add_body()
    scene.frame()
    clip = Clip.of(scene, demo_take(scene), size=(width, height))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")

        def write(clip: Clip) -> None:
            clip.write(path, backend=options.backend, overwrite=True)

        for length in (clip, replace(clip, fps=120)):
            write(length)
            print(f"{length.frame_count} frames: {peak_megabytes()}")
        whole = seconds(lambda: write(clip))
        drawing, encoding = time_the_halves(clip, options.backend, Path(folder, "alone.mp4"))
    print(f"drawing {drawing:.2f} s, encoding {encoding:.2f} s, the clip {whole:.2f} s")
    print(
        f"{whole / max(drawing, encoding):.2f} times the slower, "
        f"{whole / (drawing + encoding):.2f} times their sum"
    )


if __name__ == "__main__":
    main()
