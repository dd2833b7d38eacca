import numpy as np

from builders.ff8 import Effect, adpcm_effect, audio_files, pcm_effect
from builders.recordings import adpcm


def seeds():
    samples = np.sin(np.arange(200) / 3) / 2
    effects = {
        1: pcm_effect(samples[:20], loop=(0, 0)),
        3: adpcm_effect(samples, loop=(40, 300)),
        4: Effect(*adpcm(samples.reshape(-1, 2), block_size=32)),
    }
    for ff7 in False, True:
        index, data = audio_files(effects, ff7)
        yield len(index).to_bytes(2, "little") + index + data
