"""The sidebar's Robot section."""

from typing import Any

import bpy

from .menus import PresetsMenu
from .section import Section


class RobotPanel(Section):
    bl_idname = "KINEMIME_PT_robot"
    bl_label = "Robot"

    def fill(self, layout: Any, context: bpy.types.Context, bench: Any) -> None:
        row = layout.row(align=True)
        row.operator("kinemime.import_robot", icon="IMPORT")
        row.menu(PresetsMenu.bl_idname, text="", icon="PRESET")
        layout.prop(bench, "robot", text="", icon="ARMATURE_DATA")


CLASSES = (RobotPanel,)
