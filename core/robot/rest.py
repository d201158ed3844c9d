"""A robot as its file places it."""

import numpy as np

from ..arrays import Floats
from ..geometry import length, place, rotate
from ..trees import children_of, subtree
from .kinematics import kinematics_of
from .model import Robot
from .solids import known_solids


class RestShape:
    """Its bodies and joints in the world, with every joint at its reference.

    Attributes:
        poses: (B, 4, 4) body to world.
        anchors, axes: (B, 3) of each body's joint, in the world.
    """

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.kinematics = kinematics = kinematics_of(robot)
        self.parents: list[int] = kinematics.parents.tolist()
        self.children = children_of(self.parents)
        self.poses = kinematics.rest_poses()
        self.anchors = place(self.poses, kinematics.anchors)
        self.axes = rotate(self.poses[:, :3, :3], kinematics.axes)

    def link_origins(self, body: int) -> Floats:
        """(N, 3) world origins of the links in a body and below it."""
        links = np.isin(self.kinematics.body_of_link, subtree(self.children, body))
        poses = self.poses[self.kinematics.body_of_link[links]]
        return place(poses, self.kinematics.link_to_body[links, :3, 3])

    def tip(self, body: int) -> Floats:
        """Where the part that a body carries ends, by its solids, its frames or its mass."""
        below, anchor = subtree(self.children, body), self.anchors[body]
        points = [self.link_origins(body)]
        points += [
            place(self.poses[solid.body], solid.points)
            for solid in known_solids(self.robot)
            if solid.body in below
        ]
        if len(points) == 1:
            link = self.robot.links[self.robot.joints[body - 1].link]
            points.append(2 * place(self.poses[body], link.centre_of_mass[None]) - anchor)
        cloud = np.concatenate(points)
        distances = length(cloud - anchor)
        far: Floats = cloud[distances >= 0.85 * distances.max()].mean(axis=0)
        return far
