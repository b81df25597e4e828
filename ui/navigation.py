"""Steering the view: dragging, the wheel, flying, and gliding to a place."""

import glfw

from ..scene import Orbit, Scene
from .input import Input

DEGREES_A_POINT = 0.3
ZOOM_A_TICK = 1.12
FLYING_SPEED = 0.7
"""In distances to the target a second, so that zooming in slows it."""
GLIDE_SECONDS = 0.35

_FLYING_KEYS = ((glfw.KEY_D, glfw.KEY_A), (glfw.KEY_E, glfw.KEY_Q), (glfw.KEY_W, glfw.KEY_S))


class Navigator:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.flying = False
        self.camera_index: int | None = None
        """Of the loaded camera that was last jumped to."""
        self._home = scene.view
        self._glide: tuple[Orbit, Orbit, float] | None = None

    @property
    def moving(self) -> bool:
        return self.flying or self._glide is not None

    def steer(self, view: Orbit) -> None:
        """The user takes the view over, from a glide or a replay."""
        self._glide = self.camera_index = None
        self.end_replay()
        self.scene.view = view

    def end_replay(self) -> None:
        """Back to the live scene, which runs even if the replay was paused."""
        if self.scene.replay is not None:
            self.scene.play(None)
            self.scene.paused = False

    def glide_to(self, goal: Orbit) -> None:
        start = self.scene.view
        self.steer(start if start.up == goal.up else goal)
        self._glide = (self.scene.view, goal, 0)

    def reset(self) -> None:
        """Frame the subject from the side that the scene opened on."""
        now = self.scene.view
        self.scene.view = self._home.with_up(self.scene.up)
        goal, self.scene.view = self.scene.framing(), now
        self.glide_to(goal)

    def jump_to_camera(self, index: int) -> None:
        index %= len(self.scene.cameras)
        self.glide_to(self.scene.view.through(self.scene.cameras[index]))
        self.camera_index = index

    def zoom(self, ticks: float) -> None:
        self.steer(self.scene.view.zoomed(ZOOM_A_TICK ** -min(max(ticks, -50), 50)))

    def fly(self, keys: Input, seconds: float, *, allowed: bool) -> None:
        steps = [(ahead in keys.held) - (back in keys.held) for ahead, back in _FLYING_KEYS]
        self.flying = allowed and any(steps) and not keys.ctrl
        if self.flying:
            reach = FLYING_SPEED * seconds * (3 if keys.shift else 1)
            self.steer(self.scene.view.flown(*(step * reach for step in steps)))

    def glide(self, seconds: float) -> None:
        if self._glide is None:
            return
        start, goal, along = self._glide
        if goal.up != self.scene.up:
            self._glide = None
        elif along >= 1:
            self.scene.view, self._glide = goal, None
        else:
            self.scene.view = start.blended(goal, along * along * (3 - 2 * along))
            self._glide = (start, goal, along + seconds / GLIDE_SECONDS)
