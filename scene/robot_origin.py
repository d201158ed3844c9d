"""A robot as it was imported, meshes included, kept on its armature for what bones cannot hold."""

from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.robot.model import Coupling, Joint, Link, Robot, Shape
from . import records

# Bones are known by this custom property, so they can be renamed. The records version it.
BODY = "kinemime_body"

_TYPES = {kind.__name__: kind for kind in (Coupling, Joint, Link, Robot, Shape)}
# Smaller arrays go into the JSON: an npz entry costs more than they do.
_INLINE_SIZE = 16


class Origin(NamedTuple):
    """The robot, and where its (B, 4, 4) bones and (L, 4, 4) links were put in the armature."""

    robot: Robot
    bones: Floats
    links: Floats


def store_origin(obj: Any, origin: Origin) -> None:
    arrays: dict[str, NDArray[Any]] = {}
    records.store(obj.data, "robot", _encode(origin.robot, arrays), arrays)
    records.store(obj.data, "rig", {"bones": origin.bones.tolist(), "links": origin.links.tolist()})


def load_origin(obj: Any) -> Origin | None:
    """None for an armature that the user built."""
    rig = records.load(obj.data, "rig")
    if not records.has(obj.data, "robot"):
        return None
    content, arrays = records.load(obj.data, "robot"), records.load_arrays(obj.data, "robot")
    try:
        return Origin(_decode(content, arrays), np.array(rig["bones"]), np.array(rig["links"]))
    except (KeyError, TypeError, ValueError):
        raise records.damaged(obj, "robot") from None


def _encode(value: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    if is_dataclass(value):
        content = {f.name: _encode(getattr(value, f.name), arrays) for f in fields(value)}
        return {"type": type(value).__name__, "fields": content}
    if isinstance(value, np.ndarray) and value.size <= _INLINE_SIZE:
        return {"values": value.ravel().tolist(), "shape": value.shape, "dtype": value.dtype.str}
    if isinstance(value, np.ndarray):
        arrays[name := f"array_{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, frozenset):
        return {"set": [_encode(member, arrays) for member in sorted(value)]}
    if isinstance(value, tuple):
        return [_encode(member, arrays) for member in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode(content: Any, arrays: records.Arrays) -> Any:
    match content:
        case {"type": kind, "fields": values}:
            return _TYPES[kind](**{name: _decode(v, arrays) for name, v in values.items()})
        case {"values": values, "shape": shape, "dtype": dtype}:
            return np.array(values, dtype).reshape(shape)
        case {"array": name}:
            return arrays[name]
        case {"set": members}:
            return frozenset(_decode(members, arrays))
        case list():
            return tuple(_decode(member, arrays) for member in content)
    return content
