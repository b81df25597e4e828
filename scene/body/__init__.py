"""Soft bodies: a cage round some splats, the solver that moves it, and the hands and pins on it."""

from .anatomy import DEFAULT_RESOLUTION, KINDS, RESOLUTION_RANGE
from .body import DAMPING_RANGE, STIFFNESS_RANGE, Body, joint_binding, joint_pose

__all__ = [
    "DAMPING_RANGE",
    "DEFAULT_RESOLUTION",
    "KINDS",
    "RESOLUTION_RANGE",
    "STIFFNESS_RANGE",
    "Body",
    "joint_binding",
    "joint_pose",
]
