from ..splats import JellysplatError


class BackendError(JellysplatError):
    """A backend cannot run on this machine, or cannot hold this scene."""
