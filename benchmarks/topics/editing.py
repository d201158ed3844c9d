"""Solving five seconds of a robot's motion again, after each kind of edit."""

from pathlib import Path

from common import DANCE, G1, REPEATS, Result, cpu_seconds
from kinemime import core
from kinemime.core import Pin, Pose, pin_pose

SECONDS = 5
STARTS = (5, 15, 25, 35, 45)  # seconds into the dance


def measure(_: Path) -> list[Result]:
    clip, robot = core.read_motion(DANCE), core.read_robot(G1)
    motion = core.retarget(clip, robot)
    whole = min(cpu_seconds(core.retarget, clip, robot) for _ in range(REPEATS))
    slowest = {}
    for start in STARTS:
        frames = (round(start * motion.fps), round((start + SECONDS) * motion.fps))
        for kind, edits in edits_at(motion, sum(frames) // 2).items():
            seconds = min(
                cpu_seconds(core.solve_again, motion, edits, frames=frames) for _ in range(REPEATS)
            )
            slowest[kind] = max(seconds, slowest.get(kind, 0))
    share = max(slowest.values()) / whole
    print(f"At worst {share:.2f} of the {whole:.2f} CPU seconds for solving the whole dance")
    return [
        Result(
            f"CPU seconds to solve {SECONDS} s of G1 again, {kind}", seconds, "under 1", seconds < 1
        )
        for kind, seconds in slowest.items()
    ]


def edits_at(motion: core.RobotMotion, frame: int) -> dict[str, list[Pose | Pin]]:
    elbow = motion.robot.joint_names.index("left_elbow_joint")
    bent = max(motion.joint_values[frame, elbow] - 0.4, motion.robot.lower[elbow])
    hand, foot = (pin_pose(motion, part, frame) for part in ("right_hand", "left_foot"))
    foot[0, 3] += 0.05
    return {
        "posed elbow": [Pose(frame, {"left_elbow_joint": bent})],
        "pinned hand": [Pin("right_hand", frame - 5, frame + 5, hand, turns=False)],
        "pinned foot": [Pin("left_foot", frame - 5, frame + 5, foot)],
        "mending": [],
    }
