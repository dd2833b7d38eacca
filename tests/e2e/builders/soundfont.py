"""Writes the smallest SoundFont: one preset that plays one sample on every key."""

import struct

from .scores import riff

INSTRUMENT, SAMPLE_ID = 41, 53  # generators
MONO, VORBIS = 0x01, 0x10


def soundfont(data, rate, unity_key, compressed=False):
    """`data` is 16-bit samples, or for an SF3 the bytes of an Ogg Vorbis file."""
    def table(name, layout, *records):
        return riff(name, *(struct.pack("<" + layout, *record) for record in records))

    def zones(letter, generator):
        return (table(letter + b"bag", "HH", (0, 0), (1, 0)) + riff(letter + b"mod", bytes(10))
                + table(letter + b"gen", "HH", (generator, 0), (0, 0)))

    end, kind = (len(data), MONO | VORBIS) if compressed else (len(data) // 2, MONO)
    info = riff(b"LIST", b"INFO", table(b"ifil", "HH", (3, 1) if compressed else (2, 1)),
                riff(b"isng", b"EMU8000\0"), riff(b"INAM", b"Sine\0\0"))
    samples = riff(b"LIST", b"sdta", riff(b"smpl", data, bytes(92 + len(data) % 2)))
    tables = riff(
        b"LIST", b"pdta",
        table(b"phdr", "20sHHH12x", (b"Sine", 0, 0, 0), (b"EOP", 0, 0, 1)), zones(b"p", INSTRUMENT),
        table(b"inst", "20sH", (b"Sine", 0), (b"EOI", 1)), zones(b"i", SAMPLE_ID),
        table(b"shdr", "20s5IBbHH", (b"Sine", 0, end, 0, 0, rate, unity_key, 0, 0, kind),
              (b"EOS", *[0] * 9)))
    return riff(b"RIFF", b"sfbk", info, samples, tables)
