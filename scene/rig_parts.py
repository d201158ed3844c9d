"""The meshes that an armature's bones carry: reading them, and fixing them to bones."""

import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..core.arrays import Floats, Indices
from . import records
from .armatures import rest_of, to_blender
from .meshes import Colour, colour_of


class Piece(NamedTuple):
    """Triangles of one colour on one bone; `pose` is (4, 4) to the armature at rest, any scale."""

    bone: str
    pose: Floats
    vertices: Floats
    faces: Indices
    colour: Colour | None


class LinkPart(NamedTuple):
    """The object made for an imported link, its mesh still unedited: it stands for its shapes."""

    bone: str
    pose: Floats
    link: int


def world_of(obj: bpy.types.Object) -> Floats:
    """(4, 4) object to world, also just after a script has moved it."""
    return np.array(obj.matrix_world if obj.parent or obj.constraints else obj.matrix_basis)


def attach(part: Any, bone: bpy.types.PoseBone) -> None:
    """Fix an object to a bone, its own transform being its place in the armature at rest."""
    part.parent, part.parent_type, part.parent_bone = bone.id_data, "BONE", bone.name
    part.matrix_parent_inverse = to_blender(np.linalg.inv(_tail(bone)))


def attach_link(part: Any, bone: bpy.types.PoseBone, pose: Floats, link: int | None) -> None:
    """Fix a link's object to a bone, at (4, 4) `pose` in the armature while that is at rest."""
    attach(part, bone)
    # Not in the part's own transform, whose Euler angles lose precision near 90 degrees.
    part.matrix_parent_inverse = to_blender(np.linalg.solve(_tail(bone), pose))
    part.lock_location = part.lock_rotation = part.lock_scale = (True, True, True)
    if link is not None:
        records.store(part, "link", {"link": link, "checksum": zlib.crc32(_vertices(part.data))})


def parts_of(obj: Any) -> list[LinkPart | Piece]:
    """What is parented to its bones, however indirectly, or weighted to them."""
    found: list[LinkPart | Piece] = []
    for part in list[Any](bpy.data.objects):
        if part.type != "MESH" or not part.users_collection:
            continue
        bone, pose = _carrier(obj, part)
        if any(each.type == "ARMATURE" and each.object == obj for each in part.modifiers):
            found += _weighted(obj, part, pose)
        elif bone is not None:
            found += _rigid(part, bone, pose)
    return found


def _tail(bone: bpy.types.PoseBone) -> Floats:
    tail = rest_of(bone)
    tail[:3, 3] += bone.bone.length * tail[:3, 1]
    return tail


def _carrier(obj: Any, part: Any) -> tuple[str | None, Floats]:
    """The bone that an object hangs from, if any, and its pose in the armature at rest."""
    pose, below = np.eye(4), part
    while below.parent:
        pose = np.array(below.matrix_parent_inverse) @ np.array(below.matrix_basis) @ pose
        if below.parent == obj:
            bone = obj.pose.bones.get(below.parent_bone) if below.parent_type == "BONE" else None
            return (bone.name, _tail(bone) @ pose) if bone else (None, pose)
        below = below.parent
    return None, np.linalg.solve(world_of(obj), world_of(part))


def _rigid(part: Any, bone: str, pose: Floats) -> Iterator[LinkPart | Piece]:
    made = records.load(part, "link")
    if part.modifiers:
        part = part.evaluated_get(bpy.context.evaluated_depsgraph_get())
    vertices = _vertices(part.data)
    if made and made["checksum"] == zlib.crc32(vertices):
        yield LinkPart(bone, pose, made["link"])
    else:
        yield from _pieces(part, [bone], np.zeros(len(vertices), int), pose)


def _weighted(obj: Any, part: Any, pose: Floats) -> Iterator[Piece]:
    """Each face goes with the bone that pulls hardest on its first corner."""
    names, bones = [group.name for group in part.vertex_groups], obj.data.bones
    pulling = {
        index for index, name in enumerate(names) if name in bones and bones[name].use_deform
    }
    owners = [
        max(
            (
                (each.weight, each.group)
                for each in v.groups
                if each.weight and each.group in pulling
            ),
            default=(0, -1),
        )[1]
        for v in part.data.vertices
    ]
    return _pieces(part, names, np.array(owners, int), pose)


def _pieces(part: Any, bones: list[str], owners: Indices, pose: Floats) -> Iterator[Piece]:
    vertices, triangles = _vertices(part.data), part.data.loop_triangles
    faces, slots = np.empty((len(triangles), 3), "i4"), np.empty(len(triangles), "i4")
    triangles.foreach_get("vertices", faces.ravel())
    triangles.foreach_get("material_index", slots)
    colours = [colour_of(slot.material) for slot in part.material_slots] or [None]
    groups = owners[faces[:, 0]] * len(colours) + np.minimum(slots, len(colours) - 1)
    for group in np.unique(groups[groups >= 0]).tolist():
        owner, slot = divmod(group, len(colours))
        own, used = faces[groups == group], np.zeros(len(vertices), bool)
        used[own] = True
        renumbered = (np.cumsum(used, dtype="i4") - 1)[own]
        yield Piece(bones[owner], pose, vertices[used], renumbered, colours[slot])


def _vertices(mesh: Any) -> Any:
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", vertices.ravel())
    return vertices
