"""Writes DirectMusic segments for tests, byte by byte, with junk wherever a compiler pads.

    segment(sequence_track([note(0, 768, key=69)]), band_track((0, [player(0, patch=5)])),
            tempo_track((0, 120)), length=3072, repeats=FOREVER, loop=(768, 0))

Time is in ticks, QUARTER to a quarter note.
"""

import struct
import uuid

from .scores import riff

QUARTER = 768
FOREVER = 0xFFFFFFFF
DRUM_KIT = 1 << 31
JUNK = b"\xCD"

PITCH_BEND, CONTROLLER, CHANNEL_PRESSURE, KEY_PRESSURE, RPN, NRPN = range(3, 9)
LINEAR, INSTANT, EXPONENTIAL, LOGARITHMIC, SINE = range(5)


def _guid(first):
    return uuid.UUID(f"{first:08x}-b39b-11d1-8704-00600893b1bd").bytes_le


def _array(name, size, items):
    return riff(name, struct.pack("<I", size), *(item.ljust(size, JUNK)[:size] for item in items))


def _title(text):
    return riff(b"LIST", b"UNFO", riff(b"UNAM", (text + "\0").encode("utf-16-le")))


def track(guid, payload):
    is_list = payload[:4] in (b"RIFF", b"LIST")
    names = bytes(4) + payload[8:12] if is_list else payload[:4] + bytes(4)
    header = riff(b"trkh", _guid(guid), struct.pack("<II", 0, 1), names)
    return riff(b"RIFF", b"DMTK", header, payload)


def message(tick, status, first, second=0, pchannel=0, offset=0, length=0):
    return struct.pack("<iiIhBBB", tick, length, pchannel, offset, status, first, second)


def note(tick, length, key=69, velocity=127, pchannel=0, offset=0):
    return message(tick, 0x90, key, velocity, pchannel, offset, length)


def curve(tick, kind, first, last=None, *, length=0, shape=INSTANT, controller=0, pchannel=0,
          offset=0, flags=0, parameter=0):
    last = first if last is None else last
    return struct.pack("<iiiIhhhhBBBBHH", tick, length, 0, pchannel, offset, first, last, 0, kind,
                       shape, controller, flags, parameter, 0)


def sequence_track(events, curves=(), event_size=20, curve_size=28):
    return track(0xD2AC2886, riff(b"seqt", _array(b"evtl", event_size, events),
                                  _array(b"curl", curve_size, curves)))


def tempo_track(*changes):
    """Each change is (tick, beats a minute)."""
    items = [struct.pack("<i4sd", tick, JUNK * 4, bpm) for tick, bpm in changes]
    return track(0xD2AC2885, _array(b"tetr", 16, items))


def metre_track(*changes, wrapped=False):
    """Each change is (tick, beats in a bar, the note that is a beat)."""
    array = _array(b"tims", 8, [struct.pack("<iBBH", *change, 4) for change in changes])
    return track(0xD2AC2888, riff(b"LIST", b"TIMS", array) if wrapped else array)


def sysex_track(*messages):
    """Each message is (tick, the bytes from F0 to F7)."""
    items = [struct.pack("<iII", tick, 0, len(data)) + data for tick, data in messages]
    return track(0xD2AC2887, riff(b"syex", *items))


def chord_track():
    return track(0xD2AC288B, riff(b"LIST", b"cord", riff(b"crdh", struct.pack("<I", 0x0CAB5AB5))))


def player(pchannel, patch=None, pan=None, volume=None, transpose=None, bend_range=None):
    """One instrument of a band. What is not given is junk, with its flag clear."""
    flagged = {0x3: patch, 0x20: pan, 0x40: volume, 0x80: transpose, 0x2000: bend_range}
    flags = sum(flag for flag, value in flagged.items() if value is not None)
    patch, pan, volume, transpose, _ = (0x4D if v is None else v for v in flagged.values())
    fields = struct.pack("<I20sIIBBhI", patch, JUNK * 20, pchannel, flags, pan, volume, transpose,
                         0)
    if bend_range is not None:
        fields += struct.pack("<h", bend_range) + JUNK * 2
    reference = riff(b"LIST", b"DMRF", riff(b"refh", bytes(16), struct.pack("<I", 0x10)),
                     riff(b"file", "bank.dls\0".encode("utf-16-le")))
    return riff(b"LIST", b"lbin", riff(b"bins", fields), reference)


def band_track(*changes):
    """Each change is (tick, players). A pair of ticks is the logical and the sounding time."""
    def band(tick, players):
        when = (riff(b"bd2h", struct.pack("<ii", *tick)) if isinstance(tick, tuple)
                else riff(b"bdih", struct.pack("<i", tick)))
        body = riff(b"RIFF", b"DMBD", _title("Band"), riff(b"LIST", b"lbil", *players))
        return riff(b"LIST", b"lbnd", when, body)

    bands = riff(b"LIST", b"lbdl", *(band(*change) for change in changes))
    return track(0xD2AC2894, riff(b"RIFF", b"DMBT", riff(b"bdth", struct.pack("<I", 1)), bands))


def segment(*tracks, length, repeats=0, start=0, loop=(0, 0), later_fields=b""):
    """`later_fields` follow the 24 bytes of a DirectX 6 header."""
    header = struct.pack("<IiiiiI", repeats, length, start, *loop, 0) + later_fields
    return riff(b"RIFF", b"DMSG", riff(b"segh", header), riff(b"guid", _guid(1)),
                riff(b"LIST", b"sgdl", riff(b"segd", b"odd")), riff(b"vers", bytes(8)),
                _title("Test"), riff(b"LIST", b"trkl", *tracks))
