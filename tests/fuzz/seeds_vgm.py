from builders.chips import fm_tone, psg_tone, samples, vgm, wait


def seeds():
    yield vgm(psg_tone(440) + wait(0.1), loop=fm_tone(660) + wait(0.2) + b"\x62\x63\x75")
    yield vgm(samples(bytes(range(16)), bytes(8)) + b"\x5a\x20\x01\x94\x00", title="a title")
