"""Timing work on the GPU."""

import time
from typing import Any

import moderngl


class Stopwatch:
    """Times what is queued inside a `with` block.

    Software GL does the work during the call, and its queries read nothing.
    """

    def __init__(self, query: moderngl.Query) -> None:
        self._query = query
        self._call_seconds = 0.0

    def __enter__(self) -> None:
        self._query.__enter__()
        self._call_seconds = -time.perf_counter()

    def __exit__(self, *exception: Any) -> None:
        self._call_seconds += time.perf_counter()
        self._query.__exit__(*exception)

    def milliseconds(self) -> float:
        """Waits for the work to finish; zero if there has been none."""
        if not self._call_seconds:
            return 0.0
        return max(self._query.elapsed / 1e6, self._call_seconds * 1e3)


def stopwatch(context: moderngl.Context, name: str) -> Stopwatch:
    """moderngl cannot free a query, so renderers share those that live with the context."""
    made = vars(context).setdefault("_stopwatches", {})
    if name not in made:
        made[name] = Stopwatch(context.query(time=True))
    return made[name]
