"""Writes DLS instrument banks for tests.

    bank([instrument(0, region()), instrument(1, region(), articulation=[attack(0.5)])], [wave()])

By default a wave is a looped sine of HERTZ and AMPLITUDE, which the key UNITY plays as it is.
"""

import math
import struct

import numpy as np

from .scores import riff

HERTZ, AMPLITUDE, WAVE_RATE, UNITY = 441, 0.5, 44100, 69

# Sources of connections, then destinations.
NONE, LFO, VELOCITY, KEY, PITCH_ENVELOPE, MOD_WHEEL = 0, 1, 2, 3, 5, 0x81
LEVEL, PITCH, PAN, LFO_RATE, LFO_DELAY = 0x1, 0x3, 0x4, 0x104, 0x105
ATTACK, DECAY, RELEASE, SUSTAIN = 0x206, 0x207, 0x209, 0x20A
PITCH_ATTACK, PITCH_DECAY, PITCH_RELEASE, PITCH_SUSTAIN = 0x30A, 0x30B, 0x30D, 0x30E


def key_hertz(key):
    return HERTZ * 2 ** ((key - UNITY) / 12)


def connection(destination, value, source=NONE, control=NONE):
    return struct.pack("<HHHHi", source, control, destination, 0, round(value * 65536))


def timing(destination, seconds):
    return connection(destination, 1200 * math.log2(seconds) if seconds else -32768)


def attack(seconds):
    return timing(ATTACK, seconds)


def release(seconds):
    return timing(RELEASE, seconds)


def sampling(unity=UNITY, cents=0, gain_db=0, loop=None, loop_type=0):
    """A wsmp chunk. `loop` is (start, length) in frames."""
    header = struct.pack("<IHhiII", 20, unity, cents, round(gain_db * 655360), 0, bool(loop))
    return riff(b"wsmp", header, struct.pack("<4I", 16, loop_type, *loop) if loop else b"")


def wave(samples=None, rate=WAVE_RATE, bits=16, **options):
    """`options` are those of sampling(). Only the default samples loop unless told to."""
    if samples is None:
        frames = 44 * WAVE_RATE // HERTZ  # whole cycles, so that the loop has no seam
        samples = AMPLITUDE * np.sin(2 * np.pi * HERTZ * np.arange(frames) / WAVE_RATE)
        options.setdefault("loop", (0, len(samples)))
    channels = samples.shape[1] if samples.ndim == 2 else 1
    data = (np.round(samples * 128 + 128).astype("u1") if bits == 8
            else np.round(samples * 32768).astype("<i2"))
    align = channels * bits // 8
    shape = struct.pack("<HHIIHHH", 1, channels, rate, rate * align, align, bits, 0)
    return riff(b"LIST", b"wave", riff(b"fmt ", shape), sampling(**options),
                riff(b"data", data.tobytes()))


def _articulation(connections, level):
    if not connections:
        return b""
    table = riff(b"art%d" % level, struct.pack("<II", 8, len(connections)), *connections)
    return riff(b"LIST", b"lart" if level == 1 else b"lar2", table)


def region(wave_index=0, keys=(0, 127), velocities=(0, 127), group=0, overlaps=False, wsmp=b"",
           articulation=(), level=1):
    """`wsmp` is from sampling(), and replaces the wave's."""
    return riff(b"LIST", b"rgn " if level == 1 else b"rgn2",
                riff(b"rgnh", struct.pack("<6H", *keys, *velocities, overlaps, group)), wsmp,
                riff(b"wlnk", struct.pack("<HHII", 0, 0, 1, wave_index)),
                _articulation(articulation, level))


def instrument(program, *regions, msb=0, lsb=0, drums=False, articulation=()):
    header = struct.pack("<III", len(regions), drums << 31 | msb << 8 | lsb, program)
    return riff(b"LIST", b"ins ", riff(b"insh", header), riff(b"LIST", b"lrgn", *regions),
                _articulation(articulation, 1), riff(b"LIST", b"INFO", riff(b"INAM", b"Sine\0")))


def bank(instruments, waves):
    offsets = np.cumsum([0] + [len(each) for each in waves])[:-1]
    return riff(b"RIFF", b"DLS ", riff(b"colh", struct.pack("<I", len(instruments))),
                riff(b"LIST", b"lins", *instruments),
                riff(b"ptbl", struct.pack(f"<II{len(waves)}I", 8, len(waves), *offsets)),
                riff(b"LIST", b"wvpl", *waves))


def sine_bank():
    """Program 0 and drum kit 0 play the default wave on every key, with no attack or release."""
    return bank([instrument(0, region()), instrument(0, region(), drums=True)], [wave()])
