from builders.scores import (bend, control, end, marker, metre, notes, program, rmi, smf, sysex,
                             tempo)


def seeds():
    tune = notes(0, 100) + notes(50, 400) + [program(0, 3), bend(9, 100), end(900)]
    yield smf([tempo(0, 90), metre(0, 6, 8), marker(20, "loopStart"), marker(800, "loopEnd")], tune)
    yield rmi(smf(tune + [control(30, 111, 0)], kind=0))
    yield smf([control(0, 110, 4), control(0, 112, 1), control(9, 116, 2), control(90, 117, 127)],
              tune)
    yield smf(tune, [sysex(0, b"\x7E\x7F\x09\x01"), sysex(1, b"\x41\x10\x42\x12\x40\x13\x15\1\x17"),
                     sysex(2, b"\x7F\x7F\x04\x01\0\x40")], kind=2, division=0xE728)
