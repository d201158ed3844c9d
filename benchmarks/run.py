"""Speed and memory of the main job. Every speed is a ratio to a baseline from the same run.

Needs the data and the judge in ../shared. Exits 1 if a target is missed.
"""

import os

# Rates are per CPU second, which spinning BLAS threads would waste on both sides.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "scripts"))

from checkout import load_kinemime  # noqa: E402

load_kinemime()

from kinemime import core  # noqa: E402
from kinemime.core.formats.bvh_writer import write_bvh  # noqa: E402
from kinemime.core.formats.motions import read_animation  # noqa: E402
from kinemime.core.human.animation import Animation  # noqa: E402
from kinemime.core.human.reading import understand  # noqa: E402

SHARED = ROOT.parent / "shared"
DANCE = SHARED / "data/bvh/lafan1_dance1_subject2.bvh"
G1 = SHARED / "data/robots/unitree_g1/unitree_g1_29dof.urdf"
REPEATS = 3


def main() -> int:
    if not DANCE.is_file():
        sys.exit(f"The benchmarks need the real data in {SHARED}.")
    with tempfile.TemporaryDirectory() as scratch:
        results = measure(Path(scratch))
    for name, value, target, met in results:
        print(f"{name:58}{value:8.2f}   {target}{'' if met else '   MISSED'}")
    return int(not all(met for *_, met in results))


def measure(scratch: Path) -> list[tuple[str, float, str, bool]]:
    robot, dance = core.read_robot(G1), read_animation(DANCE)
    core.write(core.retarget(understand(dance), robot), scratch / "dance.csv", format="unitree")
    long = to_and_fro(dance, 10)
    ours, theirs = [], []
    for _ in range(REPEATS):  # in turn, so that both meet the same load
        ours.append(cpu_seconds(dance, robot))
        theirs.append(baseline_rate(scratch / "dance.csv"))
    rate = dance.frame_count / min(ours)
    print(f"Frames per CPU second: {rate:.0f}, against the baseline's {max(theirs):.0f}")
    speed, growth = rate / max(theirs), cpu_seconds(long, robot) / min(ours)
    write_bvh(long, scratch / "long.bvh")
    peak = command_gigabytes(
        "retarget", scratch / "long.bvh", "--robot", G1, "-o", scratch / "long.csv"
    )
    return [
        ("G1 on the LAFAN1 dance, times the mink baseline", speed, "at least 3", speed >= 3),
        ("Time for ten times the frames", growth, "at most 12", growth <= 12),
        ("Peak memory of the command on ten minutes, GB", peak, "under 1", peak < 1),
    ]


def to_and_fro(animation: Animation, times: int) -> Animation:
    frames = np.arange(animation.frame_count)
    joined = np.concatenate([frames[:: (-1) ** lap] for lap in range(times)])
    return replace(animation.cut(joined), name=f"{times} laps")


def cpu_seconds(animation: Animation, robot: core.Robot) -> float:
    """Understanding the clip, binding and solving, with every term on."""
    start = time.process_time()
    core.retarget(understand(animation), robot)
    return time.process_time() - start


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


if __name__ == "__main__":
    sys.exit(main())
