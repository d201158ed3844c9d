"""The person's contacts as what each of the robot's feet should do, frame by frame."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Floats
from ..contact import Contact
from ..geometry import UP, angle_between, cross, from_rotation_vectors, smoothstep, unit
from ..human.contacts import foot_speeds
from ..human.figure import Figure
from ..roles import SIDES
from ..solver.footing import Footing
from ..solver.obstacles import Cushion
from ..timing import blur, velocity
from . import weights
from .pairing import Pairing

_EASE = 0.06  # seconds over which a foot is caught before a contact and let go after it
# Radians of tilt: a planted foot within the first is flat, and past the second it rolls.
_FLAT, _ROLLING = 0.1, 0.3
_DOWN, _LIFTED = 0.014, 0.03  # likewise, in leg lengths of lift at its higher end


@dataclass(frozen=True, eq=False)
class Stance:
    """(T, 2) each, left then right, from 0 to 1 unless said.

    Attributes:
        planted: One in a contact, falling to zero around it.
        levels: Height of the ground under the foot, in the person's metres.
        flat: Planted with the whole sole.
        steady: Not turning about the vertical.
        on_toe: The front of the foot is stiller than the back.
        frames: (T, 2, 3, 3) the feet's orientations, made level where they are flat.
    """

    planted: Floats
    levels: Floats
    flat: Floats
    steady: Floats
    on_toe: Floats
    frames: Floats


@lru_cache(maxsize=1)
def plan_stance(figure: Figure, contacts: tuple[Contact, ...]) -> Stance:
    times = np.arange(figure.frame_count) / figure.fps
    planted, levels = np.zeros((2, len(times), 2))
    lifts = np.full_like(planted, np.inf)
    higher_end = [figure.sole_heights(side).max(axis=0) for side in SIDES]
    for contact in contacts:
        near = slice(*np.searchsorted(times, [contact.start - _EASE, contact.end + _EASE]))
        outside = np.maximum(contact.start - times[near], times[near] - contact.end)
        share, foot = np.clip(1 + 1e-6 - outside / _EASE, 0, 1), SIDES.index(contact.side)
        levels[near, foot] = np.where(
            share > planted[near, foot], contact.level, levels[near, foot]
        )
        lift = higher_end[foot][near] - higher_end[foot][near].min(initial=contact.level)
        lifts[near, foot] = np.minimum(lifts[near, foot], lift)
        planted[near, foot] = np.maximum(planted[near, foot], share)

    frames = np.stack([figure.frames[f"{side}_foot"] for side in SIDES], axis=1)
    tilt = angle_between(frames[..., 2], UP)
    # Captured feet tip through the floor: one with neither end lifted is flat, whatever its angle.
    grounded = smoothstep(lifts / figure.leg_length, _LIFTED, _DOWN) * smoothstep(tilt, 0.7, 0.5)
    flat = np.maximum(smoothstep(tilt, _ROLLING, _FLAT), grounded) * smoothstep(planted, 0, 1)
    levelling = unit(cross(frames[..., 2], UP)) * (flat * tilt)[..., None]
    sideways = blur(frames[..., 1], 0.04 * figure.fps)
    turning = cross(sideways, velocity(sideways, figure.fps))[..., 2]
    back, front = blur(
        np.stack([foot_speeds(figure, s).T for s in SIDES], 2), 0.05 * figure.fps
    ).swapaxes(0, 1)
    return Stance(
        planted=planted,
        levels=levels,
        flat=flat,
        steady=smoothstep(np.abs(turning), 1.0, 0.2),
        on_toe=smoothstep(front - back, 0.15, 0.05),
        frames=from_rotation_vectors(levelling) @ frames,
    )


def footing_term(pairing: Pairing, stance: Stance, fps: float, firmness: float) -> Footing:
    build = pairing.build
    left, right = soles = [build.soles[side] for side in SIDES]

    def eased(planted: Floats) -> Floats:
        return np.where(planted > 1e-3, firmness * weights.EASED_GRIP ** (1 - planted), 0)

    # A step between frames is planted only if both of its ends are.
    grip = eased(np.minimum(stance.planted, np.roll(stance.planted, -1, axis=0))) * fps**2
    twists = [build.legs[side].twists for side in SIDES]
    twist_grip = np.where(twists, weights.TWIST_GRIP, weights.PIVOTING_TWIST_GRIP)
    levels = stance.levels * pairing.scale
    return Footing(
        bodies=np.array([sole.body for sole in soles]),
        corners=np.array([sole.corners for sole in soles]),
        pivots=np.array([left.corners[1::2], right.corners[::2]]),  # the inner edges
        levels=levels,
        # Before and after a contact the foot may be beside the step, and lower.
        grounds=levels * (stance.planted == 1)
        + weights.SWING_CLEARANCE * build.size * (1 - stance.planted),
        cushion=Cushion.sized(*weights.SOLE, build.size),
        press=weights.PRESS * eased(stance.planted) / build.size**2,
        grip=weights.GRIP * grip / build.size**2,
        twist_grip=twist_grip * grip * stance.steady * stance.flat,
        on_toe=stance.on_toe,
    )
