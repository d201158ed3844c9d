"""A person's motion, understood."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..arrays import Floats
from ..settings import Axis
from .anatomy import HumanAnatomy
from .animation import Animation
from .contacts import Contact, find_contacts
from .figure import Figure, measure_figure


@dataclass(frozen=True)
class Reading:
    """How a file was taken, in the terms of `SourceOptions`; `facing` is in degrees."""

    unit: float
    up: Axis
    facing: float
    floor: float
    skip_frames: int
    travel: str


@dataclass(frozen=True, eq=False)
class Clip:
    """A person's motion in metres: Z up, the floor at zero, from the origin and facing +X.

    Attributes:
        added_travel: (T, 3) what the feet added to an in-place clip; otherwise zero.
    """

    animation: Animation
    anatomy: HumanAnatomy
    reading: Reading
    added_travel: Floats

    @property
    def fps(self) -> float:
        return self.animation.fps

    @property
    def frame_count(self) -> int:
        return self.animation.frame_count

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return self.animation.duration

    @property
    def bone_names(self) -> dict[str, str]:
        """The bone that plays each role."""
        names = self.animation.skeleton.names
        return {role: names[bone] for role, bone in self.anatomy.bones.items()}

    @cached_property
    def figure(self) -> Figure:
        return measure_figure(self.animation, self.anatomy)

    @cached_property
    def contacts(self) -> tuple[Contact, ...]:
        return find_contacts(self.figure)

    def with_anatomy(self, anatomy: HumanAnatomy) -> "Clip":
        return self if anatomy == self.anatomy else replace(self, anatomy=anatomy)
