"""OSC 1.0 messages of strings and floats."""

import struct
from collections.abc import Sequence


def osc_message(address: str, arguments: Sequence[str | float]) -> bytes:
    tags = "".join("s" if isinstance(argument, str) else "f" for argument in arguments)
    return b"".join(map(_encoded, (address, f",{tags}", *arguments)))


def _encoded(argument: str | float) -> bytes:
    if not isinstance(argument, str):
        return struct.pack(">f", argument)
    text = argument.encode()
    return text + b"\0" * (4 - len(text) % 4)
