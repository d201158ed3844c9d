"""Bones are single precision, but a planar loop moves only if its hinges are exactly parallel."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.geometry import length, transform, unit
from ..core.robot.kinematics import kinematics_of
from ..core.robot.model import Robot

_NOISE = 1e-5  # radians


def with_parallel_axes(robot: Robot) -> Robot:
    """A copy in which axes that differ only by rounding are the same."""
    if not robot.closures:
        return robot
    rests = kinematics_of(robot).link_poses(np.eye(4)[None], robot.reference[None])[0, :, :3, :3]
    known: list[Floats] = []

    def snapped(link: int, axis: Floats) -> Floats:
        world = unit(rests[link] @ axis)
        known.append(world)
        first = next(each for each in known if length(np.cross(each, world)) < _NOISE)
        return unit(np.linalg.solve(rests[link], first * np.sign(first @ world)))

    def end(link: int, frame: Floats) -> Floats:
        z = snapped(link, frame[:3, 2])
        x = unit(np.cross(frame[:3, 1], z))
        return transform(np.column_stack([x, np.cross(z, x), z]), frame[:3, 3])

    joints = tuple(replace(joint, axis=snapped(joint.link, joint.axis)) for joint in robot.joints)
    closures = tuple(
        replace(each, frames=np.array([*map(end, each.links, each.frames)]))
        if each.kind == "hinge"
        else each
        for each in robot.closures
    )
    return replace(robot, joints=joints, closures=closures)
