"""Writes small SoundFonts for tests.

A zone is a dict of generators and their values; under the key "modulators" it may list
(source, generator, amount).
"""

import struct

from .scores import riff

# Generators.
LOOP_END, LFO_TO_PITCH, ENVELOPE_TO_PITCH, CHORUS, REVERB, PAN = 3, 5, 7, 15, 16, 17
INSTRUMENT, KEY_RANGE, VELOCITY_RANGE, KEY, ATTENUATION = 41, 43, 44, 46, 48
COARSE_TUNE, FINE_TUNE, SAMPLE_ID, LOOP_MODE, SCALE_TUNE, ROOT_KEY = 51, 52, 53, 54, 56, 58
# Sources of modulators.
VELOCITY, CONTROLLER = 0x02, 0x80
MONO, VORBIS = 0x01, 0x10


def _table(name, layout, *records):
    return riff(name, *(struct.pack("<" + layout, *record) for record in records))


def _zones(letter, zones):
    bags, generators, modulators = [], [], []
    for zone in [*zones, {0: 0, "modulators": [(0, 0, 0)]}]:
        bags.append((len(generators), len(modulators)))
        generators += [(kind, value & 0xFFFF) for kind, value in zone.items()
                       if kind != "modulators"]
        modulators += zone.get("modulators", [])
    return (_table(letter + b"bag", "HH", *bags) + _table(letter + b"mod", "HHh4x", *modulators)
            + _table(letter + b"gen", "HH", *generators))


def soundfont(data, rate, unity_key, compressed=False, *, loop=(0, 0), zones=({SAMPLE_ID: 0},),
              preset_zones=({INSTRUMENT: 0},), bank=0, copies=1, low_bytes=b""):
    """One preset of one instrument. `data` is 16-bit samples, or for an SF3 the bytes of an Ogg
    Vorbis file. The font lists it as `copies` samples.
    """
    end, kind = (len(data), MONO | VORBIS) if compressed else (len(data) // 2, MONO)
    version = (3, 1) if compressed else (2, 4)
    info = riff(b"LIST", b"INFO", _table(b"ifil", "HH", version), riff(b"isng", b"EMU8000\0"),
                riff(b"INAM", b"Sine\0\0"))
    samples = riff(b"LIST", b"sdta", riff(b"smpl", data, bytes(92 + len(data) % 2)),
                   riff(b"sm24", low_bytes, bytes(46)) if low_bytes else b"")
    tables = riff(
        b"LIST", b"pdta",
        _table(b"phdr", "20sHHH12x", (b"Sine", 0, bank, 0), (b"EOP", 0, 0, len(preset_zones))),
        _zones(b"p", preset_zones),
        _table(b"inst", "20sH", (b"Sine", 0), (b"EOI", len(zones))), _zones(b"i", zones),
        _table(b"shdr", "20s5IBbHH",
               *[(b"Sine", 0, end, *loop, rate, unity_key, 0, 0, kind)] * copies,
               (b"EOS", *[0] * 9)))
    return riff(b"RIFF", b"sfbk", info, samples, tables)
