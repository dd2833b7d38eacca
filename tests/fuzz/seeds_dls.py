import numpy as np
from builders.dls import PAN, attack, bank, connection, instrument, region, sampling, wave
from builders.soundfont import soundfont


def seeds():
    short = np.linspace(-0.5, 0.5, 16)
    yield bank([instrument(0, region(), articulation=[attack(1)])], [wave(short, loop=(2, 8))])
    own = region(1, wsmp=sampling(loop=(0, 4)), articulation=[connection(PAN, 9)], level=2)
    yield bank([instrument(3, region(group=1), own, msb=1, drums=True), instrument(4)],
               [wave(short, bits=8), wave(short.reshape(-1, 2))])
    yield soundfont(bytes(32), 22050, 60)
