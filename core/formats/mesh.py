"""Triangle meshes from STL (binary or ASCII) and Wavefront OBJ files."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..errors import KinemimeError
from .bounds import MAX_MESH_BYTES, check_size
from .files import read_bytes, read_text

_STL_HEADER = 84
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("flags", "<u2")])
_THREE_WORDS = r"[ \t]+(\S+)[ \t]+(\S+)[ \t]+(\S+)"


class Mesh(NamedTuple):
    """(V, 3) vertices in the file's units, not merged, and (F, 3) triangles."""

    vertices: Floats
    faces: Indices

    def scaled(self, scale: Floats) -> "Mesh":
        """Stretched by (3,) factors. A mirror image still has its faces turned outwards."""
        if (scale == 1).all():
            return self
        faces = self.faces[:, ::-1] if scale.prod() < 0 else self.faces
        return Mesh(self.vertices * scale.astype(self.vertices.dtype), faces)


def read_mesh(path: Path) -> Mesh:
    reader = {".stl": _read_stl, ".obj": _read_obj}.get(path.suffix.lower())
    if reader is None:
        raise KinemimeError(f"{path}: only STL and OBJ meshes are read. Convert it to either.")
    check_size(path, MAX_MESH_BYTES)
    try:
        with np.errstate(over="ignore"):
            mesh = reader(path)
    except (ValueError, OverflowError):
        raise _damaged(path, "a vertex or a face is malformed") from None
    if not len(mesh.faces):
        raise _damaged(path, "it holds no faces")
    if not np.isfinite(mesh.vertices).all():
        raise _damaged(path, "a vertex is not a finite number")
    return mesh


def _read_stl(path: Path) -> Mesh:
    content = read_bytes(path)
    count = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
    # Binary files may begin with "solid" too. Text in the count's place asks for gigabytes.
    if count and len(content) >= _STL_HEADER + count * _STL_TRIANGLE.itemsize:
        triangles = np.frombuffer(content, _STL_TRIANGLE, count, _STL_HEADER)
        vertices = triangles["corners"].astype(np.float32).reshape(-1, 3)
    else:
        text = read_text(path).lower()
        if "endsolid" not in text:
            raise _damaged(path, "it is cut short, or is not STL")
        corners = re.findall(r"vertex" + _THREE_WORDS, re.sub(r"solid.*", "", text))
        vertices = np.array(corners, np.float32).reshape(-1, 3)
    return Mesh(vertices, np.arange(len(vertices), dtype=np.int32).reshape(-1, 3))


def _read_obj(path: Path) -> Mesh:
    # Comments go, and so do the texture and normal numbers of each corner.
    text = re.sub(r"#.*|/\S*", "", read_text(path).replace("\\\n", " "))
    points: list[list[str]] = []
    triangles: list[tuple[int, int, int]] = []
    for words in map(str.split, text.split("\n")):
        if words[:1] == ["v"]:
            points.append(words[1:4])
        elif words[:1] == ["f"]:
            # A negative number counts back from the latest vertex.
            ring = [n + len(points) if n < 0 else n - 1 for n in map(int, words[1:])]
            triangles += [(ring[0], ring[i - 1], ring[i]) for i in range(2, len(ring))]
    faces = np.array(triangles, np.int64).reshape(-1, 3)
    if ((faces < 0) | (faces >= len(points))).any():
        raise _damaged(path, "a face names a vertex that is not there")
    return Mesh(np.array(points, np.float32).reshape(len(points), 3), faces.astype(np.int32))


def _damaged(path: Path, problem: str) -> KinemimeError:
    return KinemimeError(f"{path}: {problem}. Export or download the mesh again.")
