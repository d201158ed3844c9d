"""A robot's motion to and from the action on its armature, in the armature's own space."""

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.errors import KinemimeError
from ..core.geometry import continuous, rotate, to_quaternions, transform
from ..core.robot.kinematics import kinematics_of
from ..core.robot.model import Robot
from ..core.robot.motion import RobotMotion
from .armatures import check_readable, quaternion_keys, rest_of
from .curves import Channels, curves_of, strips_of
from .poses import rigid_part, sample_poses
from .robot_record import load_robot
from .robot_rig import body_bones
from .timeline import frames_of, new_action

_CHANNELS = {"hinge": "rotation_euler", "slide": "location"}


def key_motion(
    scene: bpy.types.Scene, obj: bpy.types.Object, motion: RobotMotion, name: str, start: float
) -> bpy.types.Action:
    """Give the robot's armature a new action that begins at scene frame `start`."""
    check_readable(obj)
    robot = motion.robot
    root, *bones = body_bones(obj, robot)
    writer = new_action(scene, obj, name, start, motion.frame_count, motion.fps)
    basis = np.linalg.inv(rest_of(root)) @ motion.root_poses() @ np.linalg.inv(_root_to_bone(robot))
    root.rotation_mode = "QUATERNION"
    writer.key(root, "location", basis[:, :3, 3])
    writer.key(root, "rotation_quaternion", quaternion_keys(basis[:, :3, :3]))
    moved = motion.joint_values - robot.reference
    for index, (joint, bone) in enumerate(zip(robot.joints, bones, strict=True)):
        bone.rotation_mode = "XYZ"
        writer.key(bone, _CHANNELS[joint.kind], moved[:, [index]])
    return writer.action


def has_motion(obj: bpy.types.Object) -> bool:
    return bool(curves_of(obj) or strips_of(obj))


def motion_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> RobotMotion:
    """What the robot's armature does now, with any edits. Coupled joints follow their motors."""
    robot = load_robot(obj)
    check_readable(obj)
    if not has_motion(obj):
        raise KinemimeError(f"{obj.name}: it has no motion yet. Retarget first.")
    bones = body_bones(obj, robot)
    frames, fps = frames_of(scene, obj)
    poses, channels = sample_poses(scene, obj, frames), Channels(obj, frames)
    order = [poses.names.index(bone.name) for bone in bones]
    values = np.empty((len(frames), len(robot.joints)))
    for index, joint in enumerate(robot.joints):
        own, parent = order[index + 1], order[kinematics_of(robot).parents[index + 1]]
        unmoved = poses.posed[:, parent] @ np.linalg.solve(poses.rest[parent], poses.rest[own])
        basis = _inverse(unmoved) @ poses.posed[:, own]
        if joint.kind == "slide":
            values[:, index] = basis[:, 0, 3]
        else:
            keyed = channels.sample(bones[index + 1], "rotation_euler")[:, 0]
            # A pose does not tell how many whole turns the joint has made; its keys do.
            extra = np.arctan2(basis[:, 2, 1], basis[:, 1, 1]) - keyed
            values[:, index] = keyed + np.unwrap((extra + np.pi) % (2 * np.pi) - np.pi)
    root = poses.posed[:, order[0]] @ _root_to_bone(robot)
    rotations = continuous(to_quaternions(rigid_part(root)))
    return RobotMotion(
        robot, root[:, :3, 3], rotations, robot.coupled(values + robot.reference), fps
    )


def keyed_values(scene: bpy.types.Scene, obj: bpy.types.Object) -> Floats:
    """(T, J) joint values as keyed, before any limit clamps them, at the frames of `motion_of`."""
    robot = load_robot(obj)
    channels = Channels(obj, frames_of(scene, obj)[0])
    pairs = zip(robot.joints, body_bones(obj, robot)[1:], strict=True)
    moved = [channels.sample(bone, _CHANNELS[joint.kind])[:, 0] for joint, bone in pairs]
    return robot.coupled(np.transpose(moved) + robot.reference)


def pose_of(obj: bpy.types.Object) -> tuple[Floats, Floats]:
    """The (4, 4) root pose and (J,) joint values that it has now, keyed or not."""
    robot = load_robot(obj)
    root, *bones = body_bones(obj, robot)
    moved = [getattr(b, _CHANNELS[j.kind])[0] for j, b in zip(robot.joints, bones, strict=True)]
    pose = rest_of(root) @ np.array(root.matrix_basis) @ _root_to_bone(robot)
    return pose, robot.coupled(np.array(moved) + robot.reference)


def motion_space(obj: bpy.types.Object) -> Floats:
    """(4, 4) from the space of the robot's motion to the world."""
    return np.array(obj.matrix_world)


def _root_to_bone(robot: Robot) -> Floats:
    return transform(robot.links[0].pose[:3, :3], np.zeros(3))


def _inverse(transforms: Floats) -> Floats:
    """Of the rigid part of (T, 4, 4) transforms, which exists whatever a bone's scale."""
    rotations = rigid_part(transforms).swapaxes(1, 2)
    return transform(rotations, -rotate(rotations, transforms[:, :3, 3]))
