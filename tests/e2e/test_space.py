"""The 3D model, against figures worked out from its formulas."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import RATE, db, frequency, level, peak, rms, tone
from probes import LEFT, STEADY, gains, largest_step, load, load_steady, play, render, try_each
from pytest import approx

AHEAD = [0, 0, 1]


@pytest.fixture
def daemon(start_daemon):
    return start_daemon(layout="7.1")


@pytest.fixture
def check(daemon, client):
    """Takes pairs of parameters and the gains that they must give."""
    def run(*cases):
        load_steady(client)
        heard = try_each(daemon, client, [parameters for parameters, _ in cases])
        for (parameters, expected), case in zip(cases, heard):
            loud = {speaker: gain for speaker, gain in gains(case).items() if gain > 1e-3}
            assert loud == approx(expected, abs=1e-3), parameters
    return run


def test_the_distance_law(check):
    check(({"position": [0, 0, 1]}, {"FC": 1}),
          ({"position": [0, 0, 4]}, {"FC": 0.25}),
          ({"position": [0, 0, 10], "min_distance": 5}, {"FC": 0.5}),
          ({"position": [0, 0, 100], "max_distance": 8}, {"FC": 0.125}),
          ({"position": [0, 0, 8], "max_distance": 8, "mute_at_max": True}, {"FC": 0.125}),
          ({"position": [0, 0, 8.1], "max_distance": 8, "mute_at_max": True}, {}),
          ({"position": [0, 0, 2], "listener": {"metres_per_unit": 10}}, {"FC": 0.5}),
          ({"position": [0, 0, 2], "listener": {"rolloff": 2}}, {"FC": 1 / 3}),
          ({"position": [0, 0, 50], "listener": {"rolloff": 0}}, {"FC": 1}))


def test_the_distance_models_and_gain_limits(check):
    def at(distance, heard, model="inverse_clamped", **more):
        return ({"position": [0, 0, distance], "min_distance": 2, "max_distance": 10, "radius": 0,
                 "distance_model": model, **more}, {"FC": heard} if heard else {})
    check(at(1, 1), at(20, 0.2), at(4, 0.25, rolloff=3), at(0, 1), at(9, 1, rolloff=0),
          at(1.25, 1.6, "inverse"), at(20, 0.1, "inverse"),
          at(1, 1, "linear_clamped"), at(8, 0.25, "linear_clamped"),
          at(20, 0.5, "linear_clamped", rolloff=0.5), at(1, 1.125, "linear"), at(20, 0, "linear"),
          at(4, 0.25, "exponent_clamped", rolloff=2), at(20, 0.2, "exponent_clamped"),
          at(32, 0.25, "exponent", rolloff=0.5),
          at(2, 0.75, max_gain=0.75), at(10, 0.3, min_gain=0.3), at(10, 0.8, gain=4, max_gain=1),
          at(2, 0.25, max_gain=0.5, direct=0.5))


def test_a_cardioid_listener_has_the_gains_measured_from_openal_soft(start_daemon):
    daemon = start_daemon()
    client = daemon.connect(name="game")
    client.call("listener.set", cardioid=True)
    load_steady(client)
    measured = {(0, 0): (0.5957, 0.5957), (15, 0): (0.3970, 0.7797), (-45, 0): (0.9985, 0.0747),
                (80, 0): (0, 1), (100, 0): (0, 0.9758), (135, 0): (0.0788, 0.7859),
                (180, 0): (0.4043, 0.4043), (30, 45): (0.2978, 0.7978), (0, 90): (0.5, 0.5)}
    cases = [{"position": [np.sin(turn) * np.cos(rise), np.sin(rise), np.cos(turn) * np.cos(rise)]}
             for turn, rise in np.radians(list(measured))]
    for expected, heard in zip(measured.values(), try_each(daemon, client, cases)):
        assert heard.samples[-1] / STEADY == approx(expected, abs=1e-3)


def test_cone_angles_are_full_widths(check):
    def turned(degrees):
        angle = np.radians(degrees)
        return {"position": AHEAD, "direction": [3 * np.sin(angle), 0, -3 * np.cos(angle)],
                "cone_inner": 60, "cone_outer": 180, "cone_gain": 0.1}
    check(*((turned(degrees), {"FC": gain})
            for degrees, gain in ((0, 1), (-29, 1), (60, 0.55), (91, 0.1), (180, 0.1))))


def test_the_listener_moves_and_turns_but_relative_points_go_along(check):
    facing_right = {"position": [10, 0, 0], "forward": [5, 0, 0]}
    check(({"position": [11, 0, 0], "listener": facing_right}, {"FC": 1}),
          ({"position": [10, 0, 2]}, {"SL": 0.5}),
          ({"position": [1, 0, 0], "relative": True}, {"SR": 1}),
          ({"position": [10, 0, 2], "listener": {"up": [0, -1, 0]}}, {"SR": 0.5}))


def test_a_right_handed_listener_looks_down_minus_z(check):
    check(({"position": [0, 0, -1], "listener": {"right_handed": True}}, {"FC": 1}),
          ({"position": [1, 0, 0]}, {"SR": 1}),
          ({"position": [0, 0, -1], "relative": True}, {"FC": 1}),
          ({"position": [1, 0, 0], "listener": {"forward": [0, 0, 1]}}, {"SL": 1}))


def test_overhead_or_on_the_listener_all_speakers_share_the_power(check):
    everywhere = dict.fromkeys(["FL", "FR", "FC", "RL", "RR", "SL", "SR"], np.sqrt(1 / 7))
    check(({"position": [0, 1, 0]}, everywhere), ({"position": [0, 0, 0]}, everywhere))


def test_each_client_has_its_own_listener(daemon, client):
    daemon.connect(name="other").call("listener.set", position=[0, 0, 100])
    load_steady(client)
    play(client, position=AHEAD)
    assert gains(render(daemon, client, 640)) == approx({"FC": 1})


def test_doppler(daemon, client):
    load(client, "tone", tone(1000, 4800))
    tenth = 34.33
    cases = [({"velocity": [0, 0, -tenth]}, 1 / 0.9),
             ({"velocity": [0, 0, tenth]}, 1 / 1.1),
             ({"velocity": [tenth, 0, 0]}, 1),
             ({"velocity": [0, 0, -tenth], "pitch": 2}, 2 / 0.9),
             ({"listener": {"velocity": [0, 0, tenth]}}, 1.1),
             ({"relative": True}, 1),
             ({"listener": {"doppler": 2}}, 1.2),
             ({"listener": {"metres_per_unit": 0.25}}, 1.05),
             ({"doppler": 3}, 1.15),
             ({"listener": {"speed_of_sound": 34.33}}, 1.5),
             ({"listener": {"doppler": 0}}, 1)]
    heard = try_each(daemon, client, [{"position": AHEAD, **case} for case, _ in cases], "tone",
                     frames=2048)
    assert [frequency(case["FC"]) / 1000 for case in heard] == approx(
        [ratio for _, ratio in cases], abs=1e-4)


@pytest.mark.parametrize("height", [0, 0.3, 2])
@pytest.mark.parametrize("who_moves", ["voice", "listener"])
def test_passing_through_or_over_the_listener_has_no_jump(daemon, client, height, who_moves):
    load_steady(client)
    voice = play(client, position=[0, height, 4], cone_inner=90, cone_outer=90, cone_gain=0.5)
    if who_moves == "voice":
        client.call("voice.set", voice=voice, position=[0, height, -4], ramp_ms=1000)
    else:
        client.call("listener.set", position=[0, 0, 8], ramp_ms=1000)
    heard = render(daemon, client, RATE)
    assert heard["FC"][0] > 2 * heard["RL"][0] and heard["RL"][-1] > 2 * heard["FC"][-1]
    assert largest_step(heard.samples) < 5e-4


def test_a_position_ramp_goes_in_a_straight_line(daemon, client):
    load_steady(client)
    client.call("voice.set", voice=play(client, position=AHEAD), position=[0, 0, 5], ramp_ms=1000)
    expected = STEADY / np.interp(np.arange(RATE + 100), [0, RATE], [1, 5])
    assert np.allclose(render(daemon, client, RATE + 100)["FC"], expected, rtol=1e-3)


def test_occlusion_and_obstruction_lose_their_level_at_5_khz(daemon, client):
    load(client, "two", tone(100, 9600, 0.3) + tone(5000, 9600, 0.3))
    far = {"position": [-50.5, 0, 101 * np.cos(np.pi / 6)], "min_gain": 1}  # 101 away, in FL
    cases = [({"occlusion": 6}, 6), ({"obstruction": 30}, 30),
             ({"occlusion": 10, "obstruction": 15}, 25), ({}, 0), ({"exclusion": 20}, 0),
             ({**far, "air_absorption": 0.1, "occlusion": 1}, 11),
             ({**far, "cone_inner": 10, "cone_outer": 20, "cone_loss": 14}, 14)]
    heard = try_each(daemon, client, [{**LEFT, **case} for case, _ in cases], "two", frames=4800)
    for (_, loss), case in zip(cases, heard):
        assert db(level(case["FL"], 5000) / 0.3) == approx(-loss, abs=0.1)
        assert db(level(case["FL"], 100) / 0.3) == approx(0, abs=0.1)


@pytest.mark.parametrize("parameter", ["occlusion", "obstruction"])
def test_the_bass_loses_what_the_manual_says(daemon, client, parameter):
    manual = (Path(__file__).parents[2] / "docs/mixing.md").read_text()
    section = manual.split("### Occlusion and obstruction")[1].split("\n#")[0]
    rows = [[float(cell) for cell in row.split("|")]
            for row in re.findall(r"^\|([\d.| ]+)\|$", section, re.MULTILINE)]
    assert len(rows) >= 5
    pitches = (100, 300, 1000)
    load(client, "three", sum(tone(hz, 19200, 0.3) for hz in pitches))
    heard = try_each(daemon, client, [{**LEFT, parameter: row[0]} for row in rows], "three",
                     frames=19200)
    for (_, cutoff, *losses), case in zip(rows, heard):
        measured = [-db(level(case["FL"][-4800:], hz) / 0.3) for hz in pitches]
        assert measured == approx(losses, abs=0.1)
        assert measured == approx([10 * np.log10(1 + (hz / cutoff) ** 4) for hz in pitches],
                                  abs=0.5)


def test_the_send_has_its_own_losses(start_daemon):
    def tail(**parameters):
        daemon = start_daemon()
        client = daemon.connect(name="game")
        client.call("reverb.set", preset="eax.hallway")
        load(client, "burst", tone(5000, 2400) * np.hanning(2400))
        play(client, "burst", reverb=1, **parameters)
        return rms(render(daemon, client, 9600)["FL"][3000:])
    clear = tail()
    assert clear > 1e-3
    assert db(tail(obstruction=20) / clear) == approx(0, abs=0.01)
    assert db(tail(occlusion=20) / clear) == approx(-20, abs=0.2)
    assert db(tail(exclusion=20, direct=0) / clear) == approx(-20, abs=0.2)
    far = {"position": [0, 0, 11], "reverb_rolloff": 0.1, "reverb_absorption": 0.5}
    assert db(tail(**far) / clear) == approx(db(0.5) - 5, abs=0.01)


def test_a_wall_comes_and_goes_without_a_click(daemon, client):
    sound = tone(100, 4800)
    load(client, "sine", sound)
    voice = play(client, "sine", **LEFT)
    client.call("voice.set", voice=voice, occlusion=60, at=600)
    client.call("voice.set", voice=voice, occlusion=0, at=3000)
    heard = render(daemon, client, 4800)["FL"]
    assert largest_step(heard) <= 0.02 and peak(heard[1000:3000] - sound[1000:3000]) > 0.1
    assert peak(heard[3400:] - sound[3400:]) < 1e-7
