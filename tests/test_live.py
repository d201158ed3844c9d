"""A live session, from packets on a loopback socket to angles on another."""

import json
import socket
import time

import numpy as np
import pytest
from kinemime import core
from kinemime.cli import main
from kinemime.core import capture
from kinemime.core.geometry import continuous, to_quaternions
from kinemime.core.human.reading import understand
from kinemime.core.live.robot_stream import RobotStream
from kinemime.core.suit.avatar import Avatar
from kinemime.core.suit.simulation import simulate_suit
from kinemime.core.suit.wearer import Wearer

ANY_PORT = capture.InputSettings(port=0)


@pytest.fixture
def sink():
    with socket.socket(type=socket.SOCK_DGRAM) as opened:
        opened.bind(("127.0.0.1", 0))
        opened.setblocking(False)
        yield opened


def until(session, condition):
    deadline = time.monotonic() + 60
    while not condition(shot := session.tick()):
        assert time.monotonic() < deadline
    return shot


@pytest.mark.parametrize("fixed", [False, True])
def test_the_robot_follows_frame_by_frame(fixed):
    robot, avatar, clip = core.read_robot("humanoid"), Avatar(), core.read_motion("side_step")
    binding = core.Binding(links=core.bind(clip, robot).links, fixed_base=fixed)
    wearer, stream = Wearer(avatar), RobotStream(avatar, robot, binding)
    bodies = [
        wearer.step(dict(zip(capture.SEGMENTS, turns, strict=True)), 0.03, absolute=True)
        for turns in simulate_suit(clip).turns[::3]
    ]
    frames = [stream.step(body, 0.03) for body in bodies]
    root, values = (np.concatenate([getattr(f, key) for f in frames]) for key in ("root", "values"))
    motion = core.RobotMotion(
        robot, root[:, :3, 3], continuous(to_quaternions(root[:, :3, :3])), values, 1 / 0.03
    )
    turns, roots = (np.array([getattr(body, key) for body in bodies]) for key in ("turns", "root"))
    person = understand(avatar.animation(turns, roots, motion.fps, "wearer"))
    quality = core.assess(motion, person, binding)
    assert quality.limb_deg < 5
    assert quality.limit_frames == quality.speed_frames == 0
    assert np.ptp(root, axis=0).max() == 0 if fixed else quality.skate_cm_s < 2


def test_nothing_is_sent_until_armed_and_a_lost_suit_holds(sink):
    output = capture.OutputSettings(protocol="json", port=sink.getsockname()[1], ramp_seconds=0.1)
    robot, clip = core.read_robot("biped"), core.read_motion("wave").between(0, 0.3)
    inputs = capture.InputSettings(protocol="vmc")
    with capture.Session(inputs, robot, output=output, simulate=clip) as session:
        until(session, lambda shot: shot.values is not None)
        with pytest.raises(BlockingIOError):
            sink.recv(4096)
        session.arm()
        until(session, lambda shot: shot.sent is not None and np.abs(shot.sent).max() > 0.01)
        assert json.loads(sink.recv(4096))
        lost = until(session, lambda shot: all(sensor.silent for sensor in shot.sensors))
        first = until(session, lambda shot: shot.time > lost.time + 0.5)
        later = until(session, lambda shot: shot.time > first.time + 0.2)
    np.testing.assert_allclose(later.sent, first.sent, atol=1e-4)
    assert later.armed
    assert not session.snapshot().armed


def test_the_command_records_a_take_that_is_an_ordinary_clip(tmp_path, capsys):
    take = tmp_path / "step.take"
    arguments = ["live", "--simulate", "side_step", "--record", str(take), "--json"]
    assert main([*arguments, "--loss", "0.05"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert len(summary["sensors"]) == 17
    assert 0.02 < np.mean([sensor["loss"] for sensor in summary["sensors"]]) < 0.3
    source, recorded = core.read_motion("side_step").figure, core.read_motion(take).figure
    covered = [np.ptp(f.points["hips"][:, 1]) / f.leg_length for f in (source, recorded)]
    assert covered[1] == pytest.approx(covered[0], rel=0.3)
    assert main(arguments) == 2  # the take is not overwritten


def test_calibrating_with_no_sensor_says_so():
    with capture.Session(ANY_PORT) as session:
        session.calibrate()
        assert "No sensor" in session.tick().problem
        with pytest.raises(core.KinemimeError, match="no output"):
            session.arm()


def test_a_busy_port_is_reported_and_a_closed_session_frees_it():
    with capture.Session(ANY_PORT).start() as first:
        inputs = capture.InputSettings(port=first.address[1])
        with pytest.raises(core.KinemimeError, match=str(inputs.port)):
            capture.Session(inputs)
    with capture.Session(inputs) as second:
        assert second.address == first.address
