"""A robot's hand: its palm frame, which finger is which, and how thick they are."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..arrays import Floats, Indices
from ..geometry import across, cross, dot, frame_from, length, place, transform, unit
from ..roles import FINGERS, side_in
from .build import Point
from .capsules import Capsules
from .digits import Digit, curling, pad, phalanx, ranges, straightening, trace
from .grippers import travel
from .kinematics import ROOT_FREEDOMS, at_reference, kinematics_of, only_joints
from .limits import motor_limits
from .linkage import linkage_of
from .model import Robot
from .rest import RestShape

_ALIKE = 0.7  # a finger that points and curls so much as the others do is no thumb
# In finger lengths:
_STRUT = 0.35  # a chain that is shorter is part of a gripper's works
_PALM = 1.05  # from the wrist to the knuckles
_GUESSED_RADIUS = 0.11
_OFF_CENTRE = 0.05  # of a thumb that tells the side
_ROOM = 0.03  # left between parts that are near in the open hand


@dataclass(frozen=True, eq=False)
class Finger:
    """Its points are in the bodies of `RobotHand.part`.

    Attributes:
        bodies: From its knuckle on.
        base: (3,) in the palm frame.
        middle, share: A joint along it, and the share of its length that lies before that.
        pad, radius: The ball that is its end.
    """

    name: str
    bodies: list[int]
    base: Floats
    length: float
    middle: Point
    share: float
    tip: Point
    pad: Point
    radius: float


@dataclass(frozen=True, eq=False)
class RobotHand:
    """A hand of three to five fingers, or a gripper.

    Attributes:
        palm: Its body in the robot.
        side: `None` where it would do for either.
        joints: (n,) their indices in the robot.
        part: The robot with only those joints, whose root has the palm frame.
        frame: (4, 4) palm frame (as `human.hand` has it, at the wrist) to the robot's root, while
            the other joints are at their reference.
        opened: (n,) its open pose.
        closed: (n,) a gripper's closed pose. A gripper has no `fingers` and no `capsules`.
    """

    robot: Robot
    palm: int
    side: str | None
    joints: Indices
    part: Robot
    frame: Floats
    opened: Floats
    closed: Floats | None = None
    fingers: tuple[Finger, ...] = ()
    capsules: Capsules | None = None

    @property
    def is_gripper(self) -> bool:
        return not self.fingers

    @property
    def size(self) -> float:
        """Its fingers' mean length."""
        return float(np.mean([finger.length for finger in self.fingers]))

    def describe(self) -> list[str]:
        robot, part = self.robot, self.part
        palm = robot.links[robot.joints[self.palm - 1].link if self.palm else 0].name
        kind = " ".join(filter(None, [self.side, "gripper" if self.is_gripper else "hand"]))
        motors = (~linkage_of(part).following).sum()
        return [
            f"{kind.capitalize()} on {palm}: {len(self.joints)} joints, {motors} of them free",
            *(
                f"{f.name}: {robot.links[part.joints[f.tip.body - 1].link].name}, "
                f"{1000 * f.length:.0f} mm"
                for f in self.fingers
            ),
        ]


def build_hand(
    whole: RestShape, palm: int, chains: list[list[int]], *, named: bool
) -> RobotHand | None:
    """`None` if the chains, of bodies from the palm on, neither curl alike nor close."""
    robot = whole.robot
    moved_by = whole.kinematics.moved_by[:, ROOT_FREEDOMS:]
    below = moved_by[1:, palm - 1] & ~moved_by[palm] if palm else np.ones(len(robot.joints), bool)
    own = np.flatnonzero(below).tolist()
    joints = np.unique([*own, *(m for j in own for m in linkage_of(robot).drivers(j))]).astype(int)
    chains = [(np.searchsorted(joints, np.array(chain) - 1) + 1).tolist() for chain in chains]
    part = only_joints(robot, joints)
    part = replace(part, links=(replace(part.links[0], pose=np.eye(4)), *part.links[1:]))
    rest = _resting(part, part.reference)
    by_name = side_in([name for j in part.joints for name in (j.name, part.links[j.link].name)])
    side = None if not by_name else "left" if by_name > 0 else "right"
    digits = [trace(rest, chain) for chain in chains]
    sizes = [digit.bones.sum() for digit in digits]
    has_struts = min(sizes) < _STRUT * max(sizes)
    if len(chains) < 3 or has_struts or (~linkage_of(part).following).sum() < 2:
        palm_links = whole.kinematics.body_of_link == palm
        ends = travel(rest, chains, palm_links, named=named)
        frame = transform(np.eye(3), rest.anchors[1:].mean(axis=0))
        return ends and RobotHand(robot, palm, side, joints, part, frame, *ends)

    thumb = _thumb(rest, digits)
    others = [index for index in range(len(digits)) if index != thumb]
    rest = _resting(part, rest.robot.reference + sum(straightening(rest, d) for d in digits))
    digits = [trace(rest, chain) for chain in chains]
    usual = float(np.median([digits[index].bones.sum() for index in others]))
    row = [digits[index].from_knuckle(usual) for index in others]
    along = unit(np.mean([digit.direction for digit in row], axis=0))
    knuckles = np.mean([digit.line[0] for digit in row], axis=0)
    curl = across(np.mean([curling(rest, digit) for digit in row], axis=0), along)
    if thumb is not None:  # where ranges are even about zero, fingers close toward the thumb
        curl += 0.02 * across(digits[thumb].line[-1] - knuckles, along)
    if usual < 1e-3 or not (named or min(dot(d.direction, along) for d in row) > 0.7):
        return None
    sideways = unit(
        np.linalg.svd(across(np.array([d.line[0] for d in row]) - knuckles, along))[2][0]
    )
    axes = frame_from(sideways * np.copysign(1, dot(sideways, cross(along, curl))), along)
    if thumb is not None:
        offset = dot(digits[thumb].line.mean(axis=0) - knuckles, axes[:, 1])
        side = side if abs(offset) < _OFF_CENTRE * usual else "right" if offset > 0 else "left"
    row.sort(key=lambda digit: dot(digit.line[0], axes[:, 1]) * (1 if side == "left" else -1))
    by_role = {} if thumb is None else {"thumb": digits[thumb]}
    by_role |= dict(zip(FINGERS[1:], row, strict=False))

    origins = (rest.poses[0] @ rest.kinematics.link_to_body)[whole.kinematics.body_of_link == palm]
    frame = transform(axes, _wrist(origins[:, :3, 3], knuckles - _PALM * usual * along, usual))
    spacing = length(np.diff([digit.line[0] for digit in row], axis=0)).min()
    fingers, capsules = _flesh(rest, by_role, frame, usual, float(spacing))
    return RobotHand(
        robot,
        palm,
        side,
        joints,
        _seen_from(part, frame),
        frame,
        rest.robot.reference,
        fingers=fingers,
        capsules=capsules,
    )


def _resting(part: Robot, values: Floats) -> RestShape:
    return RestShape(at_reference(part, motor_limits(part).hold(part, values[None], 1)[0]))


def _thumb(rest: RestShape, digits: list[Digit]) -> int | None:
    """By its name; else the one that is least like the others, if any is unlike them."""
    joints = [[rest.robot.joints[body - 1] for body in digit.bodies] for digit in digits]
    names = [" ".join(j.name + rest.robot.links[j.link].name for j in own) for own in joints]
    named = [index for index, name in enumerate(names) if "thumb" in name.lower()]
    if len(named) == 1:
        return named[0]
    ways = np.array([[digit.direction, unit(curling(rest, digit))] for digit in digits])
    bases = np.array([digit.line[0] for digit in digits])
    size = np.median([digit.bones.sum() for digit in digits]) + 1e-9
    behind = np.abs(dot(bases[:, None] - bases, ways[:, 0])) / size
    unlike = length(ways[:, None] - ways).sum(axis=2) / 2 + behind
    # Its likeness to the finger that is most like it.
    likeness = 1 - (unlike + 9 * np.eye(len(digits))).min(axis=1)
    odd = int((likeness - 0.01 * unlike.sum(axis=1)).argmin())
    return odd if likeness[odd] < _ALIKE or len(digits) > 4 else None


def _wrist(frames: Floats, estimate: Floats, size: float) -> Floats:
    """One of the palm's own (N, 3) frames, if that is near where a person's wrist would be."""
    nearest: Floats = frames[length(frames - estimate).argmin()]
    return nearest if length(nearest - estimate) < 0.8 * size else estimate


def _seen_from(part: Robot, frame: Floats) -> Robot:
    """With its root's frame moved to `frame`, and all else where it was."""
    shifts = np.array([np.eye(4), np.linalg.inv(frame)])
    return replace(
        part,
        links=tuple(replace(k, pose=shifts[int(k.parent == 0)] @ k.pose) for k in part.links),
        closures=tuple(
            replace(c, frames=shifts[1 * np.equal(c.links, 0)] @ c.frames) for c in part.closures
        ),
    )


def _flesh(
    rest: RestShape, digits: dict[str, Digit], frame: Floats, size: float, spacing: float
) -> tuple[tuple[Finger, ...], Capsules]:
    """The fingers, and a capsule for each phalanx and for the palm behind each knuckle."""
    to_body = np.linalg.inv(np.array([frame, *rest.poses[1:]]))

    def point(body: int, world: Floats) -> Point:
        return Point(body, place(to_body[body], world))

    guess = min(_GUESSED_RADIUS * size, 0.42 * spacing)
    fingers, pieces = [], []
    for index, (name, digit) in enumerate(digits.items()):
        line, bones = digit.line, digit.bones
        shares = np.cumsum(bones) / bones.sum()
        for at, body in enumerate(digit.bodies):
            fit = pad if body == digit.bodies[-1] else phalanx
            if fit is pad or bones[at] > 0.1 * size:
                for (start, end), radius in fit(rest, body, line[at : at + 2], guess):
                    pieces.append((body, index, shares[at] > 0.7, start, end, radius))
        if name != "thumb":
            pieces.append((0, -1, False, line[0], line[0] - 0.6 * size * frame[:3, 2], guess))
        bend = int(np.abs(shares - 0.55).argmin())
        middle = point(digit.bodies[bend], line[bend + 1])
        base, tip, ball = point(0, line[0]).local, point(body, line[-1]), point(body, end)
        fingers.append(
            Finger(name, digit.bodies, base, bones.sum(), middle, shares[bend], tip, ball, radius)
        )

    pieces.sort(key=lambda piece: piece[0])
    bodies, owners, outer, starts, ends, radii = map(np.array, zip(*pieces, strict=True))
    pairs = np.array(
        [
            (a, b)
            for a, b in combinations(range(len(pieces)), 2)
            if owners[a] != owners[b] and (owners[a] >= 0 or outer[b])
        ]
    )
    local = place(to_body[bodies, None], np.stack([starts, ends], axis=1))
    capsules = Capsules(bodies, local, pairs, radii[pairs].sum(axis=1))
    return tuple(fingers), _pruned(capsules, rest, frame, _ROOM * size)


def _pruned(capsules: Capsules, rest: RestShape, frame: Floats, room: float) -> Capsules:
    """Pairs that are near in the open hand may stay so, and those that never meet are left out."""
    lower, upper = ranges(rest)
    shares = np.random.default_rng(0).uniform(-0.1, 1.1, (512, len(lower))).clip(0, 1)
    values = np.vstack([rest.robot.reference, rest.robot.coupled(lower + shares * (upper - lower))])
    poses = kinematics_of(rest.robot).body_poses(np.tile(np.eye(4), (len(values), 1, 1)), values)
    poses[:, 0] = frame
    at, pair, a, b = capsules.near(poses, room)
    apart = capsules.apart.copy()
    apart[pair[at == 0]] = length(a - b)[at == 0] - room
    keep = np.isin(np.arange(len(apart)), pair) & (apart > 0)
    return replace(capsules, pairs=capsules.pairs[keep], apart=apart[keep])
