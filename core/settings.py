"""Everything that a user can set, with its default. Flags and panel properties start from these."""

import math
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from .errors import KinemimeError, suggest

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
Travel = Literal["auto", "file", "feet"]
Method = Literal["clip", "frame"]
Breaks = Literal["either", "both"]
Blend = Literal["slerp", "inertial"]
HandMode = Literal["vector", "position", "velocity", "linear"]
Side = Literal["left", "right"]
KeypointOrder = Literal["mediapipe", "mano"]
HandPose = Literal["open", "relaxed", "fist", "point", "pinch"]

METRES_PER_UNIT = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "inch": 0.0254, "foot": 0.3048}
MAX_FPS = 2000.0
MAX_FRAMES = 1_000_000  # that a clock or a change of rate may make
FOLLOWER_HERTZ = 10.0  # the natural frequency of live output
BATCH_TIMEOUT = 600.0  # seconds without progress after which a clip is given up
KEYPOINT_FPS = 30.0  # of a file that states no rate


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    """Overrides for what is inferred of a motion file. `None` infers it.

    Attributes:
        unit: Metres per unit of the file.
        up: The file's axis that points up.
        facing: The file's horizontal direction that becomes the robot's +X: an axis, or degrees
            anticlockwise from the axis after `up` (Z for Y up, X for Z up). Inferred, it is where
            the person faces at the start.
        floor: Height of the floor along `up`, in the file's units.
        skip_frames: Leading frames that are a reference pose and no part of the motion.
        travel: Take the travel from the "file", work it out from the "feet", or use the feet
            only for a clip that walks in place ("auto").
        bones: Bone names by role, such as `{"left_knee": "LShin"}`.
        source_fps: The file's frame rate, in place of any that it states.
        smpl_model: The user's SMPL model file, or a folder of them; otherwise an average body.
    """

    unit: float | None = None
    up: Axis | None = None
    facing: Axis | float | None = None
    floor: float | None = None
    skip_frames: int | None = None
    travel: Travel = "auto"
    bones: Mapping[str, str] = field(default_factory=dict)
    source_fps: float | None = None
    smpl_model: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        check_number("source_fps", self.source_fps, 1, MAX_FPS)
        check_number("unit", self.unit, 1e-9, 1e9)
        check_number("floor", self.floor, -math.inf, math.inf)
        check_number("skip_frames", self.skip_frames, 0, math.inf)
        check_choice("up", self.up, get_args(Axis))
        check_choice("travel", self.travel, get_args(Travel))
        if isinstance(self.facing, str):
            check_choice("facing", self.facing, get_args(Axis))
        else:
            check_number("facing", self.facing, -math.inf, math.inf)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to solve.

    Attributes:
        tracking: How closely to follow the person. Raise it if the robot lags.
        smoothness: Raise it if the robot jitters.
        limit_margin: Radians kept clear of each end of a joint's range. Raise it if limits are
            hit often. A narrow range gets less, and the standing pose always stays allowed.
        plant_feet: Hold each sole still and on the floor while the person's is.
        avoid_collisions: Keep the links out of each other.
        in_place: Leave the travel out, as on a treadmill.
        method: Solve the whole "clip" at once, or "frame" by frame as for a stream.
        polynomial_window: Seconds of second-order polynomial (Savitzky-Golay) smoothing applied
            to the joints afterwards; zero for none.
        fit_to_motors: Slow down the passages that the joints are too slow for.
        lead_in, lead_out: Seconds added for moving from, and to, a standing pose.
        follow_fingers: Move the robot's fingers as the source's move, where it has any.
        hand_pose: What the robot's hands hold otherwise.
        fps: Frame rate of the result; `None` keeps the source's.
    """

    tracking: float = 1.0
    smoothness: float = 0.5
    limit_margin: float = 0.05
    plant_feet: bool = True
    avoid_collisions: bool = True
    in_place: bool = False
    method: Method = "clip"
    polynomial_window: float = 0.0
    fit_to_motors: bool = False
    lead_in: float = 0.0
    lead_out: float = 0.0
    follow_fingers: bool = True
    hand_pose: HandPose = "relaxed"
    fps: float | None = None

    def __post_init__(self) -> None:
        check_number("tracking", self.tracking, 0.01, 100)
        check_number("smoothness", self.smoothness, 0, 100)
        check_number("limit_margin", self.limit_margin, 0, 1)
        check_number("polynomial_window", self.polynomial_window, 0, 10)
        check_number("lead_in", self.lead_in, 0, 60)
        check_number("lead_out", self.lead_out, 0, 60)
        check_fps(self.fps)
        check_choice("method", self.method, get_args(Method))
        check_choice("hand_pose", self.hand_pose, get_args(HandPose))


@dataclass(frozen=True, kw_only=True)
class KeypointOptions:
    """Overrides for what is inferred of a file of hands. `None` infers it.

    Attributes:
        side: Which of two hands to take, or which a single one is.
        order: Of the 21 points.
        unit: Metres per unit of the file.
        fps: The file's frame rate.
        mano_model: Your MANO model file, or the folder with both sides', for MANO parameters.
    """

    side: Side | None = None
    order: KeypointOrder | None = None
    unit: float | None = None
    fps: float | None = None
    mano_model: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        check_number("unit", self.unit, 1e-9, 1e9)
        check_fps(self.fps)
        check_choice("side", self.side, get_args(Side))
        check_choice("order", self.order, get_args(KeypointOrder))


@dataclass(frozen=True, kw_only=True)
class HandSettings:
    """How to solve for a hand.

    Attributes:
        mode: Follow each "vector" to a tip; each tip's "position" in the world, with a free wrist;
            each tip's "velocity"; or a "linear" map from MANO's pose.
        method: Solve the whole "clip" at once, or "frame" by frame as for a stream.
        scale: The robot's hand over the person's, about the wrist. `None` scales each finger by
            its own length, about its own base.
        pinch: Bring the robot's tips together where the person's are. For vector mode.
        avoid_collisions: Keep the fingers out of each other and the palm.
        keep_speeds: Stay within the motors' speeds. `None` does wherever the source's frame rate
            is known, as without one its speeds mean nothing.
        smoothness: Raise it if the fingers jitter.
        fps: Frame rate of the result; `None` keeps the source's.
    """

    mode: HandMode = "vector"
    method: Method = "clip"
    scale: float | None = None
    pinch: bool = True
    avoid_collisions: bool = True
    keep_speeds: bool | None = None
    smoothness: float = 0.5
    fps: float | None = None

    def __post_init__(self) -> None:
        check_number("scale", self.scale, 0.01, 100)
        check_number("smoothness", self.smoothness, 0, 100)
        check_fps(self.fps)
        check_choice("mode", self.mode, get_args(HandMode))
        check_choice("method", self.method, get_args(Method))


@dataclass(frozen=True, kw_only=True)
class SegmentSettings:
    """Where to cut.

    Attributes:
        speed_threshold: Leg lengths a second of the joints' mean speed, under which is a pause.
        curvature_threshold: From 0 to 1: over it the movement has taken another course.
        breaks: Cut where "either" holds, or only where "both" do.
        shortest: Seconds; breaks that are closer are merged.
    """

    speed_threshold: float = 0.08
    curvature_threshold: float = 0.5
    breaks: Breaks = "either"
    shortest: float = 0.8

    def __post_init__(self) -> None:
        check_number("speed_threshold", self.speed_threshold, 0, 100)
        check_number("curvature_threshold", self.curvature_threshold, 0, 1)
        check_number("shortest", self.shortest, 0.1, 3600)
        check_choice("breaks", self.breaks, get_args(Breaks))


@dataclass(frozen=True, kw_only=True)
class GraphSettings:
    """How to join moves.

    Attributes:
        blend_seconds: How long two moves overlap. `None` takes a third of a second, and longer
            where the joints would otherwise move faster than in the moves themselves.
        blend: Cross-fade by "slerp", or switch at once and let the difference decay ("inertial").
        max_cost: The most that an automatic join may cost.
        keep_heading: Never turn a move to fit: each faces as it does in its clip.
    """

    blend_seconds: float | None = None
    blend: Blend = "slerp"
    max_cost: float = 0.25
    keep_heading: bool = False

    def __post_init__(self) -> None:
        check_number("blend_seconds", self.blend_seconds, 0.01, 60)
        check_number("max_cost", self.max_cost, 0.001, 100)
        check_choice("blend", self.blend, get_args(Blend))


def check_fps(fps: float | None) -> None:
    check_number("fps", fps, 1, MAX_FPS)


def check_number(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not (math.isfinite(value) and low <= value <= high):
        span = f"a number from {low:g} to {high:g}" if math.isfinite(low) else "a finite number"
        raise KinemimeError(f"{name} is {value:g}; give {span}.")


def check_choice(name: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise KinemimeError(f"{name} is {value!r}. {suggest(str(value), choices)}")
