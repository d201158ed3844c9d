"""Which link of a robot is what, from the shape of its tree and the places of its joints."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..arrays import Floats
from ..errors import KinemimeError
from ..geometry import FORWARD, LEFT, UP, across, dot, length, place, rotate, unit
from ..roles import ARM, LEG, ROBOT_ROLES, SIDES, legs_in, side_in
from ..trees import children_of, lineage, subtree
from .kinematics import ROOT_FREEDOMS, kinematics_of
from .model import Robot
from .solids import known_solids

_ALONG = 0.82  # cosine within which two axes count as one line


class RestShape:
    """A robot as its file places it.

    Attributes:
        poses: (B, 4, 4) body to world.
        anchors, axes: (B, 3) of each body's joint, in the world.
    """

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.kinematics = kinematics = kinematics_of(robot)
        self.parents: list[int] = kinematics.parents.tolist()
        self.children = children_of(self.parents)
        self.poses = kinematics.rest_poses()
        self.anchors = place(self.poses, kinematics.anchors)
        self.axes = rotate(self.poses[:, :3, :3], kinematics.axes)

    def link_origins(self, body: int) -> Floats:
        """(N, 3) world origins of the links in a body and below it."""
        links = np.isin(self.kinematics.body_of_link, subtree(self.children, body))
        poses = self.poses[self.kinematics.body_of_link[links]]
        return place(poses, self.kinematics.link_to_body[links, :3, 3])

    def tip(self, body: int) -> Floats:
        """Where the part that a body carries ends, by its solids, its frames or its mass."""
        below, anchor = subtree(self.children, body), self.anchors[body]
        points = [self.link_origins(body)]
        points += [
            place(self.poses[solid.body], solid.points)
            for solid in known_solids(self.robot)
            if solid.body in below
        ]
        if len(points) == 1:
            link = self.robot.links[self.robot.joints[body - 1].link]
            points.append(2 * place(self.poses[body], link.centre_of_mass[None]) - anchor)
        cloud = np.concatenate(points)
        distances = length(cloud - anchor)
        far: Floats = cloud[distances >= 0.85 * distances.max()].mean(axis=0)
        return far


@dataclass(frozen=True, eq=False)
class _Limb:
    """A chain of bodies, and those among them whose joints are its landmarks."""

    chain: list[int]
    start: int
    middle: int | None
    end: int | None
    last: int
    tip: Floats
    size: float

    def roles(self, side: str, parts: tuple[str, ...]) -> dict[str, int]:
        bodies = zip(parts, (self.start, self.middle, self.end, self.last), strict=True)
        return {f"{side}_{part}": body for part, body in bodies if body is not None}


_Pair = tuple[_Limb, _Limb]


def find_robot_anatomy(robot: Robot) -> dict[str, str]:
    """Link names by role (`ROBOT_ROLES`), for whichever legs, arms and head the robot has."""
    rest = RestShape(robot)
    pairs = _largest_pairs(rest)
    if len(pairs) == 2 and _legginess(rest, *pairs) < _legginess(rest, *pairs[::-1]):
        pairs.reverse()
    four_legged = (
        len(pairs) == 2 and _legginess(rest, *pairs)[1] < 0.4 and _named_legs(rest, pairs[1]) >= 0
    )
    if not pairs or four_legged:
        raise KinemimeError(
            f"{robot.origin}: nothing to bind: among its {len(robot.joints)} joints there is no "
            "pair of legs or arms like a person's. Give a humanoid, a biped or a two-armed torso, "
            "or name its limbs in a binding file."
        )
    legs = pairs.pop(0) if len(pairs) == 2 or _stands_on(rest, pairs[0]) else None
    arms = pairs[0] if pairs else None
    left = _leftward(rest, legs, arms)
    bodies: dict[str, int] = {}
    for pair, parts in ((legs, (*LEG, "foot")), (arms, (*ARM, "hand"))):
        ordered = sorted(pair or (), key=lambda limb: -dot(rest.anchors[limb.start], left))
        for side, limb in zip(SIDES, ordered, strict=False):
            bodies |= limb.roles(side, parts)
    head = _head(rest, legs, arms)
    if head is not None:
        bodies["head"] = head
    links = {role: robot.joints[body - 1].link for role, body in bodies.items()}
    return {role: robot.links[links[role]].name for role in ROBOT_ROLES if role in links}


def unbound_motors(robot: Robot, links: Mapping[str, str]) -> list[str]:
    """Those that neither move a bound part nor, like fingers and eyes, are a small thing on one."""
    rest = RestShape(robot)
    bodies = rest.kinematics.body_of_link[[robot.link_names.index(link) for link in links.values()]]
    moves = rest.kinematics.moved_by[:, ROOT_FREEDOMS:]
    sizes = [
        length(np.ptp(rest.anchors[subtree(rest.children, body)], axis=0))
        for body in range(len(moves))
    ]
    small = np.array(sizes[1:]) < 0.15 * sizes[0]
    used = moves[bodies].any(axis=0) | (moves[1:, bodies - 1].any(axis=1) & small)
    driving = {
        joint.coupling.leader
        for joint, use in zip(robot.joints, used, strict=True)
        if use and joint.coupling
    }
    return [
        j.name
        for index, j in enumerate(robot.joints)
        if not (used[index] or j.coupling or index in driving)
    ]


def _reaches(rest: RestShape) -> Floats:
    """(B,) length of the longest chain of anchors from each body's parent on through it."""
    reaches = np.zeros(len(rest.parents))
    for body in reversed(subtree(rest.children, 0)[1:]):
        gap = length(rest.anchors[body] - rest.anchors[rest.parents[body]])
        # The small step makes more joints outrank fewer where anchors coincide.
        reaches[body] = gap + 1e-6 + max((reaches[c] for c in rest.children[body]), default=0)
    return reaches


def _chain(rest: RestShape, reaches: Floats, first: int) -> list[int]:
    """The longest chain from a body, up to the palm if it spreads into fingers."""
    chain = [first]
    while children := sorted(rest.children[chain[-1]], key=lambda child: -reaches[child]):
        ahead = reaches[children[0]]
        spreads = len(children) > 1 and reaches[children[1]] > 0.35 * ahead
        if spreads and len(chain) > 1 and ahead < 1.2 * length(np.ptp(rest.anchors[chain], axis=0)):
            break
        chain.append(children[0])
    return chain


def _limb(rest: RestShape, chain: list[int]) -> _Limb:
    """The knee or elbow lies between the two longest gaps between joints that swing the limb."""
    tip, last = rest.tip(chain[-1]), rest.anchors[chain[-1]]
    # A racket in the hand, or a misplaced shape, is no part of the limb.
    jointed = float(length(np.diff(rest.anchors[chain], axis=0)).sum())
    if len(chain) > 4:
        tip = last + unit(tip - last) * min(float(length(tip - last)), jointed)
    stations = np.array([*rest.anchors[chain], tip])
    size = float(length(np.diff(stations, axis=0)).sum())

    def swings(index: int) -> bool:
        ahead = stations[index + 1 :] - stations[index]
        toward = next(
            (span for span in ahead if length(span) > 0.08 * min(size, 1.5 * jointed or size)),
            ahead[-1],
        )
        hinge = rest.robot.joints[chain[index] - 1].kind == "hinge"
        return hinge and bool(abs(dot(rest.axes[chain[index]], unit(toward))) < _ALONG)

    swinging = [index for index in range(len(chain)) if swings(index)] or [0]
    gaps = length(np.diff(stations[[*swinging, len(chain)]], axis=0))
    if len(swinging) > 4:  # there is a wrist, so the tip is a hand's and not a forearm's
        gaps[-1] = min(gaps[-1], gaps[:-1].max() / 2)
    shorter = np.minimum(gaps[:-1], gaps[1:])
    if len(shorter) and shorter.max() > 0.3 * gaps.max():
        first = int(np.argmax(shorter > 0.7 * shorter.max()))
        start, bend = swinging[first], swinging[first + 1]
        upper = unit(stations[bend] - stations[start])
        if bend + 1 < len(chain) and abs(dot(rest.axes[chain[bend]], upper)) > _ALONG:
            bend += 1  # a twist just before an elbow that the file leaves bent
        middle: int | None = chain[bend]
    else:
        start = bend = swinging[gaps.argmax()]
        middle = None
    end, cluster = None, list[int]()
    for body in chain[bend + 1 :]:
        span = rest.anchors[body] - stations[bend]
        # A second hinge about the same axis is a toe or a finger.
        if any(abs(dot(rest.axes[body], rest.axes[other])) > _ALONG for other in cluster):
            break
        cluster.append(body)
        across_limb = abs(dot(rest.axes[body], unit(span))) < _ALONG
        if end is None and across_limb and length(span) > 0.15 * size:
            end = body
    return _Limb(chain, chain[start], middle, end, [chain[bend], *cluster][-1], tip, size)


def _largest_pairs(rest: RestShape) -> list[_Pair]:
    """At most two pairs of twin limbs, neither within the other."""
    reaches = _reaches(rest)
    extent = float(length(np.ptp(rest.anchors[1:], axis=0))) if rest.robot.joints else 0.0
    pairs = []
    for children in rest.children:
        if len(children) < 2:
            continue
        limbs = [_limb(rest, _chain(rest, reaches, child)) for child in children]
        limbs = [limb for limb in limbs if limb.size > 0.2 * extent and _is_driven(rest, limb)]
        pairs += [
            _matched(a, b)
            for a, b in combinations(limbs, 2)
            if _are_twins(rest, a, b) and not _are_fingers(rest, a, b, limbs)
        ]
    chosen: list[_Pair] = []
    for pair in sorted(pairs, key=lambda pair: -pair[0].size * len(pair[0].chain)):
        taken = {
            b for other in chosen for limb in other for b in subtree(rest.children, limb.chain[0])
        }
        own = {body for limb in pair for body in subtree(rest.children, limb.chain[0])}
        if len(chosen) < 2 and not taken & own:
            chosen.append(pair)
    return chosen


def _matched(a: _Limb, b: _Limb) -> _Pair:
    """Twins with the same landmarks: those of the smaller, as the other may hold something."""
    model, other = sorted((a, b), key=lambda limb: limb.size)
    twin = dict(zip(model.chain, other.chain, strict=False))
    if model.last not in twin:
        return a, b
    middle, end = (body and twin[body] for body in (model.middle, model.end))
    other = replace(other, start=twin[model.start], middle=middle, end=end, last=twin[model.last])
    return (model, other) if model is a else (other, model)


def _is_driven(rest: RestShape, limb: _Limb) -> bool:
    joints = [rest.robot.joints[body - 1] for body in limb.chain]
    return any(joint.kind == "hinge" and joint.coupling is None for joint in joints)


def _are_twins(rest: RestShape, a: _Limb, b: _Limb) -> bool:
    count = min(a.chain.index(a.last), b.chain.index(b.last)) + 1
    gaps = [length(np.diff(rest.anchors[limb.chain[:count]], axis=0)) for limb in (a, b)]
    size = min(a.size, b.size)
    apart = (
        length(rest.anchors[a.chain[count - 1]] - rest.anchors[b.chain[count - 1]]) > 0.03 * size
    )
    # Tips tell only where there are no gaps to compare: one hand may hold something.
    jointed = gaps[0].sum() > 0.25 * size
    alike = abs(len(a.chain) - len(b.chain)) <= 3 and (jointed or 0.7 < a.size / b.size < 1 / 0.7)
    return bool(apart and alike and np.abs(gaps[0] - gaps[1]).sum() < 0.08 * size)


def _are_fingers(rest: RestShape, a: _Limb, b: _Limb, siblings: list[_Limb]) -> bool:
    """A third chain beside them, level with them and pointing their way: a hand or a quadruped."""
    pointing = unit(a.tip - rest.anchors[a.chain[0]])
    return any(
        dot(unit(other.tip - rest.anchors[other.chain[0]]), pointing) > _ALONG
        and abs(dot(rest.anchors[other.chain[0]] - rest.anchors[a.chain[0]], pointing))
        < 0.2 * a.size
        and 0.7 < other.size / a.size < 1 / 0.7
        for other in siblings
        if other not in (a, b) and _joint_count(rest, other) < 1.5 * _joint_count(rest, a) + 1
    )


def _joint_count(rest: RestShape, limb: _Limb) -> int:
    return len(subtree(rest.children, limb.chain[0]))


def _names(rest: RestShape, limb: _Limb) -> list[str]:
    joints = [rest.robot.joints[body - 1] for body in limb.chain]
    return [name for joint in joints for name in (joint.name, rest.robot.links[joint.link].name)]


def _named_legs(rest: RestShape, pair: _Pair) -> int:
    return legs_in(_names(rest, pair[0]) + _names(rest, pair[1]))


def _legginess(rest: RestShape, pair: _Pair, other: _Pair) -> tuple[int, float]:
    """By its names; then by how it carries on the line of the trunk, as arms at rest do not."""
    starts, others = (
        np.mean([rest.anchors[limb.start] for limb in p], axis=0) for p in (pair, other)
    )
    pointing = unit((pair[0].tip + pair[1].tip) / 2 - starts)
    return int(np.sign(_named_legs(rest, pair))), float(dot(pointing, unit(starts - others)))


def _stands_on(rest: RestShape, pair: _Pair) -> bool:
    """Whether a robot's only limbs are legs."""
    if named := _named_legs(rest, pair):
        return named > 0
    limb, (a, b) = pair[0], (rest.anchors[limb.start] for limb in pair)
    # Legs hang close together from no higher than the root, along -Z or, from CAD, along -Y.
    return any(
        dot(unit(limb.tip - a), up) < -0.7
        and dot(a - rest.anchors[0], up) < 0.1 * limb.size
        and length(a - b) < widest * limb.size
        for up, widest in ((UP, 0.7), (LEFT, 0.45))
    )


def _leftward(rest: RestShape, legs: _Pair | None, arms: _Pair | None) -> Floats:
    """The robot's left: by its names, else by the way its toes and knees go, else +Y or +X."""
    pairs = [pair for pair in (legs, arms) if pair]
    spans = [unit(rest.anchors[a.start] - rest.anchors[b.start]) for a, b in pairs]
    sideways = spans[0]
    named = sum(
        float(dot(span, sideways)) * (side_in(_names(rest, a)) - side_in(_names(rest, b)))
        for (a, b), span in zip(pairs, spans, strict=True)
    )
    vote = 0.01 * float(dot(sideways, LEFT + 0.5 * FORWARD))
    for limb in legs or ():
        ankle = rest.anchors[limb.end or limb.last]
        up = unit(across(rest.anchors[limb.start] - ankle, sideways))
        vote += float(dot(np.cross(sideways, up), limb.tip - ankle)) / limb.size
        if limb.middle is not None:
            knee = rest.robot.joints[limb.middle - 1]
            bends = np.clip([knee.lower, knee.upper], -np.pi, np.pi).mean() - knee.reference
            vote += 0.05 * np.sign(bends) * float(dot(rest.axes[limb.middle], sideways))
    return sideways if (named or vote) > 0 else -sideways


def _head(rest: RestShape, legs: _Pair | None, arms: _Pair | None) -> int | None:
    """The last joint of a neck: a chain that rises from the trunk's middle and carries no limb."""
    pair = arms or legs
    assert pair
    limbs = [*(legs or ()), *(arms or ())]
    carriers = {body for limb in limbs for body in lineage(rest.parents, limb.chain[0])}
    a, b = (rest.anchors[limb.start] for limb in pair)
    up = unit(rest.anchors[pair[0].start] - legs[0].tip) if legs else UP
    for first in rest.children[rest.parents[pair[0].chain[0]]]:
        offset = rest.anchors[first] - (a + b) / 2
        central = abs(dot(offset, unit(a - b))) < 0.2 * length(a - b)
        if first in carriers or not central or dot(offset, up) < -0.1 * pair[0].size:
            continue
        neck = [first]
        while len(neck) < 3 and len(below := rest.children[neck[-1]]) == 1:
            if any(abs(dot(rest.axes[below[0]], rest.axes[body])) > _ALONG for body in neck):
                break
            neck.append(below[0])
        return neck[-1]
    return None
