import struct

from builders import segments as sgt


def seeds():
    events = [sgt.note(0, 100, pchannel=20), sgt.message(5, 0xB0, 7, 9, pchannel=sgt.FOREVER)]
    curves = [sgt.curve(0, kind, 0, 99, length=50, shape=sgt.SINE, flags=2) for kind in range(3, 9)]
    players = [sgt.player(20, patch=1, pan=3, volume=4, transpose=-2, bend_range=12)]
    yield sgt.segment(sgt.sequence_track(events, curves, curve_size=32),
                      sgt.band_track((-1, players), ((0, 9), players)), length=768, repeats=2)
    yield sgt.segment(sgt.tempo_track((0, 90), (99, 200)), sgt.metre_track((0, 3, 8), wrapped=True),
                      sgt.sysex_track((0, bytes.fromhex("F0 43 10 4C 00 00 7E 00 F7"))),
                      sgt.chord_track(), length=3000, repeats=sgt.FOREVER, loop=(10, 900),
                      later_fields=struct.pack("<qII", 10 ** 7, 1, 0))
