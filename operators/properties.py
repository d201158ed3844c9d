"""What the user has chosen, kept with the scene. Defaults come from the core's settings."""

from dataclasses import fields
from typing import Any, get_args

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..core.arrays import Floats
from ..core.errors import KinemimeError
from ..core.settings import MAX_FPS, Axis, HandPose, Settings, SourceOptions
from ..scene.robot_record import can_be_robot
from . import (
    batch_properties,
    binding_table,
    capture_properties,
    design_properties,
    hand_properties,
    lists,
    move_properties,
    servo_properties,
)
from .numbers import as_typed
from .paths import absolute
from .segment_lists import mark_moves

_SETTINGS, _OPTIONS = Settings(), SourceOptions()
POSE_ITEMS = [(pose, pose.title(), "") for pose in get_args(HandPose)]
_AXES = [
    ("auto", "Automatic", "Work it out from the motion"),
    *((axis, axis.upper(), f"The file's {axis.upper()} axis") for axis in get_args(Axis)),
]


class SourceProperties:
    """`SourceOptions` as properties. They are forgotten, as they suit one file and not the next."""

    unit: FloatProperty(
        name="Unit",
        description="Metres per unit of the file; zero works it out from the body's size",
        default=_OPTIONS.unit or 0.0,
        min=0.0,
        precision=4,
        options={"SKIP_SAVE"},
    )
    up: EnumProperty(
        name="Up",
        description="The file's axis that points up",
        items=_AXES,
        default=_OPTIONS.up or "auto",
        options={"SKIP_SAVE"},
    )
    facing: EnumProperty(
        name="Facing",
        description="The file's direction that becomes the robot's forward",
        items=_AXES,
        default=_OPTIONS.facing or "auto",
        options={"SKIP_SAVE"},
    )
    use_floor: BoolProperty(
        name="Set Floor",
        description="Give the floor's height rather than find it from the feet",
        default=_OPTIONS.floor is not None,
        options={"SKIP_SAVE"},
    )
    floor: FloatProperty(
        name="Floor",
        description="Height of the floor, in the file's units",
        default=_OPTIONS.floor or 0.0,
        options={"SKIP_SAVE"},
    )
    skip_frames: IntProperty(
        name="Skip Frames",
        description="Leading frames that are a reference pose; -1 finds them",
        default=-1 if _OPTIONS.skip_frames is None else _OPTIONS.skip_frames,
        min=-1,
        options={"SKIP_SAVE"},
    )
    travel: EnumProperty(
        name="Travel",
        items=[
            ("auto", "Automatic", "From the feet if the clip walks in place, else from the file"),
            ("file", "File", "Travel as the file says"),
            ("feet", "Feet", "Work the travel out from the feet"),
        ],
        default=_OPTIONS.travel,
        options={"SKIP_SAVE"},
    )
    source_fps: FloatProperty(
        name="Frame Rate",
        description="The file's frames per second; zero takes what it states",
        default=_OPTIONS.source_fps or 0.0,
        min=0.0,
        max=MAX_FPS,
        options={"SKIP_SAVE"},
    )
    smpl_model: StringProperty(
        name="SMPL Model",
        description="Your SMPL model file, or a folder of them; empty for an average body",
        options={"SKIP_SAVE"},
    )

    def source_options(self) -> SourceOptions:
        return SourceOptions(
            unit=as_typed(self.unit) or None,
            up=None if self.up == "auto" else self.up,
            facing=None if self.facing == "auto" else self.facing,
            floor=as_typed(self.floor) if self.use_floor else None,
            skip_frames=None if self.skip_frames < 0 else self.skip_frames,
            travel=self.travel,
            source_fps=as_typed(self.source_fps) or None,
            smpl_model=absolute(self.smpl_model),
        )


class SolveProperties(bpy.types.PropertyGroup):
    """`Settings` as properties, field for field."""

    tracking: FloatProperty(
        name="Tracking",
        description="How closely to follow the person, as a weight. Raise it if the robot lags",
        default=_SETTINGS.tracking,
        min=0.01,
        soft_max=10,
        max=100,
    )
    smoothness: FloatProperty(
        name="Smoothness",
        description="How much sudden moves cost, as a weight. Raise it if the robot jitters",
        default=_SETTINGS.smoothness,
        min=0,
        soft_max=10,
        max=100,
    )
    limit_margin: FloatProperty(
        name="Limit Margin",
        description="Angle kept clear of each end of a joint's range",
        default=_SETTINGS.limit_margin,
        min=0,
        max=1,
        subtype="ANGLE",
    )
    plant_feet: BoolProperty(
        name="Plant Feet",
        description="Hold each sole still and on the floor while the person's is",
        default=_SETTINGS.plant_feet,
    )
    avoid_collisions: BoolProperty(
        name="Avoid Collisions",
        description="Keep the links out of each other",
        default=_SETTINGS.avoid_collisions,
    )
    in_place: BoolProperty(
        name="In Place",
        description="Leave the travel out, as on a treadmill",
        default=_SETTINGS.in_place,
    )
    method: EnumProperty(
        name="Method",
        items=[
            ("clip", "Whole Clip", "Solve all frames at once, which is smoother"),
            ("frame", "Frame by Frame", "Solve each frame from the last, as for a stream"),
        ],
        default=_SETTINGS.method,
    )
    polynomial_window: FloatProperty(
        name="Filter Window",
        description="Seconds of polynomial smoothing of the joints afterwards; zero for none",
        default=_SETTINGS.polynomial_window,
        min=0,
        soft_max=1,
        max=10,
    )
    fit_to_motors: BoolProperty(
        name="Fit to Motors",
        description="Slow down just the passages that the joints are too slow for",
        default=_SETTINGS.fit_to_motors,
    )
    lead_in: FloatProperty(
        name="Lead In",
        description="Seconds added for moving from a standing pose; zero for none",
        default=_SETTINGS.lead_in,
        min=0,
        soft_max=3,
        max=60,
    )
    lead_out: FloatProperty(
        name="Lead Out",
        description="Seconds added for moving to a standing pose; zero for none",
        default=_SETTINGS.lead_out,
        min=0,
        soft_max=3,
        max=60,
    )
    follow_fingers: BoolProperty(
        name="Follow Fingers",
        description="Move the robot's fingers as the source's move, where it has any",
        default=_SETTINGS.follow_fingers,
    )
    hand_pose: EnumProperty(
        name="Hand Pose",
        description="What the robot's hands hold when they follow no fingers",
        items=POSE_ITEMS,
        default=_SETTINGS.hand_pose,
    )
    fps: FloatProperty(
        name="Frame Rate",
        description="Frames per second of the result; zero keeps the source's",
        default=_SETTINGS.fps or 0.0,
        min=0,
        soft_max=240,
        max=MAX_FPS,
    )

    def settings(self) -> Settings:
        values = {field.name: as_typed(getattr(self, field.name)) for field in fields(Settings)}
        values["fps"] = values["fps"] or None
        return Settings(**values)


def _start_from_scene(span: Any, _: bpy.types.Context) -> None:
    if span.use and not span.is_property_set("last"):
        span.first, span.last = span.id_data.frame_start, span.id_data.frame_end


class FrameRange(bpy.types.PropertyGroup):
    use: BoolProperty(
        name="Frame Range", description="Solve only these frames", update=_start_from_scene
    )
    first: IntProperty(name="Start", description="The first scene frame to solve")
    last: IntProperty(name="End", description="The last scene frame to solve")

    def within(self, frames: Floats, owner: str) -> tuple[int, int]:
        """The first and last of (T,) scene frames that it holds."""
        if not self.use:
            return 0, len(frames) - 1
        return lists.frames_within(frames, self.first, self.last, f"{owner}'s frame range")


def _is_robot(_: Any, obj: bpy.types.Object) -> bool:
    return can_be_robot(obj)


def _source_chosen(bench: Any, _: bpy.types.Context) -> None:
    binding_table.refill(bench, new_robot=False)
    mark_moves(bench)


def _robot_chosen(bench: Any, _: bpy.types.Context) -> None:
    hand_properties.survey_hands(bench)
    binding_table.refill(bench, new_robot=True)
    lists.mark_faults(bench)


class Workbench(bpy.types.PropertyGroup):
    """`scene.kinemime`."""

    source: PointerProperty(
        name="Source",
        description="The animated armature to copy",
        type=bpy.types.Object,
        poll=capture_properties.is_person,
        update=_source_chosen,
    )
    robot: PointerProperty(
        name="Robot",
        description="The robot that is to move",
        type=bpy.types.Object,
        poll=_is_robot,
        update=_robot_chosen,
    )
    binding: StringProperty(
        name="Binding",
        description="Which bone leads which link, as the text of a binding file",
        options={"HIDDEN"},
    )
    table: PointerProperty(type=binding_table.Table)
    capture: PointerProperty(type=capture_properties.CaptureProperties)
    moves: PointerProperty(type=move_properties.Moves)
    hands: PointerProperty(type=hand_properties.Hands)
    solve: PointerProperty(type=SolveProperties)
    solve_range: PointerProperty(type=FrameRange)
    edit_range: PointerProperty(type=FrameRange)
    batch: PointerProperty(type=batch_properties.BatchProperties)
    design: PointerProperty(type=design_properties.Design)
    design_range: PointerProperty(type=FrameRange)
    fault: IntProperty(
        name="Fault", description="Click to go to it", default=-1, update=lists.go_to_fault
    )
    show_markers: BoolProperty(
        name="Markers",
        description="Mark the faults on the timeline",
        default=True,
        update=lists.mark_faults,
    )
    show_contacts: BoolProperty(
        name="Contacts",
        description="Draw a ring under each foot while it is meant to be planted",
        default=True,
    )
    export_warning: StringProperty(description="The limits that the last export found broken")


def workbench(context: bpy.types.Context) -> Any:
    return context.scene.kinemime


def chosen(context: bpy.types.Context, role: str) -> bpy.types.Object:
    """The workbench's "source" or "robot"."""
    obj: bpy.types.Object | None = getattr(workbench(context), role)
    # Being chosen keeps a deleted object in the file, though in no scene.
    if obj is None or context.scene.objects.get(obj.name) != obj:
        wanted = "a motion" if role == "source" else "a robot"
        raise KinemimeError(f"There is no {role} in the scene. Import {wanted}, or choose one.")
    return obj


CLASSES = (
    *binding_table.CLASSES,
    *capture_properties.CLASSES,
    *design_properties.CLASSES,
    *lists.CLASSES,
    *move_properties.CLASSES,
    *servo_properties.CLASSES,
    batch_properties.BatchProperties,
    hand_properties.Hands,
    SolveProperties,
    FrameRange,
    Workbench,
)
