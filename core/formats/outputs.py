"""The table of output formats, and writing a robot's motion in any of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..errors import KinemimeError, suggest
from ..robot.motion import RobotMotion
from ..settings import check_fps
from .files import PathLike
from .joint_csv import write_joint_csv, write_unitree_csv
from .qpos import write_qpos
from .robot_bvh import write_robot_bvh

Writer = Callable[[RobotMotion, Path], None]


@dataclass(frozen=True)
class OutputFormat:
    """One way to write a robot's motion.

    Attributes:
        extension: In lower case, with its dot. The first format that has one is its default.
        fps: The rate that the format's readers assume, or None to keep the motion's own.
        degrees_writer: Writes angles in degrees; None where the format cannot hold them.
    """

    name: str
    extension: str
    description: str
    fps: float | None
    writer: Writer
    degrees_writer: Writer | None = None

    def writer_for(self, path: PathLike, *, degrees: bool) -> Writer:
        writer = self.degrees_writer if degrees else self.writer
        if writer is None:
            raise KinemimeError(
                f"{path}: the format {self.name} holds radians only. Leave degrees off, or use csv."
            )
        return writer


FORMATS = {
    row.name: row
    for row in (
        OutputFormat(
            name="csv",
            extension=".csv",
            description="Time, root pose and named motors under a header",
            fps=None,
            writer=write_joint_csv,
            degrees_writer=partial(write_joint_csv, degrees=True),
        ),
        OutputFormat(
            name="unitree",
            extension=".csv",
            description="Unitree's LAFAN1 layout, which BeyondMimic and mjlab read",
            fps=30.0,
            writer=write_unitree_csv,
        ),
        OutputFormat(
            name="qpos",
            extension=".csv",
            description="MuJoCo's whole state, passive joints included, with no header",
            fps=None,
            writer=write_qpos,
        ),
        OutputFormat(
            name="bvh",
            extension=".bvh",
            description="The robot as a BVH skeleton with one bone for each joint",
            fps=None,
            writer=write_robot_bvh,
            degrees_writer=write_robot_bvh,
        ),
    )
}


def format_for(path: PathLike, name: str | None = None) -> OutputFormat:
    """The format called `name`, or else the default for the path's extension."""
    extension = Path(path).suffix.lower()
    fitting = [row for row in FORMATS.values() if row.extension == extension]
    if name is None:
        if fitting:
            return fitting[0]
        choices = ", ".join(f"{row.name} ({row.extension})" for row in FORMATS.values())
        raise KinemimeError(
            f"{path}: the extension does not tell the format. Change it or name one of: {choices}."
        )
    chosen = FORMATS.get(name.lower())
    if chosen is None:
        raise KinemimeError(f"{path}: there is no format {name!r}. {suggest(name, FORMATS)}")
    if fitting and chosen not in fitting:
        raise KinemimeError(
            f"{path}: the format {chosen.name} does not belong in a {extension} file. "
            f"End the name in {chosen.extension}, or leave the format out."
        )
    return chosen


def write(
    motion: RobotMotion,
    path: PathLike,
    *,
    format: str | None = None,
    fps: float | None = None,
    degrees: bool = False,
) -> None:
    """Write a robot's motion. If that fails, a file already at `path` stays as it was.

    Args:
        format: A name in `FORMATS`; by default the extension picks it.
        fps: Frames per second; by default the format's own rate, or else the motion's.
        degrees: Write angles in degrees rather than radians.
    """
    chosen = format_for(path, format)
    writer = chosen.writer_for(path, degrees=degrees)
    check_fps(fps)
    _check_finite(motion, path)
    writer(motion.resampled(fps or chosen.fps or motion.fps), Path(path))


def _check_finite(motion: RobotMotion, path: PathLike) -> None:
    values = np.hstack([motion.root_positions, motion.root_rotations, motion.joint_values])
    if (broken := ~np.isfinite(values).all(axis=1)).any():
        raise KinemimeError(
            f"{path}: not written, as frame {broken.argmax()} of the motion holds a value that is "
            "not a finite number. Mend the motion first."
        )
