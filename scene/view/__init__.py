"""Where the camera is, and where it should go."""
