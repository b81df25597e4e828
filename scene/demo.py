"""The take that `record` makes when it is given none: an orbit, a pull on the top, the release."""

from .scene import Scene
from .script import Script
from .take import Take

_SECONDS = 4
_GRAB, _PULLED, _RELEASE = 0.1, 0.9, 1.0


def demo_take(scene: Scene) -> Take:
    """Play with the largest body, and add the take to the scene. It loops."""
    script = Script(scene).orbit(360, seconds=_SECONDS)
    if scene.bodies:
        body = max(scene.bodies, key=lambda body: len(body.members))
        # Sideways as the camera will see it just after the release.
        side = scene.view.orbited(360 * (_RELEASE + 0.2) / _SECONDS).rotation[:, 0]
        top = body.up + 0.3 * side
        if body.kind == "box":
            first = scene.shape.cages.starts[scene.bodies.index(body)]
            script.grab_handle(int(first + (body.positions @ top).argmax()), at=_GRAB)
        else:
            script.grab(scene.extremity(body, top), at=_GRAB)
        pull = body.size * (0.36 * side + 0.06 * body.up)
        script.drag(pull, at=_GRAB, seconds=_PULLED - _GRAB).release(at=_RELEASE)
    return script.run(_SECONDS, name="Demo")
