"""The names of body parts, shared by people, robots and bindings."""

import re

SIDES = ("left", "right")
LEG = ("hip", "knee", "ankle")
ARM = ("shoulder", "elbow", "wrist")
FINGERS = ("thumb", "index", "middle", "ring", "little")


def sided(*parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for side in SIDES for part in parts)


HUMAN_ROLES = ("pelvis", "chest", "head", *sided(*LEG, "toe"), *sided(*ARM))
ROBOT_ROLES = ("head", *sided(*LEG, "foot"), *sided(*ARM, "hand"))
# What a binding can weight: each is one direction, orientation or position that is followed.
PARTS = (
    *("path", "hips", "trunk", "shoulders", "head"),
    *sided("thigh", "shin", "foot"),
    *sided("upper_arm", "forearm", "hand"),
)

_LEG_WORDS = re.compile("leg|hip|thigh|knee|shin|calf|ank|foot")
_ARM_WORDS = re.compile("arm|sho|shldr|elbow|wrist|hand|finger")


def side_in(names: list[str]) -> int:
    """How many more of the names say left than right."""
    words = [word.lower() for name in names for word in re.findall("[A-Z]?[a-z]+|[A-Z]", name)]
    lowered = " ".join(names).lower()
    spelled = lowered.count("left") - lowered.count("right")
    return spelled or words.count("l") - words.count("r")


def legs_in(names: list[str]) -> int:
    """How many more of the names belong to a leg than to an arm."""
    lowered = [name.lower() for name in names]
    return sum(bool(_LEG_WORDS.search(n)) - bool(_ARM_WORDS.search(n)) for n in lowered)
