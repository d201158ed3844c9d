"""Robots from MJCF, the description format of MuJoCo."""

from ...robot.model import Robot
from ..xml_tree import Element
from .bodies import Tree
from .constraints import apply_equalities, excluded_pairs
from .document import Document
from .geoms import Geoms


def parse_mjcf(root: Element) -> Robot:
    """The robot of a <mujoco> element."""
    document = Document(root)
    geoms = Geoms(document)
    tree = Tree(document, geoms)
    robot = Robot(
        root.text("model", root.path.stem),
        str(root.path),
        tuple(tree.links),
        apply_equalities(document, tree.joints),
        tree.bolted,
        excluded_pairs(document, tree.links),
    )
    geoms.library.warn_of_missing()
    return robot
