"""The whole `Robot`, meshes included, kept on its armature so that no other file is needed."""

from dataclasses import fields, is_dataclass
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..core.errors import KinemimeError
from ..core.robot.model import Coupling, Joint, Link, Robot, Shape
from . import records

_TYPES = {kind.__name__: kind for kind in (Coupling, Joint, Link, Robot, Shape)}
# Smaller arrays go into the JSON: an npz entry costs more than they do.
_INLINE_SIZE = 16


def is_robot(obj: bpy.types.Object) -> bool:
    return obj.type == "ARMATURE" and records.has(obj.data, "robot")


def store_robot(obj: Any, robot: Robot) -> None:
    arrays: dict[str, NDArray[Any]] = {}
    records.store(obj.data, "robot", _encode(robot, arrays), arrays)


def load_robot(obj: Any) -> Robot:
    if not is_robot(obj):
        raise KinemimeError(f"{obj.name}: this is not a robot. Import a URDF, an MJCF or a preset.")
    content, arrays = records.load(obj.data, "robot"), records.load_arrays(obj.data, "robot")
    try:
        robot: Robot = _decode(content, arrays)
    except (KeyError, TypeError, ValueError):
        raise records.damaged(obj, "robot") from None
    return robot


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
