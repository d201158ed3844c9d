"""How deep a robot's links are in each other, measured on their convex hulls."""

from itertools import product

import numpy as np

from ..arrays import Floats
from ..geometry import dot, unit, unrotate
from .build import Build
from .capsules import TOLERANCE, Capsules
from .solids import Solid, simulated_solids, sphere_directions

_TRIED = sphere_directions(14)
_STRIDES = (2.0, 0.7, 0.4, 0.25, 0.15, 0.1, 0.06, 0.03)


def overlapping(build: Build, capsules: Capsules, poses: Floats, depth: float) -> Floats:
    """(T,) one where, at (T, B, 4, 4) body poses, two links overlap by more than `depth`.

    Links that overlap at rest are built so, and do not count.
    """
    at, pair, a, b = capsules.near(poses, TOLERANCE * build.size)
    bodies, solids = capsules.bodies[capsules.pairs[pair]], simulated_solids(build.robot)
    hit = np.zeros(len(poses))
    for both in np.unique(bodies, axis=0):
        rows = np.flatnonzero((bodies == both).all(axis=1))
        frames, first = np.unique(at[rows], return_index=True)
        guess = unit(b - a)[rows[first]]
        for two in product(*([solid for solid in solids if solid.body == body] for body in both)):
            deep = _deeper(two, poses[frames][:, both], guess, depth)
            if deep.any() and not _deeper(two, build.rest.poses[None, both], guess[:1], 0.0).any():
                hit[frames[deep > 0]] = 1
    return hit


def _deeper(solids: tuple[Solid, ...], poses: Floats, directions: Floats, depth: float) -> Floats:
    """(K,) one where no direction parts two solids, at (K, 2, 4, 4), by a move of `depth`."""
    left, directions = np.arange(len(poses)), directions[:, None]
    for stride in (*_STRIDES, 0.0):
        needed = sum(
            _reach(solid, poses[left, index], sign * directions)
            for index, (solid, sign) in enumerate(zip(solids, (1, -1), strict=True))
        )
        best = np.argmin(needed, axis=1)
        unparted = np.min(needed, axis=1) > depth
        left, directions = left[unparted], directions[np.arange(len(best)), best][unparted, None]
        directions = np.concatenate([directions, unit(directions + stride * _TRIED)], axis=1)
    return np.isin(np.arange(len(poses)), left).astype(float)


def _reach(solid: Solid, poses: Floats, directions: Floats) -> Floats:
    """(K, D) how far a solid at (K, 4, 4) reaches along (K, D, 3) directions."""
    local = unrotate(poses[:, None, :3, :3], directions)
    farthest: Floats = (local @ solid.points.T).max(axis=-1)
    return farthest + dot(directions, poses[:, None, :3, 3]) + solid.radius
