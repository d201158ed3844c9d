"""Versioned JSON that people edit, with messages that say where a value is wrong."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import KinemimeError, suggest

_LARGEST = 1e9


@dataclass(frozen=True)
class Value:
    """Something at `place` in the document called `origin`. It is false where absent or null."""

    origin: str
    place: str
    content: Any

    def __bool__(self) -> bool:
        return self.content is not None

    def __getitem__(self, key: str) -> "Value":
        return Value(self.origin, f"{self.place}.{key}".lstrip("."), self._pairs().get(key))

    @property
    def where(self) -> str:
        return f"{self.origin}, at {self.place}" if self.place else str(self.origin)

    def error(self, message: str) -> KinemimeError:
        return KinemimeError(f"{self.where}: {message}")

    def members(self, valid: Collection[str] | None = None) -> dict[str, "Value"]:
        """Other keys than `valid` are refused, as a misspelt one would pass in silence."""
        for key in self._pairs():
            if valid is not None and key not in valid:
                raise self.error(f"{key!r} is unknown here. {suggest(key, valid)}")
        return {key: self[key] for key in self._pairs()}

    def entries(self) -> list["Value"]:
        if self and not isinstance(self.content, list):
            raise self._wants("a list in square brackets")
        items = enumerate(self.content or [])
        return [Value(self.origin, f"{self.place}[{index}]", item) for index, item in items]

    def text(self, default: str | None = None) -> str:
        if not self and default is not None:
            return default
        if not isinstance(self.content, str) or "\0" in self.content:
            raise self._wants("a name in quotes")
        return self.content

    def choice(self, valid: Collection[str], what: str = "") -> str:
        if (name := self.text()) not in valid:
            missing = f"{what} {name!r}".lstrip()
            raise self.error(f"there is no {missing}. {suggest(name, valid)}")
        return name

    def flag(self, default: bool) -> bool:
        if self and not isinstance(self.content, bool):
            raise self._wants("true or false")
        return bool(self.content) if self else default

    def number(
        self, default: float | None = None, least: float = -_LARGEST, most: float = _LARGEST
    ) -> float:
        if not self and default is not None:
            return default
        if type(self.content) not in (int, float):
            raise self._wants("a number")
        if not least <= self.content <= most:
            raise self._wants(f"a number from {least:g} to {most:g}")
        return float(self.content)

    def numbers(self, count: int) -> Floats:
        return self.array(f"{count} numbers in square brackets", (count,))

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
        lower, upper = first.number(-math.inf), last.number(math.inf)
        if lower > upper:
            raise self.error(f"the bounds cross: {lower:g} to {upper:g}. Give least, then most.")
        return lower, upper

    def _pairs(self) -> dict[str, Any]:
        if self and not isinstance(self.content, dict):
            raise self._wants("names and values in braces")
        return self.content or {}

    def _wants(self, what: str) -> KinemimeError:
        found = f", not {json.dumps(self.content):.60}" if self else "; it is missing"
        return self.error(f"give {what}{found}.")


@dataclass(frozen=True)
class JsonFormat:
    """A kind of document: its `name` and `version` as it states them, and its other `keys`."""

    name: str
    version: int
    noun: str
    keys: tuple[str, ...] = ()

    @property
    def header(self) -> dict[str, Any]:
        return {"format": self.name, "version": self.version}

    def parse(self, text: str, origin: str) -> Value:
        try:
            content = json.loads(text, object_pairs_hook=lambda pairs: _each_once(pairs, origin))
        except json.JSONDecodeError as error:
            raise KinemimeError(
                f"{origin}, line {error.lineno}: not valid JSON ({error.msg}). Correct it."
            ) from None
        except (RecursionError, ValueError):
            content = None
        document = Value(origin, "", content)
        if not isinstance(content, dict) or content.get("format") != self.name:
            raise document.error(
                f"not a Kinemime {self.noun}. Give a file that has {json.dumps(self.header)[1:-1]}."
            )
        if not document["version"]:
            raise document.error(f'it states no version. Add "version": {self.version}.')
        self.check_version(content["version"], origin)
        for key in content:
            if key not in (*self.header, *self.keys):
                raise document.error(
                    f"{key!r} is unknown: it is no part of a {self.noun}. {suggest(key, self.keys)}"
                )
        return document

    def check_version(self, version: Any, origin: str) -> None:
        if type(version) is not int or not 1 <= version <= self.version:
            raise KinemimeError(
                f"{origin}: {self.noun} version {version!r} is unknown to this Kinemime, which "
                f"reads up to {self.version}. Update Kinemime."
            )


def _each_once(pairs: list[tuple[str, Any]], origin: str) -> dict[str, Any]:
    """JSON's readers keep the last of two alike, and lose the first in silence."""
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content:
            raise KinemimeError(f"{origin}: {key!r} stands twice in one pair of braces. Keep one.")
        content[key] = value
    return content


def to_json(content: Any, indent: str = "") -> str:
    """Indented, but with each list of plain values on one line."""
    inner = indent + "  "
    if isinstance(content, dict) and content:
        lines = [f"{inner}{to_json(key)}: {to_json(v, inner)}" for key, v in content.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(content, list) and any(isinstance(item, (dict, list)) for item in content):
        return "[\n" + ",\n".join(inner + to_json(item, inner) for item in content) + f"\n{indent}]"
    return json.dumps(content, ensure_ascii=False)
