"""The Python API for robot hands.

    motion = retarget_hand(read_hands("keypoints.npy"), read_robot("hand"))

The names here are kept from release to release, as those of `kinemime.core` are.
"""

from .fingers.quality import HandQuality, assess_hand
from .fingers.solving import pose_hands, reach_tips, retarget_hand
from .fingers.stream import HandStream
from .human.hand import HandClip, average_hand
from .robot.hands import RobotHand, find_hands
from .settings import HandSettings
from .solver.pd import PdFollower

__all__ = [
    "HandClip",
    "HandQuality",
    "HandSettings",
    "HandStream",
    "PdFollower",
    "RobotHand",
    "assess_hand",
    "average_hand",
    "find_hands",
    "pose_hands",
    "reach_tips",
    "retarget_hand",
]
