"""Writes the PlayStation 2's .vag, .hd, .bd and .sq files for tests."""

import struct

import numpy as np

from .scores import DIVISION, control, quantity

BLOCK = 28
ABSENT = 0xFFFFFFFF
LAST, JUMP, LOOP_START = 1, 2, 4
DRY, WET = 3, 12
NEVER = 0x7F
AMPLITUDE = 0.25
BASE_KEY, BASE_HERTZ = 69, 48000 / 112


def adpcm(samples, loop_start=None):
    """Whole blocks, with no prediction. The samples are within 7/8."""
    blocks = np.reshape(samples, (-1, BLOCK)) * 32768
    data = b""
    for index, values in enumerate(blocks):
        shift = max(s for s in range(13) if np.abs(values).max() <= 7 << 12 - s)
        codes = np.round(values / (1 << 12 - shift)).astype(int) & 15
        flags = LAST * (index == len(blocks) - 1)
        if loop_start is not None:
            flags |= JUMP | LOOP_START * (index * BLOCK == loop_start)
        data += bytes([shift, flags, *(codes[::2] | codes[1::2] << 4)])
    return data


SINE = adpcm(AMPLITUDE * np.sin(np.arange(112) * 2 * np.pi / 112), 0)
STEADY = adpcm(np.full(2 * BLOCK, AMPLITUDE), 0)


def vag(data, rate=48000, version=0x20, size=None):
    size = len(data) if size is None else size
    return struct.pack(">4sI4xII12x16s", b"VAGp", version, size, rate, b"test") + data


def adsr(attack=0, decay=0, level=15, sustain=NEVER, release=0):
    """Each has the bits of its field in the chip's registers, with those of its modes."""
    return attack << 8 | decay << 4 | level, sustain << 6 | release


def sample(wave=0, velocities=(0, 127), base=BASE_KEY, detune=0, pan=64, group=0, priority=0,
           volume=128, envelope=adsr(), lfo=0, routes=DRY | WET):
    return struct.pack("<HBxB6xBbbBBBxHH18xBB", wave, *velocities, base, detune, pan, group,
                       priority, volume, *envelope, lfo, routes)


def split(*samples, keys=(0, 127), bends=(256, 256), volume=128, pan=64, transpose=0, detune=0,
          curve=0, velocities=(0, 127), pan_slope=(0, 60)):
    fields = struct.pack("<BxBxHH4xbBBbbb", *keys, *bends, *pan_slope, volume, pan, transpose,
                         detune)
    return fields, bytes([curve, *velocities, len(samples)]), samples


def program_of(*splits, volume=128, pan=64, transpose=0, detune=0):
    return struct.pack("<IBBBbbb26x", 36, len(splits), 20, volume, pan, transpose, detune), splits


def _chunk(tag, body):
    return b"IECS" + tag[::-1] + struct.pack("<I", 12 + len(body)) + body


def _table(tag, records):
    offsets, at = [], 16 + 4 * len(records)
    for record in records:
        offsets.append(ABSENT if record is None else at)
        at += len(record or b"")
    return _chunk(tag, struct.pack(f"<i{len(records)}I", len(records) - 1, *offsets)
                  + b"".join(filter(None, records)))


VERSION = _chunk(b"Vers", b"\0\0\1\1")


def bank(programs, waves):
    """Gives the .hd and the .bd. A wave is ADPCM, or that and its rate. None is an empty slot."""
    program_records, sets, samples, wave_records, bd = [], [], [], [], b""
    for record, splits in (program or (None, ()) for program in programs):
        for fields, set_header, layers in splits:
            record += struct.pack("<H", len(sets)) + fields
            indices = range(len(samples), len(samples) + len(layers))
            sets.append(set_header + struct.pack(f"<{len(layers)}H", *indices))
            samples += layers
        program_records.append(record)
    for data, rate in (wave if isinstance(wave, tuple) else (wave, 48000) for wave in waves):
        wave_records.append(data and struct.pack("<IHBx", len(bd), rate, data[1] >> 1 & 1))
        bd += data or b""
    tables = [_table(b"Prog", program_records), _table(b"Sset", sets), _table(b"Smpl", samples),
              _table(b"Vagi", wave_records)]
    *offsets, size = np.cumsum([80, *map(len, tables)])
    head = _chunk(b"Head", struct.pack("<7I24x", size, len(bd), *offsets, ABSENT))
    return VERSION + head + b"".join(tables), bd


def loop_start(tick, loop_id=0):
    return [control(tick, 99, 0), control(tick, 6, loop_id)]


def loop_end(tick, loop_id=0, jumps=0):
    return [control(tick, 99, 1), control(tick, 6, loop_id), control(tick, 38, jumps)]


def block(events, pairs=b""):
    table = struct.pack("<HH", 1, len(pairs)) + pairs if pairs else b""
    return struct.pack("<IH", 6 + len(table), DIVISION) + table + events


def track(events, length=0):
    """A block of the events of scores.py, with running status and no deltas of zero."""
    data, now, status, is_joinable = bytearray(), 0, None, False
    last = max([length, *(tick for tick, _ in events)])
    for tick, message in [*sorted(events, key=lambda event: event[0]), (last, b"\xFF\x2F\0")]:
        if is_joinable and tick == now:
            data[-1] |= 0x80
        else:
            data += quantity(tick - now)
        # Only a last data byte can have the top bit, so a lone one needs its status before it.
        message = message[:2] if message[0] >> 4 == 8 else message
        data += message[message[0] == status and len(message) > 2:]
        now, is_joinable = tick, message[0] < 0xF0
        status = message[0] if is_joinable else status
    return block(bytes(data))


def sq(*blocks):
    midi = _table(b"Midi", blocks)
    fields = struct.pack("<5I", 48 + len(midi), ABSENT, 48, ABSENT, ABSENT)
    return VERSION + _chunk(b"Sequ", fields) + midi
