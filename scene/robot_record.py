"""Which armatures are robots, and the robot that each of them is."""

import bpy

from ..core.robot.model import Robot
from . import records
from .rig_model import rig_of


def is_robot(obj: bpy.types.Object) -> bool:
    """Whether it was made as a robot, and so can be nothing else."""
    return obj.type == "ARMATURE" and records.has(obj.data, "robot")


def can_be_robot(obj: bpy.types.Object) -> bool:
    """Any armature can, but for an imported person."""
    return obj.type == "ARMATURE" and not records.has(obj.data, "skeleton")


def load_robot(obj: bpy.types.Object) -> Robot:
    """The armature as it stands now; the same object for as long as that does not change."""
    return rig_of(obj).robot
