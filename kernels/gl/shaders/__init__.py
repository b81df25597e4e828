"""GLSL sources. See `program.py` for includes and constants."""
