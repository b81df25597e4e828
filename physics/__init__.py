"""Cages, binding and solvers."""
