"""The five-byte commands of Blender Servo Animation's Arduino library."""

import struct

from ..arrays import Indices

_COMMAND = struct.Struct(">cBHc")
COMMAND_SIZE = _COMMAND.size
LAST_ID = 0xFF
LAST_POSITION = 0xFFFF


def servo_commands(ids: Indices, positions: Indices) -> bytes:
    """A command for each of (S,) servos. Nothing is escaped, so readers go by length."""
    pairs = zip(ids.tolist(), positions.tolist(), strict=True)
    return b"".join(_COMMAND.pack(b"<", servo, position, b">") for servo, position in pairs)
