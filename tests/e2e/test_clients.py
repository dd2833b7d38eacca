"""Clients and the operator, batches, pending starts, sync and subscriptions."""

import numpy as np
import pytest
from harness import RATE, onset, peak, refused, tone, wait_until, wav_bytes, write_wav

STEADY = wav_bytes(np.full(4800, 0.25))
LONG = wav_bytes(tone(440, 5 * RATE))


def reasons(client):
    return {ended["voice"]: ended["reason"] for ended in client.take_events("voice.ended")}


def client_names(client):
    return [one["name"] for one in client.call("status")["clients"]]


@pytest.fixture
def running(start_daemon):
    """A client of a daemon whose clock runs by itself."""
    return start_daemon(output="none", manual_clock=False).connect(name="game")


def test_names_and_ids_are_each_clients_own(daemon, client):
    other = daemon.connect(name="other")
    client.call("sound.load", sound="a", data=STEADY)
    with refused("not_found", "a"):
        other.call("voice.play", sound="a")
    other.call("sound.load", sound="a", data=STEADY)
    client.call("voice.play", sound="a", voice=1, loop=True)
    other.call("voice.play", sound="a", voice=1, loop=True)
    other.call("voice.stop", all=True)
    other.advance(480)
    assert reasons(other) == {1: "stopped"}
    assert client.call("voice.status", voice=1)["state"] == "playing"


def test_the_operator_reaches_everyones_sounds(daemon, client):
    client.call("sound.load", sound="a", data=STEADY)
    client.call("voice.play", sound="a", voice=1, loop=True)
    client.call("music.play", data=STEADY)
    operator = daemon.operator()
    operator.call("voice.stop", all=True)
    operator.call("music.stop")
    client.advance(480)
    assert reasons(client) == {1: "stopped"}
    assert client.wait_event("music.ended")["reason"] == "stopped"


def test_only_the_operator_may_call_its_methods(client):
    methods = client.call("describe")["methods"]
    guarded = {name for name, method in methods.items() if method["operator"]}
    assert guarded == {"trace.start", "trace.stop", "quit", "volume.set", "output.set",
                       "settings.reset", "output.route", "output.test", "record.start",
                       "record.stop"}
    for method in guarded:
        with refused("denied", method):
            client.call(method)


def test_a_joined_connection_shares_the_client_and_ends_with_it(daemon, client):
    newest = daemon.connect(name="game")
    by_name, by_id = daemon.connect(join="game"), daemon.connect(join=client.hello["client"])
    assert by_name.hello["client"] == newest.hello["client"]
    client.call("sound.load", sound="a", data=STEADY)
    assert by_id.call("sound.list") == {"sounds": ["a"]}
    by_name.close()
    client.close()
    by_id.wait_closed()
    assert client_names(newest) == ["operator", "game"]


def test_hello_must_be_first_and_name_someone(daemon, client):
    with refused("bad_argument", "first"):
        client.call("hello", name="again")
    late = daemon.connect()
    with refused("not_found", "nobody"):
        late.call("hello", join="nobody")
    with refused("bad_argument", "join"):
        late.call("hello", name="operator")
    assert late.call("hello", join="operator")["client"] == 1


def test_all_that_a_client_held_is_freed(daemon, client):
    client.call("sound.load", sound="a", data=LONG)
    client.call("voice.play", sound="a")
    client.call("stream.open", sound="s", format="s16", rate=RATE, channels=2)
    client.call("music.play", data=LONG)
    client.call("reverb.set", preset="spu.hall")
    client.notify("sound.load", sound="b", data=LONG)
    client.notify("voice.play", sound="b")
    client.close()
    operator = daemon.operator()
    wait_until(lambda: client_names(operator) == ["operator"])
    operator.advance(RATE // 10)
    status = operator.call("status")
    assert not status["voices"] and status["reverb"][0]["preset"] == "off"
    wait_until(lambda: operator.call("status")["stats"]["sound_bytes"] == 0)


def test_quit_completes_the_file(daemon):
    operator = daemon.operator()
    operator.notify("clock.advance", frames=1234)
    assert operator.call("quit") == {}
    daemon.wait()
    assert len(daemon.finish()) == 1234 and not daemon.socket.exists()


def test_a_running_clock_cannot_be_advanced(running):
    with refused("unsupported", "--manual-clock"):
        running.advance(1)


def test_a_failed_load_keeps_the_old_sound(client):
    client.call("sound.load", sound="a", data=STEADY)
    for name in ("a", "a", "b"):
        client.notify("sound.load", sound=name, data=b"nonsense")
    client.call("sync")
    assert len(client.take_events("error")) == 3
    assert client.call("sound.list") == {"sounds": ["a"]}
    assert client.call("sound.info", sound="a")["frames"] == 4800


def test_a_playing_voice_keeps_a_sound_that_is_replaced_or_unloaded(daemon, client):
    client.call("sound.load", sound="a", data=STEADY)
    client.call("voice.play", sound="a", pan=-1)
    client.call("sound.load", sound="a", data=wav_bytes(np.full(4800, 0.5)))
    client.call("voice.play", sound="a", pan=1)
    client.call("sound.unload", sound="a")
    client.advance(4800)
    assert np.allclose(daemon.finish().samples, [0.25, 0.5])


def test_a_batch_lands_on_one_frame(daemon, client):
    client.notify("sound.load", sound="a", data=STEADY)
    answer = client.call("batch", at=777, calls=[
        ["voice.play", {"sound": "a", "voice": 5}],
        ["voice.set", {"voice": 5, "pan": -1}],
        ["music.play", {"data": wav_bytes(np.full((4800, 2), [0, 0.5])), "channel": 1}]])
    assert answer == {"results": [{"voice": 5}, {}, {"channel": 1, "track": 2 ** 31}]}
    client.advance(2000)
    render = daemon.finish()
    assert not render[:777].sounding(0)
    assert np.allclose(render.samples[777:], [0.25, 0.5])


@pytest.mark.parametrize("bad, code, word", [
    (["voice.play", {"sound": "missing"}], "not_found", "missing"),
    (["voice.set", {"voice": 1, "gain": 99}], "bad_argument", "gain"),
    (["voice.stop", {"voice": 1, "at": 5}], "bad_argument", "at"),
    (["sound.unload", {"sound": "a"}], "bad_argument", "sound.unload"),
    (["batch", {"calls": []}], "bad_argument", "batch"),
    (["nonsense", {}], "unknown_method", "nonsense"),
    (["music.play", {"path": "/no/such.ogg"}], "not_found", "such.ogg"),
    ("voice.stop", "bad_argument", "[method, map]"),
])
def test_one_bad_call_fails_a_whole_batch(daemon, client, bad, code, word):
    client.call("sound.load", sound="a", data=STEADY)
    with refused(code, "batch", word):
        client.call("batch", calls=[
            ["voice.play", {"sound": "a"}], ["music.play", {"data": STEADY, "channel": 1}],
            ["reverb.set", {"preset": "spu.hall"}], bad])
    client.advance(1000)
    assert client.call("status")["reverb"][0]["preset"] == "off"
    assert client.call("music.status")["channel"] == 0
    assert not client.events
    assert peak(daemon.finish().samples) == 0


def test_a_batch_takes_256_calls(client):
    call = ["voice.stop", {"all": True}]
    assert len(client.call("batch", calls=[call] * 256)["results"]) == 256
    with refused("bad_argument", "256"):
        client.call("batch", calls=[call] * 257)


def send_together(client, *calls):
    """In one write, so that the daemon reads them all before any worker is done."""
    client.send_all([2, method, [params]] for method, params in calls)


def test_sets_and_stops_reach_a_pending_start(running, tmp_path):
    wait_until(lambda: running.call("clock.get")["frame"] > 1)  # so that `at` is past
    path = write_wav(tmp_path / "long.wav", tone(440, 5 * RATE))
    send_together(running,
                  ("sound.load", {"sound": "a", "path": path}),
                  ("voice.play", {"sound": "a", "voice": 1, "at": 1, "loop": True}),
                  ("voice.play", {"sound": "a", "voice": 2}),
                  ("voice.set", {"voice": 1, "gain": 0.25}),
                  ("voice.stop", {"voice": 2}))
    running.call("sync")
    assert running.wait_event("voice.ended", voice=2)["reason"] == "stopped"
    status = running.call("status")
    assert [(voice["voice"], voice["gain"]) for voice in status["voices"]] == [(1, 0.25)]
    assert status["stats"]["late"] == 1


@pytest.mark.parametrize("manual", [True, False])
def test_a_pending_start_whose_load_fails_ends_as_failed(start_daemon, manual):
    client = start_daemon(output="none", manual_clock=manual).connect()
    send_together(client, ("sound.load", {"sound": "a", "path": "/no/such.wav"}),
                  ("voice.play", {"sound": "a", "voice": 1}))
    assert client.wait_event("voice.ended", voice=1)["reason"] == "failed"
    assert "such.wav" in client.wait_event("error", method="voice.play")["message"]


def test_the_manual_clock_waits_for_loads(daemon, client):
    send_together(client, ("sound.load", {"sound": "a", "data": wav_bytes(np.full(9 * RATE, 0.5))}),
                  ("voice.play", {"sound": "a", "at": 100}))
    client.advance(200)
    assert onset(daemon.finish()["FL"]) == 100


def test_drain_waits_for_what_does_not_loop(client):
    client.call("sound.load", sound="a", data=STEADY)
    client.call("voice.play", sound="a", loop=True)
    client.call("voice.play", sound="a", voice=1, at=1000)
    drained = client.request("sync", drain=True)
    client.advance(5799)
    assert not client.is_answered(drained)
    client.advance(65)
    assert client.result(drained) == {} and reasons(client) == {1: "finished"}


def test_reset_stops_and_unschedules_but_keeps_sounds(daemon, client):
    client.call("sound.load", sound="a", data=STEADY)
    client.call("voice.play", sound="a", voice=1, loop=True)
    client.call("voice.play", sound="a", voice=2, at=3000)
    client.call("music.play", data=STEADY)
    client.advance(1000)
    client.call("reset")
    client.advance(4000)
    assert reasons(client) == {1: "stopped", 2: "stopped"}
    assert client.call("sound.list") == {"sounds": ["a"]}
    assert peak(daemon.finish().samples[1500:]) == 0


def test_others_events_come_only_by_subscription(daemon, client):
    watcher, bystander = daemon.connect(), daemon.connect()
    watcher.call("subscribe", topics=["voices", "commands"])
    bystander.call("sync")
    client.call("sound.load", sound="a", data=STEADY)
    client.call("status")
    client.call("voice.play", sound="a", voice=1, at=100)
    client.advance(5000)
    client.close()
    watcher.wait_event("command", method="disconnect", frame=5000)
    bystander.call("sync")
    assert not bystander.events
    assert watcher.wait_event("voice.ended")["client"] == client.hello["client"]
    assert [(one["frame"], one["client_name"], one["method"], one["params"])
            for one in watcher.take_events("command")] == [
        (0, "game", "sound.load", {"sound": "a", "data": len(STEADY)}),
        (100, "game", "voice.play", {"sound": "a", "voice": 1, "at": 100})]


def test_meters_come_30_times_a_second_and_not_in_silence(client):
    client.call("subscribe", topics=["meters"])
    client.advance(RATE)
    assert not client.take_events("meters")
    client.call("sound.load", sound="a", data=wav_bytes(tone(3000, 4800)))
    client.call("voice.play", sound="a", loop=True, pan=1, slot=3)
    client.advance(RATE + 128)
    meters = client.take_events("meters")
    assert len(meters) == 30
    assert meters[5]["peak"] == pytest.approx({"FL": 0, "FR": 0.5}, abs=1e-3)
    assert meters[5]["rms"]["FR"] == pytest.approx(0.5 / 2**0.5, abs=1e-3)
    assert np.nonzero(meters[5]["voices"])[0].tolist() == [3]


def test_the_log_is_a_topic(daemon, client):
    client.call("subscribe", topics=["log"])
    daemon.connect().socket.sendall(b"junk")
    assert "MessagePack" in client.wait_event("log", level="warning")["message"]
