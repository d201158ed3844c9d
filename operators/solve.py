"""Binding the source to the robot, and retargeting."""

import bpy

from ..core import assess, bind, retarget
from ..core.formats.binding_file import binding_from_text, binding_to_text
from ..core.retarget.pairing import Pairing, pair
from ..scene import records, stage
from ..scene.person import clip_of
from ..scene.robot_action import key_motion
from ..scene.robot_record import load_robot
from ..scene.timeline import frame_span, show_frames
from .base import Step, progress
from .properties import chosen, workbench


class Bind(Step):
    bl_idname = "kinemime.bind"
    bl_label = "Bind"
    bl_description = "Work out which of the source's bones leads which of the robot's links"
    needs = ("source", "robot")

    def run(self, context: bpy.types.Context, scene: bpy.types.Scene) -> str:
        source, obj = chosen(context, "source"), chosen(context, "robot")
        clip, robot = clip_of(scene, source), load_robot(obj)
        _adopt(context, pair(clip, robot, bind(clip, robot)))
        return f"Bound {source.name} to {obj.name}"


class Retarget(Step):
    bl_idname = "kinemime.retarget"
    bl_label = "Retarget"
    bl_description = "Give the robot the source's motion as a new action, binding first if needed"
    needs = ("source", "robot")

    def run(self, context: bpy.types.Context, scene: bpy.types.Scene) -> str:
        bench = workbench(context)
        source, obj = chosen(context, "source"), chosen(context, "robot")
        clip, robot = clip_of(scene, source), load_robot(obj)
        text = bench.binding
        binding = binding_from_text(text, "The scene's binding") if text else bind(clip, robot)
        with progress(context) as show:
            motion = retarget(clip, robot, binding, bench.solve.settings(), progress=show)
        quality = assess(motion, clip, binding)

        name, start = f"{source.name} on {obj.name}", frame_span(scene, source)[0]
        action = key_motion(scene, obj, motion, name, start)
        records.store(action, "quality", {"lines": quality.lines(), "values": quality.as_dict()})
        if not text:
            _adopt(context, pair(clip, robot, binding))
        show_frames(scene, obj)
        if bpy.app.background:
            print(*quality.lines(), sep="\n")
        return f"Retargeted {motion.frame_count} frames into the action {action.name}"


def _adopt(context: bpy.types.Context, pairing: Pairing) -> None:
    stage.stand_beside(chosen(context, "source"), pairing.clip, pairing.scale)
    workbench(context).binding = binding_to_text(pairing.binding)


CLASSES = (Bind, Retarget)
