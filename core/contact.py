"""A foot at rest, a person's or a robot's."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from .errors import KinemimeError
from .roles import SIDES


@dataclass(frozen=True)
class Contact:
    """From `start` to `end` in seconds, on a surface `level` metres over the floor."""

    side: str
    start: float
    end: float
    level: float = 0.0

    def __post_init__(self) -> None:
        finite = all(map(math.isfinite, (self.start, self.end, self.level)))
        if self.side not in SIDES or not finite or self.end < self.start:
            raise KinemimeError(f"{self}: give left or right, and an end that follows the start.")


def contacts_between(contacts: Iterable[Contact], start: float, end: float) -> tuple[Contact, ...]:
    """Their parts within a stretch of time, counted from its start."""
    return tuple(
        replace(contact, start=max(contact.start, start) - start, end=min(contact.end, end) - start)
        for contact in contacts
        if contact.end >= start and contact.start <= end
    )
