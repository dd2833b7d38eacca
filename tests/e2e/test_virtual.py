"""Virtual voices, which run on unheard while there is no slot for them."""

import json

import numpy as np
import pytest
from harness import peak, read_wav, run_ctl, tone
from probes import (LEFT, SETTLED, counting, endings, facts, largest_step, load, load_steady,
                    matches, play, render)

COUNT = counting(20000)


@pytest.fixture
def daemon(start_daemon):
    return start_daemon(voices=2)


@pytest.fixture
def client(client):
    load(client, "count", COUNT)
    load_steady(client)
    load_steady(client, "silence", 0)
    return client


def fill(client, **params):
    for voice in 101, 102:
        play(client, "silence", voice=voice, priority=200, **params)


def states(client):
    return {voice["voice"]: (voice["state"], voice["slot"])
            for voice in client.call("status")["voices"] if voice["voice"] < 100}


@pytest.mark.parametrize("taken_at", [0, 1280])
def test_it_comes_back_at_its_place_without_a_click(daemon, client, taken_at):
    fill(client, at=taken_at)
    play(client, "count", voice=1, virtual=True, **LEFT)
    client.advance(4801)
    assert client.call("voice.status", voice=1) == {
        "state": "virtual", "position_ms": pytest.approx(4801 / 48), "frame": 4801}
    client.call("voice.stop", voice=102, at=12800)
    heard = render(daemon, client, 16000)["FL"]
    assert matches(heard[:taken_at], COUNT[:taken_at])
    assert peak(heard[taken_at + SETTLED:12800]) == 0
    assert matches(heard[12800 + SETTLED:20000], COUNT[12800 + SETTLED:])
    assert largest_step(heard[:20000]) < COUNT[12800] / 100
    assert facts(client, "voice.ended", "voice", "reason", "frame")[-1] == (1, "finished", 20000)


def test_it_ends_on_its_frame_and_counts_as_no_trouble(client):
    fill(client)
    play(client, "count", voice=1, virtual=True, at=7, pitch=2)
    client.advance(11000)
    assert facts(client, "voice.ended", "voice", "reason", "frame") == [(1, "finished", 10007)]
    stats = client.call("status")["stats"]
    assert (stats["stolen"], stats["dropped"]) == (0, 0)


def test_the_highest_priority_and_then_the_newest_comes_back_first(client):
    fill(client)
    for voice, priority in (1, 50), (2, 90), (3, 90), (4, 10):
        play(client, voice=voice, priority=priority, virtual=True)
    order = []
    for voice in 101, 3, 2, 1:
        client.call("voice.stop", voice=voice)
        client.advance(64)
        order += [voice for voice, (_, slot) in states(client).items() if slot == 0]
    assert order == [3, 2, 1, 4]


def test_it_waits_for_a_slot_that_its_play_could_take(client):
    client.call("group.set", group="talk", first=1, last=1, steal="none")
    play(client, voice=101, priority=200)
    play(client, voice=102, group="talk")
    play(client, voice=1, virtual=True, group="talk", priority=0)
    play(client, voice=2, virtual=True)
    client.call("voice.stop", voice=102)
    client.advance(64)
    assert states(client) == {1: ("playing", 1), 2: ("virtual", None)}
    client.call("voice.stop", voice=1)
    client.advance(64)
    assert states(client) == {2: ("virtual", None)}


def test_a_play_on_the_frame_of_a_stop_gets_the_slot(client):
    fill(client)
    play(client, voice=1, virtual=True)
    client.call("voice.stop", voice=101)
    play(client, voice=2, priority=0)
    client.advance(SETTLED)
    assert states(client) == {1: ("virtual", None), 2: ("playing", 0)}


def test_it_is_set_sought_and_paused_like_any_other(daemon, client):
    fill(client)
    play(client, "count", voice=1, virtual=True, bus="ui")
    client.call("voice.set", bus="ui", gain=0.5, at=640, **LEFT)
    client.call("voice.seek", voice=1, frame=5000, at=1280)
    client.call("bus.set", bus="ui", paused=True, at=1920)
    client.call("voice.stop", voice=101, at=2560)
    client.advance(3200)
    assert states(client) == {1: ("paused", None)}
    client.call("bus.set", bus="ui", paused=False)
    place = 5000 + 640 + 128
    assert matches(render(daemon, client, 1000)["FL"][3200 + SETTLED:],
                   COUNT[place + SETTLED:place + 1000] / 2)


def test_it_is_stopped_replaced_and_blocked_like_any_other(client):
    client.call("group.set", group="all", first=0, last=1)
    fill(client)
    for voice, params in enumerate([{}, {}, {"group": "all"}, {}], 1):
        play(client, voice=voice, virtual=True, **params)
    client.call("bus.set", bus="ui", blocked=True)
    play(client, voice=5, virtual=True, bus="ui")
    client.advance(SETTLED)
    client.call("voice.stop", voice=1)
    play(client, voice=2, virtual=True)
    client.call("voice.stop", group="all")
    client.advance(SETTLED)
    assert endings(client) == {1: "stopped", 2: "replaced", 3: "stopped", 5: "dropped",
                               101: "stopped", 102: "stopped"}
    assert states(client) == {2: ("playing", 0), 4: ("playing", 1)}


def test_it_ducks_nothing_while_it_is_unheard(daemon, client):
    client.call("bus.duck", bus="sfx", under="speech", gain=0.5, attack_ms=1, release_ms=1)
    play(client, priority=200, **LEFT)
    play(client, "silence", voice=101, priority=200)
    play(client, "silence", bus="speech", virtual=True)
    client.call("voice.stop", voice=101, at=640)
    heard = render(daemon, client, 1280)["FL"]
    assert matches(heard[:640], 0.5) and matches(heard[-1], 0.25)


def test_there_are_4096_and_the_next_is_dropped(client):
    fill(client)
    for first in range(0, 4097, 500):
        client.send_all([[2, "voice.play", [{"sound": "steady", "virtual": True}]]]
                        * min(500, 4097 - first))
        client.advance(128)
    assert list(endings(client).values()) == ["dropped"]
    client.call("voice.stop", all=True)
    fill(client)
    client.advance(1000)
    assert list(endings(client).values()) == ["stopped"] * 4098


@pytest.mark.parametrize("opens_late", [False, True])
def test_a_trace_replays_it(daemon, client, tmp_path, opens_late):
    operator = daemon.operator()
    client.call("group.set", group="low", first=0, last=0)
    load(client, "tone", tone(300, 20000, 0.2))
    client.call("sound.set", sound="tone", gain_spread=0.5)
    if not opens_late:
        operator.call("trace.start", path=tmp_path / "run.trace")
    play(client, "count", voice=1, virtual=True, group="low", **LEFT)
    play(client, "tone", voice=2, virtual=True, pan=1)
    play(client, "silence", voice=3, virtual=True)
    play(client, "silence", voice=4, group="low")
    client.advance(1280)
    if opens_late:
        operator.call("trace.start", path=tmp_path / "run.trace")
    for voice in 3, 4:
        client.advance(640)
        client.call("voice.stop", voice=voice)
    client.advance(1280)
    operator.call("trace.stop")
    heard = daemon.finish()[1280 * opens_late:]
    summary = json.loads(run_ctl("trace", "replay", tmp_path / "run.trace", "--output",
                                 tmp_path / "replay.wav", "--json").stdout)
    replayed = read_wav(tmp_path / "replay.wav")
    assert summary["exact"] != opens_late and peak(heard["FL"][-64:]) * peak(heard["FR"][-64:]) > 0
    assert np.array_equal(replayed.samples[SETTLED:], heard.samples[SETTLED:])
