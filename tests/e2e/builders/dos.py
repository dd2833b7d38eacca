"""Writes the sound files of DOS games: AIL banks, GENMIDI, WADs, MUS scores and DMX lumps.

Every timbre is a plain sine that starts and stops at once.
"""

import struct

from .scores import quantity

MUS_HERTZ = 140
OPERATOR_PEAK = 4084 / 32768
SUSTAINED, INSTANT_ATTACK, INSTANT_RELEASE, SILENT = 0x20, 0xF0, 0x0F, 63


def ail_timbre(transpose=0, multiplier=1):
    modulator = bytes([0, SILENT, 0, INSTANT_RELEASE, 0])  # with no attack, it never sounds
    carrier = bytes([SUSTAINED | multiplier, 0, INSTANT_ATTACK, INSTANT_RELEASE, 0])
    return struct.pack("<Hb", 14, transpose) + modulator + b"\0" + carrier


def ail_bank(timbres):
    """`timbres` is {(bank, patch): bytes}."""
    index, bodies = b"", b""
    for (bank, patch), timbre in timbres.items():
        index += struct.pack("<BBI", patch, bank, 6 * len(timbres) + 2 + len(bodies))
        bodies += timbre
    return index + b"\xff\xff" + bodies


def genmidi_record(offsets=(-12,), fixed_note=None, tuning=128):
    """It has a voice for each offset, and -12 is concert pitch."""
    modulator = bytes([0, 0, INSTANT_RELEASE, 0, 0, SILENT])
    carrier = bytes([SUSTAINED | 1, INSTANT_ATTACK, INSTANT_RELEASE, 0, 0, 20])
    flags = (fixed_note is not None) | 4 * (len(offsets) == 2)
    return struct.pack("<HBB", flags, tuning, fixed_note or 0) + b"".join(
        modulator + b"\0" + carrier + struct.pack("<xh", offset) for offset in (offsets * 2)[:2])


def genmidi(records={}):
    """`records` is {index: bytes}; drum key 35 has the index 128."""
    return b"#OPL_II#" + b"".join(
        records.get(index, genmidi_record()) for index in range(175)) + bytes(175 * 32)


def wad(*lumps):
    """A lump is (name, bytes)."""
    directory, bodies = b"", b""
    for name, body in lumps:
        directory += struct.pack("<II8s", 12 + len(bodies), len(body), name.encode())
        bodies += body
    return b"PWAD" + struct.pack("<II", len(lumps), 12 + len(bodies)) + bodies + directory


def wad_lumps(data):
    count, start = struct.unpack_from("<II", data, 4)
    return {name.rstrip(b"\0").decode(): data[offset:offset + size]
            for offset, size, name in struct.iter_unpack("<II8s", data[start:][:16 * count])}


def mus_event(kind, *data, channel=0, wait=0):
    head = (wait > 0) << 7 | kind << 4 | channel
    return bytes([head, *data]) + (quantity(wait) if wait else b"")


def mus_note(key, ticks, rest, velocity=None, channel=0):
    on = [key] if velocity is None else [0x80 | key, velocity]
    return (mus_event(1, *on, channel=channel, wait=ticks)
            + mus_event(0, key, channel=channel, wait=rest))


def mus(*events):
    """The header lists two instruments, so the score does not begin where the header ends."""
    score = b"".join(events) + mus_event(6)
    return b"MUS\x1a" + struct.pack("<8H", len(score), 20, 1, 0, 2, 0, 0, 1) + score


def dmx_lump(samples, rate=11025):
    """`samples` are unsigned bytes. The padding is loud, so that it is heard if it is played."""
    return struct.pack("<HHI", 3, rate, len(samples) + 32) + bytes(16) + samples + bytes(16)
