"""Slow work on worker threads, with progress and cancelling."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from ..scene.jobs import Job
from ..splats.formats import Progress

Plan = Callable[[Progress], Job[Any] | None]
"""Makes a job when its turn comes, so that it sees the work of those before it."""


class Cancelled(BaseException):
    """Raised by a cancelled task's progress callback. No `except Exception` can swallow it."""


class Task:
    """One job on a thread of its own."""

    def __init__(self, plan: Plan, wake: Callable[[], None]) -> None:
        self.fraction: float | None = None
        self.cancelled = False
        self.started = time.monotonic()
        self.done = False
        self._wake = wake
        self._result: Any = None
        self._failure: BaseException | None = None
        self._job = plan(self._report) or Job("", lambda: None, lambda _: None)
        self.label = self._job.label
        self.thread = threading.Thread(target=self._run, name=self.label)
        self.thread.start()

    def finish(self) -> bool:
        """Once `done`: apply the result or raise the failure. False if it was cancelled."""
        if isinstance(self._failure, Cancelled):
            return False
        if self._failure is not None:
            raise self._failure
        self._job.apply(self._result)
        return True

    def _report(self, fraction: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction = fraction if fraction < 1 else None

    def _run(self) -> None:
        try:
            self._result = self._job.compute()
        except (Exception, Cancelled) as error:
            self._failure = error
        self.done = True
        self._wake()


class Lane:
    """Runs jobs one after another. All its methods are for the main thread."""

    def __init__(self, wake: Callable[[], None], *, cancellable: bool = False) -> None:
        self.task: Task | None = None
        self.cancellable = cancellable
        self._wake = wake
        self._plans: deque[Plan] = deque()

    @property
    def busy(self) -> bool:
        return self.task is not None or bool(self._plans)

    def add(self, plan: Plan) -> None:
        self._plans.append(plan)
        self._wake()

    def poll(self, on_cancelled: Callable[[Task], object]) -> None:
        """Apply a finished job and start the next. A job's failure is raised here."""
        if self.task is not None and self.task.done:
            task, self.task = self.task, None
            if not task.finish():
                on_cancelled(task)
        if self.task is None and self._plans:
            self.task = Task(self._plans.popleft(), self._wake)

    def cancel(self) -> None:
        """Drop what waits, and stop the running job at its next report of progress."""
        self._plans.clear()
        if self.task is not None:
            self.task.cancelled = True

    def abandon(self) -> None:
        """Cancel, and never hear of the running job again."""
        self.cancel()
        self.task = None

    def join(self) -> None:
        if self.task is not None:
            self.task.thread.join()
