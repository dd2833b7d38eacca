"""Writes Standard MIDI and XMI files for tests.

An event is (tick, bytes). Channels count from 0. `notes()` gives the two events of a MIDI note,
and `xmi_note()` the one of an XMI note.
"""

import struct

DIVISION = 480  # at the default tempo a tick lasts 1/960 s
XMI_HERTZ = 120


def quantity(number):
    """A variable-length quantity."""
    groups = [number & 0x7F]
    while number := number >> 7:
        groups.append(0x80 | number & 0x7F)
    return bytes(reversed(groups))


def notes(tick, length, key=69, velocity=127, channel=0):
    return [(tick, bytes([0x90 | channel, key, velocity])),
            (tick + length, bytes([0x80 | channel, key, 0]))]


def xmi_note(tick, length, key=69, velocity=127, channel=0):
    return tick, bytes([0x90 | channel, key, velocity]) + quantity(length)


def control(tick, number, value, channel=0):
    return tick, bytes([0xB0 | channel, number, value])


def program(tick, number, channel=0):
    return tick, bytes([0xC0 | channel, number])


def bend(tick, value, channel=0):
    return tick, bytes([0xE0 | channel, value & 0x7F, value >> 7])


def sysex(tick, body):
    """`body` is what lies between F0 and F7."""
    return tick, b"\xF0" + quantity(len(body) + 1) + body + b"\xF7"


def meta(tick, kind, body=b""):
    return tick, bytes([0xFF, kind]) + quantity(len(body)) + body


def marker(tick, text):
    return meta(tick, 0x06, text if isinstance(text, bytes) else text.encode())


def tempo(tick, bpm):
    return meta(tick, 0x51, round(60e6 / bpm).to_bytes(3, "big"))


def metre(tick, beats, note=4):
    return meta(tick, 0x58, bytes([beats, note.bit_length() - 1, 24, 8]))


def end(tick):
    return meta(tick, 0x2F)


def _stream(events, write_delay):
    """Events of one tick keep their order. An End of Track is added if there is none."""
    events = sorted(events, key=lambda event: event[0])
    if not any(data == end(0)[1] for _, data in events):
        events.append(end(events[-1][0] if events else 0))
    ticks = [0] + [tick for tick, _ in events]
    return b"".join(write_delay(tick - last) + data for last, (tick, data) in zip(ticks, events))


def iff(name, body):
    return name + struct.pack(">I", len(body)) + body


def riff(name, *parts):
    """A chunk with a little-endian size, and a pad byte of junk if that is odd."""
    body = b"".join(parts)
    return name + struct.pack("<I", len(body)) + body + b"\xCD" * (len(body) % 2)


def resized(data, name, change, order="<", skip=0):
    """Adds to the size of the first chunk, after `skip` others, that has this id or list type."""
    at = -1
    for _ in range(skip + 1):
        at = data.index(name, at + 1)
    is_type = data[max(at - 8, 0):][:4] in (b"RIFF", b"LIST", b"FORM", b"CAT ") and at >= 8
    at += -4 if is_type else 4
    size, = struct.unpack_from(order + "I", data, at)
    return data[:at] + struct.pack(order + "I", (size + change) % 2 ** 32) + data[at + 4:]


def smf(*tracks, kind=1, division=DIVISION):
    """A track is a list of events, or the bytes of its body."""
    bodies = [track if isinstance(track, bytes) else _stream(track, quantity) for track in tracks]
    header = iff(b"MThd", struct.pack(">HHH", kind, len(tracks), division))
    return header + b"".join(iff(b"MTrk", body) for body in bodies)


def rmi(midi, *more_chunks):
    return riff(b"RIFF", b"RMID", riff(b"DISP", b"\1\0\0\0a title"), riff(b"data", midi),
                *more_chunks or [riff(b"LIST", b"INFO")])


def _xmi_delay(ticks):
    return b"\x7F" * (ticks // 127) + (bytes([ticks % 127]) if ticks % 127 else b"")


def xmi_form(events):
    """One sequence, which is also a whole file. Each controller 120 is listed as a branch."""
    body = _stream(events, _xmi_delay)
    points = [data for _, data in events if data[0] >> 4 == 0xB and data[1] == 120]
    table = b"".join(struct.pack("<HI", data[2], body.index(data)) for data in points)
    chunks = iff(b"TIMB", struct.pack("<HBB", 1, 0, 0))
    if points:
        chunks += iff(b"RBRN", struct.pack("<H", len(points)) + table)
    return iff(b"FORM", b"XMID" + chunks + iff(b"EVNT", body + bytes(len(body) % 2)))


def xmi(*sequences):
    directory = iff(b"FORM", b"XDIR" + iff(b"INFO", struct.pack("<H", len(sequences))))
    return directory + iff(b"CAT ", b"XMID" + b"".join(map(xmi_form, sequences)))
