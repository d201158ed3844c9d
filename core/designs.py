"""The Python API for optimising a robot's design for its motion.

    result = optimise(read_design("kickbot"))
    write_result(result, "kickbot")

The names here are kept from release to release, as those of `kinemime.core` are.
"""

from .design.from_clip import ROLES, ClipTargets, role_parameters, targets_from_clip
from .design.model import Attempt, DesignProblem, DesignResult, Parameter, Singularity, Target
from .design.optimise import optimise
from .design_inputs import read_design
from .formats.design_file import design_examples
from .formats.design_writer import write_design
from .formats.mjcf_writer import write_mjcf
from .report.design_summary import caution_lines, change_lines, outcome_lines
from .report.design_writing import write_result

__all__ = [
    "ROLES",
    "Attempt",
    "ClipTargets",
    "DesignProblem",
    "DesignResult",
    "Parameter",
    "Singularity",
    "Target",
    "caution_lines",
    "change_lines",
    "design_examples",
    "optimise",
    "outcome_lines",
    "read_design",
    "role_parameters",
    "targets_from_clip",
    "write_design",
    "write_mjcf",
    "write_result",
]
