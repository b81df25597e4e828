"""Deforming and drawing splats, behind one interface."""
