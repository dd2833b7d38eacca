"""MUS scores and DMX sound lumps."""

import csv
import hashlib
import struct

import numpy as np
import pytest
from builders.dls import bank, instrument, region, sampling, wave
from builders.dos import MUS_HERTZ, dmx_lump, mus, mus_event, mus_note, wad_lumps
from decoding import check_plays, noise
from doom import FREEDOOM
from harness import peak, refused
from music_session import PLAIN, MusicSession, assert_melody, during, level_at

BEND, MODE, CONTROL = 2, 3, 4
PROGRAM, VOLUME, PAN, NOTES_OFF = 0, 3, 4, 11


def expected_rows(corpus, folder):
    with (corpus / "classic/expected.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t")
                if row["file"].startswith(folder)]
    assert rows
    return [(corpus / "classic" / row["file"], row) for row in rows]


def test_the_clock_is_140_hertz_and_the_whole_repeats(music):
    song = mus(mus_note(60, 7, 133), mus_event(BEND, 255), mus_note(62, 14, 7))
    render = music.render(song, 1.3, loop=True)
    assert_melody(render["FL"], [(0, 60, 0.05), (1, 64, 0.1), (161 / MUS_HERTZ, 60, 0.05)])


def test_velocity_is_kept_for_each_channel_and_controllers_are_midis(music):
    song = mus(mus_note(69, 14, 0), mus_note(69, 14, 0, velocity=64), mus_note(69, 14, 0),
               mus_note(69, 14, 0, channel=1), mus_event(CONTROL, VOLUME, 255, channel=1),
               mus_note(69, 14, 0, channel=1), mus_event(CONTROL, PAN, 127, channel=2),
               mus_event(1, 69, channel=2, wait=14), mus_event(MODE, NOTES_OFF, channel=2, wait=28))
    render = music.render(song, 0.8)
    soft, loud = (64 / 127) ** 2, (127 / 100) ** 2
    assert [level_at(render["FL"], 0.06 + i / 10) / PLAIN for i in range(6)] == pytest.approx(
        [1, soft, soft, 1, loud, 0], abs=0.04)
    assert level_at(render["FR"], 0.56) > PLAIN and peak(during(render["FR"], 0.65, 0.8)) < 1e-4


def test_channel_15_has_the_drums_and_9_a_program(daemon):
    def tuned(program, root, **more):
        return instrument(program, region(wsmp=sampling(root, loop=(0, 4400))), **more)
    instruments = bank([tuned(0, 69), tuned(5, 57), tuned(0, 45, drums=True)], [wave()])
    song = mus(mus_event(CONTROL, PROGRAM, 5, channel=9), mus_note(50, 7, 7, channel=9),
               mus_note(50, 7, 7, channel=15))
    assert_melody(MusicSession(daemon, instruments).render(song, 0.2)["FL"], [(0, 62), (0.1, 74)])


def test_a_damaged_score_plays_what_it_has_or_is_corrupt(music):
    whole = mus(mus_note(60, 7, 7), mus_note(62, 7, 7))
    for song, count, words in [
        (whole[:-6], 1, "cut short"), (mus(mus_note(60, 7, 7), mus_event(7)), 1, "type 7"),
        (mus(mus_event(CONTROL, 40, 1), mus_note(60, 7, 7)), 1, "unknown controller"),
    ]:
        info = music.call("music.info", data=song)
        assert words in info["warning"] and info["sequences"][0]["notes"] == count
    assert "warning" not in music.call("music.info", data=whole + b"\x1a" * 40)
    for song in whole[:4], whole[:15], whole[:21], whole[:6] + b"\xff\xff" + whole[8:]:
        with refused("corrupt", "offset"):
            music.play(song)
    with refused("limit", "hours"):
        music.play(mus(mus_note(60, 7, 0xFFFFFFF)))


def test_real_scores_have_the_notes_and_lengths_that_chocolate_doom_finds(client, corpus):
    for path, row in expected_rows(corpus, "mus/"):
        info = client.call("music.info", path=path)
        assert info["format"] == "mus" and "warning" not in info
        assert [(song["notes"], song["duration_ms"] / 1000) for song in info["sequences"]] == [
            (int(row["notes"]), pytest.approx(float(row["seconds"])))]


def test_a_lump_plays_without_its_padding(daemon, tmp_path):
    samples = noise(3000)
    path = tmp_path / "dspistol.lmp"
    path.write_bytes(dmx_lump((samples * 128 + 128).astype("u1").tobytes(), 48000) + b"\0\0")
    check_plays(daemon, path, samples)


def test_a_bad_lump_is_refused(client):
    for data, code, words in [
        (dmx_lump(bytes(99))[:-1], "corrupt", "claims 131 samples, has 130"),
        (dmx_lump(bytes(16)), "corrupt", "48 samples"),
        (struct.pack("<HH", 0, 60) + bytes(60), "unsupported", "not a known"),  # for the PC speaker
    ]:
        with refused(code, words):
            client.call("sound.load", sound="s", data=data)


def test_real_lumps_have_deutexs_samples(client, corpus):
    for path, row in expected_rows(corpus, "dmx/"):
        if not row["frames"]:
            with refused("unsupported"):
                client.call("sound.load", sound="s", path=path)
            continue
        shape = client.call("decoder.open", decoder="d", path=path)
        assert (shape["rate"], shape["frames"]) == (int(row["rate"]), int(row["frames"]))
        data = client.call("decoder.read", decoder="d", frames=shape["frames"])["data"]
        samples = (np.frombuffer(data, "<f4") * 128 + 128).astype("u1")
        assert hashlib.md5(samples).hexdigest() == row["remarks"].split()[-1]


def test_all_of_freedooms_sounds_are_known(client):
    lumps = [data for name, data in wad_lumps(FREEDOOM.read_bytes()).items()
             if name.startswith("DS") and len(data) > 4]
    assert len(lumps) > 90
    assert {client.call("music.info", data=data)["format"] for data in lumps} == {"dmx"}
