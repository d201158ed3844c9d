"""A robot as URDF, with its meshes as STL files in a folder beside it."""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..arrays import Floats
from ..errors import KinemimeError, warn
from ..geometry import cross, from_rotation_vectors, transform, unit
from ..robot.model import Joint, Link, Robot, Shape
from .files import PathLike, check_writable, replacing, write_text
from .tessellation import triangles

_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("flags", "<u2")])
_MOST_FACES = 200_000  # that MuJoCo takes from one STL file
_NO_END = 1e6  # URDF has no way to leave one end of a range open
_DENSITY, _SMALLEST_SIDE = 500.0, 0.01  # of the box that stands in for an unknown mass
_NOT_XML = re.compile("[^\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_urdf(robot: Robot, target: PathLike) -> None:
    """Joint values mean in the file what they do in `robot`. A failure leaves old files intact."""
    path = Path(target)
    check_writable(path)
    folder = path.parent / (re.sub(r"[^\w-]", "_", path.stem) + "_meshes")
    document = _Document(robot, folder.name)
    ElementTree.indent(document.root)
    text = f'<?xml version="1.0"?>\n{ElementTree.tostring(document.root, "unicode")}\n'
    # Meshes are named by content, so new ones never spoil the URDF that is being replaced.
    new = [folder / name for name in document.meshes if not (folder / name).is_file()]
    try:
        if new:
            folder.mkdir(exist_ok=True)
        for mesh in new:
            with replacing(mesh) as scratch:
                scratch.write_bytes(document.meshes[mesh.name])
        write_text(path, text)
    except (OSError, KinemimeError) as error:
        with suppress(OSError):
            for mesh in new:
                mesh.unlink(missing_ok=True)
            folder.rmdir()
        if isinstance(error, OSError):
            raise KinemimeError(
                f"{folder}: cannot be made ({error.strerror}). Choose another place or name."
            ) from None
        raise
    if document.guessed:
        warn(
            f"{path}: {document.guessed} links have no mass, so theirs is guessed from their size. "
            "Correct each <inertial> before simulating."
        )


class _Document:
    def __init__(self, robot: Robot, folder: str) -> None:
        self.root = _add(None, "robot", name=robot.name)
        self.meshes: dict[str, bytes] = {}
        self.guessed = 0
        self._robot, self._folder = robot, folder
        # Older MuJoCo would look for every mesh beside the URDF.
        _add(_add(self.root, "mujoco"), "compiler", strippath="false")
        joints = {joint.link: joint for joint in robot.joints}
        # A URDF link has its origin on its joint's axis.
        self._shifts = np.tile(np.eye(4), (len(robot.links), 1, 1))
        for index, joint in joints.items():
            self._shifts[index, :3, 3] = -joint.anchor
        for index, link in enumerate(robot.links):
            self._link(link, self._shifts[index], moves=index in joints or index == 0)
        for joint in robot.joints:
            self._moving(joint)
        for index, link in enumerate(robot.links):
            if index and index not in joints:
                pose = self._shifts[link.parent] @ link.pose
                self._fixed(robot.links[link.parent].name, link, pose)
        if robot.bolted and "world" not in robot.link_names:
            _add(self.root, "link", name="world")
            self._fixed("world", robot.links[0], robot.links[0].pose)

    def _joint(self, name: str, kind: str, parent: str, child: Link, pose: Floats) -> Element:
        element = _add(self.root, "joint", name=name, type=kind)
        _add(element, "parent", link=parent)
        _add(element, "child", link=child.name)
        _origin(element, pose)
        return element

    def _fixed(self, parent: str, child: Link, pose: Floats) -> None:
        name = f"{child.name}_fixed"
        while name in self._robot.joint_names:
            name += "_"
        self._joint(name, "fixed", parent, child, pose)

    def _moving(self, joint: Joint) -> None:
        robot, back = self._robot, -joint.reference * joint.axis
        link, limit = robot.links[joint.link], {}
        if joint.kind == "slide":
            kind, to_zero = "prismatic", transform(np.eye(3), joint.anchor + back)
        else:
            endless = math.isinf(joint.lower) and math.isinf(joint.upper)
            kind = "continuous" if endless else "revolute"
            to_zero = transform(from_rotation_vectors(back), joint.anchor)
        pose = self._shifts[link.parent] @ link.pose @ to_zero
        element = self._joint(joint.name, kind, robot.links[link.parent].name, link, pose)
        _add(element, "axis", xyz=_text(joint.axis))
        if kind != "continuous":
            limit = {"lower": max(joint.lower, -_NO_END), "upper": min(joint.upper, _NO_END)}
        for key, most in (("effort", joint.max_effort), ("velocity", joint.max_speed)):
            limit[key] = most if math.isfinite(most) else 0.0
        if joint.lower == joint.upper == 0:
            # A limit of all zeros is read as a blank.
            limit["velocity"] = limit["velocity"] or _NO_END
        _add(element, "limit", **{key: _text([value]) for key, value in limit.items()})
        if joint.coupling:
            offset, factor, *curved = (*joint.coupling.coefficients, 0.0)
            leader = robot.joint_names[joint.coupling.leader]
            _add(element, "mimic", joint=leader, multiplier=_text([factor]), offset=_text([offset]))
            if any(curved):
                warn(f"{joint.name} follows {leader} on a curve; URDF keeps only its linear part.")

    def _link(self, link: Link, shift: Floats, moves: bool) -> None:
        element = _add(self.root, "link", name=link.name)
        if link.mass <= 0 and (moves or link.shapes):
            link = _with_guessed_mass(link)
            self.guessed += 1
        if link.mass > 0:
            inertial = _add(element, "inertial")
            _origin(inertial, shift @ transform(np.eye(3), link.centre_of_mass))
            _add(inertial, "mass", value=_text([link.mass]))
            pairs = [(a, b) for a in range(3) for b in range(a, 3)]
            moments = {f"i{'xyz'[a]}{'xyz'[b]}": _text([link.inertia[a, b]]) for a, b in pairs}
            _add(inertial, "inertia", **moments)
        for shape in link.shapes:
            for solid, sizes in self._solids(shape, link.name):
                for tag in ["visual"] * shape.visible + ["collision"] * shape.collides:
                    part = _add(element, tag)
                    _origin(part, shift @ shape.pose)
                    _add(_add(part, "geometry"), solid, **sizes)
                    if tag == "visual" and shape.colour:
                        name = "".join(f"{round(255 * value):02x}" for value in shape.colour)
                        material = _add(part, "material", name=f"colour_{name}")
                        _add(material, "color", rgba=_text(shape.colour))

    def _solids(self, shape: Shape, owner: str) -> Iterator[tuple[str, dict[str, str]]]:
        if shape.kind == "box":
            yield "box", {"size": _text(2 * shape.size)}
        elif shape.kind == "sphere":
            yield "sphere", {"radius": _text(shape.size[:1])}
        elif shape.kind == "cylinder":
            yield "cylinder", {"radius": _text(shape.size[:1]), "length": _text(2 * shape.size[2:])}
        else:
            vertices, faces = triangles(replace(shape, pose=np.eye(4)))
            for some in np.array_split(faces, len(faces) // _MOST_FACES + 1) if len(faces) else ():
                content = _stl(vertices[some])
                stem = re.sub(r"[^A-Za-z0-9]", "_", owner)[:40]
                name = f"{stem}_{hashlib.sha256(content).hexdigest()[:10]}.stl"
                self.meshes[name] = content
                yield "mesh", {"filename": f"{self._folder}/{name}"}


def _add(parent: Element | None, tag: str, /, **attributes: str) -> Element:
    safe = {key: _NOT_XML.sub("_", value) for key, value in attributes.items()}
    return Element(tag, safe) if parent is None else SubElement(parent, tag, safe)


def _text(values: Iterable[float]) -> str:
    return " ".join(f"{round(float(value), 14) + 0.0:.10g}" for value in values)


def _origin(parent: Element, pose: Floats) -> None:
    yaw = math.atan2(pose[1, 0], pose[0, 0])
    # What is left after the yaw gives the roll exactly, even where the pitch is a right angle.
    rest = from_rotation_vectors(np.array([0, 0, -yaw])) @ pose[:3, :3]
    roll, pitch = math.atan2(-rest[1, 2], rest[1, 1]), math.atan2(-rest[2, 0], rest[0, 0])
    _add(parent, "origin", xyz=_text(pose[:3, 3]), rpy=_text([roll, pitch, yaw]))


def _with_guessed_mass(link: Link) -> Link:
    """Simulators refuse a moving link without mass."""
    points = np.concatenate([triangles(shape)[0] for shape in link.shapes] or [np.zeros((1, 3))])
    sides = np.maximum(np.ptp(points, axis=0), _SMALLEST_SIDE)
    mass = _DENSITY * float(sides.prod())
    inertia = np.diag(mass / 12 * (sides @ sides - sides**2))
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return replace(link, mass=mass, centre_of_mass=centre, inertia=inertia)


def _stl(corners: Floats) -> bytes:
    """From (F, 3, 3) triangles."""
    rows = np.zeros(len(corners), _STL_TRIANGLE)
    rows["corners"] = corners
    rows["normal"] = unit(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return b"Kinemime".ljust(80) + len(rows).to_bytes(4, "little") + rows.tobytes()
