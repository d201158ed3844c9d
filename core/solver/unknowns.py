"""What a solver may move, and the robot's state about which terms are linearised."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..geometry import cross, from_rotation_vectors, place, rigid
from ..robot.kinematics import ROOT_FREEDOMS, Kinematics
from ..timing import sample_smoothly

# A point's wrenches along X, Y and Z, flattened, are `point @ _MOMENTS + _FORCES`.
_MOMENTS = (
    np.pad(cross(np.eye(3)[:, None], np.eye(3)), [(0, 0), (0, 0), (0, 3)])
    .reshape(3, 18)
    .astype(np.float32)
)
_FORCES = np.eye(3, 6, 3, np.float32).ravel()


@dataclass(frozen=True, eq=False)
class Trajectory:
    """(T, 4, 4) root poses and (T, J) joint values. Solvers change the arrays in place."""

    root: Floats
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, frames: slice | Indices) -> "Trajectory":
        return Trajectory(self.root[frames], self.values[frames])

    def copy(self) -> "Trajectory":
        return Trajectory(self.root.copy(), self.values.copy())

    def at(self, fps: float, times: Floats) -> "Trajectory":
        """Its poses at `times` in seconds, given its frame rate."""
        root = rigid(sample_smoothly(self.root, fps, times))
        return Trajectory(root, sample_smoothly(self.values, fps, times))


class Unknowns:
    """N numbers a frame: the root's six unless it is fixed, then the motors that move `bodies`.

    Attributes:
        motors: Their joint indices.
        root_count: Six or zero.
        freedoms: (F,) the kinematics' freedoms that the unknowns drive, followers included.
        moved_by: (B, F) one where a freedom moves a body.
    """

    def __init__(self, kinematics: Kinematics, bodies: Iterable[int], *, free_root: bool) -> None:
        self.kinematics = kinematics
        joints = kinematics.robot.joints
        moving = np.flatnonzero(kinematics.moved_by[list(bodies), ROOT_FREEDOMS:].any(axis=0))
        couplings = [joints[j].coupling for j in moving]
        leaders = [c.leader if c else j for j, c in zip(moving, couplings, strict=True)]
        self.motors = np.unique(leaders).astype(int)
        self.root_count = ROOT_FREEDOMS if free_root else 0
        self.count = self.root_count + len(self.motors)
        # Each follower's leader, as a column, and the derivative of its coupling.
        self._followers = [
            (
                self.root_count + int(np.searchsorted(self.motors, coupling.leader)),
                coupling.leader,
                np.polyder([0.0, *coupling.coefficients[::-1]]),
            )
            for coupling in couplings
            if coupling
        ]
        driven = [*self.motors, *(j for j in moving if joints[j].coupling)]
        self.freedoms = np.array([*range(self.root_count), *(ROOT_FREEDOMS + j for j in driven)])
        self.moved_by = kinematics.moved_by[:, self.freedoms].astype(float)

    def fold(self, jacobian: Floats, values: Floats) -> Floats:
        """(T, M, F) by freedoms as (T, M, N) by unknowns, at (T, J) joint values."""
        folded = jacobian[..., : self.count]
        for index, (column, leader, slope) in enumerate(self._followers, self.count):
            folded[..., column] += jacobian[..., index] * np.polyval(slope, values[:, leader, None])
        return folded

    def advance(self, trajectory: Trajectory, frames: Indices, step: Floats) -> None:
        """Move `frames` of a trajectory by a (T, N) step."""
        if self.root_count:
            root = trajectory.root[frames]
            root[:, :3, 3] += step[:, :3]
            root[:, :3, :3] = from_rotation_vectors(step[:, 3:6]) @ root[:, :3, :3]
            trajectory.root[frames] = root
        values = trajectory.values[frames]
        values[:, self.motors] += step[:, self.root_count :]
        trajectory.values[frames] = self.kinematics.robot.coupled(values)


class State:
    """The robot at some `frames` of a trajectory, ascending but not always consecutive.

    Attributes:
        poses: (T, B, 4, 4) body to world.
        linked: (T - 1,) whether the next frame here is the next in time.
    """

    def __init__(self, unknowns: Unknowns, trajectory: Trajectory, frames: Indices) -> None:
        self.unknowns = unknowns
        self.frames = frames
        self.linked = np.diff(frames) == 1
        self.root, self.values = trajectory.root[frames], trajectory.values[frames]
        self.poses = unknowns.kinematics.body_poses(self.root, self.values)
        twists = unknowns.kinematics.twists(self.poses)[:, unknowns.freedoms]
        self._twists = np.ascontiguousarray(twists.swapaxes(1, 2))

    def points(self, bodies: Indices, local: Floats) -> Floats:
        """(T, P, 3) world positions of (P, 3) points fixed in (P,) bodies."""
        return place(self.poses[:, bodies], local)

    def rotations(self, bodies: Indices) -> Floats:
        return self.poses[:, bodies, :3, :3]

    def push(self, points: Floats, directions: Floats, at: Indices | slice = slice(None)) -> Floats:
        """(T, M, 6) wrenches that measure how far (T, M, 3) points move along `directions`."""
        moments = cross(points - self.root[at, None, :3, 3], directions)
        return np.concatenate([moments, np.broadcast_to(directions, moments.shape)], axis=-1)

    def jacobian(
        self, wrenches: Floats, moved_by: Floats, at: Indices | slice = slice(None)
    ) -> Floats:
        """(T, M, F) of (T, M, 6) wrenches on bodies that (M, F) or (T, M, F) freedoms move."""
        jacobian: Floats = wrenches @ self._twists[at]
        jacobian *= moved_by
        return jacobian

    def point_jacobians(self, bodies: Indices, points: Floats) -> Floats:
        """(T, 3P, F) of (T, P, 3) world points in (P,) bodies. Single precision, for soft terms."""
        levers = (points - self.root[:, None, :3, 3]).astype(np.float32).reshape(-1, 3)
        wrenches = (levers @ _MOMENTS + _FORCES).reshape(len(points), -1, 6)
        jacobian: Floats = wrenches @ self._twists.astype(np.float32)
        jacobian *= np.repeat(self.unknowns.moved_by[bodies], 3, axis=0).astype(np.float32)
        return jacobian

    def turning(self, axes: Floats, moved_by: Floats) -> Floats:
        """(T, M, F) of the bodies' rotation about (T, M, 3) axes."""
        jacobian: Floats = axes @ self._twists[:, :3]
        jacobian *= moved_by
        return jacobian
