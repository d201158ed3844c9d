"""The Python API for cutting motion into moves and joining moves into routines.

    routine = sequence([read_motion("start_step"), read_motion("side_step")])
    write_clip(routine.clip, "both.bvh")

The names here are kept from release to release, as those of `kinemime.core` are.
"""

from .formats.graph_file import read_graph, write_graph
from .formats.person_bvh import write_clip
from .graph.building import build_graph, whole, with_join, with_loop, with_mirror, with_reverse
from .graph.court import cover_court
from .graph.model import Graph
from .graph.routes import in_order, random_walk, sequence
from .graph.search import along_curve, through_points
from .graph.segmenting import Segment, segment
from .graph.synthesis import Routine
from .settings import GraphSettings, SegmentSettings

__all__ = [
    "Graph",
    "GraphSettings",
    "Routine",
    "Segment",
    "SegmentSettings",
    "along_curve",
    "build_graph",
    "cover_court",
    "in_order",
    "random_walk",
    "read_graph",
    "segment",
    "sequence",
    "through_points",
    "whole",
    "with_join",
    "with_loop",
    "with_mirror",
    "with_reverse",
    "write_clip",
    "write_graph",
]
