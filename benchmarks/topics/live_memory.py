"""Ten minutes of live capture, recording and output, in real time. Linux only."""

import os
import time
from pathlib import Path

from common import Result
from live_rig import running

MINUTES = 10


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure(scratch: Path) -> list[Result]:
    sizes = []
    with running(loss=0.05) as (live, _, _):
        live.record(scratch / "long.take")
        for _ in range(MINUTES + 1):
            end = time.perf_counter() + (60 if sizes else 30)
            while time.perf_counter() < end:
                live.tick()
            sizes.append(resident_megabytes())
    print("Resident MB by the minute:", *(f"{size:.1f}" for size in sizes))
    growth = sizes[-1] / sizes[0]
    return [
        Result(
            "memory after ten minutes, times that at the start", growth, "under 1.02", growth < 1.02
        )
    ]
