"""Track ids, and music that is played a number of times."""

import numpy as np
import pytest
from harness import RATE, level, read_wav, refused, run_ctl, tone, wav_bytes, write_wav

LOW, HIGH = wav_bytes(tone(500, RATE, 0.25)), wav_bytes(tone(1000, RATE, 0.25))
RAMP = (np.arange(6000) + 1) / 8192  # each sample tells its place
STOPPED, FAILED = 2, 6


def stereo(samples):
    return np.outer(samples, [1, 1])


def endings(client):
    return [(event["track"], event["reason"]) for event in client.take_events("music.ended")]


def test_every_event_carries_the_id(client):
    assert client.call("music.play", data=LOW, track=7, bpm=120, loop_count=2)["track"] == 7
    own = client.call("music.play", data=HIGH, channel=1, bpm=120, loop_count=2)["track"]
    assert own >= 2 ** 31
    client.advance(3 * RATE)
    seen = {(name, fields["channel"], fields["track"]) for name, fields in client.events}
    assert seen == {(f"music.{name}", *track) for track in [(0, 7), (1, own)]
                    for name in ("beat", "position", "looped", "ended")}
    assert client.call("music.status", track=own)["state"] == "done"
    assert client.call("music.status", channel=0)["track"] == 7


def test_calls_reach_their_track_and_not_the_next(daemon, client):
    client.call("music.play", data=LOW, track=1)
    client.advance(4800)
    client.call("music.play", data=HIGH, track=2)
    client.call("music.set", track=1, gain=0)
    client.call("music.seek", track=1, position_ms=900)
    client.call("music.stop", track=1)
    daemon.connect(name="other").call("music.stop", track=2)
    client.advance(9600)
    assert client.call("music.status", track=1)["state"] == "stopped"
    assert client.call("music.status", track=2)["position_ms"] == pytest.approx(200)
    client.call("music.set", track=2, gain=0.5)
    client.call("music.seek", track=2, position_ms=500)
    client.advance(9600)
    assert client.call("music.status", track=2)["position_ms"] == pytest.approx(700, abs=2)
    client.call("music.stop", track=2)
    client.advance(4800)
    assert endings(client) == [(1, "replaced"), (2, "stopped")]
    left = daemon.finish()["FL"]
    assert level(left[19200:24000], 1000) == pytest.approx(level(left[9600:14400], 1000) / 2, 1e-3)
    assert level(left[9600:14400], 1000) > 0.15 and not left[25000:].any()


def test_a_stop_cancels_only_the_waiting_track_that_it_names(client):
    client.call("music.play", data=LOW, track=1, bpm=60)
    client.advance(100)
    client.call("music.play", data=HIGH, track=2, on="bar")
    client.call("music.stop", track=2)
    client.advance(2 * RATE)
    assert endings(client) == [(2, "stopped")]
    assert client.call("music.status", track=1)["state"] == "playing"


def test_an_id_that_is_playing_is_replaced(client):
    client.call("music.play", data=LOW, track=1, channel=0)
    client.advance(4800)
    client.call("music.play", data=HIGH, track=1, channel=1)
    client.advance(4800)
    assert endings(client) == [(1, "replaced")]
    assert client.call("music.status", track=1)["channel"] == 1
    with refused("bad_argument", "track", "channel"):
        client.call("music.stop", track=1, channel=1)


def test_a_chosen_id_ends_once_when_it_cannot_be_opened(client):
    client.call("music.play", data=LOW, track=1)
    with refused("not_found"):
        client.call("music.play", path="/no/such.ogg", track=2)
    client.notify("music.crossfade", data=b"nonsense" * 8, track=3)
    client.notify("music.play", path="/no/such.ogg")
    with refused("not_found"):
        client.call("batch", calls=[["music.play", {"data": HIGH, "track": 4, "channel": 1}],
                                    ["music.play", {"path": "/no/such.ogg", "track": 5}]])
    client.advance(4800)
    assert sorted(endings(client)) == [(track, "failed") for track in (2, 3, 4, 5)]
    assert client.call("music.status")["track"] == 1


@pytest.mark.parametrize("loop, count, offset, expected", [
    (None, 3, 0, [RAMP] * 3),
    (None, 1, 0, [RAMP]),
    ((1000, 4000), 3, 0, [RAMP[:4000], RAMP[1000:4000], RAMP[1000:]]),
    ((1000, 4000), 3, 4800, [RAMP[1800:4000], RAMP[1000:]]),
])
def test_loop_count_plays_so_many_passes(daemon, client, loop, count, offset, expected):
    client.call("music.play", data=wav_bytes(stereo(RAMP), loop=loop), loop_count=count,
                offset_ms=offset / 48)
    client.advance(100)
    assert not client.call("music.status")["endless"]
    client.advance(RATE // 2)
    expected, left = np.concatenate(expected), daemon.finish()["FL"]
    assert np.allclose(left[500:len(expected)], expected[500:], atol=1e-4)
    assert not left[len(expected):].any()
    ended = client.wait_event("music.ended")
    assert (ended["reason"], ended["frame"]) == ("finished", len(expected))


def test_a_seek_and_a_trace_keep_the_passes_left_and_the_id(daemon, client, tmp_path):
    operator = daemon.operator()
    client.call("music.play", data=LOW, gain=0)
    track = client.call("music.play", data=wav_bytes(stereo(RAMP)), loop_count=4)["track"]
    client.advance(6400)
    operator.call("trace.start", path=tmp_path / "trace")
    client.advance(6400)
    client.call("music.seek", track=track, position_ms=0)
    client.call("music.set", track=track, gain=0.5)
    client.advance(RATE // 2)
    operator.call("trace.stop")
    assert client.wait_event("music.ended", track=track)["frame"] == 12800 + 2 * 6000
    run_ctl("trace", "replay", tmp_path / "trace", "--output", tmp_path / "replay.wav")
    replayed = read_wav(tmp_path / "replay.wav")["FL"]
    assert np.allclose(replayed[1000:24000], daemon.finish()["FL"][7400:30400], atol=1e-4)


def test_the_library_ends_each_chosen_id_once(daemon, start_game, tmp_path):
    write_wav(tmp_path / "song.wav", tone(500, RATE, 0.25))
    write_wav(tmp_path / "gone.wav", tone(500, RATE, 0.25))
    game = start_game(
        daemon.socket,
        play="""
        SAY(ffsnd_music_play(audio, "song.wav", MUSIC(.track = 1, .loop_count = 50)));
        ffsnd_music_play(audio, "none.wav", MUSIC(.track = 1));
        ffsnd_music_play(audio, "song.wav", MUSIC(.track = 2, .gain = ffsnd_float(-1)));
        ffsnd_music_play(audio, "gone.wav", MUSIC(.track = 3, .channel = ffsnd_int(1)));
        ffsnd_track_set(audio, 1, WITH(music_set_options, .gain = ffsnd_float(0.5f)));
        OK(ffsnd_clock_advance(audio, 110000));""",
        offline="""
        ffsnd_music_play(audio, "song.wav", MUSIC(.track = 4, .on = FFSND_ON_END));
        ffsnd_track_stop(audio, 4, NULL);""",
        status="""
        struct ffsnd_music_status_result status = {sizeof(status)};
        OK(ffsnd_clock_advance(audio, 13000));
        OK(ffsnd_track_status(audio, 1, &status));
        SAY(status.track), SAY(status.gain), SAY(status.state);""")

    def ended():
        return sorted((event["fields"]["track"], event["reason"])
                      for event in game.take_events("music.ended"))

    assert game.run("play") == [0]
    assert ended() == [(1, FAILED), (2, FAILED)]
    daemon.kill()
    game.wait_event("disconnected")
    game.run("offline")
    assert ended() == [(4, STOPPED)]
    (tmp_path / "gone.wav").unlink()
    daemon.start()
    game.wait_event("reconnected")
    game.take_events("music.position")
    assert game.run("status") == [1, 0.5, 1]
    assert ended() == [(3, FAILED)]
    assert 10 < game.wait_event("music.position")["fields"]["loop_count"] <= 48
