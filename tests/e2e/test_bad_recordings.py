"""A file that cannot be played gets an error that names it, and disturbs nothing."""

import contextlib
import os
import socket

import numpy as np
import pytest

from builders import ogg, recordings as build
from builders.recordings import chunk, plain_wave, s16, wave, wave_format
from harness import RATE, RpcError, refused, run, wav_bytes, write_wav
from decoding import assert_heard, hear, looped, noise

pytestmark = pytest.mark.no_tsan

SAMPLES = noise(2000)
DATA = s16(SAMPLES)
ADPCM_SHAPE, _ = build.adpcm(SAMPLES)

# The code, a word of the message, and the file.
BAD_FILES = {
    "empty": ("unsupported", "empty", b""),
    "a web page": ("unsupported", "expected WAV", b"<!DOCTYPE html><title>404</title>"),
    "a Git LFS pointer": ("unsupported", "expected WAV", b"version https://git-lfs.github.com/"),
    "only a header": ("corrupt", "fmt ", wave()),
    "no data": ("corrupt", "data", wave(chunk(b"fmt ", wave_format()))),
    "a short format": ("corrupt", "", plain_wave(wave_format()[:9], DATA)),
    "no channels": ("corrupt", "channels", plain_wave(wave_format(channels=0), DATA)),
    "no rate": ("corrupt", "rate", plain_wave(wave_format(rate=0), DATA)),
    "nine channels": ("limit", "8 channels", plain_wave(wave_format(channels=9), DATA)),
    "999 Hz": ("limit", "1000", plain_wave(wave_format(rate=999), DATA)),
    "384,001 Hz": ("limit", "384000", plain_wave(wave_format(rate=384001), DATA)),
    "no bits": ("unsupported", "0 bits", plain_wave(wave_format(bits=0), DATA)),
    "WMA": ("unsupported", "0x0161", plain_wave(wave_format(tag=0x161), DATA)),
    "ADPCM blocks too small": ("corrupt", "block",
                               plain_wave(ADPCM_SHAPE[:12] + b"\3\0" + ADPCM_SHAPE[14:], DATA)),
    "IMA blocks of no size": ("corrupt", "encoding",
                              plain_wave(wave_format(0x11, bits=4, block_size=0), DATA)),
    "a compressed AIFF": ("unsupported", "compressed", build.aiff(SAMPLES, b"MAC3")),
    "a FLAC signature": ("corrupt", "FLAC", b"fLaC" + bytes(20)),
    "a Vorbis signature": ("corrupt", "Vorbis", b"OggS".ljust(28, b"\0") + b"\1vorbis"),
    "an Opus signature": ("corrupt", "Opus", b"OggS".ljust(28, b"\0") + b"OpusHead"),
    "an Ogg of video alone": ("unsupported", "no stream of Vorbis",
                              ogg.join([ogg.Page.of(b"\x80theora", flags=ogg.FIRST)])),
    "a WAV cut in its format": ("corrupt", "cut short", plain_wave(wave_format(), DATA)[:30]),
    "an AIFF cut in its format": ("corrupt", "cut short", build.aiff(SAMPLES)[:30]),
    "an AU cut in its header": ("corrupt", "cut short", b".snd" + bytes(12)),
    "a VOC cut in its first block": ("corrupt", "cut short", build.voc(build.voc_sound(DATA))[:31]),
    "a VOC of an unknown codec": ("unsupported", "codec 5",
                                  build.voc(build.voc_sound(DATA, codec=5))),
    "samples without a header": ("unsupported", "expected WAV", s16(noise(200000) / 4096)),
    "random bytes": ("unsupported", "expected WAV", np.random.default_rng(1).bytes(400000)),
    "only an ID3 tag": ("corrupt", "MP3", build.id3(100)),
}


@pytest.fixture
def undisturbed(daemon, client):
    """A sound named "s" and some music play throughout the test, and must be heard whole."""
    data = wav_bytes(SAMPLES / 2, loop=(0, 2000))
    client.call("sound.load", sound="s", data=data)
    client.call("voice.play", sound="s", pan_law="balance")
    client.call("music.play", data=data)
    client.advance(1000)
    yield
    assert client.call("sound.info", sound="s")["frames"] == 2000
    frames = hear(client, 5000).stop
    assert_heard(daemon.finish(), looped(SAMPLES, 0, 2000, frames))


def test_a_bad_file_is_named_with_its_fault(client, tmp_path, undisturbed):
    for name, (code, word, content) in BAD_FILES.items():
        path = tmp_path / name
        path.write_bytes(content)
        with refused(code, "sound.load", path, word):
            client.call("sound.load", sound="s", path=path)
        with refused(code, "music.play", path):
            client.call("music.play", path=path)
        client.advance(64)


def test_only_regular_files_are_opened(client, tmp_path, private_environment, undisturbed):
    os.mkfifo(tmp_path / "pipe.fmt")
    (tmp_path / "device.fmt").symlink_to("/dev/zero")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(private_environment / "socket.fmt"))
        for path in (tmp_path / "pipe.fmt", tmp_path / "device.fmt",
                     private_environment / "socket.fmt"):
            for method, params in (("sound.load", {"sound": "s"}), ("music.play", {}),
                                   ("music.info", {}), ("bank.load", {"bank": "b"})):
                with refused("bad_argument", path, "regular file"):
                    client.call(method, params, path=path)
    with refused("bad_argument", tmp_path, "folder"):
        client.call("sound.load", sound="s", path=tmp_path)


def test_a_path_that_leads_nowhere(client, tmp_path, undisturbed):
    (tmp_path / "dangling.wav").symlink_to("gone.wav")
    (tmp_path / "circle.wav").symlink_to("circle.wav")
    for name in "missing.wav", "missing/sound.wav", "dangling.wav":
        with refused("not_found", tmp_path / name):
            client.call("sound.load", sound="s", path=tmp_path / name)
    with pytest.raises(RpcError, match="circle.wav: Too many levels"):
        client.call("sound.load", sound="s", path=tmp_path / "circle.wav")


def test_damage_after_the_samples_is_not_read(client):
    """libsndfile never comes to the end of such a list."""
    junk = b"LIST" + b"aP\0\xff" + b"\xff" * 28 + b"\xf8" + b"\xff" * 40
    for shape, frames in ((wave_format(0x11, bits=4, block_size=36, extra=b"\x41\0"), 130),
                          (wave_format(0x31, bits=0, block_size=65, extra=b"\x40\1"), 320),
                          (wave_format(), 36)):
        data = plain_wave(shape, bytes(72), junk)
        assert client.call("sound.load", sound="s", data=data)["frames"] == frames


def sparse_wav(path, shape, size):
    with path.open("wb") as file:
        file.write(wave(chunk(b"fmt ", shape), chunk(b"data", b"", size), claim=size + 38))
        file.truncate(file.tell() + size)
    return path


def test_a_sound_may_last_five_minutes(client, tmp_path):
    shape = wave_format(rate=1000)
    longest = sparse_wav(tmp_path / "longest.wav", shape, 2 * 300000)
    assert client.call("sound.load", sound="s", path=longest)["frames"] == 300000
    for size in 2 * 300001, 3 << 30:
        path = sparse_wav(tmp_path / "long.wav", shape, size)
        with refused("limit", path, "music.play"):
            client.call("sound.load", sound="s", path=path)
        client.call("music.play", path=path)


def test_a_header_that_claims_gigabytes_gets_none(client, tmp_path):
    path = tmp_path / "claims.flac"
    run("flac", write_wav(tmp_path / "source.wav", noise(100, 8), 384000, bits=16,
                          speakers="FL FR FC LFE RL RR SL SR".split()), "--lax", "-o", path)
    content = bytearray(path.read_bytes())
    for frames in 299 * 384000, 2**32 - 1, 384000:
        content[22:26] = frames.to_bytes(4, "big")
        info = client.call("sound.load", sound="s", data=bytes(content))
        assert info["frames"] == 100 and f"claims {frames} frames" in info["warning"]
    assert client.call("status")["stats"]["sound_bytes"] < 2**20


def test_music_fails_when_its_file_shrinks(client, tmp_path):
    path = write_wav(tmp_path / "s.wav", noise(5 * RATE), bits=16)
    client.call("music.play", path=path)
    os.truncate(path, path.stat().st_size // 2)
    client.advance(4 * RATE)
    ended, = client.take_events("music.ended")
    assert ended["reason"] == "failed" and RATE < ended["frame"] < 3.5 * RATE


@pytest.mark.parametrize("kind", ["wav", "flac", "ogg", "aiff", "voc", "mp3", "opus"])
def test_damage_anywhere_gives_a_sound_or_an_error(daemon, client, tmp_path, kind):
    source, path = write_wav(tmp_path / "source.wav", noise(6000), bits=16), tmp_path / f"s.{kind}"
    run({"mp3": "lame", "opus": "opusenc"}.get(kind, "sox"), source, path)
    clean, random, codes = path.read_bytes(), np.random.default_rng(4), set()
    for attempt in range(40):
        content = np.frombuffer(clean, "u1").copy()
        content[random.integers(len(clean) if attempt % 2 else 64, size=3)] ^= 0xA5
        content = content[:random.integers(len(clean)) if attempt % 3 == 0 else None]
        try:
            client.call("sound.load", sound="s", data=content.tobytes())
        except RpcError as error:
            codes.add(error.code)
        with contextlib.suppress(RpcError):
            client.call("voice.play", sound="s", voice=1)
        client.advance(256)
    assert codes and codes <= {"corrupt", "unsupported", "limit"}
    assert np.isfinite(daemon.finish().samples).all()
