"""Questions that hold up the rest of the window until they are answered."""
