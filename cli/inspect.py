"""`kinemime inspect`: what was understood of a motion or a robot."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from .. import core
from ..core.errors import warn
from ..core.formats.robots import robot_presets
from ..core.robot.anatomy import find_robot_anatomy
from ..core.robot.build import Build
from ..core.robot.linkage import linkage_of
from ..core.settings import METRES_PER_UNIT
from . import flags

_ROBOT_EXTENSIONS = (".urdf", ".xml", ".mjcf", ".xacro")


def add_parser(add: flags.AddParser) -> None:
    summary = "show what is understood of a motion or a robot"
    parser = add("inspect", help=summary, description=summary)
    parser.add_argument(
        "file", help="a BVH, FBX, URDF or MJCF file, or a sample's or preset's name"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    flags.add_source_flags(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if options.file in robot_presets() or Path(options.file).suffix.lower() in _ROBOT_EXTENSIONS:
        facts = _robot_facts(core.read_robot(options.file))
    else:
        facts = _clip_facts(core.read_motion(options.file, flags.source_options(options)))
    print(json.dumps(facts, indent=2) if options.json else "\n".join(_lines(facts)))


def _clip_facts(clip: core.Clip) -> dict[str, Any]:
    reading = clip.reading
    units = {metres: name for name, metres in METRES_PER_UNIT.items()}
    return {
        "kind": "motion",
        "frames": clip.frame_count,
        "fps": clip.fps,
        "seconds": round(clip.duration, 3),
        "unit": units.get(reading.unit, "non-standard"),
        "metres_per_unit": reading.unit,
        "up": reading.up,
        "facing_deg": round(reading.facing, 2) + 0.0,
        "floor": round(reading.floor, 4) + 0.0,
        "skip_frames": reading.skip_frames,
        "travel": reading.travel,
        "leg_length_m": round(clip.figure.leg_length, 3),
        "contacts": len(clip.contacts),
        "raised_contacts": sum(contact.level > 0 for contact in clip.contacts),
        "bones": clip.bone_names,
    }


def _robot_facts(robot: core.Robot) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "kind": "robot",
        "name": robot.name,
        "mass_kg": round(sum(link.mass for link in robot.links), 3),
        "motors": int((~linkage_of(robot).following).sum()),
        "closures": len(robot.closures),
        "missing_meshes": len({mesh for link in robot.links for mesh in link.missing_meshes}),
        "links": {},
    }
    try:
        facts["links"] = find_robot_anatomy(robot)
        build = Build(robot, facts["links"])
    except core.KinemimeError as error:
        warn(str(error))
    else:
        facts["fixed_base"] = not build.legs
        facts["forward"], _, facts["up"] = (build.axes.T.round(3) + 0.0).tolist()
        facts["leg_length_m"] = round(build.size, 3) if build.legs else None
    facts["joints"] = {
        joint.name: {
            "kind": joint.kind,
            "drive": joint.drive,
            **{key: _finite(getattr(joint, key)) for key in ("lower", "upper", "max_speed")},
            "follows": robot.joint_names[joint.coupling.leader] if joint.coupling else None,
        }
        for joint in robot.joints
    }
    return facts


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _lines(facts: dict[str, Any], indent: str = "") -> list[str]:
    lines = []
    width = max(map(len, facts), default=0)
    for key, value in facts.items():
        if isinstance(value, dict) and not indent:
            lines += [key, *_lines(value, "  ")]
        elif value is not None:
            lines.append(f"{indent}{key:{width}}  {_text(value)}")
    return lines


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_text(v)}" for key, v in value.items() if v is not None)
    return f"{value:g}" if isinstance(value, float) else str(value)
