"""Everything that a user can set, with its default. Flags and panel properties start from these."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from .errors import KinemimeError, suggest

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
Travel = Literal["auto", "file", "feet"]
Method = Literal["clip", "frame"]

METRES_PER_UNIT = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "inch": 0.0254, "foot": 0.3048}
MAX_FPS = 2000.0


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
    """

    unit: float | None = None
    up: Axis | None = None
    facing: Axis | float | None = None
    floor: float | None = None
    skip_frames: int | None = None
    travel: Travel = "auto"
    bones: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _check_number("unit", self.unit, 1e-9, 1e9)
        _check_number("floor", self.floor, -math.inf, math.inf)
        _check_number("skip_frames", self.skip_frames, 0, math.inf)
        _check_choice("up", self.up, get_args(Axis))
        _check_choice("travel", self.travel, get_args(Travel))
        if isinstance(self.facing, str):
            _check_choice("facing", self.facing, get_args(Axis))
        else:
            _check_number("facing", self.facing, -math.inf, math.inf)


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
    fps: float | None = None

    def __post_init__(self) -> None:
        _check_number("tracking", self.tracking, 0.01, 100)
        _check_number("smoothness", self.smoothness, 0, 100)
        _check_number("limit_margin", self.limit_margin, 0, 1)
        _check_number("polynomial_window", self.polynomial_window, 0, 10)
        _check_number("lead_in", self.lead_in, 0, 60)
        _check_number("lead_out", self.lead_out, 0, 60)
        check_fps(self.fps)
        _check_choice("method", self.method, get_args(Method))


def check_fps(fps: float | None) -> None:
    _check_number("fps", fps, 1, MAX_FPS)


def _check_number(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not (math.isfinite(value) and low <= value <= high):
        span = f"a number from {low:g} to {high:g}" if math.isfinite(low) else "a finite number"
        raise KinemimeError(f"{name} is {value:g}; give {span}.")


def _check_choice(name: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise KinemimeError(f"{name} is {value!r}. {suggest(value, choices)}")
