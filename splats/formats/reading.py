"""What a reader hands back, and how its failures are put into words."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import JellysplatError
from ..splats import Splats

Progress = Callable[[float], object]
"""Told the fraction done, on the thread that asked for the work. It may raise to cancel."""


def no_progress(fraction: float) -> None:
    pass


def share_of(progress: Progress, index: int, count: int) -> Progress:
    """The progress of one of `count` equal steps."""
    return lambda fraction: progress((index + fraction) / count)


@dataclass(frozen=True)
class Reading:
    """One file's splats, and what the user should be told about them."""

    splats: Splats
    dropped: int = 0
    remarks: tuple[str, ...] = ()

    def stating(self, **flags: Any) -> "Reading":
        """With the given fields of the splats replaced."""
        return replace(self, splats=replace(self.splats, **flags))

    def remarking(self, *remarks: str) -> "Reading":
        return replace(self, remarks=(*self.remarks, *remarks))

    def stored_at_degree(self, degree: int) -> "Reading":
        return self.remarking(f"SH degree {degree} is cut to 3") if degree > 3 else self


def not_splats(kind: str) -> JellysplatError:
    advice = "export a Gaussian splat PLY from the trainer (for Inria's, point_cloud.ply)"
    return JellysplatError(f"{kind}, not Gaussian splats; {advice}")


def check_degree(degree: int) -> None:
    if not 0 <= degree <= 4:
        raise JellysplatError(f"SH degree {degree} is not one of 0 to 4")


def check_fractional_bits(bits: int) -> None:
    if bits > 31:
        raise JellysplatError(f"damaged: its positions have {bits} fractional bits")


# What parsing raises when a field has the wrong type, length or value.
_MALFORMED = (ValueError, TypeError, IndexError, AttributeError, OverflowError, struct.error)


@contextmanager
def blaming(path: Path | str) -> Iterator[None]:
    """Turn whatever reading `path` raises into one line that names it."""
    try:
        yield
    except (JellysplatError, OSError, KeyError, MemoryError, RecursionError, *_MALFORMED) as error:
        cause = "".join(c if c.isprintable() else " " for c in _cause(error, path))
        named = cause.startswith(f"{path}: ")
        raise JellysplatError(cause if named else f"{path}: {cause}") from error


def _cause(error: Exception, path: Path | str) -> str:
    match error:
        case JellysplatError():
            return str(error)
        case OSError(strerror=str(reason)):
            other = error.filename not in (None, str(path))
            return f"cannot read {error.filename}: {reason}" if other else f"cannot read: {reason}"
        case KeyError():
            return f"the key {error} is missing"
        case MemoryError():
            return "there is not enough memory to load it"
        case _:
            return f"truncated or damaged: {str(error)[:200]}"
