from builders.ps2 import SINE, adsr, bank, program_of, sample, split


def seeds():
    layers = [sample(), sample(1, group=1, envelope=adsr(attack=0x90, decay=2, level=3))]
    hd, bd = bank([program_of(split(*layers), split(sample(9), keys=(0, 70))), None], [SINE, SINE])
    yield hd + bd[:64] + bytes([0x80, 60, 0, 0xB0, 64, 127, 0xE0, 0, 0, *[0x90, 60, 99] * 20])
