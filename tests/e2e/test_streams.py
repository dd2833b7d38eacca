"""Sounds that the game feeds live."""

import numpy as np
import pytest
from harness import RATE, frequency, peak, sinad, tone
from probes import LEFT, counting, endings, facts, play, render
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
    assert np.array_equal(heard[:7400], np.concatenate([sound[:1000], [0] * 5400, sound[1000:]]))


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
