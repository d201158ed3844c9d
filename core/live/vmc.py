"""The Virtual Motion Capture protocol: OSC in Unity's left-handed axes, converted here to ours."""

import struct
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from .bone_trees import BoneTree
from .quaternions import IDENTITY, Quaternion, Vector, rotated
from .wire import BadPacket, checked_number, checked_position, checked_rotation

MAX_NESTING = 4
MAX_MESSAGES = 1024

_BUNDLE = b"#bundle\0"
_BONE, _ROOT, _TIME = b"/VMC/Ext/Bone/Pos", b"/VMC/Ext/Root/Pos", b"/VMC/Ext/T"
_ARM = {"Shoulder": "shoulder", "UpperArm": "upper_arm", "LowerArm": "forearm", "Hand": "hand"}
_LEG = {"UpperLeg": "thigh", "LowerLeg": "shin", "Foot": "foot"}
_SIDES = ("Left", "Right")
_CHAINS = [
    ["root", "Hips", "Spine", "Chest", "UpperChest", "Neck", "Head"],
    *(["UpperChest", *(side + bone for bone in _ARM)] for side in _SIDES),
    *(["Hips", *(side + bone for bone in _LEG)] for side in _SIDES),
]
TREE = BoneTree[str](
    {"root": None, **{bone: parent for chain in _CHAINS for parent, bone in pairwise(chain)}},
    {"Hips": "pelvis", "Spine": "chest", "Chest": "chest", "UpperChest": "chest", "Head": "head"}
    | {s + bone: f"{s.lower()}_{part}" for s in _SIDES for bone, part in (_ARM | _LEG).items()},
)
_NAMES = {bone.lower().encode(): bone for bone in TREE.parents}


class Update(NamedTuple):
    """One datagram: bones relative to their parents, and the sender's clock in seconds."""

    rotations: dict[str, Quaternion]
    positions: dict[str, Vector]
    time: float | None


def decode(data: bytes) -> Update:
    rotations, positions, time = {}, {}, None
    try:
        for count, message in enumerate(_elements(data, 0)):
            if count >= MAX_MESSAGES:
                raise BadPacket("too large")
            address, at = _string(message, 0)
            if address not in (_BONE, _ROOT, _TIME):
                continue
            types, at = _string(message, at)
            if address == _TIME:
                if types in (b",f", b",d"):
                    time = checked_number(struct.unpack_from(b">" + types[1:], message, at)[0])
                continue
            if not types.startswith(b",sfffffff"):
                raise BadPacket("corrupt")
            name, at = _string(message, at)
            if bone := "root" if address == _ROOT else _NAMES.get(name.lower()):
                right, up, forward, x, y, z, w = struct.unpack_from(">7f", message, at)
                positions[bone] = checked_position(forward, -right, up)
                rotations[bone] = checked_rotation(-z, x, -y, w)
    except struct.error:
        raise BadPacket("short") from None
    return Update(rotations, positions, time)


def hips_position(rotations: Mapping[str, Quaternion], positions: Mapping[str, Vector]) -> Vector:
    origin = positions.get("root", (0.0, 0.0, 0.0))
    x, y, z = rotated(rotations.get("root", IDENTITY), positions.get("Hips", (0.0, 0.0, 0.0)))
    return (origin[0] + x, origin[1] + y, origin[2] + z)


def encode(turns: Mapping[str, Quaternion], hips: Vector, time: float) -> bytes:
    messages = [_padded(_TIME) + _padded(b",f") + struct.pack(">f", time)]
    for bone, (x, y, z, w) in TREE.rotations(turns).items():
        forward, left, up = hips if bone == "Hips" else (0.0, 0.0, 0.0)
        words = (_ROOT if bone == "root" else _BONE, b",sfffffff", bone.encode())
        numbers = struct.pack(">7f", -left, up, forward, y, -z, -x, w)
        messages.append(b"".join(map(_padded, words)) + numbers)
    return _BUNDLE + (1).to_bytes(8) + b"".join(len(m).to_bytes(4) + m for m in messages)


def _elements(data: bytes, depth: int) -> Iterator[bytes]:
    """The messages, and each bundle's own mark so that empty bundles count towards the limit."""
    if data.startswith(b"/"):
        yield data
        return
    if len(data) < 16:
        raise BadPacket("short")
    if not data.startswith(_BUNDLE):
        raise BadPacket("corrupt")
    if depth >= MAX_NESTING:
        raise BadPacket("too large")
    yield _BUNDLE
    at = 16
    while at < len(data):
        start = at + 4
        at = start + int.from_bytes(data[at:start])
        if at > len(data):
            raise BadPacket("short")
        yield from _elements(data[start:at], depth + 1)


def _string(data: bytes, at: int) -> tuple[bytes, int]:
    end = data.find(b"\0", at)
    if end < 0:
        raise BadPacket("short")
    return data[at:end], (end + 4) & ~3


def _padded(text: bytes) -> bytes:
    return text + bytes(4 - len(text) % 4)
