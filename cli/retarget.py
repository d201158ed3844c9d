"""`kinemime retarget`: a person's motion onto a robot."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from .. import core
from ..core.formats.motions import read_animation
from ..core.formats.robots import robot_presets
from ..core.formats.samples import sample_names
from ..core.human.reading import understand
from ..core.retarget.pairing import bones_for
from . import flags, outputs
from .terminal import ProgressBar


def add_parser(add: flags.AddParser) -> None:
    summary = "make a robot move like the person in a BVH or FBX file"
    parser = add("retarget", help=summary, description=summary)
    parser.add_argument(
        "source", help=f"a BVH or FBX file, or a sample: {', '.join(sample_names())}"
    )
    parser.add_argument(
        "--robot",
        required=True,
        help=f"a URDF or MJCF file, or a preset: {', '.join(robot_presets())}",
    )
    parser.add_argument("--json", action="store_true", help="print the quality summary as JSON")
    parser.add_argument("--binding", type=Path, metavar="FILE", help="use a saved binding")
    parser.add_argument(
        "--save-binding", type=Path, metavar="FILE", help="save the binding, to edit and reuse"
    )
    outputs.add_output_flags(parser)
    flags.add_source_flags(parser)
    flags.add_solver_flags(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    source, settings = flags.source_options(options), flags.solver_settings(options)
    inputs = (options.source, options.robot)
    planned = outputs.plan_outputs(options, inputs)
    outputs.check_targets(filter(None, [options.save_binding]), inputs)
    robot, animation = core.read_robot(options.robot), read_animation(options.source)
    binding = core.read_binding(options.binding) if options.binding else None
    if binding:
        source = replace(source, bones={**bones_for(animation, binding), **source.bones})
    clip = understand(animation, source)
    binding = replace(binding, bones=clip.bone_names) if binding else core.bind(clip, robot)
    settings = replace(settings, fps=outputs.solving_rate(planned, clip.fps))
    with ProgressBar("Solving") as progress:
        motion = core.retarget(clip, robot, binding, settings, progress)
    quality = core.assess(motion, clip, binding)
    if options.save_binding:
        core.write_binding(binding, options.save_binding)
    for output in planned:
        output.write(outputs.Result(motion, clip, binding, quality))
    if options.json:
        print(json.dumps(quality.as_dict()))
    else:
        written = ", ".join(map(str, options.outputs))
        print(f"{written}: {motion.duration:.1f} s of {robot.name}", *quality.lines(), sep="\n  ")
