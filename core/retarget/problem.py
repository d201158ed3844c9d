"""The terms of a body's retargeting, put together."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..geometry import place, rotate, transform
from ..human.figure import Figure
from ..robot.kinematics import ROOT_FREEDOMS
from ..robot.solids import known_solids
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

_SUNK = 0.003  # leg lengths under the floor


@dataclass(frozen=True)
class Stage:
    """One pass of a solve.

    Attributes:
        footing: The share of their weight that planted feet have; zero also drops the floor.
        collision: Likewise of self-collision.
        smoothing: Times the usual.
        tolerance: Radians of step at which a frame is settled.
    """

    footing: float
    collision: float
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
        self.floor = self._floor()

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
            *self._contact(stance, figure.fps, stage),
            Smoothness(
                smooth * weights.SPEED * figure.fps**2,
                smooth * weights.ACCELERATION * figure.fps**4,
            ),
            WithinLimits(self.limits, figure.fps, weights.LIMIT),
        ]
        faults = self._sunk if self.pairing.stands and stage.collision == 1 else None
        return Problem(self.unknowns, terms, self.limits, self.scales, figure.fps, faults)

    def stream(self, figure: Figure, stage: Stage) -> tuple[Problem, Floats]:
        """The frame-by-frame problem, and the (N,) weights of a change from the previous frame."""
        stance = plan_stance(figure, self.pairing.contacts)
        terms = [*self._likeness(figure, stance), *self._contact(stance, figure.fps, stage)]
        inertia = self.inertia * self.settings.smoothness * weights.STREAM_SPEED * figure.fps**2
        return Problem(self.unknowns, terms, self.limits, self.scales, figure.fps), inertia

    def _likeness(self, figure: Figure, stance: Stance) -> list[Term]:
        return [*likeness_terms(self.pairing, figure, stance, self.settings.tracking), self.posture]

    def _contact(self, stance: Stance, fps: float, stage: Stage) -> list[Term]:
        pairing, terms = self.pairing, list[Term]()
        if stage.collision and self.settings.avoid_collisions:
            weight, thickness = weights.COLLISION
            cushion = Cushion.sized(stage.collision * weight, thickness, pairing.build.size)
            sidestep = weights.SIDESTEP * pairing.build.size / fps if stage.collision < 1 else None
            terms.append(SelfCollision(pairing.capsules, cushion, sidestep))
        if stage.footing and pairing.stands:
            planting = stage.footing * self.settings.plant_feet
            terms += [footing_term(pairing, stance, fps, planting), self.floor]
        return terms

    def _sunk(self, poses: Floats) -> Mask:
        at, bodies, _, gaps = self.floor.under(poses)
        deep = gaps + self.floor.levels[bodies] < -_SUNK * self.pairing.build.size
        return np.isin(np.arange(len(poses)), at[deep])

    def _floor(self) -> Floor:
        build = self.pairing.build
        cushion = Cushion.sized(*weights.FLOOR, build.size)
        # A foot belongs on the floor, so its cushion starts only there.
        ankles = [ROOT_FREEDOMS + sole.body - 1 for sole in build.soles.values()]
        in_foot = build.rest.kinematics.moved_by[:, ankles].any(axis=1)
        return Floor(known_solids(build.robot), cushion, np.where(in_foot, -cushion.thickness, 0.0))
