"""Taking values out of JSON that a person wrote, with messages that say where one is wrong."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import KinemimeError, suggest
from .files import read_text

_LARGEST = 1e9


@dataclass(frozen=True)
class Value:
    """Something at `place` in the file at `path`. It is false where absent or null."""

    path: Path
    place: str
    content: Any

    def __bool__(self) -> bool:
        return self.content is not None

    def __getitem__(self, key: str) -> "Value":
        return Value(self.path, f"{self.place}.{key}".lstrip("."), self._pairs().get(key))

    @property
    def where(self) -> str:
        return f"{self.path}, at {self.place}" if self.place else str(self.path)

    def error(self, message: str) -> KinemimeError:
        return KinemimeError(f"{self.where}: {message}")

    def members(self, valid: Collection[str]) -> dict[str, "Value"]:
        for key in self._pairs():
            if key not in valid:
                raise self.error(f"{key!r} does not belong here. {suggest(key, valid)}")
        return {key: self[key] for key in self._pairs()}

    def entries(self) -> list["Value"]:
        if self and not isinstance(self.content, list):
            raise self._wants("a list in square brackets")
        return [Value(self.path, f"{self.place}[{i}]", c) for i, c in enumerate(self.content or [])]

    def text(self) -> str:
        if not (isinstance(self.content, str) and self.content) or "\0" in self.content:
            raise self._wants("a name in quotes")
        return self.content

    def choice(self, valid: Collection[str], what: str) -> str:
        if (name := self.text()) not in valid:
            raise self.error(f"there is no {what} {name!r}. {suggest(name, valid)}")
        return name

    def flag(self, default: bool) -> bool:
        if self and not isinstance(self.content, bool):
            raise self._wants("true or false")
        return bool(self.content) if self else default

    def number(self, default: float, least: float = 0.0, most: float = _LARGEST) -> float:
        if not self:
            return default
        if type(self.content) not in (int, float) or not least <= self.content <= most:
            limit = f"of {least:g} or more" if most == _LARGEST else f"from {least:g} to {most:g}"
            raise self._wants(f"a number {limit}")
        return float(self.content)

    def array(self, what: str, *shapes: tuple[int, ...]) -> Floats:
        """Numbers in one of `shapes`, where -1 is any length. `what` says that in words."""
        try:
            values = np.array(self.content)
        except ValueError:
            raise self._wants(what) from None
        fits = any(
            len(shape) == values.ndim
            and all(size in (-1, found) for size, found in zip(shape, values.shape, strict=True))
            for shape in shapes
        )
        if not (fits and values.size and values.dtype.kind in "if"):
            raise self._wants(what)
        if not (np.abs(values) <= _LARGEST).all():
            raise self._wants("numbers that are finite and under a billion")
        return values.astype(float)

    def span(self, unit: str) -> tuple[float, float]:
        """A pair from least to most, where null leaves an end open."""
        if not (isinstance(self.content, list) and len(self.content) == 2):
            raise self._wants(f"[least, most] in {unit}")
        first, last = self.entries()
        lower, upper = first.number(-math.inf, -_LARGEST), last.number(math.inf, -_LARGEST)
        if lower > upper:
            raise self.error(f"the bounds cross: {lower:g} to {upper:g}. Give least, then most.")
        return lower, upper

    def _pairs(self) -> dict[str, Any]:
        if self and not isinstance(self.content, dict):
            raise self._wants("names and values in braces")
        return self.content or {}

    def _wants(self, what: str) -> KinemimeError:
        found = f"{json.dumps(self.content):.60} will not do" if self else "this is missing"
        return self.error(f"{found}. Give {what}.")


def read_json(path: Path) -> Value:
    try:
        return Value(path, "", json.loads(read_text(path)))
    except json.JSONDecodeError as error:
        raise KinemimeError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}). Correct it."
        ) from None
    except (RecursionError, ValueError):
        raise KinemimeError(f"{path}: too deeply nested, or a number is too long.") from None


def to_json(content: Any, indent: str = "") -> str:
    """Indented, but with each list of plain values on one line."""
    inner = indent + "  "
    if isinstance(content, dict) and content:
        lines = [f"{inner}{to_json(key)}: {to_json(v, inner)}" for key, v in content.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(content, list) and any(isinstance(item, (dict, list)) for item in content):
        return "[\n" + ",\n".join(inner + to_json(item, inner) for item in content) + f"\n{indent}]"
    return json.dumps(content, ensure_ascii=False)
