"""How the library talks to its user: one error type, and one logger for notices."""

import logging

notices = logging.getLogger("jellysplat")
"""Things worth one line that do not stop the work, such as dropped rows or a fallback."""


class JellysplatError(Exception):
    """A problem that the user can fix. The message is one line and names the cause."""
