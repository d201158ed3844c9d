"""What the benchmarks share: the package, the real data, and the form of a result."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
DANCE = SHARED / "data/bvh/lafan1_dance1_subject2.bvh"
G1 = SHARED / "data/robots/unitree_g1/unitree_g1_29dof.urdf"
REPEATS = 3

sys.path.insert(0, str(ROOT / "scripts"))


class Result(NamedTuple):
    name: str
    value: float
    target: str
    met: bool


def cpu_seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start
