import numpy as np
from builders.dls import PAN, attack, bank, connection, instrument, region, sampling, wave
from builders.soundfont import COARSE_TUNE, KEY_RANGE, LOOP_MODE, SAMPLE_ID, soundfont


def seeds():
    short = np.linspace(-0.5, 0.5, 16)
    yield bank([instrument(0, region(), articulation=[attack(1)])], [wave(short, loop=(2, 8))])
    own = region(1, wsmp=sampling(loop=(0, 4)), articulation=[connection(PAN, 9)], level=2)
    yield bank([instrument(3, region(group=1), own, msb=1, drums=True), instrument(4)],
               [wave(short, bits=8), wave(short.reshape(-1, 2))])
    yield soundfont(bytes(32), 22050, 60)
    zones = [{"modulators": [(2, COARSE_TUNE, 1)]},
             {KEY_RANGE: 99 << 8, LOOP_MODE: 1, SAMPLE_ID: 0}]
    yield soundfont(bytes(32), 22050, 60, loop=(2, 8), zones=zones, low_bytes=bytes(16))
