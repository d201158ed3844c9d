"""The core's shapes as Blender meshes, with a material for each colour."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Floats, Indices
from ..core.geometry import place
from ..core.robot.model import Shape

Colour = tuple[float, float, float, float]

_PLAIN: Colour = (0.7, 0.7, 0.72, 1.0)
_SEGMENTS, _QUARTER_RINGS = 24, 7
_SHARP_ANGLE = 0.6  # radians
_BOX_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def new_mesh_object(
    armature: bpy.types.Object, name: str, shapes: Sequence[Shape]
) -> tuple[bpy.types.Object, list[range]]:
    """One child of the armature that holds all the shapes, and the vertices of each of them."""
    solids = [triangles(shape) for shape in shapes]
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in solids)]).tolist()
    vertices = np.concatenate([vertices for vertices, _ in solids])
    faces = np.concatenate([solid[1] + start for solid, start in zip(solids, starts, strict=False)])
    colours = [shape.colour or _PLAIN for shape in shapes]
    palette = list(dict.fromkeys(colours))
    slots = np.repeat([palette.index(c) for c in colours], [len(solid[1]) for solid in solids])

    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(len(vertices))
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.add(faces.size)
    mesh.loops.foreach_set("vertex_index", faces.astype("i4").ravel())
    mesh.polygons.add(len(faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, 3, dtype="i4"))
    mesh.polygons.foreach_set("material_index", slots.astype("i4"))
    for colour in palette:
        mesh.materials.append(material(colour))
    mesh.update(calc_edges=True)
    mesh.set_sharp_from_angle(angle=_SHARP_ANGLE)

    obj = bpy.data.objects.new(name, mesh)
    obj.parent = armature
    armature.users_collection[0].objects.link(obj)
    return obj, list(map(range, starts, starts[1:]))


def material(colour: Colour) -> bpy.types.Material:
    """The material of a colour as robot files give it, which is as a screen shows it."""
    name = "Kinemime " + "".join(f"{round(255 * min(max(part, 0), 1)):02X}" for part in colour)
    if name not in bpy.data.materials:
        _new_material(name, colour)
    found: bpy.types.Material = bpy.data.materials[name]
    return found


def _new_material(name: str, colour: Colour) -> None:
    made: Any = bpy.data.materials.new(name)
    made.diffuse_color = linear = (*(max(part, 0) ** 2.2 for part in colour[:3]), colour[3])
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = linear
    shader.inputs["Alpha"].default_value = colour[3]


def triangles(shape: Shape) -> tuple[Floats, Indices]:
    """(V, 3) vertices in the link's frame and (F, 3) faces, anticlockwise from outside."""
    vertices: Floats
    faces: Indices
    if shape.kind == "mesh":
        # Blender does not allow a face to use one vertex twice.
        whole = (shape.faces != np.roll(shape.faces, 1, axis=1)).all(axis=1)
        vertices, faces = shape.vertices, shape.faces[whole]
    elif shape.kind == "box":
        vertices = np.array(list(product((-1, 1), repeat=3))) * shape.size
        faces = np.array(_BOX_SIDES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    else:
        vertices, faces = _revolve(_profile(shape))
        vertices = vertices * (1.0 if shape.kind == "capsule" else shape.size)
    return place(shape.pose, vertices), faces


def _profile(shape: Shape) -> Floats:
    """(N, 2) radius and height from pole to pole; of unit size, except for a capsule."""
    if shape.kind == "cylinder":
        return np.array([(0.0, -1.0), (1.0, -1.0), (1.0, 1.0), (0.0, 1.0)])
    angles = np.linspace(0, np.pi / 2, _QUARTER_RINGS)
    top = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    if shape.kind == "capsule":
        top = top * shape.size[0] + (0, shape.size[2])
    bottom = top[::-1] * (1, -1)
    return np.concatenate([bottom, top if top[0, 1] else top[1:]])


def _revolve(profile: Floats) -> tuple[Floats, Indices]:
    angles = np.arange(_SEGMENTS) * (2 * np.pi / _SEGMENTS)
    circle = np.stack([np.cos(angles), np.sin(angles), np.ones(_SEGMENTS)], axis=1)
    rings = (profile[1:-1, None, [0, 0, 1]] * circle).reshape(-1, 3)
    vertices = np.concatenate([[(0, 0, profile[0, 1])], rings, [(0, 0, profile[-1, 1])]])
    # Each pole stands for a whole ring, and the triangles that it collapses are left out.
    grid = np.arange(len(profile) * _SEGMENTS).reshape(-1, _SEGMENTS) - (_SEGMENTS - 1)
    grid = np.clip(grid, 0, len(vertices) - 1)
    ahead = np.roll(grid, -1, axis=1)
    lower = np.stack([grid[1:-1], ahead[1:-1], ahead[2:]], axis=-1)
    upper = np.stack([grid[:-2], ahead[1:-1], grid[1:-1]], axis=-1)
    return vertices, np.concatenate([lower, upper]).reshape(-1, 3)
