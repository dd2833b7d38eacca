"""Calls sent back to back end up the same in real time, where their loads race, as in order."""

import json

import numpy as np
import pytest
from harness import RATE, level, read_wav, run_ctl, tone, wait_until, write_wav

HUM, SONG, SPEECH = 1000, 400, 2500
LOAD = ["sound.load", {"sound": "slow", "path": "slow.wav"}]
PLAY = ["voice.play", {"sound": "slow", "voice": 2, "gain": 0}]
MUSIC = ["music.play", {"path": "song.wav", "channel": 1}]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("races")
    write_wav(folder / "hum.wav", tone(HUM, RATE // 10, 0.2))
    write_wav(folder / "song.wav", tone(SONG, 60 * RATE, 0.2))
    write_wav(folder / "slow.wav", tone(SPEECH, 3 * 44100, 0.2, 44100), 44100)
    return folder


def batch(*calls):
    """It waits for a sound that is slow to load."""
    return [LOAD, ["batch", {"calls": [*calls, PLAY]}]]


def notify(client, files, calls):
    def placed(method, params):
        if "path" in params:
            params = {**params, "path": files / params["path"]}
        if "calls" in params:
            params = {**params, "calls": [placed(*call) for call in params["calls"]]}
        return [method, params]

    client.send_all([2, method, [params]] for method, params in (placed(*call) for call in calls))


def send(client, files, calls):
    notify(client, files, calls)
    client.call("sync")


def let_settle(client, manual):
    settled = client.call("clock.get")["frame"] + RATE // 4
    if manual:
        client.advance(RATE // 4)
    wait_until(lambda: client.call("clock.get")["frame"] >= settled)


def perform(daemon, files, calls, manual):
    """Gives the status afterwards. A hum is playing before the calls."""
    client = daemon.connect(name="game")
    send(client, files, [["sound.load", {"sound": "hum", "path": "hum.wav"}],
                         ["group.set", {"group": "one", "first": 0, "last": 0}],
                         ["voice.play", {"sound": "hum", "voice": 1, "loop": True}]])
    send(client, files, calls)
    let_settle(client, manual)
    return client.call("status"), client.take_events("error")


def twice(method, first, second, **target):
    return [*batch([method, {**target, **first}]), [method, {**target, **second}]]


CENTRE = 0.2 / np.sqrt(2)
# The calls, and the levels on the left of the hum, the song and the speech.
RACES = {
    "bus gain": (twice("bus.set", {"gain": 0}, {"gain": 0.5}, bus="sfx"), [CENTRE / 2, 0, 0]),
    "bus pause": (twice("bus.set", {"paused": True}, {"paused": False}), [CENTRE, 0, 0]),
    "voice gain": (twice("voice.set", {"gain": 0}, {"gain": 2}, voice=1), [CENTRE * 2, 0, 0]),
    "placing": (twice("voice.set", {"pan": 1}, {"speakers": {"FL": 1}}, voice=1), [0.2, 0, 0]),
    "all, then one": ([*batch(["voice.set", {"all": True, "pan": 1}]),
                       ["voice.set", {"voice": 1, "pan": -1}]], [0.2, 0, 0]),
    "behind one that is held": ([*twice("voice.set", {"gain": 0}, {"gain": 1, "pan": 1}, voice=1),
                                 ["voice.set", {"voice": 1, "pan": -1}]], [0.2, 0, 0]),
    "two batches": ([*batch(["bus.set", {"gain": 0}]),
                     ["batch", {"calls": [["bus.set", {"gain": 0.5}], MUSIC]}]],
                    [CENTRE / 2, 0.1, 0]),
    "listener": ([["voice.set", {"voice": 1, "position": [0, 0, 0]}],
                  *twice("listener.set", {"position": [9, 0, 0]}, {"position": [0, 0, -2]})],
                 [CENTRE / 2, 0, 0]),
    "reverb": ([["voice.set", {"voice": 1, "reverb": 1}],
                *twice("reverb.set", {"preset": "spu.hall"}, {"preset": "off"})], [CENTRE, 0, 0]),
    "music gain": ([MUSIC, *twice("music.set", {"gain": 0}, {"gain": 0.5})], [CENTRE, 0.1, 0]),
    "a group of one": ([LOAD, ["voice.play", {"sound": "slow", "group": "one", "loop": True}],
                        ["voice.play", {"sound": "hum", "voice": 1, "group": "one", "loop": True}]],
                       [CENTRE, 0, 0]),
    "a stopped crossfade": ([["music.play", {"path": "hum.wav", "channel": 0}],
                             *batch(["music.crossfade", {"path": "song.wav", "fade_ms": 10}]),
                             ["music.stop", {"channel": 1}]], [CENTRE, 0, 0]),
}


@pytest.mark.parametrize("manual", [True, False], ids=["in order", "real time"])
@pytest.mark.parametrize("race", RACES)
def test_the_last_call_wins(start_daemon, files, race, manual):
    calls, expected = RACES[race]
    daemon = start_daemon(manual_clock=manual)
    status, errors = perform(daemon, files, calls, manual)
    assert not errors
    left = daemon.finish()["FL"][:status["frame"]][-RATE // 10:]
    assert [level(left, hertz) for hertz in (HUM, SONG, SPEECH)] == pytest.approx(expected,
                                                                                  abs=0.005)


AWAY = ["music.play", {"path": "song.wav", "channel": 1, "offset_ms": 30_000}]
RESUME = ["music.play", {"path": "song.wav", "channel": 1, "resume": True}]


@pytest.mark.parametrize("manual", [True, False], ids=["in order", "real time"])
@pytest.mark.parametrize("calls", [
    [*batch(MUSIC), ["music.seek", {"position_ms": 30_000}]],
    [*batch(AWAY), ["music.stop", {}], RESUME],
    [*batch(AWAY), ["music.play", {"path": "hum.wav"}], RESUME],
], ids=["seek", "stop and resume", "replace and resume"])
def test_music_that_was_still_opening_has_its_place(start_daemon, files, calls, manual):
    status, errors = perform(start_daemon(manual_clock=manual), files, calls, manual)
    assert not errors
    assert status["music"][1]["path"] == str(files / "song.wav")
    assert 30_000 <= status["music"][1]["position_ms"] <= 30_000 + status["frame"] * 1000 / RATE


def test_a_set_that_waited_for_a_batch_that_fails_still_counts(start_daemon, files):
    daemon = start_daemon(manual_clock=False)
    absent = ["music.play", {"path": "absent.wav"}]
    status, errors = perform(daemon, files, [*batch(["bus.set", {"gain": 0}], absent),
                                             ["bus.set", {"gain": 0.5}]], False)
    assert [error["method"] for error in errors] == ["batch"]
    left = daemon.finish()["FL"][:status["frame"]][-RATE // 10:]
    assert level(left, HUM) == pytest.approx(CENTRE / 2, abs=0.005)


@pytest.mark.parametrize("ending", ["reset", "disconnect", "quit"])
def test_sets_that_wait_for_a_batch_can_be_abandoned(start_daemon, files, ending):
    daemon = start_daemon(manual_clock=False)
    client, operator = daemon.connect(name="game"), daemon.operator()
    held = [["bus.set", {"gain": 0.5}]] * 500
    last = [["reset", {}]] if ending == "reset" else []
    notify(client, files, [*batch(["bus.set", {"gain": 0}]), *held, *last])
    if ending == "reset":
        client.call("sync")
        assert client.wait_event("voice.ended")["reason"] == "stopped"
    elif ending == "disconnect":
        client.close()
        wait_until(lambda: operator.call("status")["stats"]["sound_bytes"] == 0
                   and len(operator.call("status")["clients"]) == 1)
    assert not daemon.finish().sounding()


def test_a_batch_holds_up_no_set_of_something_else(start_daemon, files):
    daemon = start_daemon(manual_clock=False)
    monitor = daemon.operator()
    monitor.call("subscribe", topics=["commands"])
    perform(daemon, files, [*batch(["voice.set", {"voice": 1, "gain": 0}]),
                            ["voice.set", {"voice": 1, "pan": 1}],
                            ["voice.set", {"voice": 3, "gain": 1}],
                            ["bus.set", {"gain": 1}]], False)
    monitor.call("sync")
    assert [command["method"] for command in monitor.take_events("command")][-4:] == [
        "voice.set", "voice.set", "bus.set", "batch"]


@pytest.mark.parametrize("race", ["bus gain", "two batches", "a group of one",
                                  "a stopped crossfade"])
def test_a_race_replays_to_the_same_bytes_or_replay_says_why_not(start_daemon, files, tmp_path,
                                                                 race):
    daemon = start_daemon(manual_clock=False)
    operator = daemon.operator()
    operator.call("trace.start", path=tmp_path / "trace")
    status, _ = perform(daemon, files, RACES[race][0], False)
    operator.call("trace.stop")
    summary = json.loads(run_ctl("trace", "replay", tmp_path / "trace", "--output",
                                 tmp_path / "again.wav", "--json").stdout)
    if race.startswith("a "):
        assert not summary["exact"] and "overtaken" in str(summary["reasons"])
    elif not status["stats"]["underruns"]:
        heard, again = (np.trim_zeros(render["FL"], "f")[:RATE // 5]
                        for render in (daemon.finish(), read_wav(tmp_path / "again.wav")))
        assert summary["exact"] and np.array_equal(heard, again)
