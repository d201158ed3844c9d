"""The main job through Blender's operators, on a bundled motion and robot. Results go to out/."""

import argparse
import os
import sys
import traceback
from pathlib import Path

import bpy
from checkout import ROOT, load_kinemime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motion", nargs="?", default="cross_step", help="a file or a sample")
    parser.add_argument("robot", nargs="?", default="humanoid", help="a file or a preset")
    parser.add_argument("--out", type=Path, default=ROOT / "out", help="another folder")
    parser.add_argument("--width", type=int, default=1600, help="of the picture, in pixels")
    options = parser.parse_args()
    out = options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)

    # Not read_factory_settings, which deletes the wheels of the extensions in the user's profile.
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    load_kinemime().register()
    bpy.ops.kinemime.import_motion(filepath=options.motion)
    bpy.ops.kinemime.import_robot(filepath=options.robot)
    bpy.ops.kinemime.bind()
    bpy.ops.kinemime.retarget()
    bpy.ops.kinemime.export(filepath=str(out / "demo.bvh"))
    bpy.ops.kinemime.export(filepath=str(out / "demo.csv"))
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(out / "demo.blend"), compress=True)

    from picture import render_poses  # it needs the package loaded

    bench = bpy.context.scene.kinemime
    render_poses(bpy.context.scene, bench.source, bench.robot, out / "demo.png", options.width)
    print(f"See demo.png, demo.blend, demo.bvh and demo.csv in {out}")


if __name__ == "__main__":
    status = 1
    try:
        main()
        status = 0
    except SystemExit as stop:
        status = stop.code
    except Exception:
        traceback.print_exc()
    # The bpy module can hang or crash when the interpreter shuts down.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
