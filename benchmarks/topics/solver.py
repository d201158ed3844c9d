"""Speed and memory of retargeting, against frame-by-frame IK with mink."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DANCE, G1, REPEATS, ROOT, SHARED, Result, cpu_seconds
from kinemime import core
from kinemime.core.formats.bvh_writer import write_bvh
from kinemime.core.formats.motions import read_animation
from kinemime.core.human.animation import Animation
from kinemime.core.human.reading import understand


def measure(scratch: Path) -> list[Result]:
    robot, dance = core.read_robot(G1), read_animation(DANCE)
    core.write(core.retarget(understand(dance), robot), scratch / "dance.csv", format="unitree")
    long = to_and_fro(dance, 10)
    ours, theirs = [], []
    for _ in range(REPEATS):  # in turn, so that both meet the same load
        ours.append(solving_seconds(dance, robot))
        theirs.append(baseline_rate(scratch / "dance.csv"))
    rate = dance.frame_count / min(ours)
    print(f"Frames per CPU second: {rate:.0f}, against the baseline's {max(theirs):.0f}")
    speed, growth = rate / max(theirs), solving_seconds(long, robot) / min(ours)
    write_bvh(long, scratch / "long.bvh")
    peak = command_gigabytes(
        "retarget", scratch / "long.bvh", "--robot", G1, "-o", scratch / "long.csv"
    )
    return [
        Result("G1 on the LAFAN1 dance, times the mink baseline", speed, "at least 3", speed >= 3),
        Result("Time for ten times the frames", growth, "at most 12", growth <= 12),
        Result("Peak memory of the command on ten minutes, GB", peak, "under 1", peak < 1),
    ]


def to_and_fro(animation: Animation, times: int) -> Animation:
    frames = np.arange(animation.frame_count)
    joined = np.concatenate([frames[:: (-1) ** lap] for lap in range(times)])
    return replace(animation.cut(joined), name=f"{times} laps")


def solving_seconds(animation: Animation, robot: core.Robot) -> float:
    """Understanding the clip, binding and solving, with every term on."""
    return cpu_seconds(lambda: core.retarget(understand(animation), robot))


def baseline_rate(motion: Path) -> float:
    command = [sys.executable, "-B", SHARED / "judge/mink_baseline.py", "g1", motion]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=motion.parent)
    return float(done.stdout.split()[-1])


def command_gigabytes(*arguments: object) -> float:
    code = (
        "import resource, sys; from checkout import load_kinemime; load_kinemime(); "
        "from kinemime.cli import main; assert main() == 0; "
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT / "scripts")
    return int(done.stdout.split()[-1]) * (1 if sys.platform == "darwin" else 1024) / 1e9
