"""A robot as an armature: a bone for the root and one for each joint, with its meshes.

A joint's bone starts at its anchor and has its X along the joint's axis, so the joint is that
bone's X rotation or X location, counted from the joint's reference. The root's bone has the
world's axes.
"""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..core.arrays import Floats
from ..core.errors import KinemimeError
from ..core.geometry import FORWARD, LEFT, UP, across, cross, length, place, rotate, transform, unit
from ..core.robot.kinematics import kinematics_of
from ..core.robot.model import Link, Robot, Shape
from .armatures import BonePlan, new_armature, rest_of, to_blender
from .meshes import new_mesh_object, triangles
from .poses import pose_bones
from .robot_record import store_robot

# Bones are known by this custom property, so they can be renamed. The robot's record versions it.
_BODY = "kinemime_body"
_SHORTEST_BONE = 0.03  # of the robot's size


def add_robot(scene: bpy.types.Scene, robot: Robot) -> bpy.types.Object:
    """A new armature for the robot, which at rest stands on the floor unless it is bolted."""
    kinematics = kinematics_of(robot)
    bodies = kinematics.rest_poses()
    links = bodies[kinematics.body_of_link] @ kinematics.link_to_body
    lift = transform(np.eye(3), (0 if robot.bolted else -_lowest(robot, links)) * UP)
    bodies, links = lift @ bodies, lift @ links

    obj, bones = new_armature(scene, robot.name, _plan_bones(robot, bodies))
    store_robot(obj, robot)
    for body, bone in enumerate(bones):
        bone.bone[_BODY] = body
    for joint, bone in zip(robot.joints, bones[1:], strict=True):
        bone.rotation_mode = "XYZ"
        bone.lock_location = (joint.kind != "slide", True, True)
        bone.lock_rotation = (joint.kind != "hinge", True, True)
    for bone in bones:
        bone.lock_scale = (True, True, True)
    for link, pose, body in zip(robot.links, links, kinematics.body_of_link, strict=True):
        if shapes := _shown(link):
            _attach(new_mesh_object(obj, link.name, shapes)[0], bones[body], pose)
    return obj


def body_bones(obj: bpy.types.Object, robot: Robot) -> list[bpy.types.PoseBone]:
    """The root's bone, then each joint's."""
    # Reversed, so that a bone wins over its later duplicates.
    found = {bone.bone.get(_BODY): bone for bone in reversed(pose_bones(obj))}
    for body, name in enumerate((robot.links[0].name, *robot.joint_names)):
        if body not in found:
            raise KinemimeError(f"{obj.name}: the bone of {name} is gone. Import the robot again.")
    return [found[body] for body in range(len(robot.joints) + 1)]


def _shown(link: Link) -> list[Shape]:
    """What the link looks like, or failing that what it collides with."""
    visible = [shape for shape in link.shapes if shape.visible]
    return visible or list(link.shapes)


def _lowest(robot: Robot, links: Floats) -> float:
    heights = [
        place(pose, triangles(shape)[0])[:, 2].min(initial=np.inf)
        for link, pose in zip(robot.links, links, strict=True)
        for shape in _shown(link)
    ]
    # A root's origin may be anywhere, but any other link's lies within the robot.
    return float(min([*heights, *links[1:, 2, 3]], default=0.0))


def _plan_bones(robot: Robot, bodies: Floats) -> list[BonePlan]:
    kinematics = kinematics_of(robot)
    parents = kinematics.parents.tolist()
    heads, axes = place(bodies, kinematics.anchors), rotate(bodies[:, :3, :3], kinematics.axes)
    shortest = _SHORTEST_BONE * max(float(length(np.ptp(heads, axis=0))), 0.1)
    plans = {0: BonePlan(robot.links[0].name, -1, transform(np.eye(3), heads[0]), 3 * shortest)}
    for body in np.argsort([joint.link for joint in robot.joints]) + 1:
        parent, axis = parents[body], axes[body]
        reaches = across(heads[kinematics.parents == body] - heads[body], axis)
        reach = max(reaches, key=lambda reach: float(length(reach)), default=np.zeros(3))
        along = _direction(reach, axis, plans[parent].rest[:3, 1])
        rest = transform(np.stack([axis, along, cross(axis, along)], axis=1), heads[body])
        size = max(float(length(reach)), shortest)
        plans[body] = BonePlan(robot.joint_names[body - 1], parent, rest, size)
    return [plans[body] for body in range(len(parents))]


def _direction(reach: Floats, axis: Floats, parent: Floats) -> Floats:
    """Where a bone points: towards the next joint if it can, and always across its own axis."""
    options = [across(option, axis) for option in (reach, FORWARD, UP, LEFT, -FORWARD, -UP)]
    options = [unit(option) for option in options if length(option) > 1e-3]
    # Blender loses a bone's roll, and with it the axis, where the bone points nearly along -Y
    # of the world or of its parent.
    return next(option for option in options if min(option[1], option @ parent) > -0.99)


def _attach(part: Any, bone: bpy.types.PoseBone, pose: Floats) -> None:
    """Fix an object to a bone, at (4, 4) `pose` in the armature while that is at rest."""
    part.parent_type, part.parent_bone = "BONE", bone.name
    tail = to_blender(rest_of(bone)) @ Matrix.Translation((0, bone.bone.length, 0))
    # Not in the part's own transform, whose Euler angles lose precision near 90 degrees.
    part.matrix_parent_inverse = tail.inverted() @ to_blender(pose)
    part.lock_location = part.lock_rotation = part.lock_scale = (True, True, True)
