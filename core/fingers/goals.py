"""What a person's keypoints ask of a robot's hand, in its palm frame."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..geometry import length, smoothstep
from ..human.hand import CHAINS, MIRROR, in_palm
from ..robot.hands import RobotHand
from ..roles import FINGERS

# Metres between the person's tips, whose keypoints lie within the flesh.
_PINCH, _RELEASE = 0.03, 0.05
_RIVAL = 0.008  # a finger that is so much farther than the nearest yields to it
_SHUT, _WIDE = 0.025, 0.09  # between thumb and index, for a gripper


@dataclass(frozen=True, eq=False)
class Goals:
    """For F fingers over T frames.

    Attributes:
        tips, middles: (T, F, 3).
        pinches: (T, F) from 0 to 1, how firmly each finger is to touch the thumb.
    """

    tips: Floats
    middles: Floats
    pinches: Floats


def seen_by(hand: RobotHand, points: Floats, side: str) -> Floats:
    """(T, 21, 3) keypoints in the palm frame, mirrored if the robot's is the other hand."""
    local = in_palm(points, side)
    return local if (hand.side or "right") == side else local * MIRROR


def thumb_distances(hand: RobotHand, local: Floats) -> Floats:
    """(T, F) from the person's thumb to each finger that the robot has; infinite for the thumb."""
    roles = _roles(hand)
    distances = length(local[:, CHAINS[roles, -1]] - local[:, CHAINS[0, -1], None])
    return np.where(np.equal(roles, 0) | (0 not in roles), np.inf, distances)


def pinching(distances: Floats, before: Mask | bool = False) -> Mask:
    """(T, F) from when the tips come near until they are well apart; `before` is the last frame."""
    decisive = (distances < _PINCH) | (distances > _RELEASE)
    frames = np.arange(len(distances))[:, None]
    latest = np.maximum.accumulate(np.where(decisive, frames, -1), axis=0)
    return np.where(latest < 0, before, np.take_along_axis(distances, latest, 0) < _PINCH)


def finger_goals(hand: RobotHand, local: Floats, scale: float | None, pinched: Mask) -> Goals:
    """Each finger is scaled by its length in that frame, so a straight one is always straight."""
    chains = local[:, CHAINS[_roles(hand)]]
    bones = chains[:, :, 1:] - chains[:, :, :-1]
    lengths = np.maximum(length(bones), 1e-9)
    along = np.cumsum(lengths, axis=2)
    bases = np.array([finger.base for finger in hand.fingers])
    sizes, shares = np.array([(finger.length, finger.share) for finger in hand.fingers]).T
    bones *= (sizes / along[..., -1])[..., None, None]
    covered = np.clip(1 + (shares[:, None] * along[..., -1:] - along) / lengths, 0, 1)
    distances = np.minimum(thumb_distances(hand, local), 1)
    farther = distances - distances.min(axis=1, keepdims=True)
    return Goals(
        tips=bases + bones.sum(axis=2) if scale is None else scale * chains[:, :, -1],
        middles=bases + (covered[..., None] * bones).sum(axis=2),
        pinches=pinched * np.exp(-((farther / _RIVAL) ** 2)),
    )


def gripper_values(hand: RobotHand, local: Floats) -> Floats:
    """(T, n) as wide as the person's thumb and index are apart."""
    assert hand.closed is not None
    apart = length(local[:, CHAINS[1, -1]] - local[:, CHAINS[0, -1]])
    # A fist holds its thumb clear of the index's tip, and is shut all the same.
    index = local[:, CHAINS[1]]
    extent = length(index[:, -1] - index[:, 0]) / length(np.diff(index, axis=1)).sum(axis=1)
    share = np.interp(apart, [_SHUT, _WIDE], [0, 1]) * smoothstep(extent, 0.5, 0.7)
    values: Floats = hand.closed + share[:, None] * (hand.opened - hand.closed)
    return values


def _roles(hand: RobotHand) -> list[int]:
    return [FINGERS.index(finger.name) for finger in hand.fingers]
