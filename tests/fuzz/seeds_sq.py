from builders.ps2 import block, loop_end, loop_start, sq, track
from builders.scores import control, notes, program


def seeds():
    yield sq(track([program(0, 1), *loop_start(0, 1), *loop_start(0, 2), *notes(0, 96),
                    *loop_end(96, 2, 3), control(96, 121, 0), *loop_end(192, 1)]), None)
    yield sq(block(bytes.fromhex("00 A0 0F 60 80 3C 00 FF 51 03 07 A1 20 00 00"), b"\x90\x3c"))
