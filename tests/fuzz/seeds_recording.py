import struct
import tempfile
from pathlib import Path

import numpy as np

from builders import recordings as make
from builders.dos import dmx_lump
from builders.ps2 import adpcm, vag
from decoding import ffmpeg_encode
from harness import wav_bytes


def seeds():
    mono = np.sin(np.arange(120) / 3) / 2
    stereo = mono.reshape(-1, 2)
    yield wav_bytes(mono, bits=16, loop=(10, 50))
    yield wav_bytes(mono, bits=16, cues=[(50, b"hit"), (3, None), (120, b"ends")])
    yield wav_bytes(stereo, speakers=("RL", "RR"))
    yield make.id3(20) + wav_bytes(mono)
    for samples in mono, stereo:
        yield make.plain_wave(*make.adpcm(samples, block_size=32), make.fact(len(samples) - 1))
    ima = make.wave_format(0x11, bits=4, block_size=36, extra=struct.pack("<H", 65))
    yield make.plain_wave(ima, bytes(80))
    yield make.plain_wave(make.wave_format(0x31, bits=0, block_size=65), bytes(130))
    yield make.aiff(mono, loop=(10, 50))
    yield make.aiff(stereo, b"fl32", ">f4")
    yield b"RF64" + make.wave(make.chunk(b"ds64", struct.pack("<QQQI", 0, 240, 120, 0)),
                              make.chunk(b"fmt ", make.wave_format()),
                              make.chunk(b"data", make.s16(mono), claim=2**32 - 1))[4:]
    yield make.voc(make.voc_sound(make.u8(mono)), make.voc_silence(9),
                   make.voc_forever(make.voc_block(2, make.u8(mono))))
    yield make.voc(make.voc_extended(8000, 2), make.voc_sound(make.u8(stereo)))
    yield make.voc(make.voc_new_sound(make.s16(stereo), channels=2))
    yield make.voc(make.voc_sound(make.u8(mono), codec=2))
    for tag, bits in (0x10, 4), (0x20, 4), (0x45, 3), (0x200, 4), (0x28F, 4):
        yield make.plain_wave(make.wave_format(tag, bits=bits, block_size=1), make.u8(mono))
    for tag in 0x61, 0x62, 0x5346:
        yield make.plain_wave(make.wave_format(tag, 2, bits=4, block_size=40), b"\x80" + bytes(99))
    yield make.aiff(stereo, b"ima4")
    yield struct.pack(">4s5I", b".snd", 24, 120, 23, 8000, 1) + make.u8(mono)
    yield vag(adpcm(np.zeros(28 * 4), loop_start=28))
    yield dmx_lump(make.u8(mono))
    with tempfile.TemporaryDirectory() as folder:
        for kind in "flac", "ogg", "oga", "opus", "mp3":
            path = Path(folder, f"seed.{kind}")
            first = ffmpeg_encode(stereo, path)
            yield first
            yield first + ffmpeg_encode(mono[:, None], path, rate=16000)
