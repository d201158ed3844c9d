"""Turning joints that follow other joints into joints that follow motors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from numpy.polynomial import Polynomial

from ..robot.model import Coupling, Joint
from .xml_tree import Element

_MAX_DEGREE = 16


class Tie(NamedTuple):
    """A joint's value is `curve` of the value of joint number `leader`, as `source` states."""

    leader: int
    curve: Polynomial
    source: Element


def with_couplings(joints: Sequence[Joint], ties: Mapping[int, Tie]) -> tuple[Joint, ...]:
    """The joints, with each key of `ties` coupled to the motor at the head of its chain."""
    coupled = list(joints)
    for follower, (leader, curve, source) in ties.items():
        chain = [follower]
        while leader in ties:
            if leader in chain:
                names = " follows ".join(joints[index].name for index in (*chain, leader))
                raise source.error(f"joints follow in a circle: {names}. Let one of them lead.")
            chain.append(leader)
            leader, curve = ties[leader].leader, curve(ties[leader].curve).trim()
            if curve.degree() > _MAX_DEGREE:
                raise source.error("too many curves are chained. Tie this joint to its motor.")
        coefficients = tuple(map(float, curve.trim().coef))
        coupled[follower] = replace(joints[follower], coupling=Coupling(leader, coefficients))
    return tuple(coupled)
