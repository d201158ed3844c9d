"""`kinemime retarget`: a person's motion onto a robot."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from .. import core
from ..core.formats.files import check_writable
from ..core.formats.motions import read_animation
from ..core.formats.outputs import FORMATS, OutputFormat, format_for
from ..core.formats.robots import robot_presets
from ..core.formats.samples import sample_names
from ..core.human.reading import understand
from ..core.retarget.pairing import bones_for
from . import flags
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
    parser.add_argument(
        "-o",
        "--output",
        dest="outputs",
        type=Path,
        action="append",
        required=True,
        metavar="FILE",
        help="a .csv or .bvh file to write; may repeat",
    )
    parser.add_argument("--format", choices=FORMATS, help="for the outputs whose extension it fits")
    parser.add_argument("--fps", type=float, help="default: the source's, or 30 for unitree")
    parser.add_argument("--degrees", action="store_true", help="write angles in degrees")
    parser.add_argument("--json", action="store_true", help="print the quality summary as JSON")
    parser.add_argument("--binding", type=Path, metavar="FILE", help="use a saved binding")
    parser.add_argument(
        "--save-binding", type=Path, metavar="FILE", help="save the binding, to edit and reuse"
    )
    flags.add_source_flags(parser)
    flags.add_solver_flags(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    source, settings = flags.source_options(options), flags.solver_settings(options)
    formats = _formats(options)
    _check_outputs(options)
    robot, animation = core.read_robot(options.robot), read_animation(options.source)
    binding = core.read_binding(options.binding) if options.binding else None
    if binding:
        source = replace(source, bones={**bones_for(animation, binding), **source.bones})
    clip = understand(animation, source)
    binding = replace(binding, bones=clip.bone_names) if binding else core.bind(clip, robot)
    rates = [settings.fps or chosen.fps or clip.fps for chosen in formats]
    with ProgressBar("Solving") as progress:
        motion = core.retarget(clip, robot, binding, replace(settings, fps=max(rates)), progress)
    quality = core.assess(motion, clip, binding)
    for path, chosen, fps in zip(options.outputs, formats, rates, strict=True):
        core.write(motion, path, format=chosen.name, fps=fps, degrees=options.degrees)
    if options.save_binding:
        core.write_binding(binding, options.save_binding)
    if options.json:
        print(json.dumps(quality.as_dict()))
    else:
        written = ", ".join(map(str, options.outputs))
        print(f"{written}: {motion.duration:.1f} s of {robot.name}", *quality.lines(), sep="\n  ")


def _formats(options: argparse.Namespace) -> list[OutputFormat]:
    named = FORMATS.get(options.format)
    fits = [
        named is not None and path.suffix.lower() == named.extension for path in options.outputs
    ]
    formats = [
        format_for(path, options.format if fit or not any(fits) else None)
        for path, fit in zip(options.outputs, fits, strict=True)
    ]
    for path, chosen in zip(options.outputs, formats, strict=True):
        chosen.writer_for(path, degrees=options.degrees)
    return formats


def _check_outputs(options: argparse.Namespace) -> None:
    """Before the work, so that a refusal costs no time and leaves no output without the rest."""
    inputs = [Path(name) for name in (options.source, options.robot) if Path(name).is_file()]
    for path in filter(None, (*options.outputs, options.save_binding)):
        check_writable(path)
        if path.exists() and any(path.samefile(source) for source in inputs):
            raise core.KinemimeError(
                f"{path}: this is an input, and would be lost. Choose another name."
            )
