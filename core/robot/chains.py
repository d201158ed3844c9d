"""Finding twin chains of joints in a robot's tree, and the hip, knee and ankle along each."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..arrays import Floats
from ..geometry import dot, length, unit
from ..trees import subtree
from .linkage import linkage_of
from .rest import RestShape

ALONG = 0.82  # cosine within which two axes count as one line


@dataclass(frozen=True, eq=False)
class Chain:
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


ChainPair = tuple[Chain, Chain]


def largest_pairs(rest: RestShape) -> list[ChainPair]:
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
    chosen: list[ChainPair] = []
    for pair in sorted(pairs, key=lambda pair: -pair[0].size * len(pair[0].chain)):
        taken = {
            b for other in chosen for limb in other for b in subtree(rest.children, limb.chain[0])
        }
        own = {body for limb in pair for body in subtree(rest.children, limb.chain[0])}
        if len(chosen) < 2 and not taken & own:
            chosen.append(pair)
    return chosen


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


def _limb(rest: RestShape, chain: list[int]) -> Chain:
    """The knee or elbow lies between the two longest gaps between joints that swing the limb."""
    tip, last = rest.tip(chain[-1]), rest.anchors[chain[-1]]
    # A racket in the hand, or a misplaced shape, is no part of the limb.
    jointed = float(length(np.diff(rest.anchors[chain], axis=0)).sum())
    if len(chain) > 4:
        tip = last + unit(tip - last) * min(float(length(tip - last)), jointed)
    stations = np.array([*rest.anchors[chain], tip])
    size = float(length(np.diff(stations, axis=0)).sum())

    linkage = linkage_of(rest.robot)

    def swings(index: int) -> bool:
        ahead = stations[index + 1 :] - stations[index]
        toward = next(
            (span for span in ahead if length(span) > 0.08 * min(size, 1.5 * jointed or size)),
            ahead[-1],
        )
        joint = rest.robot.joints[chain[index] - 1]
        hinge = joint.kind == "hinge" and bool(linkage.drivers(chain[index] - 1))
        return hinge and bool(abs(dot(rest.axes[chain[index]], unit(toward))) < ALONG)

    swinging = [index for index in range(len(chain)) if swings(index)] or [0]
    gaps = length(np.diff(stations[[*swinging, len(chain)]], axis=0))
    if len(swinging) > 4:  # there is a wrist, so the tip is a hand's and not a forearm's
        gaps[-1] = min(gaps[-1], gaps[:-1].max() / 2)
    shorter = np.minimum(gaps[:-1], gaps[1:])
    if len(shorter) and shorter.max() > 0.3 * gaps.max():
        first = int(np.argmax(shorter > 0.7 * shorter.max()))
        start, bend = swinging[first], swinging[first + 1]
        upper = unit(stations[bend] - stations[start])
        if bend + 1 < len(chain) and abs(dot(rest.axes[chain[bend]], upper)) > ALONG:
            bend += 1  # a twist just before an elbow that the file leaves bent
        middle: int | None = chain[bend]
        # A leg that folds at two joints at once, as a bird's does, has no knee like a person's.
        if first and chain[start] - 1 in linkage.drivers(chain[bend] - 1):
            start, middle = swinging[first - 1], None
    else:
        start = bend = swinging[gaps.argmax()]
        middle = None
    end, cluster = None, list[int]()
    for body in chain[bend + 1 :]:
        span = rest.anchors[body] - stations[bend]
        # A second hinge about the same axis is a toe or a finger.
        if any(abs(dot(rest.axes[body], rest.axes[other])) > ALONG for other in cluster):
            break
        cluster.append(body)
        across_limb = abs(dot(rest.axes[body], unit(span))) < ALONG
        if end is None and across_limb and length(span) > 0.15 * size:
            end = body
    return Chain(chain, chain[start], middle, end, [chain[bend], *cluster][-1], tip, size)


def _matched(a: Chain, b: Chain) -> ChainPair:
    """Twins with the same landmarks: those of the smaller, as the other may hold something."""
    model, other = sorted((a, b), key=lambda limb: limb.size)
    twin = dict(zip(model.chain, other.chain, strict=False))
    if model.last not in twin:
        return a, b
    middle, end = (body and twin[body] for body in (model.middle, model.end))
    other = replace(other, start=twin[model.start], middle=middle, end=end, last=twin[model.last])
    return (model, other) if model is a else (other, model)


def _is_driven(rest: RestShape, limb: Chain) -> bool:
    """By a motor of its own, and not only as the mimic of another limb."""
    joints = [rest.robot.joints[body - 1] for body in limb.chain]
    return any(
        joint.kind == "hinge" and (not joint.coupling or joint.drive == "passive")
        for joint in joints
    )


def _are_twins(rest: RestShape, a: Chain, b: Chain) -> bool:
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


def _are_fingers(rest: RestShape, a: Chain, b: Chain, siblings: list[Chain]) -> bool:
    """A third chain beside them, level with them and pointing their way: a hand or a quadruped."""
    pointing = unit(a.tip - rest.anchors[a.chain[0]])
    return any(
        dot(unit(other.tip - rest.anchors[other.chain[0]]), pointing) > ALONG
        and abs(dot(rest.anchors[other.chain[0]] - rest.anchors[a.chain[0]], pointing))
        < 0.2 * a.size
        and 0.7 < other.size / a.size < 1 / 0.7
        for other in siblings
        if other not in (a, b) and _joint_count(rest, other) < 1.5 * _joint_count(rest, a) + 1
    )


def _joint_count(rest: RestShape, limb: Chain) -> int:
    return len(subtree(rest.children, limb.chain[0]))
