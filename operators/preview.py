"""Rendering a video of the person and the robot."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty

from ..core.formats.binding_file import binding_from_text
from ..core.retarget.pairing import pair
from ..scene.curves import action_of
from ..scene.person import clip_of
from ..scene.preview import staging
from ..scene.preview.job import EXTENSION, VideoJob, check_video
from ..scene.robot_action import has_motion, motion_of
from ..scene.timeline import frame_span, scene_rate
from .base import FileStep, progress
from .properties import as_typed, chosen, workbench


class RenderPreview(FileStep):
    bl_idname = "kinemime.render_preview"
    bl_label = "Render Preview"
    bl_description = "Render a video of the person and the robot as they move now, with any edits"
    bl_options = set()  # noqa: RUF012
    needs = ("source", "robot")

    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(default=f"*{EXTENSION}", options={"HIDDEN"})
    height: IntProperty(
        name="Height",
        description="Of the video, in pixels",
        subtype="PIXEL",
        default=staging.HEIGHT,
        min=staging.HEIGHTS[0],
        max=staging.HEIGHTS[1],
    )
    fps: FloatProperty(
        name="Frame Rate",
        description="Frames per second of the video, which plays in real time at any rate",
        default=staging.FPS,
        min=1,
        max=240,
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("The robot has no motion yet. Retarget first.")
        return has_motion(chosen(context, "robot"))

    def suggested_name(self, context: bpy.types.Context) -> str:
        robot = chosen(context, "robot")
        return bpy.path.clean_name((action_of(robot) or robot).name) + EXTENSION

    def execute(self, context: bpy.types.Context) -> set[Any]:
        self._job: VideoJob | None = None
        status = super().execute(context)
        if self._job is None:
            return status
        manager = context.window_manager
        self._timer = manager.event_timer_add(0.25, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context, scene: bpy.types.Scene) -> str:
        # The second stage of a click comes through here too, to have its outcome reported.
        job = self._job or self._start(context, scene)
        # A script wants the file when the call returns; a click wants Blender back.
        if self._job is None and self.options.is_invoke and not bpy.app.background:
            self._job = job
            return f"Rendering {job.path.name}"
        with job, progress(context) as show:
            job.finish(show)
        return f"Wrote {job.path}"

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"INFO"}, "The preview was cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if not self._job.wait(0):
            text = f"Rendering {self._job.path.name}: {self._job.done():.0%}. Esc cancels."
            context.workspace.status_text_set(text)
            return {"PASS_THROUGH"}
        try:
            return super().execute(context)
        finally:
            self.cancel(context)

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this too, when it quits or opens another file."""
        self._job.close()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)

    def _start(self, context: bpy.types.Context, scene: bpy.types.Scene) -> VideoJob:
        path = Path(self.path())
        check_video(path)
        source, obj = chosen(context, "source"), chosen(context, "robot")
        motion, text = motion_of(scene, obj), workbench(context).binding
        binding = binding_from_text(text, "The scene's binding") if text else None
        pairing = pair(clip_of(scene, source), motion.robot, binding)
        delay = (frame_span(scene, obj)[0] - frame_span(scene, source)[0]) / scene_rate(scene)
        take = staging.stage(motion, pairing, as_typed(self.fps), self.height, delay)
        return VideoJob(take, path, self.height)


CLASSES = (RenderPreview,)
