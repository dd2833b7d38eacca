"""Writes modules. ProTracker's have one instrument, a looped sine."""

import math
import struct

CYCLE = 32  # samples
ROW_SECONDS = 0.12  # at the default speed of 6 and tempo of 125
JUMP, VOLUME, BREAK, SPEED = 0xB, 0xC, 0xD, 0xF


def hertz(period):
    return 3546895 / period / CYCLE  # the clock of a PAL Amiga


def cell(period=0, effect=0, value=0):
    return struct.pack(">HBB", period, (0x10 if period else 0) | effect, value)


def mod(*patterns, title=b"", old=False):
    """Each pattern is {row: [cell, ...]}, and they play in turn. `old` is Soundtracker's format,
    which has 15 instruments and no signature."""
    sine = struct.pack(f"{CYCLE}b", *(round(100 * math.sin(2 * math.pi * i / CYCLE))
                                      for i in range(CYCLE)))
    instrument = struct.Struct(">22sHBBHH")
    data = title.ljust(20, b"\0")
    data += instrument.pack(b"sine", CYCLE, 0, 64, CYCLE if old else CYCLE // 2, CYCLE // 2)
    data += instrument.pack(b"", 0, 0, 0, 0, 1) * (14 if old else 30)
    data += bytes([len(patterns), 120 if old else 127])
    data += bytes(range(len(patterns))).ljust(128, b"\0") + (b"" if old else b"M.K.")
    for pattern in patterns:
        data += b"".join(b"".join(pattern.get(row, [])).ljust(16, b"\0") for row in range(64))
    return data + sine * 2


def silent_it(rows_per_beat, rows_per_bar):
    """An Impulse Tracker module of one empty pattern of 64 rows."""
    header = struct.pack("<4s26s2B8H6B", b"IMPM", b"", rows_per_beat, rows_per_bar, 2, 0, 0, 1,
                         0x214, 0x214, 9, 4, 128, 48, 6, 125, 128, 0)
    return header.ljust(64, b"\0") + bytes([32] * 64 + [64] * 64 + [0, 255]) + bytes(4)
