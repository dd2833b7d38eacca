"""Sounds that the game feeds live."""

import numpy as np
import pytest
from harness import RATE, frequency, peak, sinad, tone
from probes import LEFT, SETTLED, counting, endings, facts, largest_step, play, render
from pytest import approx


@pytest.fixture
def client(client):
    client.call("stream.open", sound="live", format="f32", rate=RATE, channels=1)
    return client


def write(client, samples, sound="live"):
    return client.call("stream.write", sound=sound, data=np.asarray(samples, "<f4").tobytes())


def test_writes_join_without_a_seam_and_close_plays_out(daemon, client):
    sound = counting(3000)
    write(client, sound[:700])
    voice = play(client, "live", at=10, **LEFT)
    client.advance(500)
    write(client, sound[700:])
    client.call("stream.close", sound="live")
    client.advance(3000)
    assert facts(client, "voice.ended", "voice", "frame", "reason") == [(voice, 3010, "finished")]
    assert not client.take_events("stream.starved")
    assert np.array_equal(daemon.finish()["FL"], np.pad(sound, (10, 490)))


def test_played_keeps_pace_with_the_clock_at_another_rate(daemon, client):
    client.call("stream.open", sound="movie", format="s16", rate=22050, channels=2)
    sound = np.round(tone(1000, 22050, rate=22050) * 32767).astype("<i2")
    client.call("stream.write", sound="movie", data=np.repeat(sound, 2).tobytes())
    play(client, "movie", bus="movie")
    for _ in range(10):
        frame = client.advance(4001)
        status = client.call("stream.status", sound="movie")
        assert status["played"] / 22050 == approx(frame / RATE, abs=0.002)
        assert status["played"] + status["queued"] == 22050
    heard = daemon.finish()["FR"][1000:]
    assert frequency(heard) == approx(1000, abs=0.001) and sinad(heard) > 85


@pytest.mark.parametrize("rate", [8000, 22050, 44100, RATE, 192000])
def test_two_periods_of_lead_are_enough_from_the_start_and_after_an_underrun(daemon, client, rate):
    client.call("stream.open", sound="live", format="f32", rate=rate, channels=1)
    sound, written = tone(500, rate, rate=rate), 0
    play(client, "live", **LEFT)
    for period in range(60):
        if not 25 <= period < 30:
            frames = 512 * rate // RATE - client.call("stream.status", sound="live")["queued"]
            write(client, sound[written:written + frames])
            written += frames
        client.advance(256)
    (starved,), = facts(client, "stream.starved", "frame")
    heard = daemon.finish()["FL"]
    assert 25 * 256 < starved <= 26 * 256
    assert sinad(heard[512:25 * 256]) > 85 and sinad(heard[30 * 256 + SETTLED:]) > 85


def test_a_starved_stream_goes_quiet_says_so_once_and_carries_on(daemon, client):
    sound = counting(2000)
    write(client, sound[:1000])
    play(client, "live", **LEFT)
    client.advance(6400)
    assert facts(client, "stream.starved", "sound", "frame") == [("live", 1000)]
    write(client, sound[1000:])
    client.advance(2000)
    assert facts(client, "stream.starved", "sound", "frame") == [("live", 7400)]
    assert not endings(client)
    heard = daemon.finish()["FL"]
    assert np.array_equal(heard[:1000], sound[:1000]) and peak(heard[1000 + SETTLED:6400]) == 0
    assert np.array_equal(heard[6400 + SETTLED:7400], sound[1000 + SETTLED:])


def test_a_voice_that_waited_for_the_first_write_plays_it_untouched(daemon, client):
    play(client, "live", **LEFT)
    client.advance(640)
    write(client, np.full(100, 0.5))
    client.call("stream.close", sound="live")
    heard = render(daemon, client, 360)["FL"]
    assert np.array_equal(heard, np.pad(np.full(100, 0.5), (640, 260)))


# A number waits that many frames, and a list writes that many milliseconds from a crest.
BREAKS = {
    "starves": [[20], 2000],
    "starves and returns": [[20], 2000, [20], 2000],
    "returns while it fades": [[20], 1000, [20], 2000],
    "drips": [[20], 1000] + [[1], 100] * 20,
    "starves and is closed": [[20], 2000, "close"],
    "is closed while it fades": [[20], 1000, "close"],
    "is flushed": [[100], 960, "flush"],
    "is flushed and refilled": [[100], 1200, "flush", [20], 2000],
    "is flushed twice": [[100], 1200, "flush", [100], 64, "flush", [20], 2000],
    "is flushed as it runs out": [[25], 1200, "flush", [20], 2000],
    "is flushed and closed": [[100], 960, "flush", "close"],
    "is flushed while paused": [[100], 960, "pause", 640, "flush", [20], "resume", 2000],
}


def play_break(daemon, steps, rate, channels, period):
    client = daemon.connect(name="game")
    client.call("stream.open", sound="live", format="f32", rate=rate, channels=channels)
    voice = play(client, "live", fade_ms=5, **LEFT)
    for step in [*steps, 480, 640]:
        if isinstance(step, int):
            for done in range(0, step, period):
                client.advance(min(period, step - done))
        elif isinstance(step, list):
            sound = tone(100, step[0] * rate // 1000, rate=rate, phase=np.pi / 2)
            write(client, np.repeat(sound, channels))
        elif step in ("pause", "resume"):
            client.call("voice.set", voice=voice, paused=step == "pause")
        else:
            client.call(f"stream.{step}", sound="live")
    assert endings(client) == ({voice: "finished"} if "close" in steps else {})
    if not {"flush", "close"} & set(map(str, steps)):
        written = sum(step[0] * rate // 1000 for step in steps if isinstance(step, list))
        assert client.call("stream.status", sound="live") == {"queued": 0, "played": written}
    return daemon.finish()["FL"]


@pytest.mark.parametrize("rate, channels", [(RATE, 1), (11025, 2)])
@pytest.mark.parametrize("name", BREAKS)
def test_no_break_in_a_stream_clicks(start_daemon, name, rate, channels):
    heard, chunked = (play_break(start_daemon(), BREAKS[name], rate, channels, period)
                      for period in (RATE, 104))
    assert peak(heard) > 0.49 and largest_step(heard) < 0.02 and peak(heard[-640:]) == 0
    assert np.array_equal(heard, chunked)


def test_flush_drops_what_is_queued(daemon, client):
    write(client, np.full(RATE, 0.25))
    play(client, "live", **LEFT)
    client.advance(640)
    client.call("stream.flush", sound="live")
    write(client, np.full(1000, -0.25))
    heard = render(daemon, client, 3000)["FL"]
    assert heard[639] == 0.25 and heard[1000] == -0.25 and peak(heard[2000:]) == 0


def test_a_stream_takes_any_voice_parameters(start_daemon):
    daemon = start_daemon(layout="quad")
    client = daemon.connect(name="game")
    client.call("stream.open", sound="radio", format="f32", rate=RATE, channels=1)
    write(client, tone(500, RATE), "radio")
    play(client, "radio", position=[-2, 0, -2], min_distance=np.sqrt(2), pitch=2)
    heard = render(daemon, client, 9600)
    assert heard.sounding() == {"RL"} and peak(heard["RL"][1000:]) == approx(0.25, abs=1e-3)
    assert frequency(heard["RL"]) == approx(1000, abs=0.01)


def test_a_later_voice_takes_up_the_stream_where_the_last_left_it(daemon, client):
    sound = counting(9000)
    write(client, sound)
    client.call("voice.stop", voice=play(client, "live", **LEFT), at=1280)
    client.advance(3200)
    played = client.call("stream.status", sound="live")["played"]
    play(client, "live", **LEFT)
    assert 1280 < played < 1600
    assert render(daemon, client, 1000)["FL"][-1] == sound[played + 999]
