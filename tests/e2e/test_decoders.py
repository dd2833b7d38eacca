"""Samples and tags that the daemon gives back to a client."""

import numpy as np
import pytest
from builders.modules import cell, hertz, mod
from harness import RATE, frequency, refused, run, tone, wav_bytes, write_wav

STEREO = np.stack([tone(440, 30000), tone(1000, 30000)], axis=1).astype(np.float32)
TAGS = {"title": "Tätle \U0001d11e", "artist": "Artist", "album": "Album", "copyright": "Nobody"}


def read(client, frames, channels=2):
    answer = client.call("decoder.read", decoder="d", frames=frames)
    return np.frombuffer(answer["data"], "<f4").reshape(answer["frames"], channels)


def test_a_recording_comes_back_sample_for_sample(client):
    assert client.call("decoder.open", decoder="d", data=wav_bytes(STEREO)) == {
        "rate": RATE, "channels": 2, "frames": 30000}
    parts = [read(client, frames) for frames in (1, 20000, 20000, 5)]
    assert [len(part) for part in parts] == [1, 20000, 9999, 0]
    assert np.allclose(np.concatenate(parts), STEREO, atol=2 ** -15)
    client.call("decoder.close", decoder="d")
    with refused("not_found", "not open"):
        read(client, 1)


def test_it_starts_at_an_offset_and_loops(client):
    client.call("decoder.open", decoder="d", data=wav_bytes(STEREO), loop=True, offset_ms=500)
    assert np.allclose(read(client, 36000), np.concatenate([STEREO[24000:], STEREO]), atol=2 ** -15)


def test_it_resamples_and_counts_passes(client):
    shape = client.call("decoder.open", decoder="d", data=wav_bytes(STEREO), loop_count=2,
                        rate=8000)
    assert shape == {"rate": 8000, "channels": 2, "frames": 5000}
    samples = np.concatenate([read(client, frames) for frames in (37, 20000)])
    assert len(samples) == 10000
    assert np.allclose(samples[100:-100, 1], tone(1000, 10000, rate=8000)[100:-100], atol=1e-3)


def test_a_module_is_rendered_and_has_its_title(client):
    song = mod({0: [cell(428)]}, title=b"a song")
    assert client.call("music.info", data=song)["tags"] == {"title": "a song"}
    client.call("decoder.open", decoder="d", data=song)
    assert frequency(read(client, 24000)[:, 0]) == pytest.approx(hertz(428), rel=0.005)


def test_a_client_has_eight_and_one_that_fails_is_not_kept(client):
    with refused("unsupported", "not a known recording"):
        client.call("decoder.open", decoder="bad", data=b"no sound at all")
    for name in "012345670":
        client.call("decoder.open", decoder=name, data=wav_bytes(STEREO[:10]))
    with refused("limit", "8 decoders"):
        client.call("decoder.open", decoder="8", data=wav_bytes(STEREO[:10]))


def test_tags_are_read_as_ffmpeg_writes_them(client, tmp_path):
    write_wav(tmp_path / "plain.wav", STEREO)
    assert client.call("music.info", path=tmp_path / "plain.wav")["tags"] == {}
    files = {"a.wav": [], "a.flac": [], "a.ogg": [], "a.opus": [], "4.mp3": [],
             "3.mp3": ["-id3v2_version", "3"]}
    tags = [word for name, text in TAGS.items() for word in ("-metadata", f"{name}={text}")]
    run("ffmpeg", "-i", tmp_path / "plain.wav",
        *(word for name, flags in files.items() for word in (*tags, *flags, tmp_path / name)))
    for name in files:
        assert client.call("music.info", path=tmp_path / name)["tags"] == TAGS, name

    audio = (tmp_path / "3.mp3").read_bytes()
    old = audio[audio.index(b"\xff\xfb"):] + (b"TAG" + b"T\xe4tle".ljust(30)).ljust(128, b"\0")
    assert client.call("music.info", data=old)["tags"] == {"title": "Tätle"}
