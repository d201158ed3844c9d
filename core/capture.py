"""The Python API for inertial suits, recorded or live.

The names here are kept from release to release, as those of `kinemime.core` are.
"""

from .formats.imu_file import read_imu, write_orientations
from .formats.imu_options import ImuOptions
from .formats.servo_map import ServoMap, read_servo_map, write_starting_servo_map
from .formats.suit_folder import read_suit_folder
from .formats.suit_map import read_suit_map
from .imu.fusion import fuse
from .imu.model import ImuRecording
from .imu.settings import FusionSettings
from .live.inputs import InputSettings
from .live.output_settings import OutputSettings
from .live.outputs import Output
from .live.recorder import Recorder
from .live.sensors import SensorStatus
from .live.session import Session, Snapshot
from .live.settings import LiveSettings, SimulationSettings
from .suit.model import SEGMENTS, BodyFrame
from .suit.recorded import SuitClip, suit_clip
from .suit.settings import SuitSettings
from .suit.simulation import simulate_suit

__all__ = [
    "SEGMENTS",
    "BodyFrame",
    "FusionSettings",
    "ImuOptions",
    "ImuRecording",
    "InputSettings",
    "LiveSettings",
    "Output",
    "OutputSettings",
    "Recorder",
    "SensorStatus",
    "ServoMap",
    "Session",
    "SimulationSettings",
    "Snapshot",
    "SuitClip",
    "SuitSettings",
    "fuse",
    "read_imu",
    "read_servo_map",
    "read_suit_folder",
    "read_suit_map",
    "simulate_suit",
    "suit_clip",
    "write_orientations",
    "write_starting_servo_map",
]
