"""Calls that meet a load which is held back end up as they do when the data is there at once."""

import json
import signal

import msgpack
import numpy as np
import pytest
from harness import RATE, level, read_wav, run_ctl, tone, wait_until, write_wav

HUM, SONG, SPEECH = 1000, 400, 2500
LOAD = ["sound.load", {"sound": "slow", "path": "slow.wav"}]
PLAY = ["voice.play", {"sound": "slow", "voice": 2, "gain": 0}]
MUSIC = ["music.play", {"path": "song.wav", "channel": 1}]
SLOW_MUSIC = ["music.play", {"path": "slow.wav", "channel": 0}]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("races")
    write_wav(folder / "hum.wav", tone(HUM, RATE // 10, 0.2))
    write_wav(folder / "song.wav", tone(SONG, 60 * RATE, 0.2))
    write_wav(folder / "slow.wav", tone(SPEECH, 3 * 44100, 0.2, 44100), 44100)
    return folder


@pytest.fixture
def start(start_daemon, slow_disk, files):
    """start(manual): a daemon whose `holding()` keeps slow.wav from loading."""
    def start(manual):
        daemon = start_daemon(manual_clock=manual, env=slow_disk.env)
        daemon.manual, daemon.holding = manual, lambda: slow_disk.holding(files / "slow.wav")
        return daemon
    return start


def batch(*calls):
    """It waits for the sound that is held back."""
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


def let_pass(client, frames, manual=False):
    end = client.call("clock.get")["frame"] + frames
    if manual:
        client.advance(frames)
    wait_until(lambda: client.call("clock.get")["frame"] >= end)


def start_hum(daemon, files):
    client = daemon.connect(name="game")
    send(client, files, [["sound.load", {"sound": "hum", "path": "hum.wav"}],
                         ["group.set", {"group": "one", "first": 0, "last": 0}],
                         ["voice.play", {"sound": "hum", "voice": 1, "loop": True}]])
    return client


def perform(daemon, files, calls):
    """Gives the status afterwards. A hum is playing before the calls."""
    client = start_hum(daemon, files)
    with daemon.holding():
        notify(client, files, calls)
        if not daemon.manual:
            let_pass(client, RATE // 20)
    client.call("sync")
    let_pass(client, RATE // 4, daemon.manual)
    return client.call("status"), client.take_events("error")


def levels_before(render, frame):
    return [level(render["FL"][:frame][-RATE // 10:], hertz) for hertz in (HUM, SONG, SPEECH)]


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
    "a stop of all": ([LOAD, ["voice.play", {"sound": "slow", "loop": True}],
                       ["voice.stop", {"all": True}], MUSIC], [0, 0.2, 0]),
    "a set of all": ([LOAD, ["voice.play", {"sound": "slow", "loop": True}],
                      ["voice.set", {"all": True, "gain": 0.5}]], [CENTRE / 2, 0, CENTRE / 2]),
    "a bus blocked since": ([LOAD, ["voice.play", {"sound": "slow", "loop": True}],
                             ["bus.set", {"blocked": True}]], [CENTRE, 0, CENTRE]),
    "a bus unblocked since": ([LOAD, ["bus.set", {"blocked": True}], SLOW_MUSIC,
                               ["bus.set", {"blocked": False}]], [CENTRE, 0, 0]),
    "a later track": ([SLOW_MUSIC, ["music.play", {"path": "song.wav"}]], [CENTRE, 0.2, 0]),
    "a later crossfade": ([SLOW_MUSIC, ["music.crossfade", {"path": "song.wav", "fade_ms": 80}]],
                          [CENTRE, 0.2, 0]),
    "a set and a seek": ([SLOW_MUSIC, ["music.set", {"gain": 0.5}],
                          ["music.seek", {"position_ms": 500}]], [CENTRE, 0, 0.1]),
    "a reset": ([*batch(["bus.set", {"gain": 0.5}]), ["reset", {}], MUSIC], [0, 0.1, 0]),
}


@pytest.mark.parametrize("manual", [True, False], ids=["in order", "real time"])
@pytest.mark.parametrize("race", RACES)
def test_the_last_call_wins(start, files, race, manual):
    calls, expected = RACES[race]
    daemon = start(manual)
    status, errors = perform(daemon, files, calls)
    assert not errors
    assert levels_before(daemon.finish(), status["frame"]) == pytest.approx(expected, abs=0.005)


AWAY = ["music.play", {"path": "song.wav", "channel": 1, "offset_ms": 30_000}]
RESUME = ["music.play", {"path": "song.wav", "channel": 1, "resume": True}]


@pytest.mark.parametrize("manual", [True, False], ids=["in order", "real time"])
@pytest.mark.parametrize("calls", [
    [*batch(MUSIC), ["music.seek", {"position_ms": 30_000}]],
    [*batch(AWAY), ["music.stop", {}], RESUME],
    [*batch(AWAY), ["music.play", {"path": "hum.wav"}], RESUME],
], ids=["seek", "stop and resume", "replace and resume"])
def test_music_that_was_still_opening_has_its_place(start, files, calls, manual):
    status, errors = perform(start(manual), files, calls)
    assert not errors
    assert status["music"][1]["path"] == str(files / "song.wav")
    assert 30_000 <= status["music"][1]["position_ms"] <= 30_000 + status["frame"] * 1000 / RATE


def test_a_set_that_waited_for_a_batch_that_fails_still_counts(start, files):
    daemon = start(False)
    absent = ["music.play", {"path": "absent.wav"}]
    status, errors = perform(daemon, files, [*batch(["bus.set", {"gain": 0}], absent),
                                             ["bus.set", {"gain": 0.5}]])
    assert [error["method"] for error in errors] == ["batch"]
    left = daemon.finish()["FL"][:status["frame"]][-RATE // 10:]
    assert level(left, HUM) == pytest.approx(CENTRE / 2, abs=0.005)


@pytest.mark.parametrize("ending", ["reset", "disconnect", "quit"])
def test_sets_that_wait_for_a_batch_can_be_abandoned(start, files, ending):
    daemon = start(False)
    client, operator = daemon.connect(name="game"), daemon.operator()
    held = [["bus.set", {"gain": 0.5}]] * 500
    last = [["reset", {}]] if ending == "reset" else []
    with daemon.holding():
        notify(client, files, [*batch(["bus.set", {"gain": 0}]), *held, *last])
        client.call("status")
        if ending == "reset":
            assert client.wait_event("voice.ended")["reason"] == "stopped"
        elif ending == "disconnect":
            client.close()
            wait_until(lambda: len(operator.call("status")["clients"]) == 1)
        else:
            daemon.process.terminate()
    if ending == "disconnect":
        wait_until(lambda: operator.call("status")["stats"]["sound_bytes"] == 0)
    assert not daemon.finish().sounding()


def test_a_batch_holds_up_no_set_of_something_else(start, files):
    daemon = start(False)
    monitor = daemon.operator()
    monitor.call("subscribe", topics=["commands"])
    perform(daemon, files, [*batch(["voice.set", {"voice": 1, "gain": 0}]),
                            ["voice.set", {"voice": 1, "pan": 1}],
                            ["voice.set", {"voice": 3, "gain": 1}],
                            ["bus.set", {"gain": 1}]])
    monitor.call("sync")
    assert [command["method"] for command in monitor.take_events("command")][-4:] == [
        "voice.set", "voice.set", "bus.set", "batch"]


SLOW_VOICE = [LOAD, ["voice.play", {"sound": "slow", "voice": 2, "loop": True}]]


@pytest.mark.parametrize("calls, expected", [
    ([*SLOW_VOICE, MUSIC], [CENTRE, 0.2, 0]),
    ([*SLOW_VOICE, ["voice.set", {"all": True, "gain": 0.5}]], [CENTRE / 2, 0, 0]),
    ([*SLOW_VOICE, ["voice.stop", {"all": True}]], [0, 0, 0]),
    ([*SLOW_VOICE, ["voice.play", {"sound": "hum", "voice": 2, "gain": 0}]], [CENTRE, 0, 0]),
    ([SLOW_MUSIC, ["music.play", {"path": "song.wav"}]], [CENTRE, 0.2, 0]),
    ([SLOW_MUSIC, MUSIC, ["music.set", {"gain": 0.5}]], [CENTRE, 0.1, 0]),
    ([MUSIC, ["music.play", {"path": "slow.wav"}]], [CENTRE, 0.2, 0]),
    ([MUSIC, ["music.play", {"path": "slow.wav"}], ["music.stop", {}]], [CENTRE, 0, 0]),
], ids=["other", "set all", "stop all", "same id", "later track", "other channel", "old track",
        "music stop"])
def test_a_start_that_is_loading_holds_up_nothing_else(start, files, calls, expected):
    daemon = start(False)
    client = start_hum(daemon, files)
    with daemon.holding():
        notify(client, files, calls)
        if expected[1]:
            wait_until(lambda: any(music["state"] == "playing"
                                   for music in client.call("status")["music"]))
        let_pass(client, RATE // 4)
        frame = client.call("status")["frame"]
    assert levels_before(daemon.finish(), frame) == pytest.approx(expected, abs=0.005)


def test_status_tells_that_a_start_is_loading(start, files):
    daemon = start(False)
    client = start_hum(daemon, files)
    send(client, files, [["music.play", {"path": "hum.wav", "loop": False}]])
    client.wait_event("music.ended")
    with daemon.holding():
        notify(client, files, [*SLOW_VOICE, SLOW_MUSIC])
        for _ in "pending", "sent ahead":
            assert client.call("voice.status", voice=2)["state"] == "waiting"
            assert client.call("music.status")["state"] == "stopped"
            client.call("bus.set", blocked=False)
    client.call("sync")
    assert client.call("voice.status", voice=2)["state"] == "playing"
    assert client.call("music.status")["state"] == "playing"


@pytest.mark.parametrize("manual", [True, False], ids=["in order", "real time"])
@pytest.mark.parametrize("calls, event, full", [
    ([*SLOW_VOICE, ["voice.stop", {"voice": 2, "fade_ms": 2000}]], "voice.ended", CENTRE),
    ([SLOW_MUSIC, ["music.stop", {"fade_ms": 2000}]], "music.ended", 0.2),
], ids=["voice", "music"])
def test_a_stop_with_a_fade_fades_a_start_that_is_loading(start, files, calls, event, full, manual):
    daemon = start(manual)
    perform(daemon, files, calls)
    client = daemon.connect(join="game")
    if manual:
        client.advance(2 * RATE)
    ended = client.wait_event(event)
    left = daemon.finish()["FL"][:ended["frame"]]
    assert ended["reason"] == "stopped"
    for before in 0.2, 0.5:
        heard = left[-round((before + 0.01) * RATE):][:RATE // 50]
        assert level(heard, SPEECH) == pytest.approx(full * before / 2, abs=0.002)


@pytest.mark.parametrize("calls", [[*SLOW_VOICE, ["voice.set", {"all": True, "gain": 1}]],
                                   [SLOW_MUSIC, ["music.stop", {"fade_ms": 9000}]]],
                         ids=["voice", "music"])
def test_a_start_that_is_loading_stays_silent_once_its_client_has_left(start, files, calls):
    daemon = start(False)
    operator, client = daemon.operator(), daemon.connect(name="game")
    with daemon.holding():
        notify(client, files, calls)
        let_pass(client, RATE // 20)
        client.close()
        wait_until(lambda: len(operator.call("status")["clients"]) == 1)
    let_pass(operator, RATE // 4)
    assert not daemon.finish().sounding()


ABSENT = ["music.play", {"path": "absent.wav"}]
REPLAYED = {**{name: calls for name, (calls, _) in RACES.items()},
            "a fade": [*SLOW_VOICE, ["voice.stop", {"all": True, "fade_ms": 200}]],
            "a resume": [*batch(AWAY), ["music.stop", {}], RESUME],
            "a batch that fails": [*batch(["bus.set", {"gain": 0}], ABSENT),
                                   ["voice.stop", {"voice": 2}]],
            "a load that fails": [["sound.load", {"sound": "slow", "path": "slow.wav",
                                                  "loop_end": 10**9}],
                                  ["voice.play", {"sound": "slow", "slot": 0}],
                                  ["voice.set", {"all": True, "gain": 1}], MUSIC]}


@pytest.mark.parametrize("race", REPLAYED)
def test_a_race_replays_to_the_same_bytes(start, files, tmp_path, race):
    daemon, trace = start(False), tmp_path / "trace"
    operator = daemon.operator()
    operator.call("trace.start", path=trace)
    perform(daemon, files, REPLAYED[race])
    operator.call("trace.stop")
    underruns = operator.call("status")["stats"]["underruns"]
    summary = json.loads(run_ctl("trace", "replay", trace, "--output", tmp_path / "again.wav",
                                 "--json").stdout)
    with trace.open("rb") as file:
        first, = (record["start"] for record in msgpack.Unpacker(file) if "start" in record)
    again = read_wav(tmp_path / "again.wav").samples[:-64]
    assert underruns or summary["exact"], summary
    assert again.any()
    assert underruns or np.array_equal(daemon.finish().samples[first:][:len(again)], again)


@pytest.mark.parametrize("caller, calls, channel", [
    ("other", [MUSIC], 0),
    ("game", [MUSIC, ["bus.set", {"blocked": True}], ["music.play", {"path": "song.wav",
                                                                     "channel": 0}],
              ["bus.set", {"blocked": False}]], 0),
    ("game", [MUSIC, ["music.play", {"path": "absent.wav", "channel": 0}]], 0),
    ("game", [MUSIC, ["music.crossfade", {"path": "absent.wav"}]], 0),
], ids=["another client's play", "a blocked bus", "a missing file", "a missing crossfade"])
@pytest.mark.parametrize("pause", [False, True], ids=["at once", "after a pause"])
def test_on_a_manual_clock_a_pause_changes_no_channel(start_daemon, files, caller, calls, channel,
                                                      pause):
    daemon = start_daemon()
    # Messages that are read together are taken in the order that their connections came in.
    clients = {name: daemon.connect(name=name) for name in ("other", "game")}
    daemon.process.send_signal(signal.SIGSTOP)
    notify(clients[caller], files, calls)
    if pause:
        daemon.process.send_signal(signal.SIGCONT)
        clients[caller].call("sync")
    crossfade = clients["game"].request("music.crossfade", path=files / "hum.wav")
    daemon.process.send_signal(signal.SIGCONT)
    assert clients["game"].result(crossfade)["channel"] == channel
