"""MP4 and GIF, through an ffmpeg process that reads raw frames from a pipe."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..splats.arrays import Bytes

Feed = Callable[[Bytes], object]

_H264 = (
    "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd,format=yuv420p "
    "-c:v libx264 -preset veryfast -crf 17 -movflags +faststart "
    "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709 -f mp4"
)
# An ordered dither stays put from frame to frame: it neither shimmers nor bloats the file.
_GIF = "-i palette -lavfi paletteuse=dither=bayer:bayer_scale=4 -loop 0 -f gif"
_PALETTE = "-vf palettegen -c:v png -f image2pipe"


@contextmanager
def mp4(path: Path, size: tuple[int, int], fps: float) -> Iterator[Feed]:
    """Both sides of `size` must be even. `path` lies in a folder of its own."""
    with _ffmpeg(path, size, fps, _H264) as feed:
        yield feed


@contextmanager
def gif(path: Path, size: tuple[int, int], fps: float, samples: Sequence[Bytes]) -> Iterator[Feed]:
    """The palette comes from a few `samples`: taking it from every frame means holding them all."""
    height, width, _ = samples[0].shape
    with _ffmpeg(path.with_name("palette"), (width, height), fps, _PALETTE) as feed:
        for sample in samples:
            feed(sample)
    with _ffmpeg(path, size, fps, _GIF) as feed:
        yield feed


@contextmanager
def _ffmpeg(path: Path, size: tuple[int, int], fps: float, options: str) -> Iterator[Feed]:
    """ffmpeg works in `path`'s folder under a fixed name, so it never has to parse the user's.

    If this process is killed, the pipe closes and ffmpeg ends by itself.
    """
    source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {fps} -i -"
    process = _start(f"-v error -xerror {source} {options} output".split(), path.parent)
    assert process.stdin is not None
    write = process.stdin.write
    try:
        yield lambda picture: write(np.ascontiguousarray(picture).data)
        _finish(process)
    except BrokenPipeError:
        _finish(process)  # If it was ffmpeg that gave up, what it says is the better message.
        raise
    finally:
        if process.returncode is None:
            process.kill()
            process.communicate()
    path.with_name("output").rename(path)


def _start(arguments: list[str], folder: Path) -> "subprocess.Popen[bytes]":
    from imageio_ffmpeg import get_ffmpeg_exe

    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            [get_ffmpeg_exe(), *arguments],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=folder,
            restore_signals=False,  # Past a file size limit, it then says so instead of dying.
        )
    except (OSError, RuntimeError) as error:
        raise OSError(f"ffmpeg does not start ({error}); a folder of frames needs none") from error


def _finish(process: "subprocess.Popen[bytes]") -> None:
    complaint = process.communicate()[1].decode(errors="replace").strip()
    if process.returncode or complaint:
        cause = complaint.partition("\n")[0].rpartition(": ")[2]
        raise OSError(cause or f"ffmpeg stopped with status {process.returncode}")
