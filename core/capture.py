"""The Python API for inertial suits, recorded or live.

The names here are kept from release to release, as those of `kinemime.core` are.
"""

from .suit.model import SEGMENTS, BodyFrame

__all__ = [
    "SEGMENTS",
    "BodyFrame",
]
