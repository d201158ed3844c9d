"""Writing what the robot's armature does to a file."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

from ..core import write
from ..core.formats.outputs import FORMATS
from ..core.settings import MAX_FPS
from ..scene.curves import action_of
from ..scene.robot_action import has_motion, motion_of
from .base import FileStep
from .properties import as_typed, chosen


class Export(FileStep):
    bl_idname = "kinemime.export"
    bl_label = "Export Motion"
    bl_description = "Write the robot's motion as it is now, with any edits"
    # Undoing cannot take a file back, and redoing would write it at every change of an option.
    bl_options = set()  # noqa: RUF012
    needs = ("robot",)

    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(
        default=";".join(sorted({f"*{row.extension}" for row in FORMATS.values()})),
        options={"HIDDEN"},
    )
    format: EnumProperty(
        name="Format",
        items=[
            ("auto", "By Extension", "The usual format of the file's extension"),
            *((row.name, row.name, row.description) for row in FORMATS.values()),
        ],
        options={"SKIP_SAVE"},
    )
    fps: FloatProperty(
        name="Frame Rate",
        description="Frames per second; zero takes the format's own rate, or else the motion's",
        min=0,
        soft_max=240,
        max=MAX_FPS,
        options={"SKIP_SAVE"},
    )
    degrees: BoolProperty(
        name="Degrees",
        description="Write angles in degrees rather than radians",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("The robot has no motion yet. Retarget first.")
        return has_motion(chosen(context, "robot"))

    def run(self, context: bpy.types.Context, scene: bpy.types.Scene) -> str:
        path, motion = self.path(), motion_of(scene, chosen(context, "robot"))
        name = None if self.format == "auto" else self.format
        write(motion, path, format=name, fps=as_typed(self.fps) or None, degrees=self.degrees)
        return f"Wrote {path}"

    def suggested_name(self, context: bpy.types.Context) -> str:
        robot = chosen(context, "robot")
        return f"{bpy.path.clean_name((action_of(robot) or robot).name)}.csv"

    def check(self, _: bpy.types.Context) -> bool:
        """Keep the name in the file browser in step with the format."""
        path, row = Path(self.filepath), FORMATS.get(self.format)
        if row is None or not path.suffix or path.suffix.lower() == row.extension:
            return False
        self.filepath = str(path.with_suffix(row.extension))
        return True


CLASSES = (Export,)
