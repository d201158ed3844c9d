"""A person's clip as an armature in the scene, and any armature as a clip."""

from dataclasses import asdict, replace
from pathlib import Path

import bpy

from ..core.human.clip import Clip, Reading
from ..core.human.reading import understand
from ..core.settings import SourceOptions
from . import records
from .animations import add_animation, animation_of, is_imported
from .curves import action_of
from .mannequin import add_mannequin

# An imported clip is in the core's terms already, perhaps by the user's own overrides.
_AS_IT_IS = SourceOptions(unit=1.0, up="z", facing="x", floor=0.0, skip_frames=0, travel="file")


def add_person(scene: bpy.types.Scene, clip: Clip) -> bpy.types.Object:
    obj, bones = add_animation(scene, clip.animation, Path(clip.animation.name).stem)
    add_mannequin(obj, bones, clip)
    roles = {role: bones[bone].name for role, bone in clip.anatomy.bones.items()}
    content = {"reading": asdict(clip.reading), "bones": roles}
    if action := action_of(obj):
        records.store(action, "clip", content, {"added_travel": clip.added_travel})
    return obj


def clip_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> Clip:
    """The person that an armature plays now, with any edits."""
    animation, action = animation_of(scene, obj), action_of(obj)
    known = records.load(action, "clip")
    if not (known and action and is_imported(obj)):
        return understand(animation)
    roles = known["bones"] if set(known["bones"].values()) <= {*animation.skeleton.names} else {}
    clip = understand(animation, replace(_AS_IT_IS, bones=roles))
    added = records.load_arrays(action, "clip")["added_travel"]
    if len(added) != clip.frame_count:
        return clip
    return replace(clip, reading=Reading(**known["reading"]), added_travel=added)
