"""The Python API for robot hands.

    motion = retarget_hand(read_hands("keypoints.npy"), read_robot("hand"))

The names here are kept from release to release, as those of `kinemime.core` are.
"""

from .fingers.linear import fit_hand_map, retarget_hand
from .fingers.linear_map import HandMap
from .fingers.quality import HandQuality, assess_hand
from .fingers.solving import pose_hands, reach_tips
from .fingers.stream import HandStream
from .formats.hand_map import read_hand_map, write_hand_map
from .hand_inputs import read_hands
from .human.hand import HandClip, average_hand
from .human.hand_sample import hand_sample
from .robot.hands import RobotHand, find_hands
from .settings import HandSettings, KeypointOptions
from .solver.pd import PdFollower

__all__ = [
    "HandClip",
    "HandMap",
    "HandQuality",
    "HandSettings",
    "HandStream",
    "KeypointOptions",
    "PdFollower",
    "RobotHand",
    "assess_hand",
    "average_hand",
    "find_hands",
    "fit_hand_map",
    "hand_sample",
    "pose_hands",
    "reach_tips",
    "read_hand_map",
    "read_hands",
    "retarget_hand",
    "write_hand_map",
]
