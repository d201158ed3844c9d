"""The real files beside the checkout. Tests that need them skip when they are absent."""

from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"
G1 = DATA / "robots/unitree_g1/unitree_g1_29dof.urdf"

needs_shared = pytest.mark.skipif(not DATA.is_dir(), reason="needs the real data in ../shared")
needs_pillow = pytest.mark.skipif(not find_spec("PIL"), reason="needs Pillow to draw a PNG")
