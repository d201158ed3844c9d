"""Gauss-Newton over all the frames of a clip at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..robot.limits import Limits
from ..timing import widen
from .equations import Equations, Term
from .unknowns import State, Trajectory, Unknowns

Progress = Callable[[float], None]

_WINDOW = 384  # frames solved together: memory stays flat, and the arrays stay in cache
_HELD = 1e12  # the weight that holds a frame where it is
_LONGEST_STEP = 0.5  # radians; beyond this a linearisation means little
# Damping sets in after the first few iterations. It stills what soft terms keep stirring, while
# the stiff ones, such as the floor, are still met.
_FREE_ITERATIONS, _LEAST_DAMPING, _DAMPING_GROWTH, _MOST_DAMPING = 2, 2e-3, 3.0, 10.0
_PAST_LIMIT = 1e-3  # radians that an iterate may keep, by which the limit knows that it is active


def unwatched(_: float) -> None:
    pass


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done: progress(start + done * (end - start))


@dataclass(frozen=True, eq=False)
class Problem:
    """A sum of terms over the frames of a clip.

    Attributes:
        scales: (N,) how much of each unknown counts as one radian.
        faults: Marks, in (T, B, 4, 4) body poses, the frames that must not settle yet.
    """

    unknowns: Unknowns
    terms: Sequence[Term]
    limits: Limits
    scales: Floats
    fps: float
    faults: Callable[[Floats], Mask] | None = None

    def linearise(self, state: State) -> Equations:
        equations = Equations(state)
        for term in self.terms:
            term.add_to(equations, state)
        return equations


def refine(
    problem: Problem,
    trajectory: Trajectory,
    *,
    iterations: int,
    tolerance: float,
    progress: Progress | None = None,
) -> None:
    """Improve a trajectory in place, until no step is over `tolerance` radians.

    Long clips go in windows. Each starts from the frames that the last one settled, and reaches
    half a second past those that it keeps, so that its free end leaves no trace.
    """
    count, overlap = len(trajectory), max(2, round(problem.fps / 2))
    windows = -(-count // _WINDOW)
    for window in range(windows):
        start, stop = (count * edge // windows for edge in (window, window + 1))
        _refine_window(
            problem, trajectory, start, min(stop + overlap, count), iterations, tolerance
        )
        if progress:
            progress(stop / count)


def _refine_window(
    problem: Problem,
    trajectory: Trajectory,
    start: int,
    stop: int,
    iterations: int,
    tolerance: float,
) -> None:
    """Steps are sized frame by frame: with one line search a hard passage would slow the rest."""
    unknowns, limits = problem.unknowns, problem.limits
    loose = Limits(limits.lower - _PAST_LIMIT, limits.upper + _PAST_LIMIT, limits.speed)
    span = np.arange(max(start - 2, 0), stop)
    unsettled = span >= start
    damping = np.full((len(span), unknowns.count), _LEAST_DAMPING)
    last = np.zeros_like(damping)
    for iteration in range(iterations):
        least = _LEAST_DAMPING * _DAMPING_GROWTH ** max(0, iteration - _FREE_ITERATIONS)
        damping = np.maximum(damping, min(least, _MOST_DAMPING))
        moving = widen(unsettled, max(1, round(0.1 * problem.fps))) & (span >= start)
        used = widen(moving, 2)
        frames, held = span[used], ~moving[used, None]
        equations = problem.linearise(State(unknowns, trajectory, frames))
        equations.diagonal += (damping[used] + _HELD * held) / problem.scales**2
        step = equations.solve() / problem.scales * ~held
        step *= _LONGEST_STEP / np.maximum(np.abs(step).max(axis=1, keepdims=True), _LONGEST_STEP)
        unknowns.advance(trajectory, frames, step * problem.scales, loose)
        # An unknown that swings back and forth is overshooting, or bouncing off a contact.
        swings = (step * last[used] < 0) & (
            np.abs(step) > np.maximum(tolerance / 2, 0.5 * np.abs(last[used]))
        )
        damping[used] = np.where(swings, 4 * damping[used] + 0.3, 0.6 * damping[used])
        last[used] = step
        moves = np.abs(step).max(axis=1) > tolerance
        # Even a small step can meet the floor, which the next would then have to undo.
        if problem.faults and len(calm := np.flatnonzero(~moves & ~held[:, 0])):
            poses = unknowns.kinematics.body_poses(
                trajectory.root[frames[calm]], trajectory.values[frames[calm]]
            )
            moves[calm] = problem.faults(poses)
        unsettled[used] = moves
        if not unsettled.any():
            break
