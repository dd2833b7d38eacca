"""Real scores, and broken ones."""

import csv
import random
import re
from pathlib import Path

import pytest
from builders import dls, segments as sgt
from builders.scores import control, end, iff, meta, notes, riff, rmi, smf, xmi, xmi_note
from harness import RpcError, refused, rms
from music_session import MusicSession, assert_melody, during

OPENMSX = Path("/usr/share/games/openttd/baseset/openmsx")
SYSTEM_FONT = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
MIDI = smf([meta(0, 3, b"title"), control(0, 7, 100)], notes(0, 960))
SCORES = {
    "midi": MIDI,
    "rmi": rmi(MIDI)[:-12],  # without the last chunk, which nothing needs
    "xmi": xmi([control(0, 120, 1), xmi_note(0, 10), end(200)], [xmi_note(0, 10)]),
    "segment": sgt.segment(
        sgt.tempo_track((0, 100)), sgt.band_track((0, [sgt.player(0, patch=0)])),
        sgt.sequence_track([sgt.note(0, 768)], [sgt.curve(0, sgt.PITCH_BEND, 0)]), length=768),
}


def test_every_sequence_in_the_corpus_has_its_notes_and_length(music, corpus):
    with open(corpus / "expected.tsv") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["sequences"]]
    assert len(rows) >= 21
    for row in rows:
        path = corpus / row["file"]
        info = music.call("music.info", path=path)
        assert info["format"] == {".mid": "midi", ".xmi": "xmi"}[path.suffix]
        assert [each["notes"] for each in info["sequences"]] == [
            int(count) for count in row["notes"].split(",")], path
        assert [each["duration_ms"] / 1000 for each in info["sequences"]] == pytest.approx(
            [float(seconds) for seconds in row["seconds"].split(",")], abs=0.00051), path
        for sequence in range(int(row["sequences"])):
            music.play(path=path, sequence=sequence)


@pytest.mark.parametrize("name, loop", [
    ("markers-fdmrdm.mid", [14491, 50717]), ("cc111-boss3.mid", [1250, 123750]),
    ("cc111-at-end.mid", [None, None]), ("ail-shanty.mid", [None, None])])
def test_real_loop_points(music, corpus, name, loop):
    info, = music.call("music.info", path=corpus / "seq" / name)["sequences"]
    assert [info["loop_start_ms"], info["loop_end_ms"]] == pytest.approx(loop, abs=0.51)


def test_a_real_scale_and_a_real_xmi(music, corpus):
    music.play(path=corpus / "seq/c-major-scale.mid", loop=False)
    music.run_to(4.5)
    music.play(path=corpus / "seq/ail-demo.xmi", sequence=1, mt32=True, instruments=None)
    left = music.finish(7)["FL"]
    for i, key in enumerate([60, 62, 64, 65, 67, 69, 71, 72]):
        assert_melody(during(left, i / 2 + 0.1, i / 2 + 0.4), [(0, key)])
    assert rms(during(left, 4.5, 7)) > 0.003


def test_all_of_openmsx_plays(start_daemon):
    songs, seconds = sorted(OPENMSX.glob("*.mid")), 1.5
    assert len(songs) == 31
    music = MusicSession(start_daemon())
    for i, song in enumerate(songs):
        music.play(path=song, instruments=SYSTEM_FONT, offset_ms=20000)
        music.run_to((i + 1) * seconds)
    samples = music.daemon.finish().samples
    for i, song in enumerate(songs):
        excerpt = during(samples, i * seconds + 0.01, (i + 1) * seconds)
        assert rms(excerpt) > 0.003, song


def assert_corrupt(attempt, size):
    with pytest.raises(RpcError) as caught:
        attempt()
    assert caught.value.code == "corrupt", caught.value
    assert int(re.search(r"at offset (\d+)", caught.value.message)[1]) <= size


@pytest.mark.parametrize("name, first_note", [
    ("midi", b"\x90\x45\x7F"), ("rmi", b"\x90\x45\x7F"), ("xmi", b"\x90\x45\x7F\x0A"),
    ("segment", sgt.note(0, 768))], ids=SCORES)
def test_a_cut_score_is_corrupt_until_it_has_a_note(music, name, first_note):
    whole = SCORES[name]
    enough = whole.index(first_note) + len(first_note)
    music.play(MIDI)
    for size in range(12, enough):
        assert_corrupt(lambda: music.play(whole[:size]), size)
    for size in range(enough, len(whole) - 1):
        info = music.call("music.info", data=whole[:size])
        assert info["sequences"][0]["notes"] == 1
        assert info.get("warning") or whole[size:].startswith(b"FORM"), size
    assert_melody(music.finish(0.3)["FL"], [(0, 69)])


def test_a_bank_cut_before_it_has_anything_to_play_is_corrupt(music):
    font = SYSTEM_FONT.read_bytes()
    for whole, last in ((dls.sine_bank(), dls.sine_bank().index(b"data") + 8),
                        (font, font.rindex(b"shdr"))):
        for size in (4, 12, 40, 300, last // 2, last):
            cut = music.save("cut", whole[:size])
            assert_corrupt(lambda: music.play(MIDI, instruments=cut), size)


def test_a_soundfont_with_broken_tables_is_corrupt(music):
    font = SYSTEM_FONT.read_bytes()
    with refused("corrupt", "broken.sf2", f"offset {font.rindex(b'pdta') - 8}:"):
        music.play(MIDI, instruments=music.save("broken.sf2", font.replace(b"phdr", b"junk")))


def _segment(*tracks, **header):
    return sgt.segment(*tracks, **{"length": 768, **header})


NONSENSE = {
    "no track": (smf(), "offset 14:"),
    "an endless number": (smf(b"\xFF" * 9), "offset 26:"),
    "a meta event too long": (smf(b"\x00\xFF\x01\x7Fab"), "offset 26:"),
    "no division": (smf([], division=0), "offset 12:"),
    "format 3": (smf([], kind=3), "offset 8:"),
    "an rmi without midi": (riff(b"RIFF", b"RMID", riff(b"data", bytes(20))), "offset 20:"),
    "an xmi without events": (iff(b"FORM", b"XMID" + iff(b"TIMB", bytes(2))), "EVNT"),
    "an xmi without an end": (iff(b"FORM", b"XMID" + iff(b"EVNT", b"\1\1")), "offset 22:"),
    "items too small": (_segment(sgt.sequence_track([sgt.note(0, 1)], event_size=8)), "8 bytes"),
    "a negative length": (_segment(length=-1), "offset 20:"),
}


@pytest.mark.parametrize("method", ["music.play", "music.info"])
def test_nonsense_is_corrupt_with_its_offset(music, method):
    for data, words in NONSENSE.values():
        with refused("corrupt", "song: at offset", words):
            music.call(method, path=music.save("song", data))


@pytest.mark.parametrize("data, code, words", [
    (dls.bank([dls.instrument(0, dls.region(3))], [dls.wave()]), "corrupt", "wave 3 of 1"),
    (dls.bank([dls.instrument(0, dls.region())], [dls.wave(rate=0)]), "corrupt", "at offset"),
    (dls.bank([], [dls.wave()]), "corrupt", "instrument"),
    (MIDI, "unsupported", "SF2, SF3 or DLS"),
], ids=["no such wave", "no rate", "no instrument", "not a bank"])
def test_a_nonsensical_bank(music, data, code, words):
    with refused(code, "odd.dls", words):
        music.play(MIDI, instruments=music.save("odd.dls", data))


def test_limits(music):
    for data, words in [
        (smf([end(0x0FFFFFFF)]), "hours"),
        (smf(b"\0\xD0\0" + bytes(2 << 20)), "events"),
        (MIDI + bytes(16 << 20), "bytes"),
        (xmi(*[[]] * 1025), "sequences"),
        (_segment(sgt.sequence_track([sgt.note(0, 1, pchannel=i) for i in range(300)])),
         "PChannels"),
    ]:
        with refused("limit", words):
            music.play(path=music.save("big", data))


def test_damaged_scores_play_or_are_refused(music):
    chance, codes = random.Random(1), set()
    for whole in list(SCORES.values()) * 25:
        data = bytearray(whole)
        for _ in range(2):
            data[chance.randrange(12, len(data))] = chance.choice([0, 1, 0x7F, 0x80, 0xFF])
        try:
            music.play(bytes(data))
            codes.add("played")
        except RpcError as error:
            codes.add(error.code)
        music.client.advance(256)
    assert {"played", "corrupt"} <= codes <= {"played", "corrupt", "limit"}
