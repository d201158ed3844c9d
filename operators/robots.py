"""Bringing a robot into the scene."""

import bpy
from bpy.props import StringProperty

from ..core import read_robot
from ..scene import stage
from ..scene.robot_rig import add_robot
from .base import FileStep
from .properties import workbench


class ImportRobot(FileStep):
    bl_idname = "kinemime.import_robot"
    bl_label = "Import Robot"
    bl_description = "Import a robot from a URDF or MJCF file"

    filter_glob: StringProperty(default="*.urdf;*.xml;*.mjcf", options={"HIDDEN"})

    def run(self, context: bpy.types.Context, scene: bpy.types.Scene) -> str:
        robot = read_robot(self.path())
        bench = workbench(context)
        stage.hide_replaced(bench.robot)
        bench.robot = add_robot(scene, robot)
        return f"Imported {bench.robot.name}: {len(robot.joints)} joints"


CLASSES = (ImportRobot,)
