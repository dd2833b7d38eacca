"""The encodings that WAV, AIFF, AU and VOC allow decode as ffmpeg decodes them."""

import struct

import numpy as np
import pytest

from builders import recordings as build
from builders.recordings import plain_wave, wave_format
from decoding import check_plays, ffmpeg_decode, ffmpeg_encode, noise
from harness import tone

pytestmark = pytest.mark.no_tsan

FRAMES = 12288
CHORD = np.column_stack([tone(331, FRAMES, 0.4), tone(1207, FRAMES, 0.4)]) + noise(FRAMES, 2) / 8
CODES = np.random.default_rng(2).bytes(4800)


@pytest.mark.parametrize("extension, channels, rate, options", [
    ("wav", 2, 48000, "pcm_s64le"), ("wav", 2, 48000, "adpcm_yamaha"), ("wav", 1, 16000, "g722"),
    ("wav", 1, 22050, "adpcm_swf"), ("wav", 2, 44100, "adpcm_swf"),
    *(("wav", 1, 8000, f"g726 -code_size {bits}") for bits in (2, 3, 4, 5)),
    ("aiff", 2, 48000, "adpcm_ima_qt"), ("aiff", 1, 48000, "pcm_u8"),
    ("aiff", 2, 48000, "pcm_f64be"), ("au", 1, 8000, "pcm_mulaw"),
    ("au", 2, 48000, "pcm_s8"), ("au", 2, 48000, "pcm_s24be"), ("au", 1, 8000, "g726le"),
    ("voc", 2, 48000, "pcm_alaw"), ("oga", 2, 48000, "flac"),
    ("opus", 2, 48000, "libopus -mapping_family 255"), ("mp2", 2, 48000, "mp2"),
    ("mp3", 1, 8000, "libmp3lame"),
])
def test_what_ffmpeg_encodes(start_daemon, tmp_path, extension, channels, rate, options):
    path = tmp_path / f"s.{extension}"
    ffmpeg_encode(CHORD[:, :channels], path, "-c:a", *options.split(), rate=rate)
    expected = ffmpeg_decode(path, channels)
    # ffmpeg decodes layer II in integers, and Opus with a decoder of its own.
    tolerance = 1e-3 if extension in ("mp2", "opus") else 1e-4
    check_plays(start_daemon(rate=rate), path, expected, tolerance=tolerance, rate=rate)


def ima_blocks(bits):
    body = CODES[:240]
    data = b"".join(struct.pack("<hBxhBx", 100 * i, i, -100 * i, 2 * i) + body for i in range(12))
    return plain_wave(wave_format(0x11, 2, bits=bits, block_size=248), data)


def duck_blocks(tag, channels, header):
    """The codes are small, since ffmpeg wraps a DK3 sample that overflows."""
    codes = bytes(code & (0xbb if i % 4 else 0xcc if tag == 0x62 else 0xff)
                  for i, code in enumerate(CODES))
    data = b"".join(header + codes[i:i + 240] for i in range(0, 4800, 240))
    return plain_wave(wave_format(tag, channels, bits=4, block_size=len(header) + 240), data)


def aiff_c(encoding, data):
    """At 48 kHz, in mono. Its count of frames is a placeholder."""
    plain = build.aiff(np.frombuffer(data, "i1") / 32768, b"NONE", "i1")
    return plain.replace(b"NONE", encoding)


def voc_adpcm(codec):
    return build.voc(build.voc_sound(b"\x80" + CODES[:999], codec=codec),
                     build.voc_block(2, CODES[999:]))


# ffmpeg cannot write these. Any codes are valid, so random ones reach every step and limit.
BUILT = {
    "oki.wav": (1, 48000, plain_wave(wave_format(0x10, bits=4, block_size=1), CODES)),
    "creative.wav": (2, 48000, plain_wave(wave_format(0x200, 2, bits=4, block_size=1), CODES)),
    **{f"ima{bits}.wav": (2, 48000, ima_blocks(bits)) for bits in (2, 3, 5)},
    "dk4 mono.wav": (1, 48000, duck_blocks(0x61, 1, struct.pack("<hh", 900, 60))),
    "dk4.wav": (2, 48000, duck_blocks(0x61, 2, struct.pack("<hhhh", 900, 60, -70, 50))),
    "dk3.wav": (2, 48000, duck_blocks(0x62, 2, struct.pack("<10xhhBB", 900, -70, 50, 40))),
    "20 bits.wav": (1, 48000, plain_wave(wave_format(bits=20, block_size=3), CODES)),
    "old format.wav": (1, 48000, plain_wave(wave_format(bits=8)[:14], CODES)),
    "layer one.mp2": (1, 48000, b"".join(
        b"\xff\xff\x44\xc0" + b"\x33" * 6 + bytes(10) + b"\x51\x45\x14" * 3 + CODES[i:i + 99]
        for i in range(0, 2000, 100))),
    "g722.aiff": (1, 48000, aiff_c(b"G722", CODES)),
    **{f"adpcm{codec}.voc": (1, 20000, voc_adpcm(codec)) for codec in (1, 2, 3)},
}


@pytest.mark.parametrize("name", BUILT)
def test_what_ffmpeg_only_decodes(start_daemon, tmp_path, name):
    channels, rate, content = BUILT[name]
    path = tmp_path / name
    path.write_bytes(content)
    expected = ffmpeg_decode(path, channels)
    assert expected.std() > 0.01
    check_plays(start_daemon(rate=rate), path, expected, rate=rate, tolerance=2e-4)


def test_gsm_in_aiff(daemon, tmp_path):
    frames = ffmpeg_encode(CHORD[:, :1], tmp_path / "frames.gsm", "-c:a", "libgsm", rate=8000)
    path = tmp_path / "s.aiff"
    path.write_bytes(aiff_c(b"GSM ", frames))
    check_plays(daemon, path, ffmpeg_decode(path, 1), tolerance=1e-3)
