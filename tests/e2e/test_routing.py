"""Which speakers a sound reaches, and how loudly."""

import numpy as np
import pytest
from harness import db, level, tone, wav_bytes
from probes import STEADY, gains, largest_step, load, load_steady, matches, play, render, try_each
from pytest import approx

K = np.sqrt(0.5)
# Degrees clockwise from straight ahead.
RINGS = {
    "stereo": {"FL": -30, "FR": 30},
    "quad": {"FL": -45, "FR": 45, "RL": -135, "RR": 135},
    "5.1": {"FL": -30, "FR": 30, "FC": 0, "RL": -110, "RR": 110},
    "7.1": {"FL": -30, "FR": 30, "FC": 0, "SL": -90, "SR": 90, "RL": -150, "RR": 150},
}
# As docs/mixing.md gives them. A channel that is not listed goes to its own speaker.
FILE_CHANNELS = ["FL FR", "FL FR FC", "FL FR RL RR", "FL FR FC RL RR", "FL FR FC LFE RL RR",
                 "FL FR FC LFE RC SL SR", "FL FR FC LFE RL RR SL SR"]
REARS = {"SL": {"RL": 1}, "SR": {"RR": 1}, "RC": {"RL": K, "RR": K}}
MATRIX = {
    "mono": {"FL": {"FC": K}, "FR": {"FC": K}, "LFE": {}, "RC": {"FC": K},
             **dict.fromkeys(["RL", "RR", "SL", "SR"], {"FC": 0.5})},
    "stereo": {"FC": {"FL": K, "FR": K}, "LFE": {}, "RC": {"FL": 0.5, "FR": 0.5},
               "RL": {"FL": K}, "SL": {"FL": K}, "RR": {"FR": K}, "SR": {"FR": K}},
    "quad": {"FC": {"FL": K, "FR": K}, "LFE": {}, **REARS},
    "5.1": REARS,
    "7.1": {"RC": REARS["RC"]},
}
MATRIX["headphones"] = MATRIX["stereo"]


@pytest.fixture
def room(start_daemon):
    def start(layout):
        daemon = start_daemon(layout=layout)
        client = daemon.connect(name="game")
        load_steady(client)
        return daemon, client
    return start


def at_angle(degrees):
    return {"position": [2 * np.sin(np.radians(degrees)), 0, 2 * np.cos(np.radians(degrees))]}


@pytest.mark.parametrize("layout", RINGS)
def test_a_point_at_a_speaker_leaks_below_60_db(room, layout):
    heard = try_each(*room(layout), map(at_angle, RINGS[layout].values()))
    for speaker, case in zip(RINGS[layout], heard):
        assert case[speaker][-1] == approx(STEADY / 2, rel=1e-3)
        assert case.sounding(STEADY / 2 * 1e-3) == {speaker}


@pytest.mark.parametrize("layout", ["mono", *RINGS])
def test_power_stays_within_a_tenth_of_a_decibel_round_the_circle(room, layout):
    for case in try_each(*room(layout), map(at_angle, range(0, 360, 7)), frames=64):
        heard = gains(case)
        assert len(heard) <= 2 and "LFE" not in heard
        assert db(2 * np.linalg.norm(list(heard.values()))) == approx(0, abs=0.1)


def test_a_point_between_two_speakers_is_shared_by_its_angle(room):
    behind, near_front = try_each(*room("quad"), [at_angle(180), at_angle(75)])
    assert gains(behind) == approx({"RL": K / 2, "RR": K / 2}, abs=1e-4)
    assert gains(near_front) == approx({"FR": np.sqrt(0.75) / 2, "RR": 0.25}, abs=1e-4)


def test_the_pan_laws(room):
    cases = [({}, {"FL": K, "FR": K}),
             ({"pan": 0.5}, {"FL": np.sin(np.pi / 8), "FR": np.cos(np.pi / 8)}),
             ({"pan": 1}, {"FR": 1}),
             ({"pan_law": "balance"}, {"FL": 1, "FR": 1}),
             ({"pan_law": "balance", "pan": -0.25}, {"FL": 1, "FR": 0.75})]
    for case, (_, expected) in zip(try_each(*room("5.1"), [case for case, _ in cases]), cases):
        assert gains(case) == approx(expected, abs=1e-5)


def test_a_stereo_sound_is_balanced_assigned_or_made_a_point(room):
    daemon, client = room("5.1")
    load(client, "pair", np.tile([0.5, 0.25], (1000, 1)))
    balanced, assigned, point = try_each(daemon, client, [
        {"pan": 0.5}, {"speakers": {"RL": 1, "RR": 1, "FC": 1}}, at_angle(0)], "pair")
    assert gains(balanced) == approx({"FL": 0.5, "FR": 0.5})
    assert gains(assigned) == approx({"RL": 1, "RR": 0.5, "FC": 0.75})
    assert gains(point) == approx({"FC": 0.375})


@pytest.mark.parametrize("layout, expected", [
    ("7.1", {"FC": 1, "LFE": 0.5, "SL": 0.25}),
    ("quad", {"FL": K, "FR": K, "RL": 0.25}),
    ("stereo", {"FL": 1.25 * K, "FR": K}),
])
def test_named_speakers_fold_down(room, layout, expected):
    heard, = try_each(*room(layout), [{"speakers": {"FC": 1, "LFE": 0.5, "SL": 0.25}}])
    assert gains(heard) == approx(expected)


def test_the_last_placement_named_wins_without_a_click(room):
    daemon, client = room("quad")
    voice = play(client, pan=-1)
    client.call("voice.set", voice=voice, at=640, **at_angle(135))
    client.call("voice.set", voice=voice, at=1280, speakers={"RL": 1})
    client.call("voice.set", voice=voice, at=1920, pan=1)
    heard = render(daemon, client, 2560)
    assert [heard[end - 100:end].sounding(1e-3) for end in (640, 1280, 1920, 2560)] == [
        {"FL"}, {"RR"}, {"RL"}, {"FR"}]
    assert largest_step(heard.samples) < 0.02


def expected_mix(layout, speakers, sound):
    """A sound of one or two channels is at full level on both sides, and averaged into mono."""
    if sound.shape[1] <= 2 and layout == "mono":
        return sound.mean(axis=1, keepdims=True)
    if sound.shape[1] == 1:
        sound = np.repeat(sound, 2, axis=1)
    routes = [MATRIX[layout].get(name, {name: 1})
              for name in FILE_CHANNELS[sound.shape[1] - 2].split()]
    return sound @ [[route.get(speaker, 0) for speaker in speakers] for route in routes]


@pytest.mark.parametrize("layout", MATRIX)
@pytest.mark.parametrize("as_music", [False, True])
def test_each_channel_count_follows_the_matrix_to_the_last_frame(room, layout, as_music):
    daemon, client = room(layout)
    random = np.random.default_rng(1)
    sounds = [random.uniform(-0.1, 0.1, (333, count)) for count in range(1, 9)]
    for sound in sounds:
        if as_music:
            client.call("music.play", data=wav_bytes(sound), loop=False)
        else:
            load(client, "sound", sound)
            play(client, "sound", pan_law="balance")
        client.advance(500)
    heard = daemon.finish()
    for index, sound in enumerate(sounds):
        expected = np.pad(expected_mix(layout, heard.speakers, sound), ((0, 167), (0, 0)))
        assert matches(heard[500 * index:500 * (index + 1)].samples, expected)


@pytest.mark.parametrize("layout", ["quad", "5.1"])
@pytest.mark.parametrize("pair", [["RL", "RR"], ["SL", "SR"]])
def test_either_name_for_the_surround_pair_reaches_the_rears(room, layout, pair):
    daemon, client = room(layout)
    sound = np.column_stack([tone(500 * (index + 1), 4800, 0.2) for index in range(6)])
    load(client, "six", sound, speakers=["FL", "FR", "FC", "LFE", *pair])
    play(client, "six")
    heard = render(daemon, client, 4800)
    assert (level(heard["RL"], 2500), level(heard["RR"], 3000)) == approx((0.2, 0.2), abs=1e-3)
