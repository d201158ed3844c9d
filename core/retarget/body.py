"""Retarget a whole body, from coarse to fine."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..arrays import Floats
from ..geometry import continuous, frame_from, to_quaternions
from ..human.clip import Clip
from ..human.figure import Figure
from ..robot.model import Robot
from ..robot.motion import RobotMotion
from ..settings import Settings
from ..solver.clip import Progress, refine
from ..solver.dynamics import Reference
from ..solver.stream import follow
from ..solver.threads import single_threaded
from ..solver.unknowns import Trajectory
from ..timing import blur, frame_times, sample, sample_smoothly
from .binding import Binding
from .branches import free_raised_arms
from .pairing import Pairing, pair
from .problem import BodyProblem, Stage

# A few strongly smoothed frames choose one branch of the inverse kinematics for the whole clip.
_BRANCH_FPS = 5.0
_BRANCH = [Stage(footing=0, collision=0, smoothing=70, iterations=5, tolerance=0.1)]
_CONTACT_FPS = 10.0
_CONTACT = [Stage(footing=1, collision=0.1, smoothing=1, iterations=3, tolerance=0.1)]
# Collisions firm up last. While they are soft, limbs find a way round each other; if they were
# firm at once, a frame could be caught on one side of a limb and the next on the other.
_FINE = (
    Stage(footing=1, collision=0.3, smoothing=1, iterations=1, tolerance=0.1),
    Stage(footing=1, collision=1, smoothing=1, iterations=14, tolerance=0.025),
)
# Slower misses footfalls; faster adds nothing that interpolation does not.
_SLOWEST_SOLVE, _FASTEST_SOLVE = 20.0, 61.0


@single_threaded()
def retarget(
    clip: Clip,
    robot: Robot,
    binding: Binding | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> RobotMotion:
    """Make a robot move like the person in a clip. The same input gives the same motion.

    `progress` is told the share of the work that is done; it may raise to cancel.
    """
    settings = settings or Settings()
    pairing = pair(clip, robot, binding)
    problem = BodyProblem(pairing, settings)
    fps = settings.fps or clip.fps
    rate = fps * math.ceil(_SLOWEST_SOLVE / fps) / math.ceil(fps / _FASTEST_SOLVE)
    times = frame_times(clip.duration, fps)
    figure = _covering(pairing.figure, rate, times[-1])
    solve = _solve_clip if settings.method == "clip" else _solve_frames
    trajectory = solve(problem, figure, progress or _unwatched)
    if settings.polynomial_window:
        _smooth_polynomially(problem, figure, trajectory, settings.polynomial_window)
    if rate != fps:
        trajectory = _resampled(trajectory, rate, times)
    root = trajectory.root
    treadmill = _travel(pairing, times) if settings.in_place and pairing.stands else None
    return RobotMotion(
        robot,
        root[:, :3, 3] - (0 if treadmill is None else treadmill),
        continuous(to_quaternions(root[:, :3, :3])),
        robot.coupled(problem.limits.enforce(trajectory.values, fps)),
        fps,
        treadmill,
    )


def _unwatched(_: float) -> None:
    pass


def _covering(figure: Figure, fps: float, duration: float) -> Figure:
    return figure.resampled(fps, np.arange(math.ceil(duration * fps - 1e-6) + 1) / fps)


def _solve_clip(problem: BodyProblem, figure: Figure, progress: Progress) -> Trajectory:
    coarse = _covering(figure, _BRANCH_FPS, figure.duration)
    trajectory = problem.first_guess(coarse)
    _run(problem, _BRANCH, coarse, trajectory, _part(progress, 0, 0.15))
    free_raised_arms(problem, coarse, trajectory, partial(_run, problem, _BRANCH))
    for finer, stages, share in (
        (_covering(figure, _CONTACT_FPS, figure.duration), _CONTACT, (0.15, 0.35)),
        (figure, _FINE, (0.35, 1)),
    ):
        trajectory = _resampled(trajectory, coarse.fps, np.arange(finer.frame_count) / finer.fps)
        _run(problem, stages, finer, trajectory, _part(progress, *share))
        coarse = finer
    return trajectory


def _solve_frames(problem: BodyProblem, figure: Figure, progress: Progress) -> Trajectory:
    """From a converged first frame, so that the motion does not begin with a jerk."""
    first = _solve_clip(problem, figure.resampled(figure.fps, np.zeros(1)), _unwatched)
    trajectory = problem.first_guess(figure)
    trajectory.root[0] = first.root[0]
    trajectory.values[:1] = problem.limits.enforce(first.values, figure.fps)
    streaming, inertia = problem.stream(figure, _FINE[-1])
    follow(streaming, trajectory, inertia, progress)
    progress(1.0)
    return trajectory


def _run(
    problem: BodyProblem,
    stages: Sequence[Stage],
    figure: Figure,
    trajectory: Trajectory,
    progress: Progress = _unwatched,
) -> None:
    for index, stage in enumerate(stages):
        terms = problem.whole_clip(figure, stage)
        refine(
            terms,
            trajectory,
            iterations=stage.iterations,
            tolerance=stage.tolerance,
            progress=_part(progress, index / len(stages), (index + 1) / len(stages)),
        )


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda done: progress(start + done * (end - start))


def _smooth_polynomially(
    problem: BodyProblem, figure: Figure, trajectory: Trajectory, seconds: float
) -> None:
    """Savitzky-Golay of order two, then the least change that plants the feet again."""
    # Slow to import, and seldom wanted.
    from scipy.signal import savgol_filter

    window = min(2 * round(seconds * figure.fps / 2) + 1, len(trajectory) - 1 | 1)
    if not 3 < window <= len(trajectory):
        return
    trajectory.values[:] = savgol_filter(trajectory.values, window, 2, axis=0)
    trajectory.root[:] = _rigid(savgol_filter(trajectory.root, window, 2, axis=0))
    smoothed = Reference(
        Trajectory(trajectory.root.copy(), trajectory.values.copy()), problem.inertia
    )
    terms = problem.whole_clip(figure, _FINE[-1], smoothed)
    refine(terms, trajectory, iterations=_FINE[-1].iterations, tolerance=_FINE[-1].tolerance / 4)


def _resampled(trajectory: Trajectory, fps: float, times: Floats) -> Trajectory:
    root = _rigid(sample_smoothly(trajectory.root, fps, times))
    return Trajectory(root, sample_smoothly(trajectory.values, fps, times))


def _rigid(poses: Floats) -> Floats:
    """(T, 4, 4) blends of poses, made poses again."""
    poses[:, :3, :3], poses[:, 3] = frame_from(poses[:, :3, 1], poses[:, :3, 2]), (0, 0, 0, 1)
    return poses


def _travel(pairing: Pairing, times: Floats) -> Floats:
    """(T, 3) what staying in place leaves out: what the feet added, or the path less its sway."""
    clip = pairing.clip
    travel = clip.added_travel
    if clip.reading.travel == "file":
        travel = blur(pairing.figure.points["hips"] * [1, 1, 0], 0.5 * clip.fps)
    return sample(travel, clip.fps, times) * pairing.travel_scale
