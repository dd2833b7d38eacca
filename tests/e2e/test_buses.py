"""Buses, volumes and ducking."""

import numpy as np
import pytest
from harness import RATE, peak, wav_bytes, write_wav
from probes import (LEFT, SETTLED, STEADY, counting, endings, gains, largest_step, load,
                    load_steady, matches, play, render, try_each)
from pytest import approx


@pytest.fixture
def client(client):
    load_steady(client)
    return client


def test_bus_gains_are_the_clients_own_and_volumes_are_everyones(daemon, client):
    other, operator = daemon.connect(name="other"), daemon.operator()
    load_steady(other)
    client.call("bus.set", bus="ui", gain=0.5)
    client.call("bus.set", bus="sfx", gain=0)
    client.call("bus.set", bus="master", gain=0.8)
    operator.call("volume.set", bus="ui", gain=0.25)
    operator.call("volume.set", bus="master", gain=0.5)
    play(client, bus="ui", **LEFT)
    play(other, bus="ui", pan=1)
    client.advance(640)
    operator.call("volume.set", bus="master", mute=True)
    heard = render(daemon, client, 640)
    assert gains(heard[:640]) == approx({"FL": 0.05, "FR": 0.125})
    assert gains(heard) == {} and largest_step(heard.samples) < 0.002


def test_a_bus_ramps_its_voices_and_its_music(daemon, client):
    play(client, bus="music", gain=0.5, pan_law="balance")
    client.call("music.play", data=wav_bytes(np.full(1000, 0.25)))
    client.call("bus.set", bus="music", gain=0, ramp_ms=40, at=640)
    expected = np.interp(np.arange(3000), [640, 2560], [0.5, 0])
    assert matches(render(daemon, client, 3000)["FR"], expected)


def test_a_paused_bus_holds_its_sounds_and_new_ones(daemon, client):
    load(client, "count", counting(2000))
    play(client, bus="ui", pan=1)
    first = play(client, "count", **LEFT)
    client.call("bus.set", bus="sfx", paused=True, at=640)
    second = play(client, "count", at=1000, **LEFT)
    client.call("bus.set", bus="sfx", paused=False, at=6400)
    client.advance(9000)
    ends = {event["voice"]: event["frame"] for event in client.take_events("voice.ended")}
    assert ends == {first: approx(6400 + 2000 - 640, abs=SETTLED), second: 8400}
    heard = daemon.finish()
    assert peak(heard["FL"][640 + SETTLED:6400]) == 0 and set(heard["FR"]) == {STEADY}


def test_a_blocked_bus_drops_new_starts_and_keeps_the_old(client):
    old = play(client)
    client.call("bus.set", bus="sfx", blocked=True)
    blocked, elsewhere = play(client), play(client, bus="ui")
    client.call("bus.set", bus="sfx", blocked=False)
    later = play(client)
    client.advance(1000)
    assert endings(client) == {blocked: "dropped"}
    assert {voice["voice"] for voice in client.call("status")["voices"]} == {old, elsewhere, later}


@pytest.mark.parametrize("blocked_first", [False, True])
def test_a_start_that_is_loading_meets_its_bus_as_it_was(daemon, client, tmp_path, blocked_first):
    path = write_wav(tmp_path / "movie.wav", np.full(RATE, 0.25))
    client.call("bank.load", bank="film", path=tmp_path)
    client.call("bus.set", bus="master", blocked=blocked_first)
    client.send_all([2, method, [params]] for method, params in [
        ("voice.play", {"sound": "film/movie", "bus": "movie", "pan": 1}),
        ("music.play", {"path": path, "gain": 0.5}),
        ("bus.set", {"bus": "master", "blocked": not blocked_first})])
    client.advance(1000)
    assert client.call("status")["stats"]["dropped"] == (2 if blocked_first else 0)
    assert daemon.finish()["FR"][-1] == approx(0 if blocked_first else 0.375)


def test_a_mono_bus_puts_everything_in_the_middle(daemon, client):
    load(client, "pair", np.tile([0.5, 0.1], (1000, 1)))
    client.call("bus.set", bus="master", mono=True)
    panned, point = try_each(daemon, client, [{"pan": 1}, {"position": [-2, 0, 0]}], "pair")
    assert gains(panned) == approx({"FL": 0.6, "FR": 0.6})
    assert gains(point) == approx(dict.fromkeys(["FL", "FR"], 0.3 * np.sqrt(0.5)), abs=1e-5)


def test_ducking_attacks_holds_through_every_sound_and_releases(daemon, client):
    load(client, "line", np.full(3200, 0.1))
    client.call("bus.duck", bus="sfx", under="speech", gain=0.25, attack_ms=20, release_ms=40)
    play(client, **LEFT)
    for at in (640, 2560):
        play(client, "line", bus="speech", pan=1, at=at)
    heard = render(daemon, client, 9000)
    expected = np.interp(np.arange(9000), [640, 1600, 5760, 7680], [1, 0.25, 0.25, 1])
    assert matches(heard["FL"] / STEADY, expected)
    assert heard["FR"][2000] == approx(0.1)


def test_ducking_the_master_spares_the_bus_that_causes_it(daemon, client):
    client.call("bus.duck", bus="master", under="speech", gain=0.5, attack_ms=0, release_ms=0)
    play(client, **LEFT)
    speech = play(client, bus="speech", pan=1, at=640)
    client.call("voice.set", voice=speech, paused=True, at=1280)
    heard = render(daemon, client, 1920)
    assert gains(heard[:1280]) == approx({"FL": 0.5, "FR": 1}) and gains(heard) == {"FL": 1}
    assert largest_step(heard["FL"]) < 0.01


def test_anothers_speech_ducks_nothing(daemon, client):
    other = daemon.connect(name="other")
    load_steady(other)
    client.call("bus.duck", bus="sfx", under="speech", gain=0)
    play(client, **LEFT)
    play(other, bus="speech", pan=1)
    assert set(render(daemon, client, 4800)["FL"]) == {STEADY}


def test_a_send_is_taken_after_the_gains_and_the_pan(start_daemon):
    def tail(bus_gain=1, **parameters):
        daemon = start_daemon()
        client = daemon.connect(name="game")
        client.call("reverb.set", unit=1, preset="spu.room")
        client.call("bus.set", bus="sfx", gain=bus_gain)
        load(client, "click", [0.5])
        play(client, "click", **{"reverb": 1, "reverb_unit": 1, **LEFT, **parameters})
        return render(daemon, client, 9600).samples[100:]
    full = tail()
    assert peak(full) > 1e-3 and peak(tail(reverb_unit=0)) == 0
    assert matches(tail(bus_gain=0.5, gain=0.8, reverb=0.5), full * 0.2)
    assert peak(tail(pan=1) - full) > 1e-3
