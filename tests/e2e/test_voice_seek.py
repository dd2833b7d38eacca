"""Seeking a voice, and starting one on a frame of its sound."""

import numpy as np
import pytest
from harness import RATE, refused, tone, write_wav
from probes import (LEFT, SETTLED, counting, endings, facts, largest_step, load, matches, play,
                    render)

COUNT = counting(20000)


@pytest.fixture
def client(client):
    load(client, "count", COUNT)
    return client


@pytest.mark.parametrize("place", [{"frame": 12000}, {"position_ms": 250}])
def test_it_goes_on_from_the_frame_sought_on_the_next_block(daemon, client, place):
    voice = play(client, "count", offset_frames=77, **LEFT)
    client.call("voice.seek", voice=voice, at=1000, **place)
    heard = render(daemon, client, 10000)["FL"]
    assert matches(heard[SETTLED:1024], COUNT[77 + SETTLED:77 + 1024])
    assert matches(heard[1024 + SETTLED:9024], COUNT[12000 + SETTLED:])
    assert facts(client, "voice.ended", "frame", "reason") == [(9024, "finished")]


def test_frames_are_those_of_the_sound(client):
    load(client, "slow", np.zeros(8000), 8000)
    voice = play(client, "slow", offset_frames=800, offset_ms=50)
    assert client.call("voice.status", voice=voice)["position_ms"] == 150
    client.advance(100)
    client.call("voice.seek", voice=voice, frame=4000)
    assert client.call("voice.status", voice=voice)["position_ms"] == 500


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("gap", [64, 128, 640])
def test_no_run_of_seeks_clicks(daemon, client, channels, gap):
    load(client, "low", np.outer(tone(100, 4800), np.ones(channels)))
    voice = play(client, "low", **LEFT)
    for turn in range(1, 12):
        client.call("voice.seek", voice=voice, frame=(120, 360)[turn % 2], at=turn * gap)
    client.call("voice.seek", voice=voice, frame=4800, at=12 * gap)
    assert largest_step(render(daemon, client, 8000)["FL"]) < 0.016
    assert endings(client) == {voice: "finished"}


@pytest.mark.parametrize("order", ["seek first", "pause first", "long paused"])
def test_a_paused_voice_resumes_on_the_very_frame(daemon, client, order):
    voice = play(client, "count", **LEFT)
    client.advance(640)
    calls = [("voice.set", {"paused": True}), ("voice.seek", {"frame": 9000})]
    for method, params in calls[::-1] if order == "seek first" else calls:
        client.call(method, voice=voice, **params)
        client.advance(640 * (order == "long paused"))
    resumed = client.advance(640)
    status = client.call("voice.status", voice=voice)
    assert (status["state"], status["position_ms"]) == ("paused", 9000 / 48)
    client.call("voice.set", voice=voice, paused=False)
    assert matches(render(daemon, client, 1000)["FL"][resumed + SETTLED:],
                   COUNT[9000 + SETTLED:10000])


def test_a_scheduled_voice_starts_there(daemon, client):
    voice = play(client, "count", at=1001, offset_ms=10, **LEFT)
    client.call("voice.seek", voice=voice, frame=5000)
    assert matches(render(daemon, client, 2001)["FL"][1001 + SETTLED:], COUNT[5000 + SETTLED:6000])


def test_a_seek_is_checked_once_the_sound_has_loaded(start_daemon, slow_disk, tmp_path):
    path = write_wav(tmp_path / "seek.wav", COUNT)
    client = start_daemon(output="none", manual_clock=False, env=slow_disk.env).connect()
    with slow_disk.holding(path):
        client.notify("sound.load", sound="count", path=path)
        voice = play(client, "count", paused=True)
        client.call("voice.seek", voice=voice, frame=4800)
        client.call("voice.seek", voice=voice, frame=20001)
    assert "past the end" in client.wait_event("error")["message"]
    client.call("sync")
    assert client.call("voice.status", voice=voice)["position_ms"] == 100


def test_past_the_end_changes_nothing_even_in_a_batch(daemon, client):
    voice = play(client, "count", **LEFT)
    client.advance(100)
    with refused("bad_argument", "frame", "count", "20000"):
        client.call("voice.seek", voice=voice, frame=20001)
    with refused("bad_argument", "position_ms", "past the end"):
        client.call("batch", calls=[["voice.set", {"voice": voice, "gain": 0}],
                                    ["voice.seek", {"voice": voice, "position_ms": 417}]])
    client.call("voice.seek", voice=99, frame=10**9)
    assert matches(render(daemon, client, 900)["FL"], COUNT[:1000])


def test_a_stream_cannot_be_sought(client):
    client.call("stream.open", sound="talk", format="f32", rate=RATE, channels=1)
    with refused("unsupported", "talk"):
        client.call("voice.seek", voice=play(client, "talk"), frame=0)


def test_the_passes_left_are_kept(client):
    load(client, "loop", np.zeros(1500), loop=(0, 1000))
    voice = play(client, "loop", loop_count=3)
    client.call("voice.seek", voice=voice, frame=900, at=1280)
    client.advance(4000)
    assert facts(client, "voice.ended", "frame") == [(1280 + 100 + 1500,)]


def test_a_queue_is_sought_among_what_is_queued(daemon, client):
    client.call("queue.open", sound="queue", format="f32", rate=RATE, channels=1)
    client.call("queue.append", sound="queue", data=COUNT[:2000].tobytes())
    voice = play(client, "queue", **LEFT)
    client.advance(640)
    client.call("queue.append", sound="queue", data=COUNT[2000:4000].tobytes())
    with refused("bad_argument", "4000"):
        client.call("voice.seek", voice=voice, frame=4001)
    client.call("voice.seek", voice=voice, frame=3000)
    assert matches(render(daemon, client, 1000)["FL"][640 + SETTLED:], COUNT[3000 + SETTLED:4000])
