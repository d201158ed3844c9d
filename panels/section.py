"""What the sidebar's panels share."""

from typing import Any

import bpy

from ..operators.properties import workbench


class Section(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Kinemime"

    def draw(self, context: bpy.types.Context) -> None:
        self.fill(self.layout, context, workbench(context))

    def fill(self, layout: Any, context: bpy.types.Context, bench: Any) -> None:
        raise NotImplementedError
