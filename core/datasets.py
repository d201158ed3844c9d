"""The Python API for retargeting a folder of motions.

    rows = batch("motions", Recipe(read_robot("robot.urdf"), formats=["mjlab"]), "results")

The names here are kept from release to release, as those of `kinemime.core` are.
"""

from .batch.recipe import Moves, Recipe
from .batch.running import batch
from .batch.table import Filters, Row

__all__ = ["Filters", "Moves", "Recipe", "Row", "batch"]
