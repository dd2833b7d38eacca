"""Scores and banks with a flaw play as their tidy twins do, with a warning."""

import csv
import struct

import numpy as np
import pytest
from builders import dls, segments as sgt
from builders.dls import HERTZ, bank, instrument, region, sampling, wave
from builders.recordings import adpcm, id3, s16, wave_format
from builders.scores import (control, end, iff, meta, notes, program, resized, riff, rmi, smf,
                             sysex, xmi, xmi_note)
from builders.soundfont import INSTRUMENT, LOOP_MODE, SAMPLE_ID, soundfont
from harness import frequency, tone
from music_session import PLAIN, MusicSession, assert_melody, during, level_at

MELODY = [(0, 57, 0.1), (0.2, 69, 0.1), (0.4, 81, 0.1)]
SLOT = 0.6  # seconds for each file
END = b"\0\xFF\x2F\0"
JUNK = b"\x1A\x90\x3C\x7F\0junk\xFF\x01"

FIRST = notes(0, 96, 57) + notes(192, 96, 69)
TWO_TRACKS = smf(FIRST, notes(384, 96, 81))
EVENTS = smf(FIRST + notes(384, 96, 81))[22:-4]
ONE_TRACK = smf(EVENTS + END)
SECOND = TWO_TRACKS.rindex(b"MTrk")
XMI = xmi([xmi_note(24 * i, 12, key) for i, key in enumerate((57, 69, 81))] + [end(60)])
NOTES = [sgt.note(round(1536 * start), 154, key) for start, key, _ in MELODY]
BAND = sgt.band_track((0, [sgt.player(0, patch=0)]))


def segment(*more, events=NOTES, **header):
    return sgt.segment(*more, sgt.sequence_track(events), length=768, **header)


def with_header(data, at, *fields):
    return data[:at] + struct.pack(f">{len(fields)}H", *fields) + data[at + 2 * len(fields):]


SCORES = {
    "a controller above 127": smf(b"\0\xB0\x07\xE4" + EVENTS + END),
    "a key and a velocity above 127": ONE_TRACK.replace(b"\x90\x45\x7F", b"\x90\xC5\xFF"),
    "a program above 127": smf(b"\0\xC0\x80" + EVENTS + END),
    "a track that claims too little": resized(TWO_TRACKS, b"MTrk", -9, ">"),
    "a track that claims nothing": resized(ONE_TRACK, b"MTrk", -len(EVENTS + END), ">"),
    "a track that claims too much": resized(TWO_TRACKS, b"MTrk", 5, ">"),
    "a track that claims the next": resized(TWO_TRACKS, b"MTrk", len(TWO_TRACKS) - SECOND, ">"),
    "a last track that claims too much": resized(TWO_TRACKS, b"MTrk", 1 << 30, ">", skip=1),
    "too many tracks claimed": with_header(TWO_TRACKS, 10, 7),
    "too few tracks claimed": with_header(smf(EVENTS + END, notes(0, 9, 30)), 10, 1),
    "no tracks claimed": with_header(TWO_TRACKS, 10, 0),
    "a wrong size of header": resized(TWO_TRACKS, b"MThd", 0x5FFFFFA, ">"),
    "no End of Track": smf(smf(FIRST)[22:-4], notes(384, 96, 81)),
    "no End of Track, then junk": smf(EVENTS) + JUNK,
    "half an End of Track": ONE_TRACK[:-1],
    "cut inside an event": smf(EVENTS + b"\0\x90\x30\x7F" + END)[:-5],
    "a meta event past the track": smf(EVENTS + b"\0\xFF\x01\x7Fab"),
    "an endless number": smf(smf(FIRST)[22:-4] + b"\xFF" * 9, notes(384, 96, 81)),
    "junk after End of Track": smf(EVENTS + END + JUNK),
    "junk between tracks": TWO_TRACKS[:SECOND] + JUNK + TWO_TRACKS[SECOND:],
    "padding after the file": ONE_TRACK + b"\x1A" * 77,
    "a MacBinary header": b"\0\4song".ljust(65, b"\0") + b"Midi".ljust(63, b"\0") + ONE_TRACK,
    "an ID3 tag": id3(300) + ONE_TRACK,
    "data before any status": smf(b"\0\x3C\x7F" + EVENTS + END),
    "system messages": smf(b"\0\xF8\0\xF1\1\0\xF2\1\2\0\xF3\1\0\xF6\0\xFE" + EVENTS + END),
    "running status across a clock": smf(EVENTS.replace(b"\x60\x80\x39\0", b"\0\xF8\x60\x39\0")
                                         + END),
    "a tempo of zero": smf([meta(0, 0x51, bytes(3)), meta(0, 0x51, b"\1")], EVENTS + END),
    "RMI that claims its own header": resized(rmi(TWO_TRACKS), b"RMID", 8),
    "RMI whose data claims too much": resized(rmi(TWO_TRACKS), b"data", 999),
    "RMI whose data claims too little": resized(rmi(TWO_TRACKS), b"data", -20),
    "RMI with a broken bank": rmi(TWO_TRACKS, riff(b"RIFF", b"DLS ", JUNK)),
    "XMI with a key above 127": XMI.replace(b"\x90\x45", b"\x90\xC5"),
    "XMI without End of Track": XMI[:XMI.index(b"\xFF\x2F") - 1],
    "XMI whose events claim too little": resized(XMI, b"EVNT", -10, ">"),
    "XMI whose events claim too much": resized(XMI, b"EVNT", 500, ">"),
    "XMI whose sequence claims too much": resized(XMI, b"XMID", 500, ">", skip=1),
    "XMI with junk after it": XMI + JUNK,
    "XMI with junk before it": JUNK + XMI,
    "XMI with a branch to nowhere": iff(
        b"FORM", b"XMID" + iff(b"RBRN", struct.pack("<HHI", 2, 5, 999)) + XMI[XMI.index(b"EVNT"):]),
    "a segment with a key above 127": segment(events=[NOTES[0], sgt.note(307, 154, 197), NOTES[2]]),
    "a segment with an event without status": segment(events=[sgt.message(0, 5, 5), *NOTES]),
    "a segment cut inside an event": segment(events=[*NOTES, sgt.note(700, 9)])[:-22],
    "a segment with junk after it": segment() + JUNK,
    "a segment with a tempo that is no number": segment(sgt.tempo_track((0, float("nan")))),
    "a segment with a backward loop": segment(repeats=1, loop=(500, 100)),
    "a segment that starts before its top": segment(start=-5),
    "a segment with a band that has no time": segment(BAND.replace(b"bdih", b"junk")),
    **{f"a segment whose {name} is off by {change}": resized(
        segment(BAND), name.encode(), change, skip=name in ("seqt", "DMBT"))  # past the header's
       for name in ("DMSG", "trkl", "DMTK", "seqt", "DMBT", "lbin") for change in (-6, 1000)},
}

SINE = tone(HERTZ, 4400, rate=44100)
WHOLE = (0, len(SINE))
GOOD = instrument(0, region(articulation=[dls.attack(0)]))
DLS = bank([GOOD, instrument(1, region(1))], [wave(), wave(unity=50)])
SF2 = soundfont(bytes(s16(SINE)), 44100, 69, loop=WHOLE, zones=[{LOOP_MODE: 1, SAMPLE_ID: 0}])


def raw_wave(shape, data, wsmp=sampling(loop=WHOLE)):
    return riff(b"LIST", b"wave", riff(b"fmt ", shape), wsmp, riff(b"data", data))


def beside(bad_wave):
    return bank([instrument(1, region(0)), instrument(0, region(1))], [bad_wave, wave()])


def with_field(data, name, offset, value):
    at = data.index(name) + 8 + offset
    return data[:at] + struct.pack("<I", value) + data[at + 4:]


BANKS = {
    "an empty wave with a loop": beside(wave(np.zeros(0), loop=(0, 100))),
    "a wave without data": beside(wave().replace(b"data", b"junk")),
    "a wave without a rate": beside(wave(rate=0)),
    "a wave in an unknown format": beside(raw_wave(wave_format(0x1234), bytes(99))),
    "a wave whose format is cut": beside(raw_wave(b"\1\0", bytes(99))),
    "a loop that ends past its wave": bank([GOOD], [wave(SINE, loop=(100, 99999))]),
    "a loop that starts past its wave": bank([GOOD], [wave(SINE, loop=(9999, 5))]),
    "a region without a wave": bank([instrument(0, region(7), region())], [wave()]),
    "a region without a link": bank([instrument(0, region().replace(b"wlnk", b"junk"), region())],
                                    [wave()]),
    "an instrument without a header": bank([GOOD.replace(b"insh", b"junk"), GOOD], [wave()]),
    "an instrument without regions": bank([GOOD.replace(b"lrgn", b"junk"), GOOD], [wave()]),
    "a short wsmp": with_field(DLS, b"wsmp", 0, 16),
    "a wsmp that counts its loop": with_field(DLS, b"wsmp", 0, 36),
    "a bad entry in the pool table": with_field(DLS, b"ptbl", 12, 12345),
    "a bad entry for the wave in use": with_field(DLS, b"ptbl", 8, 2),
    "no pool table": DLS.replace(b"ptbl", b"junk"),
    "a wrong count of waves": with_field(DLS, b"ptbl", 4, 1 << 30),
    "a wrong count of instruments": with_field(DLS, b"colh", 0, 9),
    "a wrong count of regions": with_field(DLS, b"insh", 0, 0),
    "a wrong count of connections": with_field(DLS, b"art1", 4, 99),
    "a DLS cut inside its last wave": DLS[:-1000],
    "a DLS with junk after it": DLS + JUNK,
    **{f"a DLS whose {name} is off by {change}": resized(DLS, name.encode(), change)
       for name in ("DLS ", "lins", "ins ", "lrgn", "rgn ", "wvpl", "wave")
       for change in (-6, 100000)},
    **{f"an SF2 whose {name} is off by {change}": resized(SF2, name.encode(), change)
       for name in ("sfbk", "INFO", "sdta", "smpl", "pdta") for change in (-6, 100000)},
    "an SF2 whose samples claim half": resized(SF2, b"smpl", -4400),
    "an SF2 whose table claims too much": resized(SF2, b"phdr", 3),
    "an SF2 with junk after it": SF2 + JUNK,
    "an SF2 without a pad byte": resized(resized(SF2, b"INAM", -1), b"INFO", -1).replace(
        b"Sine\0\0LIST", b"Sine\0LIST"),
    "an SF2 without modulators": SF2.replace(b"imod", b"junk"),
    "an SF2 without its last record": SF2[:-46],
    "an SF2 sample past the data": with_field(SF2, b"shdr", 24, 1 << 20),
    "an SF2 with zones that play nothing": soundfont(
        bytes(s16(SINE)), 44100, 69, loop=WHOLE, preset_zones=[{INSTRUMENT: 9}, {INSTRUMENT: 0}],
        zones=[{SAMPLE_ID: 9}, {LOOP_MODE: 1, SAMPLE_ID: 0}]),
}


def assert_each_plays_the_melody(music, names):
    left = music.finish(len(names) * SLOT)["FL"]
    for i, name in enumerate(names):
        excerpt = during(left, i * SLOT, (i + 1) * SLOT)
        try:
            assert_melody(excerpt, MELODY, tolerance=0.004)
            assert level_at(excerpt, 0.25) == pytest.approx(PLAIN, rel=0.05)
        except AssertionError as error:
            raise AssertionError(name) from error


def test_untidy_scores(music):
    for i, (name, data) in enumerate(SCORES.items()):
        music.run_to(i * SLOT)
        path = music.save(name, data)
        assert music.play(path=path, loop=False).get("warning", "").startswith(name), name
        info = music.call("music.info", path=path, instruments=music.instruments)
        assert info["warning"].startswith(name)
        assert info["sequences"][0]["duration_ms"] == pytest.approx(500), name
    assert_each_plays_the_melody(music, SCORES)


def test_untidy_banks(music):
    for i, (name, data) in enumerate(BANKS.items()):
        music.run_to(i * SLOT)
        answer = music.play(ONE_TRACK, instruments=music.save(name, data), loop=False)
        assert answer.get("warning", "").startswith(name), name
    assert_each_plays_the_melody(music, BANKS)


def test_tidy_files_have_no_warning(music):
    other_chunk = TWO_TRACKS[:SECOND] + iff(b"XFIH", b"MTrk") + TWO_TRACKS[SECOND:]
    pairs = [(score, DLS) for score in (TWO_TRACKS, other_chunk, rmi(TWO_TRACKS), XMI,
                                        segment(BAND))] + [(ONE_TRACK, SF2)]
    for i, (score, font) in enumerate(pairs):
        music.run_to(i * SLOT)
        assert "warning" not in music.play(score, instruments=music.save(str(i), font), loop=False)
    assert_each_plays_the_melody(music, range(len(pairs)))


def test_the_untidy_corpus(music, corpus):
    folder = corpus / "untidy"
    with open(folder / "expected.tsv") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["with"]]
    assert len(rows) >= 4
    for i, row in enumerate(rows):
        score, font = sorted([row["file"], row["with"]], key=lambda name: name.endswith("dls"))
        music.run_to(3 * i)
        assert row["file"] in music.play(path=folder / score, instruments=folder / font)["warning"]
    left = music.finish(3 * len(rows))["FL"]
    for i, row in enumerate(rows):
        pitches = [float(hertz) for hertz in row["pitches"].split(",")] * 2
        heard = [frequency(during(left, 3 * i + j / 2 + 0.3, 3 * i + j / 2 + 0.48))
                 for j in range(6)]
        assert heard == pytest.approx(pitches, rel=0.005), row["file"]


def test_compressed_waves_in_dls(music):
    shape, blocks = adpcm(SINE, 44100)
    floats = raw_wave(wave_format(3, rate=44100, bits=32), SINE.astype("<f4").tobytes())
    size = np.abs(SINE * 32768).astype(int) + 132
    octave = np.log2(size).astype(int) - 7
    codes = ~((SINE < 0) << 7 | octave << 4 | size >> octave + 3 & 15) & 0xFF
    mu_law = raw_wave(wave_format(7, rate=44100, bits=8), codes.astype("u1").tobytes())
    waves = {"ADPCM": raw_wave(shape, blocks), "float": floats, "mu-law": mu_law}
    for i, (name, each) in enumerate(waves.items()):
        music.run_to(i * SLOT)
        font = music.save(name, bank([GOOD], [each]))
        assert "warning" not in music.play(ONE_TRACK, instruments=font, loop=False)
    assert_each_plays_the_melody(music, waves)


def transposed(number, semitones, **options):
    return instrument(number, region(wsmp=sampling(unity=69 - semitones, loop=WHOLE)), **options)


KITS = bank([transposed(0, 0), transposed(5, 1), transposed(8, 2), transposed(0, 3, drums=True),
             transposed(8, 4, drums=True), transposed(5, 5, msb=126)], [wave()])
XG_ON = sysex(0, b"\x43\x10\x4C\0\0\x7E\0")


def selecting(msb, number, *first):
    return smf([*first, control(0, 0, msb, 1), program(0, number, 1), *notes(0, 96, channel=1)])


def on_pchannel_9(patch):
    return sgt.segment(sgt.band_track((0, [sgt.player(9, patch=patch)])),
                       sgt.sequence_track([sgt.note(0, 154, pchannel=9)]), length=154)


def assert_keys(music, cases):
    for i, (data, _) in enumerate(cases):
        music.run_to(i / 5)
        music.play(data, loop=False)
    assert_melody(music.finish(len(cases) / 5)["FL"],
                  [(i / 5, key) for i, (_, key) in enumerate(cases)])


def test_every_way_to_ask_for_drums_on_dls(daemon):
    assert_keys(MusicSession(daemon, KITS), [
        (selecting(127, 0, XG_ON), 72), (selecting(127, 8, XG_ON), 73),
        (selecting(127, 40, XG_ON), 72), (selecting(126, 5, XG_ON), 74), (selecting(120, 8), 73),
        (selecting(127, 8), 71),  # to GS it is the MT-32's set
        (selecting(0, 8, sysex(0, b"\x41\x10\x42\x12\x40\x12\x15\x02\x17")), 73),
        (selecting(0, 8, XG_ON, sysex(0, b"\x43\x10\x4C\x08\x01\x07\x02")), 73),
        (on_pchannel_9(0), 72), (on_pchannel_9(8), 73), (on_pchannel_9(40), 72),
        (on_pchannel_9(5), 70)])


def test_a_kit_without_the_drum_bit_is_known_by_its_bank(daemon):
    kits = bank([transposed(0, 0), transposed(0, 1, msb=127), transposed(8, 2, msb=120)], [wave()])
    assert_keys(MusicSession(daemon, kits), [
        (smf([program(0, number, 9), *notes(0, 96, channel=9)]), key)
        for number, key in ((0, 70), (8, 71), (40, 70))])


def test_a_bank_inside_rmi_comes_before_the_named_one(daemon):
    own = bank([transposed(0, 12)], [wave()])
    offset = riff(b"LIST", b"INFO", riff(b"DBNK", b"\2\0"))
    font = soundfont(bytes(s16(SINE)), 44100, 62)
    assert_keys(MusicSession(daemon, KITS), [
        (rmi(selecting(0, 0), own), 81), (rmi(selecting(0, 5), own), 70),
        (rmi(selecting(0, 0), font), 76), (rmi(selecting(1, 0), font), 76),
        (rmi(selecting(2, 0), offset, font), 76), (rmi(selecting(0, 0), offset, font), 69),
        (rmi(selecting(0, 0)) + own, 81)])


def test_a_large_rmi_needs_no_other_bank(start_daemon):
    music = MusicSession(start_daemon(env={"XDG_DATA_DIRS": "/nowhere"}))
    path = music.save("song.rmi", rmi(ONE_TRACK, bank([GOOD], [wave(), wave(np.zeros(9 << 20))])))
    assert "warning" not in music.play(path=path, instruments=None, loop=False)
    assert_each_plays_the_melody(music, [path])
