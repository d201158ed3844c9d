"""A bone tree and its motion, with no meaning attached to the bones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..geometry import rotate, to_matrices


@dataclass(frozen=True, eq=False)
class Skeleton:
    """B bones, each after its parent. The tip of a chain (a BVH End Site) is a bone too.

    Attributes:
        names: Unique.
        parents: Index of each bone's parent, or -1 for a root.
        offsets: (B, 3) rest position of each bone in its parent's frame.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]
    offsets: Floats

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        found: list[list[int]] = [[] for _ in self.parents]
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                found[parent].append(bone)
        return tuple(map(tuple, found))


@dataclass(frozen=True, eq=False)
class Animation:
    """Every bone's pose in its parent's frame, in the units and axes of whoever made it.

    Attributes:
        name: What messages call it: the file or the armature that it came from.
        translations: (T, B, 3), the rest offsets included.
        rotations: (T, B, 4) quaternions.
    """

    name: str
    skeleton: Skeleton
    translations: Floats
    rotations: Floats
    fps: float

    @property
    def frame_count(self) -> int:
        return len(self.rotations)

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return (self.frame_count - 1) / self.fps

    def world_poses(self) -> tuple[Floats, Floats]:
        """Positions (T, B, 3) and rotation matrices (T, B, 3, 3) of the bones in the world."""
        # Bone-major, so that each step works on one contiguous block.
        positions = np.array(self.translations.swapaxes(0, 1), dtype=float, order="C")
        rotations = to_matrices(np.ascontiguousarray(self.rotations.swapaxes(0, 1)))
        for bone, parent in enumerate(self.skeleton.parents):
            if parent >= 0:
                positions[bone] = positions[parent] + rotate(rotations[parent], positions[bone])
                rotations[bone] = rotations[parent] @ rotations[bone]
        return positions.swapaxes(0, 1), rotations.swapaxes(0, 1)
