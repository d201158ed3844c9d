"""FBX motion, read by Blender's importers in a process of their own."""

import importlib.machinery
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from ..errors import KinemimeError, warn
from ..geometry import continuous, to_quaternions
from ..human.animation import Animation, Skeleton
from .files import read_bytes

_PACKAGE = Path(__file__).parents[2]
# With `scene` as a top-level package the converter starts without the core, and so without scipy.
_CONVERT = (
    "import runpy, sys; sys.path.insert(0, sys.argv[-3]); "
    "runpy.run_module('scene.fbx_converter', run_name='__main__')"
)
_TIMEOUT = 1800


def read_fbx(path: Path) -> Animation:
    """The file's largest animated skeleton: Z up, in the metres that the file states.

    Bones are unrotated at rest, as in a BVH file. FBX has no tips, so a chain ends at its last
    joint.
    """
    head = read_bytes(path)[:4096]
    if not head.startswith(b"Kaydara FBX Binary") and b"FBXHeaderExtension" not in head:
        raise KinemimeError(f"{path}: this is not an FBX file. Export it again as FBX or BVH.")
    with tempfile.TemporaryDirectory(prefix="kinemime-") as folder:
        target = Path(folder, "motion.npz")
        _convert(path, target)
        with np.load(target, allow_pickle=False) as file:
            arrays = dict(file)
    if "problem" in arrays:
        raise KinemimeError(f"{path}: {arrays['problem']}")
    if not all(np.isfinite(arrays[name]).all() for name in ("translations", "rotations")):
        raise KinemimeError(f"{path}: some of its keys are not numbers. Export it again.")
    if arrays["takes"] > 1:
        warn(f"{path}: of its {arrays['takes']} takes only {arrays['take']} was read.")
    names, parents = tuple(arrays["names"].tolist()), tuple(arrays["parents"].tolist())
    return Animation(
        name=str(path),
        skeleton=Skeleton(names, parents, arrays["offsets"]),
        translations=arrays["translations"],
        rotations=continuous(to_quaternions(arrays["rotations"])),
        fps=float(arrays["fps"]),
    )


def _convert(path: Path, target: Path) -> None:
    command = [*_blender_command(path), "--", str(_PACKAGE), str(path.resolve()), str(target)]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = error.strerror if isinstance(error, OSError) else f"no answer in {_TIMEOUT} s"
    else:
        if done.returncode == 0 and target.exists():
            return
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
    raise KinemimeError(
        f"{path}: Blender failed to read it ({cause}). Check that {command[0]} runs Blender 4.2 "
        "or later, or convert the file to BVH."
    )


def _blender_command(path: Path) -> list[str]:
    """The Blender that this code runs in, else this Python's bpy, else the Blender on PATH."""
    host = getattr(sys.modules.get("bpy"), "app", None)
    program = getattr(host, "binary_path", None)
    if not program and (host or _has_bpy()):
        return [sys.executable, "-P", "-c", _CONVERT]
    if program := program or shutil.which("blender"):
        options = ["--background", "--factory-startup", "--python-exit-code", "1"]
        return [program, *options, "--python-expr", _CONVERT]
    raise KinemimeError(
        f"{path}: reading FBX needs Blender. Install Kinemime with its [blender] extra, or install "
        "Blender and put `blender` on PATH. BVH needs neither."
    )


def _has_bpy() -> bool:
    """The real module is compiled; packages of stubs by the same name are not."""
    spec = importlib.util.find_spec("bpy")
    return spec is not None and isinstance(spec.loader, importlib.machinery.ExtensionFileLoader)
