"""Operators gather properties, call `core` and `scene`, and report."""

import bpy

from ..scene import following
from . import (
    batch,
    binding,
    capture,
    design,
    edit,
    export,
    footwork,
    graph,
    hand_maps,
    hand_poses,
    hands,
    imports,
    keypoints,
    live,
    preview,
    properties,
    report,
    review,
    robot_motion,
    robots,
    routines,
    segments,
    servos,
    solve,
)

CLASSES = (
    *properties.CLASSES,
    *imports.CLASSES,
    *capture.CLASSES,
    *segments.CLASSES,
    *graph.CLASSES,
    *routines.CLASSES,
    *footwork.CLASSES,
    *robots.CLASSES,
    *binding.CLASSES,
    *solve.CLASSES,
    *keypoints.CLASSES,
    *hands.CLASSES,
    *hand_maps.CLASSES,
    *hand_poses.CLASSES,
    *review.CLASSES,
    *report.CLASSES,
    *edit.CLASSES,
    *robot_motion.CLASSES,
    *export.CLASSES,
    *servos.CLASSES,
    *preview.CLASSES,
    *batch.CLASSES,
    *design.CLASSES,
)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.kinemime = bpy.props.PointerProperty(type=properties.Workbench)  # type: ignore[attr-defined, func-returns-value]
    following.start()
    live.start_watching()


def unregister() -> None:
    live.stop_watching()
    following.stop()
    del bpy.types.Scene.kinemime  # type: ignore[attr-defined]
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
