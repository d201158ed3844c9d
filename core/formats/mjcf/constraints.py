"""MJCF's equality constraints and contact exclusions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.polynomial import Polynomial

from ...errors import warn
from ...robot.model import Joint, Link
from ..couplings import Tie, with_couplings
from ..xml_tree import Element
from .document import Document, is_true


def apply_equalities(document: Document, joints: Sequence[Joint]) -> tuple[Joint, ...]:
    """The joints, coupled or locked as the active equalities say. The rest are warned of."""
    joints = list(joints)
    index_of = {joint.name: index for index, joint in enumerate(joints)}
    known = document.names("joint")
    ties: dict[int, Tie] = {}
    unheld = []
    for block in document.root.find_all("equality"):
        for stated in block.children:
            equality = document.resolved(stated, kind="equality")
            if not is_true(equality, "active", True):
                continue
            if equality.tag != "joint":
                unheld.append(equality)
                continue
            keys = ("joint1", "joint2") if equality.text("joint2", "") else ("joint1",)
            names = [equality.choice(key, known) for key in keys]
            if not all(name in index_of for name in names):
                continue
            if not _hold(equality, [index_of[name] for name in names], joints, ties):
                unheld.append(equality)
    if unheld:
        kinds = ", ".join(sorted({equality.tag for equality in unheld}))
        warn(
            f"{unheld[0].path}, line {unheld[0].line}: closed loops are not held yet, so the "
            f"joints in them move freely ({len(unheld)} of the equalities: {kinds})."
        )
    return with_couplings(joints, ties)


def excluded_pairs(document: Document, links: Sequence[Link]) -> frozenset[tuple[int, int]]:
    index_of = {link.name: index for index, link in enumerate(links)}
    known = document.names("body") | {"world"}
    pairs = set()
    for exclude in document.root.find_all("contact", "exclude"):
        a, b = (index_of.get(exclude.choice(key, known), -1) for key in ("body1", "body2"))
        if min(a, b) >= 0:
            pairs.add((min(a, b), max(a, b)))
    return frozenset(pairs)


def _hold(equality: Element, named: list[int], joints: list[Joint], ties: dict[int, Tie]) -> bool:
    """Enter a joint equality in `ties` or `joints`, unless other equalities leave no way to."""
    given = equality.array("polycoef")[:5]
    coefficients = np.concatenate([given, np.array([0, 1, 0, 0, 0])[len(given) :]])
    first = named[0]
    # The polynomial relates the two joints' departures from their references.
    curve = Polynomial(coefficients) + joints[first].reference
    if len(named) == 1:
        value = float(curve.coef[0])
        joints[first] = replace(joints[first], lower=value, upper=value)
        return True
    second = named[1]
    curve = curve(Polynomial([-joints[second].reference, 1])).trim()
    if first not in ties:
        ties[first] = Tie(second, curve, equality)
        return True
    if curve.degree() != 1 or second in ties or second == _motor(first, ties):
        return False
    # An equality has no direction, so a joint that follows already can lead the other.
    offset, slope = curve.coef
    ties[second] = Tie(first, Polynomial([-offset / slope, 1 / slope]), equality)
    return True


def _motor(joint: int, ties: dict[int, Tie]) -> int:
    # Bounded, as circles are refused only later.
    for _ in ties:
        joint = ties[joint].leader if joint in ties else joint
    return joint
