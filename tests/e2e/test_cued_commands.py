"""Voices, stops and stem changes that wait for a beat, a bar or the end of the music."""

import numpy as np
import pytest
from harness import RATE, level, read_wav, refused, run_ctl, tone, wav_bytes, write_wav

BPM, BEAT = 288, 10000  # frames, which is no multiple of a block
SILENCE = wav_bytes(np.zeros(9 * BEAT))
CLICK = wav_bytes(np.full(100, 0.5))


def starts(render):
    return list(np.flatnonzero(np.diff(render["FL"] != 0, prepend=False))[::2])


@pytest.fixture
def game(client):
    client.call("sound.load", sound="click", data=CLICK)
    return client


@pytest.mark.parametrize("on, pitch, frame", [
    ("beat", 1, 2 * BEAT), ("bar", 1, 4 * BEAT), ("end", 1, 9 * BEAT), ("bar", 2, 2 * BEAT)])
def test_a_voice_starts_on_the_frame_of_its_cue(daemon, game, on, pitch, frame):
    game.call("music.play", data=SILENCE, bpm=BPM, pitch=pitch)
    game.advance(BEAT + 500)
    game.call("voice.play", sound="click", voice=1, on=on)
    assert game.call("voice.status", voice=1)["state"] == "waiting"
    game.advance(9 * BEAT)
    assert starts(daemon.finish()) == [frame]


def test_changes_give_the_same_bytes_as_at_and_replay(daemon, start_daemon, tmp_path):
    stems = [write_wav(tmp_path / f"{hz}.wav", tone(hz, 2 * RATE, 0.2)) for hz in (480, 960)]

    def render(daemon, bar, beat, end):
        client = daemon.connect(name="game")
        client.call("sound.load", sound="hum", data=wav_bytes(tone(2400, RATE, 0.2)))
        client.call("voice.play", sound="hum", voice=1, loop=True)
        client.call("music.play", stems=stems, bpm=BPM)
        client.call("music.set", stem=1, gain=0)
        client.advance(500)
        client.call("music.set", stem=1, gain=1, **bar)
        client.call("voice.stop", voice=1, **beat)
        client.call("music.stop", fade_ms=20, **end)
        client.advance(2 * RATE + 4800)
        return daemon.finish()["FL"]

    daemon.operator().call("trace.start", path=tmp_path / "trace")
    cued = render(daemon, {"on": "bar"}, {"on": "beat"}, {"on": "end"})
    timed = render(start_daemon(), {"at": 4 * BEAT}, {"at": BEAT}, {"at": 2 * RATE})
    assert np.array_equal(cued, timed)
    assert level(cued[30000:40000], 960) < 1e-4 < 0.1 < level(cued[40200:41200], 960)
    run_ctl("trace", "replay", tmp_path / "trace", "--output", tmp_path / "replay.wav")
    assert np.array_equal(read_wav(tmp_path / "replay.wav")["FL"][:len(cued)], cued)


def test_only_the_clients_own_beats_count(daemon, game):
    daemon.connect(name="other").call("music.play", data=SILENCE, bpm=BPM, channel=1)
    game.advance(500)
    game.call("voice.play", sound="click", on="bar")
    game.advance(500)
    game.call("music.play", data=SILENCE, channel=0)
    game.call("voice.play", sound="click", on="beat")
    game.advance(5 * BEAT)
    assert starts(daemon.finish()) == [500, 1000]


def test_a_stinger_without_beats_leaves_the_time_to_the_track_before(daemon, game):
    game.call("music.play", data=SILENCE, bpm=BPM)
    game.advance(500)
    game.call("music.play", data=wav_bytes(np.zeros(3000)), channel=1, loop=False)
    game.call("voice.play", sound="click", on="beat")
    game.call("voice.play", sound="click", on="end")
    game.advance(2 * BEAT)
    assert starts(daemon.finish()) == [3500, BEAT]


def test_it_waits_for_music_that_has_yet_to_start(daemon, game):
    game.call("batch", calls=[["music.play", {"data": SILENCE, "bpm": BPM, "offset_ms": 100}]],
              at=1000)
    game.call("voice.play", sound="click", on="beat")
    game.advance(2 * BEAT)
    assert starts(daemon.finish()) == [1000 + BEAT - 4800]


def test_it_follows_a_pause_and_a_seek(daemon, game):
    game.call("music.play", data=SILENCE, bpm=BPM)
    game.advance(640)
    game.call("voice.play", sound="click", on="bar")
    game.call("music.set", paused=True)
    game.advance(5 * BEAT)
    game.call("music.seek", position_ms=750)
    game.call("music.set", paused=False)
    game.advance(BEAT)
    bar = game.wait_event("music.beat", bar=1)["frame"]
    assert starts(daemon.finish()) == [bar] and bar == pytest.approx(54640, abs=64)


def test_what_waits_can_be_cancelled_and_outlives_its_track(daemon, game):
    game.call("music.play", data=SILENCE, bpm=BPM, track=1)
    game.advance(640)
    game.call("voice.play", sound="click", voice=1, on="beat")
    game.call("voice.stop", voice=1)
    game.call("voice.play", sound="click", voice=2, on="end")
    game.call("music.stop", on="bar")
    game.advance(2 * BEAT - 32)
    game.call("music.play", data=SILENCE, bpm=BPM, track=2)
    game.advance(5 * BEAT)
    assert [(event["voice"], event["reason"]) for event in game.take_events("voice.ended")] == [
        (1, "stopped"), (2, "finished")]
    assert game.call("music.status", track=2)["state"] == "playing"
    assert starts(daemon.finish()) == [game.wait_event("music.ended", track=1)["frame"]]


def test_bad_cues_and_too_many_are_refused(game):
    game.call("music.play", data=SILENCE)
    with refused("bad_argument", "on", "not both"):
        game.call("voice.play", sound="click", on="end", at=5)
    calls = [["voice.stop", {"voice": 1, "on": "end"}]] * 256
    for _ in range(8192 // 256):
        game.call("batch", calls=calls)
    with refused("limit"):
        game.call("music.stop", on="end")
    game.call("reset")
    game.advance(4800)
    game.call("music.stop", on="end")
