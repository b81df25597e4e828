"""The `jellysplat` command."""

import argparse
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from .arguments import UsageError, parse

_INTERRUPTED = 128 + signal.SIGINT


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status. A user's error is one line on stderr."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return _run(parse(sys.argv[1:] if words is None else words))
    except UsageError as error:
        return _fail(str(error))
    except BrokenPipeError:
        # As after `| head`: nobody is listening, and the flush at exit must not complain either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("there is not enough memory for this")
    except KeyboardInterrupt:
        return _fail("cancelled; no unfinished file was kept", _INTERRUPTED)


def _run(options: argparse.Namespace) -> int:
    if getattr(options, "version", False):
        from importlib.metadata import version

        print("jellysplat", version("jellysplat"))
        return 0
    # Our matrices are small, and OpenBLAS's spinning threads would compete with the kernels.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ..splats.errors import JellysplatError, notices
    from .commands import COMMANDS

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("jellysplat: %(message)s"))
    notices.addHandler(handler)
    # A polite kill unwinds as Ctrl-C does, which clears away drafts and ffmpeg.
    on_kill = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        COMMANDS[options.command](options)
    except JellysplatError as error:
        return _fail(str(error))
    finally:
        signal.signal(signal.SIGTERM, on_kill)
        notices.removeHandler(handler)
    return 0


def _fail(message: str, status: int = 1) -> int:
    print("jellysplat:", " ".join(message.splitlines()), file=sys.stderr)
    return status
