"""Load the checkout as `kinemime`, whatever its folder is called and with nothing installed."""

import importlib.util
import sys
import tracemalloc
from pathlib import Path

import pytest

spec = importlib.util.spec_from_file_location("kinemime", Path(__file__).parents[1] / "__init__.py")
sys.modules["kinemime"] = module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)


@pytest.fixture
def peak_memory():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
