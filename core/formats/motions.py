"""Any motion file, or a bundled sample, as an animation."""

import os
from pathlib import Path

from ..errors import KinemimeError
from ..human.animation import Animation
from .bvh import read_bvh
from .fbx import read_fbx
from .files import PathLike
from .samples import sample_names, sample_path
from .take_file import read_take
from .take_records import TAKE_SUFFIX

MOTION_SUFFIXES = (".bvh", ".fbx", ".glb", ".gltf", ".npz", ".npy", TAKE_SUFFIX)


def read_animation(source: PathLike) -> Animation:
    path = Path(source)
    if not path.is_file() and os.fspath(source) in sample_names():
        path = sample_path(os.fspath(source))
    if not path.exists():
        raise KinemimeError(
            f"{path}: there is no such file. Give a BVH or FBX file, or a sample: "
            f"{', '.join(sample_names())}."
        )
    if path.suffix.lower() == TAKE_SUFFIX:
        return read_take(path)
    return read_fbx(path) if path.suffix.lower() == ".fbx" else read_bvh(path)
