"""Versioned JSON documents that people edit, and errors that say where in them."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import KinemimeError, suggest


@dataclass(frozen=True)
class Entry:
    """A value in a document; `None` where the document leaves it out."""

    value: Any
    origin: str
    place: str = ""

    def error(self, problem: str) -> KinemimeError:
        return KinemimeError(f"{self.origin}{self.place and ', '}{self.place}: {problem}")

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Entry":
        return Entry(self._pairs().get(key), self.origin, f"{self.place}.{key}".lstrip("."))

    def __iter__(self) -> Iterator["Entry"]:
        if not isinstance(self.value, list | None):
            raise self.error("give a list in square brackets.")
        for index, value in enumerate(self.value or ()):
            yield Entry(value, self.origin, f"{self.place}[{index}]")

    def items(self) -> list[tuple[str, "Entry"]]:
        return [(key, self[key]) for key in self._pairs()]

    def only(self, *keys: str) -> "Entry":
        """Itself, having no other keys: a misspelt one would be passed over in silence."""
        for key in self._pairs():
            if key not in keys:
                raise self.error(f"{key!r} is unknown here. {suggest(key, keys)}")
        return self

    def text(self, default: str | None = None) -> str:
        value = self.value if self else default
        if not isinstance(value, str):
            raise self.error("give a name in quotes.")
        return value

    def choice(self, valid: Collection[str], default: str | None = None) -> str:
        if (name := self.text(default)) not in valid:
            raise self.error(f"there is no {name!r}. {suggest(name, valid)}")
        return name

    def number(self, default: float | None = None) -> float:
        value = self.value if self else default
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e30:
            raise self.error("give a number.")
        return float(value)

    def numbers(self, count: int) -> Floats:
        if not isinstance(self.value, list) or len(self.value) != count:
            raise self.error(f"give {count} numbers in square brackets.")
        return np.array([entry.number() for entry in self])

    def _pairs(self) -> dict[str, Any]:
        if not isinstance(self.value, dict | None):
            raise self.error("give names and values in braces.")
        return self.value or {}


def parse_document(text: str, origin: str, format: str, newest: int) -> Entry:
    """The whole of a document of that format, in a version up to `newest`."""
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        raise KinemimeError(
            f"{origin}, line {error.lineno}: not valid JSON ({error.msg}). Correct it."
        ) from None
    except (RecursionError, ValueError):
        content = None
    if not isinstance(content, dict) or content.get("format") != format:
        raise KinemimeError(f'{origin}: not a file of this kind, which has "format": "{format}".')
    version = content.get("version")
    if type(version) is not int or not 1 <= version <= newest:
        raise KinemimeError(
            f"{origin}: version {version!r} is unknown to this Kinemime, which reads up to "
            f"{newest}. Update Kinemime."
        )
    return Entry(content, origin)
