"""Where the person stands in the viewport, and what is in view."""

import bpy

from ..core.human.clip import Clip
from . import records
from .animations import is_imported
from .robot_record import is_robot

_GAP = 1.5  # leg lengths


def stand_beside(person: bpy.types.Object, clip: Clip, scale: float = 1.0) -> None:
    """Put an imported person to the left of the origin, where a robot starts.

    At the robot's `scale` the two keep abreast. An armature of the user's own stays as it is.
    """
    if is_imported(person):
        person.scale = (scale, scale, scale)
        person.location = (0, _GAP * scale * clip.figure.leg_length, 0)


def hide_replaced(obj: bpy.types.Object | None) -> None:
    """Hide an earlier import, which stands just where the new one will."""
    if obj and (is_robot(obj) or records.has(obj.data, "skeleton")):
        for part in (obj, *(obj.children or ())):
            if part.visible_get():
                part.hide_set(True)
