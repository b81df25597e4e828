"""Keeps precision far from zero, and joins scenes whose origins differ."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles
from ..splats import Splats
from .blocks import allocate, threaded_map
from .reading import Reading


def sample(rows: NDArray[Any]) -> NDArray[Any]:
    """A thousand rows or so, evenly spread."""
    return rows[:: max(1, len(rows) // 1000)]


def choose_origin(points: Doubles) -> Doubles:
    """Zero, unless the bulk of `points` (n, 3) is so far out that float32 would blur it."""
    # Rows at exactly zero are an exporter's padding, and may outnumber the real ones.
    points = points[(np.abs(points) < 1e30).all(axis=1) & points.any(axis=1)]
    if len(points) == 0:
        return np.zeros(3)
    centre = np.median(points, axis=0)
    spread = np.median(np.abs(points - centre).max(axis=1))
    return np.round(centre) if np.abs(centre).max() > max(1000, 16 * spread) else np.zeros(3)


def join_readings(readings: Sequence[Reading]) -> Reading:
    splats = _join([reading.splats for reading in readings])
    remarks = [remark for reading in readings for remark in reading.remarks]
    if len({reading.splats.antialiased for reading in readings}) > 1:
        state = "on" if splats.antialiased else "off"
        remarks.append(f"the files differ in anti-aliasing; it is {state}, as for most splats")
    return Reading(splats, sum(reading.dropped for reading in readings), tuple(remarks))


def _join(parts: Sequence[Splats]) -> Splats:
    """One scene. Lower SH degrees and missing extra columns are filled with zeros."""
    if len(parts) == 1:
        return parts[0]
    extras: dict[str, np.dtype[Any]] = {}
    for part in parts:
        for name, column in part.extras.items():
            extras[name] = np.result_type(column, extras.get(name, column.dtype))
    ends = np.cumsum([len(part) for part in parts])
    whole = replace(
        allocate(int(ends[-1]), max(part.sh_degree for part in parts), extras),
        origin=max(parts, key=len).origin,
        antialiased=2 * sum(len(part) for part in parts if part.antialiased) > int(ends[-1]),
        up=next((part.up for part in parts if part.up), None),
    )
    places = [whole.subset(slice(end - len(p), end)) for p, end in zip(parts, ends, strict=True)]
    list(threaded_map(lambda pair: _copy(*pair), zip(parts, places, strict=True)))
    return whole


def _copy(part: Splats, out: Splats) -> None:
    shift = part.origin - out.origin
    out.positions[:] = part.positions + shift if shift.any() else part.positions
    out.scales[:] = part.scales
    out.wxyz[:] = part.wxyz
    out.opacities[:] = part.opacities
    terms = part.sh.shape[1]
    out.sh[:, :terms] = part.sh
    out.sh[:, terms:] = 0
    for name, column in out.extras.items():
        column[:] = part.extras.get(name, 0)
