"""What tests ask of a viewer, whether it has a real window or none."""

import numpy as np


def is_quiet(viewer):
    """Whether all input is handled, all work is done, and the scene is on the screen."""
    session = viewer.session
    return (
        not viewer.keys.events
        and not any(lane.busy for lane in session.lanes)
        and not session.navigator.moving
        and session.picture.shown is not None
        and session.picture.shown.moment.look is session.scene.moment.look
        and (session.in_motion or session.picture.shows(session.scene.moment))
    )


def place_of(viewer, point):
    """Where a point in the splats' frame appears in the window, in points."""
    viewport, scene = viewer.screen.viewport, viewer.session.scene
    camera = scene.view.camera(*viewport.pixels).relative_to(scene.splats.origin)
    pixel, _ = camera.project(point)
    return tuple((pixel / viewport.scale + np.array([viewport.left, viewport.top])).tolist())
