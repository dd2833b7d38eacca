"""Scheduling and ramps, to the frame."""

import itertools

import numpy as np
import pytest
from harness import RATE, frequency, onset, peak, tone, wav_bytes
from probes import (LEFT, SETTLED, STEADY, counting, endings, load, load_steady, matches, play,
                    render, slots)
from pytest import approx


def line(frames, *corners):
    """Straight between (frame, value) corners."""
    return np.interp(np.arange(frames), *zip(*corners))


def test_starts_sent_at_irregular_moments_are_evenly_spaced(daemon, client):
    load(client, "click", [0.5])
    random, now = np.random.default_rng(1), 0
    starts = 6007 * np.arange(1, 101)
    for at in starts:
        now = client.advance(max(1, at - random.integers(1, 6000) - now))
        play(client, "click", at=at, **LEFT)
    assert client.call("status")["stats"]["late"] == 0
    assert np.array_equal(np.nonzero(render(daemon, client, 7000)["FL"])[0], starts)


def test_a_start_in_the_past_plays_now_and_is_counted(daemon, client):
    load(client, "click", [0.5])
    client.advance(1001)
    play(client, "click", at=500)
    assert client.call("status")["stats"]["late"] == 1
    assert onset(render(daemon, client, 100)["FL"]) == 1001


@pytest.mark.parametrize("at, begins", [(640, 640), (641, 704), (703, 704)])
def test_a_change_begins_on_the_grid_and_is_smoothed(daemon, client, at, begins):
    load_steady(client)
    client.call("voice.set", voice=play(client, **LEFT), gain=0.5, at=at)
    heard = render(daemon, client, 2000)["FL"] / STEADY
    assert onset(heard - 1) == begins + 1
    assert 0.5 < heard[begins + RATE // 1000] and set(heard[at + SETTLED:]) == {0.5}


def test_sets_on_the_start_frame_give_the_initial_values_in_order(daemon, client):
    load_steady(client)
    voice = play(client, at=100)
    client.call("voice.set", voice=voice, gain=2, at=100, **LEFT)
    client.call("voice.set", voice=voice, gain=0.5, at=100)
    assert list(render(daemon, client, 300)["FL"] / STEADY) == [0] * 100 + [0.5] * 200


def test_sets_and_stops_reach_a_start_that_waits(daemon, client):
    load_steady(client)
    kept, cancelled = play(client, at=1280), play(client, at=1280)
    assert client.call("voice.status", voice=kept)["state"] == "waiting"
    client.call("voice.set", voice=kept, **LEFT)
    client.call("voice.set", voice=kept, gain=0, ramp_ms=80)
    client.call("voice.stop", voice=cancelled)
    client.advance(4000)
    assert endings(client) == {cancelled: "stopped"}
    expected = line(4000, (0, STEADY), (3840, 0)) * (np.arange(4000) >= 1280)
    assert matches(daemon.finish()["FL"], expected)


def test_a_slot_is_free_on_the_frame_that_its_sound_ends(start_daemon):
    daemon = start_daemon(voices=1)
    client = daemon.connect(name="game")
    load(client, "count", counting(10))
    voices = [play(client, "count", at=at, **LEFT) for at in range(0, 200, 10)]
    client.advance(200)
    assert endings(client) == dict.fromkeys(voices, "finished")
    assert np.array_equal(daemon.finish()["FL"], np.tile(counting(10), 20))


def test_each_parameter_has_its_own_ramp(daemon, client):
    load_steady(client)
    voice = play(client, pan_law="balance")
    client.call("voice.set", voice=voice, gain=0.2, ramp_ms=200, at=640)
    client.call("voice.set", voice=voice, pan=1, ramp_ms=40, at=1280)
    heard = render(daemon, client, 12000)
    gain = line(12000, (640, STEADY), (10240, 0.2 * STEADY))
    assert matches(heard["FR"], gain)
    assert matches(heard["FL"], gain * line(12000, (1280, 1), (3200, 0)), 1e-4)


def test_a_new_ramp_starts_from_where_the_old_one_is(daemon, client):
    load_steady(client)
    voice = play(client, gain=0, **LEFT)
    client.call("voice.set", voice=voice, gain=1, ramp_ms=80)
    client.call("voice.set", voice=voice, gain=0, ramp_ms=20, at=1920)
    expected = line(4000, (0, 0), (1920, STEADY / 2), (2880, 0))
    assert matches(render(daemon, client, 4000)["FL"], expected)


def test_a_fade_in_starts_on_the_voices_own_frame(daemon, client):
    load_steady(client)
    play(client, at=37, fade_ms=50, **LEFT)
    heard = render(daemon, client, 3000)["FL"]
    assert matches(heard[:2400], line(2400, (37, 0), (2437, STEADY)))
    assert set(heard[2500:]) == {STEADY}


def test_a_pitch_ramp_is_a_straight_line(daemon, client):
    load(client, "tone", tone(1000, 4800))
    voice = play(client, "tone", loop=True, **LEFT)
    client.call("voice.set", voice=voice, pitch=2, ramp_ms=1000)
    heard = render(daemon, client, RATE + 4800)["FL"]
    seconds = np.arange(RATE) / RATE
    assert matches(heard[:RATE], 0.5 * np.sin(2000 * np.pi * (seconds + seconds**2 / 2)), 0.01)
    assert frequency(heard[RATE:]) == approx(2000, abs=0.01)


def pull(daemon, client, frames, periods):
    for period in itertools.cycle(periods):
        client.notify("clock.advance", frames=min(period, frames))
        if (frames := frames - period) <= 0:
            client.call("sync")
            return daemon.finish().samples


def test_a_fade_is_monotonic_and_the_same_in_any_blocks(start_daemon):
    def fade(period):
        daemon = start_daemon()
        client = daemon.connect(name="game")
        load_steady(client)
        client.call("voice.stop", voice=play(client, **LEFT), fade_ms=1000)
        return pull(daemon, client, RATE + 1, [period])[:, 0]
    small, large = fade(64), fade(1024)
    assert np.array_equal(small, large)
    assert np.all(np.diff(small) < 0) and (small[0], small[-1]) == (STEADY, 0)


def schedule_scene(client, origin):
    """A loop, a fade, a moving point, reverb and scheduled starts, on and off the grid."""
    load(client, "tone", tone(700, 3001, 0.2), 44100)
    client.call("reverb.set", preset="eax.room", at=origin + 10)
    voice = play(client, "tone", loop=True, pitch=1.2, position=[-3, 0, 1], at=origin + 100)
    client.call("voice.set", voice=voice, position=[3, 0, -1], ramp_ms=150, at=origin + 333)
    client.call("voice.stop", voice=voice, fade_ms=100, at=origin + 3000)
    play(client, "tone", reverb=0.5, fade_ms=7, at=origin + 4099)
    client.call("bus.set", bus="sfx", gain=0.5, ramp_ms=20, at=origin + 4101)


def test_the_period_changes_no_byte(start_daemon):
    def scene(periods):
        daemon = start_daemon(layout="quad")
        client = daemon.connect(name="game")
        schedule_scene(client, 0)
        client.call("music.play", data=wav_bytes(tone(300, 2000, 0.2), 32000), at=1234)
        return pull(daemon, client, 9000, periods)
    whole = scene([9000])
    assert len(whole) == 9000 and peak(whole[:, 3]) > 0.01
    for periods in ([1], [104], [441], [8192], [3, 500, 64, 1, 127]):
        assert np.array_equal(scene(periods), whole), periods


def test_a_scene_across_frame_2_to_the_32_is_the_same_as_near_0(start_daemon):
    def scene(origin):
        daemon = start_daemon(skip_frames=origin)
        client = daemon.connect(name="game")
        schedule_scene(client, origin)
        client.advance(origin + 9000)
        ended = [event["frame"] - origin for event in client.take_events("voice.ended")]
        return ended, daemon.finish().samples
    (early_ends, early), (late_ends, late) = scene(0), scene(2**32 - 4096)
    assert len(early_ends) == 2 and late_ends == early_ends
    assert peak(early) > 0.1 and np.array_equal(late, early)


def test_reset_drops_what_was_scheduled(daemon, client):
    load_steady(client)
    dropped = play(client, at=1000)
    client.call("bus.set", bus="sfx", gain=0, at=1000)
    client.call("reset")
    kept = play(client, at=500, **LEFT)
    client.advance(2000)
    assert endings(client) == {dropped: "stopped"} and slots(client) == {0: kept}
    assert set(daemon.finish()["FL"][500:]) == {STEADY}


def test_drain_waits_for_sounds_that_end_but_not_for_loops(daemon, client):
    clock = daemon.operator()
    load_steady(client)
    load(client, "count", counting(1000))
    play(client)
    voice = play(client, "count", at=500)
    drained = client.request("sync", drain=True)
    client.call("sync")
    clock.advance(1000)
    clock.advance(1000)
    client.result(drained)
    assert endings(client) == {voice: "finished"}
