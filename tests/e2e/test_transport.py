"""Pausing, stopping and crossfading, each of which must fade as it was asked to."""

import numpy as np
import pytest
from harness import RATE, level, tone, wav_bytes
from probes import LEFT, STEADY, counting, largest_step, load, load_steady, matches, play, render

PAUSES = {
    "voice": ("voice.set", {"voice": 1}),
    "all": ("voice.set", {"all": True}),
    "bus": ("bus.set", {"bus": "sfx"}),
    "master": ("bus.set", {}),
    "music": ("music.set", {}),
    "music bus": ("bus.set", {"bus": "music"}),
}


@pytest.mark.parametrize("target", PAUSES)
def test_a_pause_with_a_ramp_fades_out_holds_its_place_and_fades_in(daemon, client, target):
    method, params = PAUSES[target]
    samples = counting(20000) + np.float32(0.25)
    if "music" in target:
        client.call("music.play", data=wav_bytes(samples))
    else:
        load(client, "count", samples)
        play(client, "count", voice=1, **LEFT)
    client.call(method, params, paused=True, ramp_ms=40, at=640)
    client.call(method, params, paused=False, ramp_ms=20, at=6400)
    heard = render(daemon, client, 9000)["FL"]
    fade_out = np.interp(np.arange(2560), [640, 2560], [1, 0])
    fade_in = np.interp(np.arange(2600), [0, 960], [0, 1])
    assert matches(heard[:2560], samples[:2560] * fade_out, 1e-5)
    assert not heard[2560:6400].any()
    assert matches(heard[6400:], samples[2560:5160] * fade_in, 1e-5)


def test_a_pause_that_is_taken_back_turns_round_without_a_step(daemon, client):
    load_steady(client)
    play(client, voice=1, **LEFT)
    client.call("voice.set", voice=1, paused=True, ramp_ms=40, at=640)
    client.call("voice.set", voice=1, paused=False, ramp_ms=20, at=1600)
    expected = np.interp(np.arange(4000), [640, 1600, 2560], [STEADY, STEADY / 2, STEADY])
    assert matches(render(daemon, client, 4000)["FL"], expected, 1e-5)


@pytest.mark.parametrize("start", [640, 641, 670, 703])
@pytest.mark.parametrize("after", [0, 1, 30])
@pytest.mark.parametrize("fade_in", [{"offset_ms": 5}, {"fade_ms": 4}], ids=["offset", "fade"])
@pytest.mark.parametrize("kind", ["voice", "music"])
def test_a_stop_that_meets_a_fade_in_makes_no_click(daemon, client, kind, fade_in, start, after):
    if kind == "voice":
        load_steady(client)
        play(client, at=start, **fade_in, **LEFT)
        client.call("voice.stop", all=True, fade_ms=20, at=start + after)
    else:
        client.call("music.play", data=wav_bytes(np.full(4800, STEADY)), at=start, **fade_in)
        client.call("music.stop", fade_ms=20, at=start + after)
    heard = render(daemon, client, 2400)["FL"]
    assert largest_step(heard) <= 1.5 * STEADY / 128
    assert not heard[-400:].any()


@pytest.mark.parametrize("main", [0, 1])
def test_a_crossfade_fades_the_main_track_as_well_as_a_stinger(daemon, client, main):
    client.call("music.play", data=wav_bytes(tone(400, RATE, 0.2)), channel=main)
    client.call("music.play", data=wav_bytes(tone(1000, RATE, 0.2)), channel=1 - main)
    client.advance(6400)
    client.call("music.crossfade", data=wav_bytes(tone(2500, RATE, 0.2)), fade_ms=1000)
    left = render(daemon, client, RATE + 4800)["FL"][6400:]
    for part in 0.05, 0.5, 0.9:
        heard = left[round(part * RATE) - 480:][:960]
        going, coming = np.cos(part * np.pi / 2), np.sin(part * np.pi / 2)
        assert [level(heard, hertz) / 0.2 for hertz in (400, 1000, 2500)] == pytest.approx(
            [going, going, coming], abs=0.02)
    assert sorted(end["reason"] for end in client.take_events("music.ended")) == ["replaced",
                                                                                  "stopped"]


@pytest.mark.parametrize("hold", ["paused", "blocked"])
@pytest.mark.parametrize("bus", ["sfx", "master"])
def test_after_a_reset_no_bus_holds_a_sound_back(daemon, client, bus, hold):
    load_steady(client)
    client.call("bus.set", bus=bus, gain=0.5, **{hold: True})
    client.call("bus.set", bus=bus, at=RATE, **{hold: False})
    client.call("reset")
    play(client, **LEFT)
    assert render(daemon, client, 640)["FL"][-1] == STEADY / 2
