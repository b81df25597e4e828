"""The OpenGL backends."""
