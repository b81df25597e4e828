"""The pointer and the keyboard, handed to imgui one change a frame so that none is lost."""

import math
import time
from collections import deque
from typing import Any, NamedTuple

import glfw
import imgui

Point = tuple[float, float]

LEFT, RIGHT, MIDDLE = 0, 1, 2
DOUBLE_CLICK_SECONDS = 0.35
CLICK_SLOP = 4
"""How far, in points, the pointer may stray during a click."""
NOWHERE: Point = (-1e6, -1e6)

_IMGUI_KEYS = {
    imgui.KEY_TAB: glfw.KEY_TAB,
    imgui.KEY_LEFT_ARROW: glfw.KEY_LEFT,
    imgui.KEY_RIGHT_ARROW: glfw.KEY_RIGHT,
    imgui.KEY_UP_ARROW: glfw.KEY_UP,
    imgui.KEY_DOWN_ARROW: glfw.KEY_DOWN,
    imgui.KEY_HOME: glfw.KEY_HOME,
    imgui.KEY_END: glfw.KEY_END,
    imgui.KEY_DELETE: glfw.KEY_DELETE,
    imgui.KEY_BACKSPACE: glfw.KEY_BACKSPACE,
    imgui.KEY_ENTER: glfw.KEY_ENTER,
    imgui.KEY_PAD_ENTER: glfw.KEY_KP_ENTER,
    imgui.KEY_ESCAPE: glfw.KEY_ESCAPE,
    **{getattr(imgui, f"KEY_{letter}"): ord(letter) for letter in "ACVXYZ"},
}
_KEY_NAMES = {
    **{code: chr(code) for code in range(glfw.KEY_APOSTROPHE, glfw.KEY_GRAVE_ACCENT)},
    glfw.KEY_SPACE: "Space",
    glfw.KEY_ESCAPE: "Esc",
    glfw.KEY_ENTER: "Enter",
    glfw.KEY_KP_ENTER: "Enter",
    glfw.KEY_TAB: "Tab",
    glfw.KEY_DELETE: "Delete",
    glfw.KEY_BACKSPACE: "Delete",
    glfw.KEY_HOME: "Home",
    glfw.KEY_LEFT: "Left",
    glfw.KEY_RIGHT: "Right",
    glfw.KEY_F1: "F1",
    glfw.KEY_F12: "F12",
}


class Move(NamedTuple):
    x: float
    y: float


class Scroll(NamedTuple):
    ticks: float


class Button(NamedTuple):
    button: int
    down: bool
    time: float


class Key(NamedTuple):
    code: int
    """The GLFW key that is printed on the cap, for shortcuts."""
    place: int
    """The GLFW key that lies there on a US keyboard, for flying."""
    down: bool


class Text(NamedTuple):
    codepoint: int


Event = Move | Scroll | Button | Key | Text


class Input:
    """Queues events as they come; its attributes describe the current frame. Units are points."""

    def __init__(self) -> None:
        self.events: deque[Event] = deque()
        self.position: Point = NOWHERE
        self.path: list[Point] = []
        """Every place that the pointer has passed since the last frame."""
        self.wheel = 0.0
        self.pressed: int | None = None
        self.double_clicked = False
        self.changed = False
        self.key: int | None = None
        """The key that went down."""
        self.held: set[int] = set()
        """The places of the keys that are down."""
        self.buttons: set[int] = set()
        self._last_press = (-math.inf, self.position)

    @property
    def ctrl(self) -> bool:
        """Control, or Command on a Mac."""
        return self._holds(glfw.KEY_LEFT_CONTROL) or self._holds(glfw.KEY_LEFT_SUPER)

    @property
    def shift(self) -> bool:
        return self._holds(glfw.KEY_LEFT_SHIFT)

    @property
    def alt(self) -> bool:
        return self._holds(glfw.KEY_LEFT_ALT)

    @property
    def chord(self) -> str | None:
        """The key that went down with its modifiers, such as "Ctrl+Shift+Z"."""
        if self.key not in _KEY_NAMES or self.alt:
            return None
        return "Ctrl+" * self.ctrl + "Shift+" * self.shift + _KEY_NAMES[self.key]

    @property
    def only_moves(self) -> bool:
        """Whether nothing waits in the queue but movements of the pointer."""
        return all(isinstance(event, Move) for event in self.events)

    def click(self, index: int, down: bool) -> None:
        self.events.append(Button(index, down, time.monotonic()))

    def leave(self) -> None:
        """The pointer has left the window."""
        self.events.append(Move(*NOWHERE))

    def drain(self, io: Any) -> None:
        """Work through the queue with nobody listening, so that no key stays down."""
        while self.events:
            self._take(io)

    def feed(self, io: Any) -> None:
        """Start a frame: take events up to and including the first change of a button or a key."""
        self.path, self.wheel = [], 0.0
        self.pressed = self.key = None
        self.double_clicked = False
        self.changed = bool(self.events)
        while self.events and self._take(io):
            pass
        io.mouse_pos, io.mouse_wheel = self.position, self.wheel
        io.key_shift, io.key_alt = self.shift, self.alt
        io.key_ctrl = self._holds(glfw.KEY_LEFT_CONTROL)
        io.key_super = self._holds(glfw.KEY_LEFT_SUPER)

    def _take(self, io: Any) -> bool:
        """Apply the oldest event, and say whether the frame has room for another."""
        match self.events.popleft():
            case Move(x, y):
                self.position = (x, y)
                self.path.append(self.position)
                return True
            case Scroll(ticks):
                self.wheel += ticks
                return True
            case Text(codepoint):
                io.add_input_character(codepoint)
                return bool(self.events) and self._only_types(self.events[0], io)
            case Button(index, down, when):
                io.mouse_down[index] = down
                (self.buttons.add if down else self.buttons.discard)(index)
                self.pressed = index if down else None
                if self.pressed == LEFT:
                    self._count_clicks(when)
            case Key(code, place, down) as key if self._only_types(key, io):
                io.keys_down[code] = False
                self.held.discard(place)
                return bool(self.events) and self._only_types(self.events[0], io)
            case Key(code, place, down):
                io.keys_down[code] = down
                self.key = code if down else None
                # The S of Ctrl+S must not fly backwards if Ctrl is let go first.
                in_shortcut = self.ctrl and place < glfw.KEY_LEFT_SHIFT
                (self.held.add if down and not in_shortcut else self.held.discard)(place)
        return False

    def _only_types(self, event: Event, io: Any) -> bool:
        """Letters typed into a field share a frame, so that slow frames do not hold typing up."""
        if isinstance(event, Key):
            return io.want_text_input and event.code < glfw.KEY_ESCAPE and not self.ctrl
        return isinstance(event, Text)

    def _count_clicks(self, when: float) -> None:
        # By the events' own clock: imgui's would miss a double click whenever frames are slow.
        before, where = self._last_press
        self.double_clicked = (
            when - before < DOUBLE_CLICK_SECONDS and math.dist(where, self.position) < CLICK_SLOP
        )
        self._last_press = (-math.inf if self.double_clicked else when, self.position)

    def _holds(self, left_modifier: int) -> bool:
        right_modifier = left_modifier + glfw.KEY_RIGHT_SHIFT - glfw.KEY_LEFT_SHIFT
        return left_modifier in self.held or right_modifier in self.held


def map_keys(io: Any) -> None:
    """Tell imgui which GLFW keys edit text."""
    for role, key in _IMGUI_KEYS.items():
        io.key_map[role] = key
