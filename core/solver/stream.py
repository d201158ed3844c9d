"""One box-bounded QP a frame, over the same terms: for motion whose future is not known."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from ..arrays import Floats
from .clip import Problem, Progress
from .dynamics import changes
from .unknowns import State, Trajectory

_ITERATIONS = 4
_TOLERANCE = 0.005  # radians
_LONGEST_STEP = 0.5
_DAMPING = 0.02


def follow(
    problem: Problem, trajectory: Trajectory, inertia: Floats, progress: Progress | None = None
) -> None:
    """Fill a trajectory from its first frame on, each frame knowing only those before it.

    `inertia`, (N,), weights each unknown's change from the previous frame.
    """
    for frame in range(1, len(trajectory)):
        trajectory.root[frame] = trajectory.root[frame - 1]
        trajectory.values[frame] = trajectory.values[frame - 1]
        for _ in range(_ITERATIONS):
            step = _step(
                problem, State(problem.unknowns, trajectory, np.array([frame - 1, frame])), inertia
            )
            problem.unknowns.advance(trajectory, np.array([frame]), step[None])
            if np.abs(step / problem.scales).max() < _TOLERANCE:
                break
        if progress and frame % 16 == 0:
            progress(frame / len(trajectory))


def _step(problem: Problem, state: State, inertia: Floats) -> Floats:
    # Slow to import, and only this solver needs it.
    from scipy.optimize import lsq_linear

    equations = problem.linearise(state)
    blocks, gradients = equations.blocks()
    hessian = blocks[1] + np.diag(equations.diagonal[1] + inertia + _DAMPING / problem.scales**2)
    gradient = gradients[1] + inertia * changes(state)[0]

    limits, motors, columns = (
        problem.limits,
        problem.unknowns.motors,
        slice(problem.unknowns.root_count, None),
    )
    (previous, now), reach = state.values[:, motors], limits.speed[motors] / problem.fps
    lower, upper = -_LONGEST_STEP * problem.scales, _LONGEST_STEP * problem.scales
    lower[columns] = np.maximum(
        lower[columns], np.maximum(limits.lower[motors], previous - reach) - now
    )
    upper[columns] = np.minimum(
        upper[columns], np.minimum(limits.upper[motors], previous + reach) - now
    )
    factor = cholesky(hessian, check_finite=False)
    target = -solve_triangular(factor, gradient, trans="T", check_finite=False)
    step = solve_triangular(factor, target, check_finite=False)
    if ((step < lower) | (step > upper)).any():
        step = lsq_linear(
            factor, target, (lower, np.maximum(upper, lower + 1e-12)), method="bvls"
        ).x
    return np.asarray(step)
