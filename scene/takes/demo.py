"""The take that `record` makes when it is given none: an orbit, a pull on the top, the release."""

from ..scene import Scene
from .script import Script
from .take import Take

_SECONDS = 4
_GRAB, _PULLED, _RELEASE, _SWING_ROUND = 0.1, 0.8, 0.95, 1.4
_DRIFT = -80
"""Degrees of the orbit that are spread over the whole clip, which keeps the action in front."""


def demo_take(scene: Scene) -> Take:
    """Play with the largest body, and add the take to the scene. It loops."""
    script = Script(scene).orbit(_DRIFT, seconds=_SECONDS)
    script.orbit(-360 - _DRIFT, at=_SWING_ROUND, seconds=_SECONDS - _SWING_ROUND, ease=True)
    if scene.bodies:
        body = max(scene.bodies, key=lambda body: len(body.members))
        # Sideways as the camera will see it at the release.
        side = scene.view.orbited(_DRIFT * _RELEASE / _SECONDS).rotation[:, 0]
        top = body.up + 0.3 * side
        if body.kind == "box":
            first = scene.shape.cages.starts[scene.bodies.index(body)]
            script.grab_handle(int(first + (body.positions @ top).argmax()), at=_GRAB)
        else:
            script.grab(scene.extremity(body, top), at=_GRAB, radius=0.3 * body.size)
        pull = body.size * (0.42 * side)
        script.drag(pull, at=_GRAB, seconds=_PULLED - _GRAB).release(at=_RELEASE)
    return script.run(_SECONDS, name="Demo")
