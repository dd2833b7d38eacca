"""Traces: what they hold, and that they replay to the same bytes."""

import json
import os
import time
from pathlib import Path

import msgpack
import numpy as np
import pytest
from harness import (RATE, level, onset, read_wav, refused, run_ctl, tone, wait_until, wav_bytes,
                     write_wav)

STORED = Path(__file__).parent / "snapshots/format-1.trace"
HUM = wav_bytes(tone(1000, 4800))


def dump(path, *options):
    return [json.loads(line) for line in run_ctl("trace", "dump", path, *options).stdout.split("\n")
            if line]


def replay(path, tmp_path):
    output = tmp_path / "replay.wav"
    summary = json.loads(run_ctl("trace", "replay", path, "--output", output, "--json").stdout)
    return summary, read_wav(output)


class Scene:
    """A game that sets much up before the trace starts, and does a bit of everything in it."""

    def __init__(self, daemon, folder):
        self.daemon, self.trace = daemon, folder / "run.trace"
        self.game, self.operator = daemon.connect(name="game"), daemon.operator()
        (folder / "bank").mkdir()
        self.effect = write_wav(folder / "bank/zap.wav", tone(700, 22050, 0.3, 22050), 22050)
        self.song = write_wav(folder / "song.wav", np.outer(tone(220, 3 * 44100, 0.2, 44100),
                                                            [1, 0.5]), 44100)
        self.game.call("sound.load", sound="hum", data=HUM)
        self.game.call("bank.load", bank="fx", path=folder / "bank")
        self.game.call("group.set", group="few", first=4, last=5)
        self.game.call("listener.set", position=[1 / 3, 0, 0], forward=[1, 0, 1], rolloff=0.7)
        self.game.call("bus.set", bus="sfx", gain=0.6)
        self.game.call("bus.duck", bus="music", under="speech", gain=0.3)
        self.game.call("reverb.set", preset="eax.room", gain=0.4)
        self.game.call("voice.play", sound="hum", gain=0)  # moves the daemon's ids on
        self.game.call("music.play", path=self.song, channel=1, offset_ms=700, gain=0)
        self.operator.call("volume.set", bus="music", gain=0.8)
        self.operator.call("output.set", trim_db={"FL": -2})
        self.operator.call("volume.set", client="game", bus="sfx", gain=0.9)

    def perform(self, pause):
        game = self.game
        pause(0.15)
        game.call("music.stop")
        wait_until(lambda: pause(0.05) or game.call("music.status")["state"] == "stopped")
        pause(0.1)
        self.operator.call("trace.start", path=self.trace)
        pause(0.02)
        hum = game.call("voice.play", sound="hum", loop=True, position=[-3, 0, 1], reverb=0.5)
        game.notify("music.play", path=self.song, resume=True, bpm=600)
        self.operator.call("volume.set", client="game", step_db=-1)
        for _ in range(3):
            game.notify("voice.play", sound="fx/zap", group="few", pitch=1.3)
        pause(0.1)
        game.notify("voice.set", **hum, position=[3, 0, -2], ramp_ms=150)
        game.notify("music.set", channel=1, gain=0.5, ramp_ms=30)
        game.notify("music.play", path="/no/such.ogg", channel=0)
        guest = self.daemon.connect(name="guest")
        guest.call("stream.open", sound="talk", format="f32", rate=32000, channels=1)
        guest.call("stream.write", sound="talk", data=tone(500, 32000, 0.1).astype("<f4").tobytes())
        guest.call("voice.play", sound="talk", pan=0.5)
        pause(0.1)
        guest.close()
        game.call("batch", at=game.call("clock.get")["frame"] + 3001, calls=[
            ["voice.play", {"sound": "hum", "bus": "speech", "gain": 0.1}], ["voice.stop", hum]])
        self.operator.call("volume.set", bus="master", gain=0.7)
        self.operator.call("output.set", upmix=True)
        game.call("music.seek", position_ms=100)
        pause(0.1)
        game.call("music.crossfade", path=self.song, fade_ms=50, on="beat")
        pause(0.25)
        return self.operator.call("trace.stop")

    def span(self):
        with self.trace.open("rb") as file:
            maps = list(msgpack.Unpacker(file))
        return [one[key] for key in ("start", "end") for one in maps if key in one]


@pytest.mark.parametrize("manual", [True, False])
def test_a_trace_from_idle_replays_to_the_same_bytes(start_daemon, tmp_path, manual):
    scene = Scene(start_daemon(layout="quad", manual_clock=manual), tmp_path)
    stopped = scene.perform(
        (lambda seconds: scene.game.advance(int(seconds * RATE) + 7) and None) if manual
        else time.sleep)
    assert stopped["path"] == str(scene.trace) and stopped["commands"] > 15
    underruns = scene.operator.call("status")["stats"]["underruns"]
    start, end = scene.span()
    heard = scene.daemon.finish()[start:end]
    summary, again = replay(scene.trace, tmp_path)
    assert heard.sounding() == {"FL", "FR", "RL", "RR"} and len(again) == end - start
    assert summary["exact"] == (underruns == 0), summary
    # The limiter's look-ahead reaches past the end, where the replay knows nothing.
    assert underruns or np.array_equal(again.samples[:-64], heard.samples[:-64])


def test_a_live_run_on_pipewire_replays_to_the_same_bytes(start_pipewire, start_daemon, tmp_path):
    pipewire = start_pipewire("quad")
    # A long period, so that a busy machine makes the recorder miss none.
    scene = Scene(start_daemon(pipewire=pipewire, quantum=2048), tmp_path)
    with pipewire.record("quad") as recording:
        wait_until(lambda: scene.game.call("status")["output"]["state"] == "running")
        scene.perform(time.sleep)
        recording.wait_frames(RATE // 4)
    summary, again = replay(scene.trace, tmp_path)
    assert summary["exact"] and summary["layout"] == "quad", summary
    again = again.samples[onset(again["FL"], 0):-64]
    heard = recording.render.samples[onset(recording.render["FL"], 0):]
    assert len(again) > RATE // 2 and np.array_equal(heard[:len(again)], again)


def record_simple(daemon, path, sound):
    game, operator = daemon.connect(name="game"), daemon.operator()
    game.call("sound.load", sound="hum", path=sound)
    game.advance(1000)
    operator.call("trace.start", path=path)
    game.call("voice.play", sound="hum", voice=1, loop=True, pan=-1, at=1500)
    game.advance(4000)
    game.call("status")
    with refused("bad_argument"):
        game.call("voice.set", voice=1, gain=-1)
    game.call("voice.set", voice=1, gain=0.5)
    game.advance(4800)
    return game, operator


def test_a_dump_has_each_command_with_the_frame_it_took_effect_on(daemon, tmp_path):
    path, sound = tmp_path / "a.trace", write_wav(tmp_path / "hum.wav", tone(1000, 4800))
    game, operator = record_simple(daemon, path, sound)
    assert operator.call("status")["files"]["trace"] == str(path)
    game.close()
    wait_until(lambda: len(operator.call("status")["clients"]) == 1)
    operator.call("trace.stop")
    play = {"sound": "hum", "voice": 1, "loop": True, "pan": -1, "at": 1500}
    assert dump(path) == [
        {"frame": 1500, "client": 2, "method": "voice.play", "params": play},
        {"frame": 5000, "client": 2, "method": "voice.set", "params": {"voice": 1, "gain": 0.5}},
        {"frame": 9800, "client": 2, "method": "disconnect", "params": {}}]
    assert dump(path, "--relative")[0] == {
        "frame": 500, "client": 2, "method": "voice.play", "params": {**play, "at": 500}}
    assert {"frame": 1000, "client": 2, "method": "sound.load",
            "params": {"sound": "hum", "path": str(sound)}} in dump(path, "--state")


def test_replay_says_that_a_file_has_changed_or_gone(daemon, tmp_path):
    path, sound = tmp_path / "a.trace", write_wav(tmp_path / "hum.wav", tone(1000, 4800))
    record_simple(daemon, path, sound)[1].call("trace.stop", path=path)
    write_wav(sound, tone(2000, 4800))
    assert replay(path, tmp_path)[0]["reasons"] == [f"{sound} has changed"]
    sound.unlink()
    result = run_ctl("trace", "replay", path, "--output", tmp_path / "b.wav")
    assert f"{sound} cannot be read" in result.stderr and "not exactly" in result.stdout


def test_sounds_under_way_are_replayed_from_where_they_were(daemon, client, tmp_path):
    client.call("sound.load", sound="hum", data=HUM)
    voice = client.call("voice.play", sound="hum", loop=True, pan=-1, gain=0.5)
    client.call("music.play", data=wav_bytes(np.outer(tone(300, 4800), [0, 1])))
    client.advance(1000)
    operator = daemon.operator()
    operator.call("trace.start", path=tmp_path / "a.trace")
    client.advance(4800)
    client.call("voice.stop", voice)
    client.advance(4800)
    daemon.stop()
    summary, again = replay(tmp_path / "a.trace", tmp_path)
    assert summary["reasons"] == ["the daemon was not idle when the trace started"]
    assert level(again["FL"][:4800], 1000) == pytest.approx(0.25, abs=0.01)
    assert level(again["FR"], 300) == pytest.approx(0.5, abs=0.01)
    assert again[5400:].sounding() == {"FR"}


def counting(frames, side):
    """A sound whose every sample tells its place, on one side."""
    return wav_bytes(np.outer(np.arange(frames) / frames / 4 + 0.1, side))


UNDER_WAY = {
    "loop_count": [["voice.play", {"sound": "count", "loop_count": 5}]],
    "the last pass": [["voice.play", {"sound": "count", "loop_count": 2}]],
    "past the loop": [["voice.play", {"sound": "count", "loop_count": 1}]],
    "a replaced sound": [["voice.play", {"sound": "count", "loop": True}],
                         ["sound.load", {"sound": "count", "data": HUM}]],
    "an unloaded sound": [["voice.play", {"sound": "count", "loop": True}],
                          ["sound.unload", {"sound": "count"}]],
    "loop points": [["music.play", {"data": counting(9000, [1, 0]), "loop_start": 1000,
                                    "loop_end": 4000}]],
    "stem gains": [["music.play", {"stems": ["left.wav", "right.wav"], "gain": 0.8}],
                   ["music.set", {"stem": 1, "gain": 0.25}]],
    "voice parameters": [["voice.play", {"sound": "count", "loop": True, "position": [3, 0, 1],
                                         "min_distance": 2, "cone_inner": 10, "cone_gain": 0.5}]],
}


@pytest.mark.parametrize("kind", UNDER_WAY)
def test_a_trace_that_starts_in_mid_play_goes_on_as_the_sound_did(daemon, client, tmp_path, kind):
    (tmp_path / "left.wav").write_bytes(counting(7000, [1, 0]))
    (tmp_path / "right.wav").write_bytes(counting(7000, [0, 1]))
    client.call("sound.load", sound="count", data=counting(6000, [1, 1]), loop_start=500,
                loop_end=2500)
    for method, params in UNDER_WAY[kind]:
        stems = {"stems": [tmp_path / name for name in params.get("stems", [])] or None}
        client.call(method, {**params, **stems} if "stems" in params else params)
    client.advance(3200)
    daemon.operator().call("trace.start", path=tmp_path / "a.trace")
    client.advance(16000)
    heard = daemon.finish().samples[3200:]
    again = replay(tmp_path / "a.trace", tmp_path)[1].samples
    # The replay fades in over its first 128 frames.
    assert heard[256:].any() and np.array_equal(again[256:-64], heard[256:-64])


def test_a_trace_cut_short_by_a_crash_still_opens(daemon, tmp_path):
    path, sound = tmp_path / "a.trace", write_wav(tmp_path / "hum.wav", tone(1000, 4800))
    record_simple(daemon, path, sound)
    wait_until(lambda: path.stat().st_size and len(dump(path)) == 2)  # a worker writes it
    daemon.kill()
    summary, again = replay(path, tmp_path)
    assert "cut short" in summary["reasons"][0] and onset(again["FL"]) == 501
    whole = path.read_bytes()
    header_size = len(msgpack.packb(next(msgpack.Unpacker(path.open("rb")))))
    counts = []
    for size in range(header_size, len(whole), 23):
        path.write_bytes(whole[:size])
        counts.append(len(dump(path)))
    assert counts == sorted(counts) and counts[0] == 0 and counts[-1] >= 1
    path.write_bytes(whole + bytes(4096))
    assert len(dump(path)) == 2


@pytest.mark.parametrize("content, words", [
    (b"", "not an ffsnd trace"), (HUM, "not an ffsnd trace"),
    (msgpack.packb({"ffsnd_trace": 2}), "format 2"),
    (msgpack.packb({"ffsnd_trace": 1}) + b"\xc1junk", "byte 14"),
], ids=["empty", "wav", "newer", "damaged"])
def test_what_is_no_trace_is_refused_by_name(tmp_path, content, words):
    (tmp_path / "x").write_bytes(content)
    error = run_ctl("trace", "dump", tmp_path / "x", status=1).stderr
    assert words in error and str(tmp_path / "x") in error


def test_a_trace_cannot_make_a_replay_write_files(tmp_path):
    victim = tmp_path / "victim"
    call = [{"frame": 0, "client": 1, "method": "trace.start"}, {"path": str(victim)}]
    with STORED.open("rb") as file:
        maps = list(msgpack.Unpacker(file))
    (tmp_path / "x").write_bytes(b"".join(map(msgpack.packb, maps[:-1] + call + maps[-1:])))
    assert len(replay(tmp_path / "x", tmp_path)[1]) > 0 and not victim.exists()


def test_one_trace_at_a_time_and_only_into_a_file(daemon, tmp_path):
    operator = daemon.operator()
    with refused("not_found", "no trace"):
        operator.call("trace.stop")
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", tmp_path):
        with refused("bad_argument", path, "regular file"):
            operator.call("trace.start", path=path)
    with refused("not_found", "nowhere"):
        operator.call("trace.start", path=tmp_path / "nowhere/a.trace")
    operator.call("trace.start", path=tmp_path / "a.trace")
    with refused("busy", "a.trace"):
        operator.call("trace.start", path=tmp_path / "b.trace")
    with refused("not_found", "a.trace"):
        operator.call("trace.stop", path=tmp_path / "b.trace")
    assert not (tmp_path / "b.trace").exists()


def test_a_trace_replaces_an_earlier_trace_and_no_other_file(daemon, tmp_path):
    operator, path = daemon.operator(), tmp_path / "a.trace"
    for content in HUM, b"x", b"# my notes\n" * 100:
        path.write_bytes(content)
        with refused("bad_argument", path, "not a trace"):
            operator.call("trace.start", path=path)
        assert path.read_bytes() == content
    path.write_bytes(b"")
    for method in "music.stop", "reset":
        operator.call("trace.start", path=path)
        operator.call(method)
        operator.call("trace.stop")
        assert [line["method"] for line in dump(path) if line["method"] != "hello"] == [method]


def test_a_disk_with_no_room_fails_the_trace_and_nothing_else(start_daemon, tmp_path):
    daemon = start_daemon(output="none", prefix=("prlimit", "--fsize=8192"))
    game, operator = daemon.connect(name="game"), daemon.operator()
    operator.call("trace.start", path=tmp_path / "a.trace")
    game.call("sound.load", sound="hum", data=HUM)
    game.call("voice.play", sound="hum", voice=1, loop=True)
    with refused("io", "a.trace"):
        operator.call("trace.stop")
    assert "trace ends early" in daemon.log()
    assert game.call("voice.status", voice=1)["state"] == "playing"
    assert [line["method"] for line in dump(tmp_path / "a.trace")] == []


@pytest.mark.parametrize("method, params", [("music.seek", {"position_ms": 50}),
                                            ("music.set", {"gain": 1})])
def test_a_call_of_release_1_0_that_passed_a_waiting_start_replays(tmp_path, method, params):
    song = write_wav(tmp_path / "song.wav", tone(400, RATE, 0.2))
    with STORED.open("rb") as file:
        header = next(msgpack.Unpacker(file))
    at = {"frame": 100, "client": 2}
    records = [header, {"start": 0, "idle": True}, {**at, "method": "hello"}, {"name": "game"},
               {**at, "method": "music.play", "number": 0, "pending": True},
               {"path": str(song), "channel": 0},
               {**at, "method": method, "number": 1}, {**params, "channel": 0},
               {"landed": 0, "frame": 1000}, {"end": 9600, "underruns": 0, "overtaken": 0}]
    (tmp_path / "old.trace").write_bytes(b"".join(map(msgpack.packb, records)))
    left = replay(tmp_path / "old.trace", tmp_path)[1]["FL"]
    assert not left[:1000].any()
    assert level(left[4800:], 400) == pytest.approx(0.2, abs=1e-3)


def test_a_stored_trace_of_format_1_opens_whole(tmp_path):
    assert [(line["frame"], line["method"]) for line in dump(STORED)] == [
        (1500, "voice.play"), (1000, "hello"), (1000, "music.play"), (5800, "volume.set"),
        (5800, "volume.changed"), (10600, "disconnect")]
    again = replay(STORED, tmp_path)[1]
    assert again.speakers == ["FL", "FR", "RL", "RR"] and len(again) == 14400
    assert onset(again["RL"]) == 501
    assert level(again["RL"][600:4800], 1000) == pytest.approx(0.25, abs=1e-3)
    assert level(again["RL"][5400:9600], 1000) == pytest.approx(0.125, abs=1e-3)
    assert level(again["FR"][5400:9600], 500) == pytest.approx(0.25, abs=1e-3)
    assert again[13000:].sounding() == {"RL"}
