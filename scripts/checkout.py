"""The checkout as the package `kinemime`, whatever its folder is called."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).resolve().parents[1]


def load_kinemime() -> ModuleType:
    spec = importlib.util.spec_from_file_location("kinemime", ROOT / "__init__.py")
    sys.modules["kinemime"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
