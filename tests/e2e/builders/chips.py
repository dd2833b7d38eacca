"""Writes consoles' music files that play plain tones."""

import struct

VGM_RATE = 44100
PSG_CLOCK, FM_CLOCK, NES_CLOCK = 3579545, 7670454, 1789773


def wait(seconds):
    whole, rest = divmod(round(seconds * VGM_RATE), 0xffff)
    return b"\x61\xff\xff" * whole + struct.pack("<BH", 0x61, rest)


def psg_tone(hertz):
    period = round(PSG_CLOCK / 32 / hertz)
    return bytes([0x50, 0x80 | period & 15, 0x50, period >> 4, 0x50, 0x90])


def fm_tone(hertz):
    """A sine from the last operator of the YM2612's first channel."""
    number = round(hertz * 144 * 2 ** 20 / FM_CLOCK / 2 ** 4)
    writes = {0xb0: 7, 0xb4: 0xc0, 0x3c: 1, 0x4c: 0, 0x5c: 31, 0x8c: 15,
              0xa4: 5 << 3 | number >> 8, 0xa0: number & 255, 0x28: 0x80}
    return b"".join(bytes([0x52, *write]) for write in writes.items())


def samples(*blocks):
    """Plays the blocks on the YM2612's converter, at a tenth of VGM_RATE."""
    data = b"".join(struct.pack("<3BI", 0x67, 0x66, 0, len(block)) + block for block in blocks)
    return data + b"\x52\xb6\xc0\x53\xb6\xc0\x52\x2b\x80\xe0\0\0\0\0" + b"\x8a" * sum(
        map(len, blocks))


def vgm(intro, loop=b"", title=""):
    """Its header tells no length, so a player has to go by the commands."""
    body = intro + loop + b"\x66"
    text = (title + "\0" * 11).encode("utf-16-le")
    tags = struct.pack("<4sII", b"Gd3 ", 0x100, len(text)) + text
    header = bytearray(b"Vgm ".ljust(0x40, b"\0"))
    for offset, value in {0x04: 0x3c + len(body + tags), 0x08: 0x150, 0x0c: PSG_CLOCK,
                          0x14: 0x2c + len(body), 0x1c: 0x24 + len(intro) if loop else 0,
                          0x2c: FM_CLOCK, 0x34: 0x0c}.items():
        struct.pack_into("<I", header, offset, value)
    return bytes(header) + body + tags


def gym(seconds):
    return b"GYMX".ljust(428, b"\0") + b"\x01\x28\x00" + bytes(round(60 * seconds))


def _nes_period(hertz):
    return round(NES_CLOCK / 16 / hertz) - 1


def _store(address, value):
    return struct.pack("<BBBH", 0xa9, value, 0x8d, address)


def nsf(*hertz, then=None, title=b""):
    """A song for each pitch, from 440 Hz up. After a second it turns to `then`; 0 is silence."""
    table = bytes(map(_nes_period, hertz))
    start = (b"\xaa" + _store(0x4015, 1) + _store(0x4000, 0xbf) + _store(0x4001, 8)
             + b"\xbd\x00\x80\x8d\x02\x40" + _store(0x4003, 0) + b"\x60")
    change = _store(0x4002, _nes_period(then)) if then else _store(0x4015, 0)
    frame = (b"" if then is None else b"\xe6\x00\xa5\x00\xc9\x3c\xd0\x05" + change) + b"\x60"
    header = struct.pack("<5s3B3H32s32s32sH", b"NESM\x1a", 1, len(hertz), 1, 0x8000,
                         0x8000 + len(table), 0x8000 + len(table + start), title, b"", b"", 16666)
    return header.ljust(128, b"\0") + table + start + frame


def spc(seconds, fade_ms, program=b"\x2f\xfe"):
    """An endless square wave of 500 Hz."""
    header = bytearray(b"SNES-SPC700 Sound File Data v0.30\x1a\x1a\x1a\x1e\0\4".ljust(256, b"\0"))
    header[0xa9:0xb1] = (b"%d" % seconds).ljust(3, b"\0") + (b"%d" % fade_ms).ljust(5, b"\0")
    memory, registers = bytearray(65536), bytearray(256)
    memory[0x200:0x204] = b"\x00\x03\x00\x03"
    memory[0x300:0x309] = b"\xb3" + b"\x77" * 4 + b"\x99" * 4
    memory[0x400:0x400 + len(program)] = program
    for register, value in {0: 64, 1: 64, 3: 4, 7: 127, 0x0c: 127, 0x1c: 127, 0x4c: 1, 0x5d: 2,
                            0x6c: 0x20}.items():
        registers[register] = value
    return bytes(header + memory + registers)
