"""Which bone is what, from the tree's shape, symmetry, lengths and motion.

Rest poses lie and one name means different bones in different files, so neither is trusted.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..arrays import Floats
from ..errors import KinemimeError, suggest, warn
from ..geometry import cross, dot, length, unit
from ..roles import ARM, HUMAN_ROLES, LEG, SIDES, legs_in, side_in, sided
from ..trees import fork, lineage
from .animation import Animation

_SAMPLED_FRAMES = 64
_LONGEST_LIMBS = 150  # candidates that are paired up: a face or a cape adds hundreds of small ones
_MAX_BONES_IN_SEGMENT = 4


@dataclass(frozen=True)
class HumanAnatomy:
    """Bone indices by role (`HUMAN_ROLES`). Hips, knees, ankles and the pelvis are always there."""

    bones: Mapping[str, int]

    @property
    def has_arms(self) -> bool:
        return all(role in self.bones for role in sided(*ARM))


@dataclass(frozen=True)
class _Limb:
    """Two segments that could be a thigh and shin, or an upper arm and forearm."""

    joints: tuple[int, int, int]
    upper: float
    lower: float
    score: float


_Pair = tuple[_Limb, _Limb]


def find_anatomy(animation: Animation, given: Mapping[str, str]) -> HumanAnatomy:
    """The body in a skeleton. Bones that are `given` by role take precedence."""
    chosen = _look_up(animation, given)
    body = _Body(animation)
    try:
        bones = body.limb_roles() | chosen
    except KinemimeError:
        if not all(role in chosen for role in sided(*LEG)):
            raise
        bones = dict(chosen)
    for side in SIDES:
        for parts in (LEG, ARM):
            _check_chain(animation, [f"{side}_{part}" for part in parts], bones)
    bones = body.other_roles(bones) | bones
    return HumanAnatomy({role: bones[role] for role in HUMAN_ROLES if role in bones})


def _look_up(animation: Animation, given: Mapping[str, str]) -> dict[str, int]:
    names = animation.skeleton.names
    for role, name in given.items():
        if role not in HUMAN_ROLES:
            raise KinemimeError(f"{role!r} is no role of a bone. {suggest(role, HUMAN_ROLES)}")
        if name not in names:
            raise KinemimeError(
                f"{animation.name}: there is no bone {name!r} for {role}. {suggest(name, names)}"
            )
    return {role: names.index(name) for role, name in given.items()}


def _check_chain(animation: Animation, roles: list[str], bones: Mapping[str, int]) -> None:
    present = [role for role in roles if role in bones]
    first = animation.cut(slice(1)).world_poses([bones[role] for role in present])[0][0]
    if present and (len(present) < len(roles) or not length(np.diff(first, axis=0)).all()):
        raise KinemimeError(
            f"{animation.name}: {', '.join(roles)} must be three bones at different places. "
            "Name all three."
        )


class _Body:
    """A skeleton's bones at a few frames spread over the clip."""

    def __init__(self, animation: Animation) -> None:
        frames = np.unique(np.linspace(0, animation.frame_count - 1, _SAMPLED_FRAMES).astype(int))
        self.animation = animation.cut(frames)
        self.names, self.parents = animation.skeleton.names, animation.skeleton.parents
        self.children = animation.skeleton.children
        self.places = self.animation.world_poses()[0]
        self.bone_lengths = np.median(length(self.animation.translations), axis=0)
        self.reach = np.zeros(len(self.names))  # along the longest chain below each bone
        for bone, parent in reversed(list(enumerate(self.parents))):
            if parent >= 0:
                below = self.reach[bone] + self.bone_lengths[bone]
                self.reach[parent] = max(self.reach[parent], below)

    def limb_roles(self) -> dict[str, int]:
        pairs = self._pairs()
        if not pairs:
            raise self._no_body()
        legs = pairs[0]
        arms = next((pair for pair in pairs if self._apart(legs, pair)), None)
        if arms and self._fork_depth(arms) < self._fork_depth(legs):
            legs, arms = arms, legs
        if not self._is_body(legs, arms):
            raise self._no_body()
        legs = self._left_first(legs)
        roles = dict(zip(sided(*LEG), (*legs[0].joints, *legs[1].joints), strict=True))
        if arms:
            if dot(self._width(arms), self._width(legs)).mean() < 0:
                arms = arms[1], arms[0]
            roles.update(zip(sided(*ARM), (*arms[0].joints, *arms[1].joints), strict=True))
        return roles

    def other_roles(self, limbs: Mapping[str, int]) -> dict[str, int]:
        """The pelvis, chest, head and toes that go with these limbs."""
        base = max(fork(self.parents, limbs["left_hip"], limbs["right_hip"]), 0)
        roles: dict[str, int | None] = {"pelvis": base}
        if "left_shoulder" in limbs and "right_shoulder" in limbs:
            base = max(fork(self.parents, limbs["left_shoulder"], limbs["right_shoulder"]), 0)
            roles["chest"] = base
        roles["head"] = self._head(base, limbs)
        for side in SIDES:
            knee, ankle = limbs[f"{side}_knee"], limbs[f"{side}_ankle"]
            roles[f"{side}_toe"] = self._toe(ankle, length(self._span(knee, ankle)).mean())
        return {role: bone for role, bone in roles.items() if bone is not None}

    def _no_body(self) -> KinemimeError:
        return KinemimeError(
            f"{self.animation.name}: found no body in its {len(self.names)} bones: there is no "
            "pair of legs with hips, knees and ankles. Use a full-body clip, or name those six "
            "bones (--bone left_hip=NAME ...)."
        )

    def _span(self, a: int, b: int) -> Floats:
        return self.places[:, b] - self.places[:, a]

    def _width(self, pair: _Pair) -> Floats:
        return self._span(pair[1].joints[0], pair[0].joints[0])

    def _fork_depth(self, pair: _Pair) -> int:
        return len(lineage(self.parents, fork(self.parents, pair[0].joints[0], pair[1].joints[0])))

    def _segments_to(self, end: int) -> list[tuple[int, float, bool]]:
        """Straight, rigid runs to a bone: start, length, and whether it has a tail."""
        segments = []
        chain = lineage(self.parents, end)[: 1 + _MAX_BONES_IN_SEGMENT]
        for count, start in enumerate(chain[1:], 1):
            parts = length(self.animation.translations[:, chain[:count]])
            span, along = length(self._span(start, end)), parts.sum(axis=1)
            if along.min() <= 0 or np.ptp(span) > 0.3 * np.median(span):
                continue
            straightness = span / along
            if straightness.min() > 0.99 and np.ptp(straightness) < 5e-4:
                longest = (parts.max(axis=1) / along).mean()
                segments.append((start, float(np.median(span)), bool(0.65 < longest < 0.95)))
        return segments

    def _limbs(self) -> list[_Limb]:
        segments = [self._segments_to(bone) for bone in range(len(self.names))]
        limbs = []
        for end, lowers in enumerate(segments):
            for middle, lower, tailed_lower in lowers:
                for start, upper, tailed_upper in segments[middle]:
                    misfit = 2 * max(0, abs(math.log(lower / (0.9 * upper))) - 0.25)
                    # A hand or foot is hardly longer than the segment that carries it.
                    misfit += min(0.9, 2 * max(0, self.reach[end] / lower - 1.1))
                    # Twist bones part a segment evenly; a short tail is a stiff hand or collar.
                    misfit += 1.2 * (tailed_lower or tailed_upper)
                    bend = cross(unit(self._span(start, middle)), unit(self._span(middle, end)))
                    misfit += 1.5 * (length(bend).max() < 0.03)
                    # Of bones at one place, the limb starts at the last and ends at the first.
                    spread = len(lineage(self.parents, end)) - len(lineage(self.parents, start))
                    score = math.log(min(upper, lower)) - misfit - 0.06 * spread
                    limbs.append(_Limb((start, middle, end), upper, lower, score))
        return sorted(limbs, key=lambda limb: -limb.score)[:_LONGEST_LIMBS]

    def _pairs(self) -> list[_Pair]:
        """Twin limbs, the likeliest first."""
        scored = []
        for a, b in combinations(self._limbs(), 2):
            mismatch = abs(math.log(a.upper / b.upper)) + abs(math.log(a.lower / b.lower))
            starts = a.joints[0], b.joints[0]
            if mismatch > 0.3 or fork(self.parents, *starts) in (-1, *starts):
                continue
            # Collarbones start at the spine, almost together.
            narrow = length(self._width((a, b))).mean() < 0.08 * (a.upper + a.lower)
            scored.append(((a.score + b.score) / 2 - 2 * mismatch - narrow, (a, b)))
        return [pair for _, pair in sorted(scored, key=lambda entry: -entry[0])]

    def _apart(self, first: _Pair, second: _Pair) -> bool:
        starts = [(a.joints[0], b.joints[0]) for a in first for b in second]
        sizeable = min(second[0].upper, second[0].lower) > 0.25 * first[0].upper
        return sizeable and all(fork(self.parents, a, b) not in (-1, a, b) for a, b in starts)

    def _is_body(self, legs: _Pair, arms: _Pair | None) -> bool:
        """False for a pair of hands, the fingers of one hand, or arms with no legs under them."""
        leg = legs[0].upper + legs[0].lower
        narrowest, widest = np.percentile(length(self._width(legs)), [5, 95])
        if widest - narrowest > 0.15 * leg or widest > 0.7 * leg:
            return False
        base = fork(self.parents, legs[0].joints[0], legs[1].joints[0])
        if (arms is None or self._fork_depth(arms) == self._fork_depth(legs)) and self._are_fingers(
            base, legs
        ):
            return False
        if arms is None:
            named = legs_in([self.names[bone] for limb in legs for bone in limb.joints])
            return named > 0 or (named == 0 and widest < 0.45 * leg)
        trunk = sum(self._span(a.joints[0], b.joints[0]) for a, b in zip(legs, arms, strict=True))
        return bool(length(np.asarray(trunk)).mean() / 2 > 0.25 * leg)

    def _are_fingers(self, base: int, pair: _Pair) -> bool:
        """Whether a third chain, as long as the pair's, lies beside them."""
        pointing = self._span(pair[0].joints[0], pair[0].joints[2]) + self._span(
            pair[1].joints[0], pair[1].joints[2]
        )
        tips = [self._span(base, self._longest_chain(child)[-1]) for child in self.children[base]]
        reaches = [(dot(tip, pointing) / dot(pointing, pointing)).mean() for tip in tips]
        return bool(np.sum(np.array(reaches) > 0.45) > 2)

    def _left_first(self, legs: _Pair) -> _Pair:
        """Knees bend back and toes point forward, which tells left from right."""
        sideways, vote = unit(self._width(legs)), 0.0
        for limb in legs:
            hip, knee, ankle = limb.joints
            shin = unit(self._span(knee, ankle))
            vote += dot(cross(unit(self._span(hip, knee)), shin), sideways).mean()
            toe = self._toe(ankle, limb.lower)
            if toe is not None:
                vote += dot(cross(unit(self._span(ankle, toe)), shin), sideways).mean()
        first, second = ([self.names[bone] for bone in limb.joints] for limb in legs)
        named = side_in(first) - side_in(second)
        if abs(vote) < 0.1:
            vote = named or vote
        elif vote * named < 0:
            left = (first if vote > 0 else second)[0]
            warn(
                f"{self.animation.name}: {left!r} is on the body's left, against its name; the "
                "file may be mirrored. The shape of the body is followed."
            )
        return legs if vote >= 0 else (legs[1], legs[0])

    def _longest_chain(self, bone: int) -> list[int]:
        chain = [bone]
        while self.children[chain[-1]]:
            below = self.children[chain[-1]]
            chain.append(max(below, key=lambda b: self.reach[b] + self.bone_lengths[b]))
        return chain

    def _toe(self, ankle: int, shin: float) -> int | None:
        chain = self._longest_chain(ankle)
        return next((b for b in chain if length(self._span(ankle, b)).mean() > 0.15 * shin), None)

    def _head(self, base: int, limbs: Mapping[str, int]) -> int | None:
        """The last bone that turns, on the longest branch from `base` that carries no limb."""
        carriers = {bone for limb in limbs.values() for bone in lineage(self.parents, limb)}
        branches = [bone for bone in self.children[base] if bone not in carriers]
        if not branches:
            return None
        neck = []
        start = max(branches, key=lambda b: self.reach[b] + self.bone_lengths[b])
        for bone in self._longest_chain(start):
            neck.append(bone)
            if len(self.children[bone]) > 1 and "left_shoulder" in limbs:  # eyes, jaw, hair
                break
        turns = self.animation.rotations
        turning = [b for b in neck if np.abs(dot(turns[:, b], turns[0, b])).min() < 1 - 1e-6]
        # The bones from there on move as one, so a name may choose among them.
        rigid = neck[neck.index(turning[-1]) if turning else 0 :]
        return next((bone for bone in rigid if "head" in self.names[bone].lower()), rigid[0])
