"""An action with its label, its keys and the condition under which it applies."""

from collections.abc import Callable
from typing import NamedTuple

from .. import widgets
from ..desk import Desk

BY_CHORD: dict[str, "Command"] = {}


class Command(NamedTuple):
    label: str
    icon: str
    keys: tuple[str, ...]
    tip: str
    run: Callable[[Desk], object]
    enabled: Callable[[Desk], object]

    def __call__(self, desk: Desk) -> None:
        if self.enabled(desk):
            desk.session.attempt(self.run, desk)

    def button(
        self, desk: Desk, width: float = 0, look: widgets.Look = widgets.PLAIN, label: str = ""
    ) -> None:
        text = label or f"{self.icon}  {self.label}"
        if widgets.button(text, self.tip, look=look, enabled=bool(self.enabled(desk)), width=width):
            self(desk)


def command(
    label: str,
    icon: str,
    tip: str,
    *keys: str,
    when: Callable[[Desk], object] = lambda desk: len(desk.scene.splats),
) -> Callable[[Callable[[Desk], object]], Command]:
    def define(run: Callable[[Desk], object]) -> Command:
        made = Command(label, icon, keys, f"{tip}  ({keys[0]})" if keys else tip, run, when)
        BY_CHORD.update(dict.fromkeys(keys, made))
        return made

    return define


def always(desk: Desk) -> bool:
    return True
