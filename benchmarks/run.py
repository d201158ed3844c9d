"""The benchmarks. Times are CPU times, and each is set against a baseline from the same run.

Needs the data and the judge in ../shared. Exits 1 if a target is missed. A topic is a module in
topics/ with a function `measure(scratch)` that returns results.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from common import DANCE, SHARED

TOPICS = sorted(path.stem for path in Path(__file__).parent.glob("topics/*.py"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"of {', '.join(TOPICS)}; default: all")
    topics = parser.parse_args().topics or TOPICS
    if unknown := set(topics) - set(TOPICS):
        parser.error(f"no topic {unknown.pop()}; choose from {', '.join(TOPICS)}")
    if not DANCE.is_file():
        sys.exit(f"The benchmarks need the real data in {SHARED}.")
    if len(topics) > 1:  # a process each, so that none inherits another's caches or its Blender
        return int(any([subprocess.call([sys.executable, __file__, topic]) for topic in topics]))  # noqa: C419
    try:
        status = run(topics[0])
    except Exception:
        traceback.print_exc()
        status = 1
    # The bpy module can hang or crash when the interpreter shuts down.
    sys.stdout.flush()
    os._exit(status)


def run(topic: str) -> int:
    # Spinning BLAS threads would waste CPU seconds on both sides. This must precede numpy.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    importlib.import_module("checkout").load_kinemime()
    with tempfile.TemporaryDirectory() as scratch:
        results = importlib.import_module(f"topics.{topic}").measure(Path(scratch))
    for name, value, target, met in results:
        print(f"{name:66}{value:8.2f}   {target}{'' if met else '   MISSED'}")
    return int(not all(result.met for result in results))


if __name__ == "__main__":
    sys.exit(main())
