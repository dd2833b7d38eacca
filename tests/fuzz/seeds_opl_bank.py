from builders.dos import ail_bank, ail_timbre, genmidi, wad


def seeds():
    yield ail_bank({(0, 0): ail_timbre(), (127, 36): b"\x19\0" + bytes(23), (3, 1): b"\4\0ab"})
    records = genmidi()[:8 + 175 * 36]
    yield records
    yield wad(("PLAYPAL", b"ab"), ("GENMIDI", records))
