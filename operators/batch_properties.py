"""The choices for a batch, kept with the scene."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..core.batch.table import NOTICEABLE
from ..core.formats.outputs import FORMATS

_PATH: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class BatchProperties(bpy.types.PropertyGroup):
    folder: StringProperty(
        name="Motions", description="A folder of motion files", subtype="DIR_PATH", options=_PATH
    )
    output: StringProperty(
        name="Results",
        description="The folder that is to mirror it",
        subtype="DIR_PATH",
        options=_PATH,
    )
    format: EnumProperty(
        name="Format", items=[(row.name, row.name, row.description) for row in FORMATS.values()]
    )
    servos: StringProperty(
        name="Servos", description="The servos' calibration", subtype="FILE_PATH", options=_PATH
    )
    name_list: StringProperty(
        name="Name List",
        description="The simulator's joint and body names, if they are not the robot's own",
        subtype="FILE_PATH",
        options=_PATH,
    )
    jobs: IntProperty(
        name="Jobs", description="Clips solved at once; zero for one a core", min=0, max=1024
    )
    use_filter: BoolProperty(name="Leave Out Bad Clips", description="By one figure of the table")
    figure: EnumProperty(
        name="Figure",
        items=[
            ("badness", "badness", "The worst fault, where 1 is about noticeable"),
            *((name, name, "") for name in NOTICEABLE),
        ],
    )
    at_most: FloatProperty(name="At Most", description="Of a clip that is kept", default=1, min=0)
    summary: StringProperty(description="How the last batch came out")
