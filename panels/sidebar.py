"""The Kinemime tab of the 3D viewport's sidebar, in the order of the work."""

import textwrap
from typing import Any

import bpy

from ..core.errors import KinemimeError
from ..scene import records
from ..scene.curves import action_of
from . import robot
from .menus import SamplesMenu
from .section import Section

_CHARACTER_WIDTH, _MARGINS = 6.0, 50  # pixels at a UI scale of one


class SourcePanel(Section):
    bl_idname = "KINEMIME_PT_source"
    bl_label = "Source"

    def fill(self, layout: Any, context: bpy.types.Context, bench: Any) -> None:
        row = layout.row(align=True)
        row.operator("kinemime.import_motion", icon="IMPORT")
        row.menu(SamplesMenu.bl_idname, text="", icon="PRESET")
        layout.prop(bench, "source", text="", icon="ARMATURE_DATA")


class SolvePanel(Section):
    bl_idname = "KINEMIME_PT_solve"
    bl_label = "Solve"

    def fill(self, layout: Any, context: bpy.types.Context, bench: Any) -> None:
        text, icon = ("Bind Again", "LINKED") if bench.binding else ("Bind", "UNLINKED")
        layout.operator("kinemime.bind", text=text, icon=icon)
        row = layout.row()
        row.scale_y = 1.5
        row.operator("kinemime.retarget", icon="PLAY")


class SettingsPanel(Section):
    bl_idname = "KINEMIME_PT_settings"
    bl_label = "Settings"
    bl_parent_id = SolvePanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, layout: Any, context: bpy.types.Context, bench: Any) -> None:
        for group in (
            ("tracking", "smoothness", "limit_margin"),
            ("plant_feet", "avoid_collisions", "in_place"),
            ("polynomial_window", "fps"),
        ):
            column = layout.column(align=True)
            for name in group:
                column.prop(bench.solve, name)
        layout.prop(bench.solve, "method", text="")


class ReviewPanel(Section):
    bl_idname = "KINEMIME_PT_review"
    bl_label = "Review"

    def fill(self, layout: Any, context: bpy.types.Context, bench: Any) -> None:
        try:
            quality = records.load(bench.robot and action_of(bench.robot), "quality")
            lines = quality["lines"] if quality else ["Retarget to see the quality."]
        except KinemimeError as error:
            lines = [str(error)]
        pixels = context.region.width / (context.preferences.system.ui_scale or 1) - _MARGINS
        for line in lines:
            column = layout.column(align=True)
            column.scale_y = 0.8
            for part in textwrap.wrap(
                " ".join(line.split()), max(int(pixels / _CHARACTER_WIDTH), 12)
            ):
                column.label(text=part)


class ExportPanel(Section):
    bl_idname = "KINEMIME_PT_export"
    bl_label = "Export"

    def fill(self, layout: Any, context: bpy.types.Context, bench: Any) -> None:
        layout.operator("kinemime.export", icon="EXPORT")


CLASSES = (SourcePanel, *robot.CLASSES, SolvePanel, SettingsPanel, ReviewPanel, ExportPanel)
