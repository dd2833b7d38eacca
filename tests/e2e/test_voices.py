"""One voice: what it plays, when it starts and how it ends."""

import numpy as np
import pytest
from harness import RATE, frequency, onset, peak, tone, wait_until
from probes import (LEFT, SETTLED, STEADY, counting, endings, facts, largest_step, load,
                    load_steady, matches, play, render, slots, try_each)
from pytest import approx


def test_a_sound_comes_out_untouched_and_ends_on_its_last_frame(daemon, client):
    load(client, "count", counting(1000))
    voice = play(client, "count", at=101, **LEFT)
    client.advance(1100)
    assert not endings(client)
    client.advance(1)
    assert facts(client, "voice.ended", "voice", "frame", "reason") == [(voice, 1101, "finished")]
    heard = render(daemon, client, 500)
    assert np.array_equal(heard["FL"], np.pad(counting(1000), (101, 500)))
    assert heard.sounding(0) == {"FL"}


def test_pitch_scales_frequency_and_length(daemon, client):
    load(client, "tone", tone(440, 22050, rate=44100), 44100)
    play(client, "tone", pitch=1.5, **LEFT)
    client.advance(RATE // 2)
    assert client.wait_event("voice.ended")["frame"] == approx(RATE / 3, abs=1)
    assert frequency(daemon.finish()["FL"][1000:15000]) == approx(660, abs=0.01)


@pytest.mark.parametrize("parameters, passes", [
    ({"loop_count": 3}, 3), ({"loop_count": 1}, 1), ({"loop": False}, 1)])
def test_the_intro_plays_once_then_the_loop_then_the_rest(daemon, client, parameters, passes):
    sound = counting(900)
    load(client, "count", sound, loop=(300, 477))
    play(client, "count", **LEFT, **parameters)
    expected = np.concatenate([sound[:300], np.tile(sound[300:477], passes), sound[477:], [0]])
    assert np.array_equal(render(daemon, client, len(expected))["FL"], expected)


def test_a_loop_that_is_switched_off_plays_on_to_the_end(daemon, client):
    sound = counting(500)
    load(client, "count", sound)
    voice = play(client, "count", loop=True, **LEFT)
    client.call("voice.set", voice=voice, loop=False, at=1200)
    assert np.array_equal(render(daemon, client, 2000)["FL"], np.pad(np.tile(sound, 3), (0, 500)))


def test_a_start_from_an_offset_is_smoothed(daemon, client):
    sound = 0.5 + counting(4800)
    load(client, "count", sound)
    play(client, "count", offset_ms=50, at=70, **LEFT)
    heard = render(daemon, client, 1070)["FL"]
    assert largest_step(heard) < 0.02
    assert heard[70 + SETTLED:] == approx(sound[2400 + SETTLED:3400])


def test_a_pause_holds_the_position(daemon, client):
    sound = counting(9600)
    load(client, "count", sound)
    voice = play(client, "count", **LEFT)
    client.advance(1000)
    assert client.call("voice.status", voice=voice) == {
        "state": "playing", "position_ms": approx(1000 / 48), "frame": 1000}
    client.call("voice.set", voice=voice, paused=True)
    client.advance(5400)
    status = client.call("voice.status", voice=voice)
    held = round(status["position_ms"] * 48)
    assert status["state"] == "paused" and 1000 < held < 1000 + SETTLED
    client.call("voice.set", voice=voice, paused=False)
    heard = render(daemon, client, 1000)["FL"]
    assert peak(heard[1000 + SETTLED:6400]) == 0
    assert np.array_equal(heard[6400 + SETTLED:], sound[held + SETTLED:held + 1000])


def test_a_voice_that_starts_paused_later_plays_from_its_top(daemon, client):
    load(client, "count", counting(500))
    voice = play(client, "count", paused=True, **LEFT)
    client.call("voice.set", voice=voice, paused=False, at=6400)
    assert np.array_equal(render(daemon, client, 6900)["FL"], np.pad(counting(500), (6400, 0)))


def test_the_position_follows_a_loop_frame_by_frame(client):
    load(client, "count", counting(200), loop=(50, 120))
    voice = play(client, "count")
    for frame in range(13, 400, 13):
        client.advance(13)
        expected = frame if frame < 120 else 50 + (frame - 50) % 70
        assert client.call("voice.status", voice=voice)["position_ms"] == approx(expected / 48)


@pytest.mark.parametrize("method, parameters", [
    ("voice.stop", {"voice": 1}),
    ("voice.set", {"voice": 1, "paused": True}),
    ("voice.set", {"voice": 1, "gain": 0}),
    ("voice.play", {"sound": "nothing"}),
    ("voice.play", {"sound": "nothing", "voice": 1}),
    ("bus.set", {"bus": "master", "paused": True}),
    ("reset", {}),
])
def test_silencing_a_sine_at_its_crest_does_not_click(start_daemon, method, parameters):
    daemon = start_daemon(voices=1)
    client = daemon.connect(name="game")
    load(client, "sine", tone(100, 4800))
    load(client, "nothing", np.zeros(4800))
    play(client, "sine", voice=1, **LEFT)
    crest = client.advance(600)
    client.call(method, parameters)
    heard = render(daemon, client, 2000)["FL"]
    assert heard[crest] == approx(0.5)
    assert largest_step(heard) <= 0.02
    assert peak(heard[crest + RATE // 100:]) == 0


def test_a_voice_keeps_its_slot_through_a_fade(daemon, client):
    load_steady(client)
    voice = play(client, **LEFT)
    client.call("voice.stop", voice=voice, fade_ms=100, at=640)
    client.advance(5000)
    assert slots(client) == {0: voice} and not endings(client)
    client.advance(1000)
    assert facts(client, "voice.ended", "voice", "frame", "reason") == [(voice, 5440, "stopped")]
    assert client.call("voice.status", voice=voice)["state"] == "ended"
    expected = np.interp(np.arange(6000), [640, 5440], [STEADY, 0])
    assert matches(daemon.finish()["FL"], expected)


def test_targets_reach_only_the_clients_own_voices(daemon, client):
    other, operator = daemon.connect(name="other"), daemon.operator()
    for owner, voices in ((client, (1, 2, 3)), (other, (1,))):
        load_steady(owner)
        for voice in voices:
            play(owner, voice=voice)
    client.advance(64)
    client.call("voice.stop", slots=[1, 3])
    client.advance(SETTLED)
    assert endings(client) == {2: "stopped"}
    client.call("voice.stop", all=True)
    client.advance(SETTLED)
    assert endings(client) == {1: "stopped", 3: "stopped"} and slots(client) == {3: 1}
    operator.call("voice.stop", all=True)
    other.advance(SETTLED)
    assert endings(other) == {1: "stopped"}


def test_a_dead_clients_sounds_fade_and_the_others_are_untouched(daemon, client):
    doomed = daemon.connect(name="doomed")
    load(client, "count", counting(700))
    load_steady(doomed)
    voice = play(client, "count", loop=True, **LEFT)
    play(doomed, pan=1)
    play(doomed, pan=1, at=RATE // 2)
    doomed.call("voice.set", voice=play(doomed, pan=1), paused=True)
    died = client.advance(1000)
    doomed.close()
    wait_until(lambda: "doomed" not in str(client.call("status")["clients"]), "it to be gone")
    client.advance(RATE - died)
    assert slots(client) == {0: voice}
    heard = daemon.finish()
    assert np.array_equal(heard["FL"], np.resize(counting(700), RATE))
    assert heard["FR"][died] == STEADY and largest_step(heard["FR"]) <= 0.02
    assert peak(heard["FR"][died + RATE // 10:]) == 0


def test_extreme_places_give_finite_output(daemon, client):
    load_steady(client)
    huge = [1e12, -1e12, 1e12]
    cases = [{"position": [0, 0, 0], "velocity": [1000, 0, 0], "cone_inner": 0, "cone_outer": 0},
             {"position": huge, "velocity": huge, "direction": huge, "cone_inner": 10},
             {"position": [1e-30, 0, 0], "listener": {"forward": [0, 1, 1e-3]}},
             {"position": [0, 0, 5], "velocity": [0, 0, -343.3]},
             {"position": huge, "listener": {"position": [-1e12, 1e12, -1e12]}},
             {"gain": 16},
             LEFT]
    heard = try_each(daemon, client, cases, frames=1024)
    assert all(peak(case.samples) <= 1 for case in heard)
    assert onset(heard[0]["FL"]) == 0 and peak(heard[-1]["FL"]) > 0


def test_nan_in_a_file_or_a_call_silences_nothing_else(daemon, client):
    load(client, "count", counting(2000))
    load(client, "broken", np.array([np.nan, np.inf, -np.inf, 0] * 100))
    voice = play(client, "count", **LEFT)
    play(client, "broken", pitch=1.3, loop=True, occlusion=20)
    for parameters in ({"gain": np.nan}, {"position": [0, np.nan, 0]}, {"pitch": np.inf}):
        client.notify("voice.set", parameters, voice=voice)
        assert next(iter(parameters)) in client.wait_event("error", code="bad_argument")["message"]
    client.notify("listener.set", forward=[0, 0, 0])
    assert "forward" in client.wait_event("error", code="bad_argument")["message"]
    assert np.array_equal(render(daemon, client, 2000)["FL"], counting(2000))
