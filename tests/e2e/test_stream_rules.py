"""What a stream refuses, and when its name goes."""

import pytest
from harness import RATE, refused, wav_bytes

STEREO_S16 = {"format": "s16", "rate": RATE, "channels": 2}
FRAME = bytes(4)


@pytest.fixture
def movie(client):
    client.call("stream.open", sound="movie", **STEREO_S16)
    return client


def names(client):
    return client.call("sound.list")["sounds"]


def test_a_client_may_have_128_streams(daemon, client):
    for number in range(128):
        client.call("stream.open", sound=f"s{number}", **STEREO_S16)
    with refused("limit", "128 streams"):
        client.call("stream.open", sound="extra", **STEREO_S16)
    client.call("stream.open", sound="s0", **STEREO_S16)
    daemon.connect().call("stream.open", sound="s0", **STEREO_S16)
    client.call("stream.close", sound="s1")
    client.call("stream.open", sound="extra", **STEREO_S16)
    assert len(names(client)) == 128


def test_two_seconds_may_be_queued(movie):
    assert movie.call("stream.write", sound="movie", data=FRAME * 2 * RATE)["queued"] == 2 * RATE
    with refused("limit", "2 s", "movie"):
        movie.call("stream.write", sound="movie", data=FRAME)
    for _ in range(3):
        assert movie.call("stream.flush", sound="movie") == {"queued": 0, "played": 0}
        movie.call("stream.write", sound="movie", data=FRAME * 2 * RATE)


def test_only_whole_frames_go_to_an_open_stream(movie):
    with refused("bad_argument", "data", "4 bytes"):
        movie.call("stream.write", sound="movie", data=bytes(6))
    movie.call("sound.load", sound="beep", data=wav_bytes([0.5]))
    with refused("bad_argument", "beep", "stream.open"):
        movie.call("stream.write", sound="beep", data=FRAME)
    movie.call("stream.write", sound="movie", data=FRAME)
    assert movie.call("stream.close", sound="movie")["queued"] == 1
    with refused("bad_argument", "closed"):
        movie.call("stream.write", sound="movie", data=FRAME)


@pytest.mark.parametrize("stop", [{"voice": 1}, {"all": True}, {"slots": [31]}])
def test_one_voice_at_a_time_plays_it(movie, stop):
    movie.call("voice.play", sound="movie", voice=1)
    with refused("busy", "voice 1", "movie"):
        movie.call("voice.play", sound="movie", voice=2)
    movie.call("voice.stop", stop)
    movie.call("voice.play", sound="movie", voice=2)
    movie.advance(480)
    assert [voice["voice"] for voice in movie.call("status")["voices"]] == [2]


@pytest.mark.parametrize("bad", [["voice.play", {"sound": "missing"}],
                                 ["music.play", {"path": "/no/missing.ogg"}]])
def test_a_failed_batch_leaves_it_with_its_voice(movie, bad):
    movie.call("voice.play", sound="movie", voice=1)
    with refused("not_found", "missing"):
        movie.call("batch", calls=[["voice.stop", {"voice": 1}],
                                   ["voice.play", {"sound": "movie", "voice": 2}], bad])
    movie.advance(480)
    with refused("busy", "voice 1"):
        movie.call("voice.play", sound="movie", voice=3)


@pytest.mark.parametrize("method", ["stream.close", "sound.unload"])
def test_its_voice_plays_out_and_then_its_name_and_memory_go(movie, method):
    movie.call("stream.write", sound="movie", data=FRAME * 1000)
    movie.call("voice.play", sound="movie")
    movie.call(method, sound="movie")
    movie.advance(2000)
    ended = movie.wait_event("voice.ended")
    assert (ended["reason"], ended["frame"]) == ("finished", 1000)
    assert not names(movie) and movie.call("status")["stats"]["sound_bytes"] == 0
