"""A voice that cannot be heard is not mixed, but keeps its place and comes back in time."""

import numpy as np
import pytest
from harness import RATE, peak
from probes import LEFT, SETTLED, counting, facts, load, load_steady, matches, play, render

COUNT = counting(20000)
FAR = {"position": [-100, 0, 0], "min_distance": 2, "max_distance": 10}
NEAR = [-2, 0, 0]


@pytest.mark.parametrize("start, hide, method, show", [
    ({"gain": 0, **LEFT}, None, "voice.set", {"voice": 1, "gain": 1}),
    ({"gain": 0, "lowpass_hz": 500, "occlusion": 9, **LEFT}, None, "voice.set",
     {"all": True, "gain": 1, "lowpass_hz": 0, "occlusion": 0}),
    ({**FAR, "mute_at_max": True}, None, "voice.set", {"voice": 1, "position": NEAR}),
    ({**FAR, "mute_at_max": True}, None, "listener.set", {"position": [-98, 0, 0]}),
    ({**FAR, "distance_model": "linear"}, None, "listener.set", {"position": [-98, 0, 0]}),
    ({**FAR, "distance_model": "linear_clamped"}, None, "listener.set", {"rolloff": 0}),
    (LEFT, {"bus": "sfx", "gain": 0}, "bus.set", {"bus": "sfx", "gain": 1}),
    (LEFT, {"bus": "sfx", "mute": True}, "volume.set", {"bus": "sfx", "mute": False}),
])
def test_it_comes_back_on_its_frame(daemon, client, start, hide, method, show):
    caller = daemon.operator() if method == "volume.set" else client
    load(client, "count", COUNT)
    if hide:
        caller.call(method, **hide)
    client.advance(640)
    play(client, "count", voice=1, **start)
    client.advance(6401)
    assert client.call("voice.status", voice=1)["position_ms"] == pytest.approx(6401 / 48)
    caller.call(method, **show)
    heard = render(daemon, client, 2000)["FL"][640:]
    assert peak(heard[:6464]) == 0 and heard[6466] > 0
    assert matches(heard[7400:], COUNT[7400:8401])


def test_it_keeps_step_with_one_that_is_heard(client):
    load(client, "loop", np.zeros(3000), 44100, loop=(100, 1100))
    for voice, gain in (1, 1), (2, 0):
        play(client, "loop", voice=voice, gain=gain, pitch=1.37, loop_count=90, at=5)
    for change in {"pitch": 0.61, "ramp_ms": 30}, {"paused": True}, {"paused": False}, {"pitch": 3}:
        client.advance(5003)
        places = [client.call("voice.status", voice=voice)["position_ms"] for voice in (1, 2)]
        assert places[0] == pytest.approx(places[1], abs=1e-6)
        client.call("voice.set", all=True, **change)
    client.advance(RATE)
    (first,), (second,) = facts(client, "voice.ended", "frame")
    assert first == second


def test_a_set_in_its_last_block_does_not_move_its_end(client):
    load(client, "short", np.zeros(1000))
    play(client, "short", voice=1, gain=0)
    client.call("voice.set", voice=1, gain=1, at=990)
    client.advance(2000)
    assert facts(client, "voice.ended", "frame", "reason") == [(1000, "finished")]


@pytest.mark.parametrize("ramp_ms", [0, 10, 200])
def test_each_point_is_heard_as_the_listener_comes_within_its_distance(daemon, client, ramp_ms):
    """With no rolloff, the level counts the points in earshot."""
    load_steady(client, level=0.01)
    places = np.arange(10.25, 100, 3)
    for place in places:
        play(client, position=[-place, 0, 0], radius=0, rolloff=0, max_distance=5, mute_at_max=True)
    client.call("listener.set", forward=[1, 0, 0])
    step, checks = 0.5 * max(1, ramp_ms // 10), []
    for x in np.arange(step, 100, step):
        client.call("listener.set", position=[-x, 0, 1], ramp_ms=ramp_ms)
        checks.append((client.advance(max(512, ramp_ms * 48 + 128)) - 1,
                       np.sum(np.hypot(places - x, 1) <= 5)))
    heard = daemon.finish()
    for frame, count in checks:
        assert (heard["FR"][frame] > 0) == (count > 0)
        assert 0.0099 * count <= heard["FL"][frame] + heard["FR"][frame] <= 0.0142 * count


def test_a_ramp_of_the_listener_that_passes_it_is_heard(daemon, client):
    load_steady(client)
    client.call("listener.set", position=[-200, 0, 0], ramp_ms=200)
    play(client, mute_at_max=True, **FAR)
    sounding = np.flatnonzero(np.abs(render(daemon, client, 10000).samples).sum(axis=1))
    assert sounding[[0, -1]] == pytest.approx([90 * 48, 110 * 48], abs=256 + SETTLED)
