"""What the names and comments in a splat PLY's header mean."""

import math
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import JellysplatError

POSITION = ("x", "y", "z")
NORMAL = ("nx", "ny", "nz")
BASE_COLOUR = ("f_dc_0", "f_dc_1", "f_dc_2")
SCALE = ("scale_0", "scale_1", "scale_2")
ROTATION = ("rot_0", "rot_1", "rot_2", "rot_3")

ANTIALIASED_COMMENT = "SplatRenderMode: mip"
UP_COMMENT = "Vertical axis:"

_DEGREE_OF_REST_COUNT = {0: 0, 9: 1, 24: 2, 45: 3, 72: 4}
_ANTIALIASED_COMMENTS = {"splatrendermode:mip", "postshot.anti_aliasing=1"}


class ShOrder(NamedTuple):
    """Where a file keeps its higher SH."""

    columns: NDArray[np.uint32]
    """In the order of `Splats.sh`. Unsigned indices need no test for wrapping round."""
    in_runs: bool
    """Whether each channel has 15 columns side by side, as usual, to be moved as one vector."""


def sh_order(stored: Sequence[str], degree: int) -> ShOrder:
    found = [stored.index(name) for name in rest_names_by_term(degree)]
    in_runs = len(found) == 45 and found[3:] == [column + 1 for column in found[:-3]]
    return ShOrder(np.array(found, np.uint32), in_runs)


def rest_names(degree: int) -> list[str]:
    return [f"f_rest_{index}" for index in range(3 * ((degree + 1) ** 2 - 1))]


def rest_names_by_term(degree: int) -> list[str]:
    """The columns in the order of `Splats.sh`, up to degree 3. Files store all of red first."""
    names = rest_names(degree)
    terms = len(names) // 3
    return [name for term in range(min(terms, 15)) for name in names[term::terms]]


def stored_degree(columns: Collection[str]) -> int:
    count = sum(name.startswith("f_rest_") for name in columns)
    if count not in _DEGREE_OF_REST_COUNT:
        raise JellysplatError(f"it has {count} f_rest columns; SH need 0, 9, 24, 45 or 72")
    return _DEGREE_OF_REST_COUNT[count]


def require(columns: Collection[str], names: Sequence[str]) -> None:
    if missing := [name for name in dict.fromkeys(names) if name not in columns]:
        raise JellysplatError(f"splat columns are missing: {', '.join(missing)}")


def is_antialiased(comments: Sequence[str]) -> bool:
    return any(text.lower().replace(" ", "") in _ANTIALIASED_COMMENTS for text in comments)


def stated_up(comments: Sequence[str]) -> tuple[float, float, float] | None:
    for text in comments:
        if not text.lower().startswith(UP_COMMENT.lower()):
            continue
        words = re.findall(r"[^\s,\[\]]+", text[len(UP_COMMENT) :].lower())
        if words in (["x"], ["y"], ["z"]):
            # Brush means -Y and -Z by its letters; nerfstudio means +Z.
            negative = words == ["y"] or (words == ["z"] and "Exported from Brush" in comments)
            words = [("-1" if negative else "1") if [axis] == words else "0" for axis in POSITION]
        try:
            x, y, z = map(float, words)
        except ValueError:
            continue
        if 0 < (length := math.hypot(x, y, z)) < math.inf:
            return x / length, y / length, z / length
    return None
