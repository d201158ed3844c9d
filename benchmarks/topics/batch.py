"""A data set with two jobs against one, by the clock. It needs two idle cores."""

import shutil
import time
from pathlib import Path

from common import G1, SHARED, Result
from kinemime.core import read_robot
from kinemime.core.datasets import Recipe, batch

COPIES = 2  # of the BVH files, so that starting up is a small part, as in a real data set


def measure(scratch: Path) -> list[Result]:
    folder, seconds = scratch / "motions", {}
    for copy in range(COPIES):
        shutil.copytree(SHARED / "data/bvh", folder / str(copy))
    for name, jobs in (("one", 1), ("two", 2), ("resumed", 2)):
        start = time.perf_counter()
        rows = batch(folder, Recipe(read_robot(G1)), scratch / f"jobs{jobs}", jobs=jobs)
        seconds[name] = time.perf_counter() - start
    lengths = [row.figures["seconds"] for row in rows if row.status == "written"]
    taken = ", ".join(f"{name} {value:.1f}" for name, value in seconds.items())
    print(f"Seconds for {len(lengths)} of {len(rows)} clips, {sum(lengths):.0f} s in all: {taken}")
    gain = seconds["one"] / seconds["two"]
    return [Result("A batch with two jobs, over one", gain, "at least 1.8", gain >= 1.8)]
