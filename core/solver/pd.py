"""A follower for live output, which turns any run of goals into motion that motors can make."""

import numpy as np
from scipy.linalg import expm

from ..arrays import Floats
from ..robot.limits import motor_limits
from ..robot.model import Robot
from ..settings import FOLLOWER_HERTZ, check_number


class PdFollower:
    """θ̈ = Kp (goal - θ) - Kd θ̇, integrated exactly, so that it is stable at any rate.

    It never leaves a joint's range or passes its speed. `hertz` is its natural frequency, and a
    `damping` of one is critical: it then lags a steady motion by 1 / (π hertz) seconds.

    Attributes:
        values, speeds: (J,) now.
    """

    def __init__(
        self, robot: Robot, values: Floats, hertz: float = FOLLOWER_HERTZ, damping: float = 1.0
    ) -> None:
        check_number("hertz", hertz, 0.01, 1000)
        check_number("damping", damping, 0.1, 100)
        self.robot, self.limits = robot, motor_limits(robot)
        self.values: Floats = self.limits.hold(robot, np.array(values, float)[None], 1)[0]
        self.speeds = np.zeros_like(self.values)
        rate = 2 * np.pi * hertz
        self._system = np.array([[0, 1], [-(rate**2), -2 * damping * rate]])

    def step(self, goal: Floats | None, seconds: float, top_speed: float = np.inf) -> Floats:
        """(J,) values, so much later. Joints whose goal is missing or NaN come to rest."""
        if seconds <= 0:
            return self.values
        limits = self.limits
        goal = self.values if goal is None else np.where(np.isfinite(goal), goal, self.values)
        goal = np.clip(goal, limits.lower, limits.upper)
        error, speeds = expm(self._system * seconds) @ [self.values - goal, self.speeds]
        fastest = np.minimum(limits.speed, top_speed)
        change = np.clip(goal + error - self.values, -fastest * seconds, fastest * seconds)
        values = np.clip(self.values + change, limits.lower, limits.upper)
        self.speeds = np.clip(speeds, -fastest, fastest) * (values == self.values + change)
        self.values = self.robot.coupled(values, within_ranges=True)
        return self.values
