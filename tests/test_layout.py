"""Imports run one way."""

import ast

import pytest
from shared_data import ROOT

LAYERS = {
    "panels": {"operators", "scene", "core"},
    "operators": {"scene", "core"},
    "cli": {"scene", "core"},
    "scene": {"core"},
    "core": set(),
}
# Modules directly in `core` are helpers: all may import them, and they import no package.
CORE_PACKAGES = {
    "human": set(),
    "robot": set(),
    "solver": {"human", "robot"},
    "fingers": {"solver", "human", "robot"},
    "retarget": {"fingers", "solver", "human", "robot"},
    "graph": {"solver", "human"},
    "design": {"retarget", "solver", "human", "robot"},
    "imu": set(),
    "suit": {"imu", "human"},
    "live": {"formats", "suit", "imu", "retarget", "fingers", "solver", "human", "robot"},
    "formats": set(),
    "batch": {"report", "formats", "retarget", "human", "robot"},
    "plots": {"formats"},
    "report": {"plots", "formats", "design", "graph", "retarget", "human", "robot"},
}
VALUE_TYPES = {
    "core.design.model",
    "core.fingers.linear_map",
    "core.graph.model",
    "core.human.anatomy",
    "core.human.animation",
    "core.human.clip",
    "core.human.hand",
    "core.human.joint_positions",
    "core.human.mano",
    "core.human.smpl",
    "core.imu.model",
    "core.retarget.binding",
    "core.robot.kinematics",
    "core.robot.linkage",
    "core.robot.model",
    "core.robot.motion",
    "core.suit.avatar",
    "core.suit.assigning",
    "core.suit.model",
}
# The public API, which joins the formats to the algorithms.
FACADE = {
    "core.__init__",
    "core.capture",
    "core.datasets",
    "core.design_inputs",
    "core.designs",
    "core.hand_inputs",
    "core.hands",
    "core.moves",
}
BLENDER = {"bpy", "bpy_extras", "bmesh", "mathutils"}


def imports_of(path):
    """Dotted names: ours from the package's root, and others' behind a leading `/`."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (f"/{alias.name}" for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield f"/{node.module}"
        elif isinstance(node, ast.ImportFrom):
            base = [*package[: len(package) + 1 - node.level], *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)


@pytest.fixture(scope="module")
def imports():
    """(importer, imported) pairs."""
    return [
        (".".join(path.relative_to(ROOT).with_suffix("").parts), name)
        for layer in LAYERS
        for path in (ROOT / layer).rglob("*.py")
        for name in imports_of(path)
    ]


def part(name, depth):
    return [*name.split("."), ""][depth]


def test_every_package_has_a_rule():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == {*LAYERS, "presets"}
    assert {path.parent.name for path in ROOT.glob("core/*/__init__.py")} == set(CORE_PACKAGES)


def test_layers_import_downwards(imports):
    ours = [(a, b) for a, b in imports if not b.startswith("/") and part(b, 0) != part(a, 0)]
    assert ours
    assert [(a, b) for a, b in ours if part(b, 0) not in LAYERS[part(a, 0)]] == []


def test_core_and_command_know_no_blender(imports):
    outside = [(a, b) for a, b in imports if part(a, 0) in ("core", "cli") and b.startswith("/")]
    assert outside
    assert [(a, b) for a, b in outside if part(b[1:], 0) in BLENDER] == []


def test_imports_are_relative(imports):
    """As an extension the package has another name."""
    assert [(a, b) for a, b in imports if part(b, 0) == "/kinemime"] == []


def test_core_packages_import_downwards(imports):
    def allowed(importer, imported):
        source, target = part(importer, 1), part(imported, 1)
        if importer in FACADE or target == source or target not in CORE_PACKAGES:
            return True
        if source == "formats":
            return imported in VALUE_TYPES or imported.rpartition(".")[0] in VALUE_TYPES
        return target in CORE_PACKAGES.get(source, ())

    within = [(a, b) for a, b in imports if part(a, 0) == part(b, 0) == "core"]
    assert within
    assert [(a, b) for a, b in within if not allowed(a, b)] == []
