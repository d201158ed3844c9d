"""Timeline markers of our own, among the user's."""

from collections.abc import Iterable

import bpy

_OURS = "kinemime_marker"  # holds the version of what a marker means
_VERSION = 1


def set_markers(scene: bpy.types.Scene, labels: Iterable[tuple[int, str]]) -> None:
    """Replace ours by these frames and names. The first on each frame is shown."""
    for marker in [marker for marker in scene.timeline_markers if marker.get(_OURS)]:
        scene.timeline_markers.remove(marker)
    for frame, name in dict(reversed(list(labels))).items():
        marker = scene.timeline_markers.new(name, frame=frame)
        marker[_OURS], marker.select = _VERSION, False
