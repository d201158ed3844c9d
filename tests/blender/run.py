"""pytest inside Blender's module, with an empty scene for each test."""

import os
import sys

import bpy
import pytest


class Fixtures:
    @pytest.fixture(autouse=True)
    def scene(self):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        return bpy.context.scene


if __name__ == "__main__":
    status = pytest.main([*sys.argv[1:], "-p", "no:cacheprovider"], plugins=[Fixtures()])
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(int(status))
