"""The terms of a body's retargeting, put together."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..geometry import place, rotate, transform
from ..human.figure import Figure
from ..robot.kinematics import ROOT_FREEDOMS
from ..robot.solids import solids_of
from ..settings import Settings
from ..solver.clip import Problem
from ..solver.dynamics import Smoothness, WithinLimits
from ..solver.equations import Term
from ..solver.obstacles import Cushion, Floor, SelfCollision
from ..solver.tracking import Posture
from ..solver.unknowns import Trajectory, Unknowns
from . import weights
from .goals import likeness_terms
from .pairing import Pairing
from .posture import ready_pose, working_limits
from .stance import Stance, footing_term, plan_stance


@dataclass(frozen=True)
class Stage:
    """One pass of a solve.

    Attributes:
        firmness: The share of their weight that planted feet have; zero also lets links pass
            through the floor and each other.
        smoothing: Times the usual.
        tolerance: Radians of step at which a frame is settled.
    """

    firmness: float
    smoothing: float
    iterations: int
    tolerance: float


class BodyProblem:
    """All that stays the same from one stage or frame rate to the next."""

    def __init__(self, pairing: Pairing, settings: Settings) -> None:
        self.pairing, self.settings = pairing, settings
        build, kinematics = pairing.build, pairing.build.rest.kinematics
        ends = [limb.last for limb in (*build.legs.values(), *build.arms.values())]
        self.unknowns = Unknowns(kinematics, [*ends, build.head or 0], free_root=pairing.stands)
        self.limits = working_limits(build, settings.limit_margin)
        slides = [build.robot.joints[motor].kind == "slide" for motor in self.unknowns.motors]
        lengths = [True] * 3 + [False] * 3 if pairing.stands else []
        self.scales = np.where([*lengths, *slides], build.size, 1.0)
        root = [weights.ROOT_POSITION] * 3 + [weights.ROOT_ROTATION] * 3 if pairing.stands else []
        self.inertia = np.array([*root, *[1.0] * len(slides)]) / self.scales**2
        in_waist = kinematics.moved_by[build.chest] ^ kinematics.moved_by[build.pelvis]
        self.posture = Posture(
            ready_pose(build, self.limits),
            np.where(in_waist[ROOT_FREEDOMS:], weights.WAIST_POSTURE, weights.POSTURE),
        )
        self.obstacles = self._obstacles()

    def first_guess(self, figure: Figure) -> Trajectory:
        """The ready pose, carried along where the person's hips go."""
        build = self.pairing.build
        root = np.tile(build.rest.poses[0], (figure.frame_count, 1, 1))
        if self.pairing.stands:
            hips = np.mean([build.at_rest(leg.start) for leg in build.legs.values()], axis=0)
            turn = figure.frames["pelvis"] @ build.axes.T
            shift = self.pairing.hips_path(figure) - rotate(turn, hips)
            root = transform(turn @ root[:, :3, :3], place(transform(turn, shift), root[:, :3, 3]))
        return Trajectory(root, np.tile(self.posture.values, (figure.frame_count, 1)))

    def whole_clip(self, figure: Figure, stage: Stage, instead: Term | None = None) -> Problem:
        """Follow `figure`, or a term `instead`, smoothly and within the limits."""
        stance = plan_stance(figure, self.pairing.contacts)
        smooth = self.inertia * self.settings.smoothness * stage.smoothing
        terms = [
            *([instead] if instead else self._likeness(figure, stance)),
            *self._contact(stance, figure.fps, stage.firmness),
            Smoothness(
                smooth * weights.SPEED * figure.fps**2,
                smooth * weights.ACCELERATION * figure.fps**4,
            ),
            WithinLimits(self.limits, figure.fps, weights.LIMIT),
        ]
        return Problem(self.unknowns, terms, self.limits, self.scales, figure.fps)

    def stream(self, figure: Figure) -> tuple[Problem, Floats]:
        """The frame-by-frame problem, and the (N,) weights of a change from the previous frame."""
        stance = plan_stance(figure, self.pairing.contacts)
        terms = [*self._likeness(figure, stance), *self._contact(stance, figure.fps, 1.0)]
        inertia = self.inertia * self.settings.smoothness * weights.STREAM_SPEED * figure.fps**2
        return Problem(self.unknowns, terms, self.limits, self.scales, figure.fps), inertia

    def _likeness(self, figure: Figure, stance: Stance) -> list[Term]:
        return [*likeness_terms(self.pairing, figure, stance, self.settings.tracking), self.posture]

    def _contact(self, stance: Stance, fps: float, firmness: float) -> list[Term]:
        if not firmness:
            return []
        if not self.pairing.stands:
            return self.obstacles
        planting = firmness * self.settings.plant_feet
        return [footing_term(self.pairing, stance, fps, planting), *self.obstacles]

    def _obstacles(self) -> list[Term]:
        build, terms = self.pairing.build, list[Term]()
        if self.settings.avoid_collisions:
            terms.append(
                SelfCollision(self.pairing.capsules, Cushion.sized(*weights.COLLISION, build.size))
            )
        if self.pairing.stands:
            solids = [solid for solid in solids_of(build.robot) if not solid.guessed]
            cushion = Cushion.sized(*weights.FLOOR, build.size)
            # A foot belongs on the floor, so its cushion starts only there.
            feet = build.rest.kinematics.moved_by[
                :, [ROOT_FREEDOMS + s.body - 1 for s in build.soles.values()]
            ]
            terms.append(
                Floor(solids, cushion, np.where(feet.any(axis=1), -cushion.thickness, 0.0))
            )
        return terms
