"""Closing the loops of a keyed pose, without undoing one that is closed already."""

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.geometry import length
from ..core.robot.kinematics import kinematics_of
from ..core.robot.linkage import linkage_of
from ..core.robot.loop import CLOSED
from ..core.robot.model import Robot

_ALIGNED = 0.005  # radians
_JUMP = 0.02  # radians or metres, of any joint
_SHARED_AXES = {"ball": slice(0), "hinge": slice(2, 3), "weld": slice(3)}


def closed(robot: Robot, values: Floats, *, within_ranges: bool) -> Floats:
    """(T, J) values as `Robot.coupled` gives them, but for closed loops that it would move far.

    It goes by as few motors as a loop has freedoms. Where there are more, those few may allow
    several poses, and only the keys tell which is meant.
    """
    found = robot.coupled(values, within_ranges=within_ranges)
    linkage, keyed = linkage_of(robot), robot.geared(values)
    for loop in linkage.loops:
        spare = any(robot.joints[index].drive == "motor" for index in loop.joints[loop.outputs])
        jumps = np.flatnonzero(np.abs(found - keyed)[:, loop.joints].max(axis=1) > _JUMP)
        if spare and len(jumps):
            kept = np.ix_(jumps[_are_closed(robot, keyed[jumps])], loop.joints)
            found[kept] = keyed[kept]
    return found


def _are_closed(robot: Robot, values: Floats) -> Mask:
    """(T,) whether every closure and tendon holds."""
    links = kinematics_of(robot).link_poses(np.tile(np.eye(4), (len(values), 1, 1)), values)
    holds = np.ones(len(values), bool)
    for closure in robot.closures:
        apart = np.diff(links[:, list(closure.links)] @ closure.frames, axis=1)[:, 0, :3]
        turned = np.abs(apart[..., _SHARED_AXES[closure.kind]]).max(axis=(1, 2), initial=0)
        holds &= (length(apart[..., 3]) < CLOSED) & (turned < _ALIGNED)
    for tendon in robot.tendons:
        holds &= (
            np.abs(values[:, list(tendon.joints)] @ tendon.coefficients - tendon.length) < CLOSED
        )
    return holds
