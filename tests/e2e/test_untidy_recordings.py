"""A recording with a flaw that other players pass over plays, and gets a warning."""

import csv
import struct
from dataclasses import replace

import numpy as np
import pytest

from builders import ogg, recordings as build
from builders.ff8 import pcm_effect, write_bank
from builders.recordings import chunk, plain_wave, s16, u8, wave, wave_format
from decoding import (assert_heard, check_plays, ffmpeg, ffmpeg_decode, ffmpeg_encode, hear_music,
                      hear_sound, noise, sox_decode)
from harness import RATE, frequency, level, run, tone, write_wav

pytestmark = pytest.mark.no_tsan

FRAMES = 30000
SOURCE = noise(FRAMES, 2) / 2
TOLERANCES = {"opus": 5e-3}  # ffmpeg has a decoder of its own
JUNK = np.random.default_rng(3).bytes(3000)


@pytest.fixture(scope="module")
def tidy(tmp_path_factory):
    """tidy("ogg"): the bytes of a file without a flaw, and what ffmpeg decodes it to."""
    folder, made = tmp_path_factory.mktemp("tidy"), {}
    options = {"ogg": "-c:a libvorbis -page_duration 60000", "opus": "-page_duration 60000",
               "oga": "-c:a flac -page_duration 60000", "mp3": "-q:a 4 -id3v2_version 0",
               "flac": "-sample_fmt s16 -frame_size 1024"}

    def make(kind):
        if kind not in made:
            path = folder / f"s.{kind}"
            content = ffmpeg_encode(SOURCE, path, *options[kind].split())
            made[kind] = content, ffmpeg_decode(path, 2)[:FRAMES]
        return made[kind]
    return make


def save(folder, extension, content):
    path = folder / f"s.{extension}"
    path.write_bytes(content)
    return path


def patched(content, at, new):
    return content[:at] + new + content[at + len(new):]


def test_the_untidy_corpus(start_daemon, corpus):
    with (corpus / "untidy/expected.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["rate"]]
    assert len(rows) >= 4
    for row in rows:
        daemon = start_daemon()
        client = daemon.connect()
        info = client.call("sound.load", sound="s", path=corpus / "untidy" / row["file"])
        assert info["frames"] == int(row["frames"].split("..")[-1]) and info["warning"], row
        take = hear_sound(client, "s", RATE)
        heard = daemon.finish()[take]["FL"]
        for half, hertz in zip(np.split(heard, 2), row["pitches"].split(",")):
            assert level(half[2400:-2400], int(hertz)) == pytest.approx(0.5, abs=0.03), row


# Files of plain samples.

PCM = noise(3000, 2)
FORMAT, DATA = chunk(b"fmt ", wave_format(channels=2)), s16(PCM)
WAV, AIFF = wave(FORMAT, chunk(b"data", DATA)), build.aiff(PCM)
VOC = build.voc(build.voc_new_sound(DATA[:4000], channels=2), build.voc_block(2, DATA[4000:]))


def rf64(size):
    return b"RF64" + wave(chunk(b"ds64", struct.pack("<QQQI", size + 74, size, size // 4, 0)),
                          FORMAT, chunk(b"data", DATA, 2**32 - 1), claim=2**32 - 1)[4:]


def au(size):
    return struct.pack(">4s5I", b".snd", 24, size, 3, RATE, 2) + (
        PCM * 32768).astype(">i2").tobytes()


def with_format(at, new):
    return plain_wave(patched(wave_format(channels=2), at, new), DATA)


# The file, the frames that it holds, and a part of its warning.
PLAIN = {
    "cut.wav": (WAV[:-4001], 1999, "cut short"),
    "a gigabyte claimed.wav": (wave(FORMAT, chunk(b"data", DATA, 2**30)), 3000, "cut short"),
    "data size 0.wav": (wave(FORMAT, chunk(b"data", DATA, 0)), 3000, "never filled"),
    "data size all ones.wav": (wave(FORMAT, chunk(b"data", DATA, 2**32 - 1)), 3000, "never filled"),
    "data size too small.wav": (wave(FORMAT, chunk(b"data", DATA, 8000)), 2000, "no chunk"),
    "RIFF size 0.wav": (patched(WAV, 4, bytes(4)), 3000, "claims 8 bytes"),
    "no pad byte.wav": (wave(FORMAT, chunk(b"note", b"odd")[:-1], chunk(b"data", DATA)), 3000,
                        "pad byte"),
    "data first.wav": (wave(chunk(b"data", DATA), FORMAT), 3000, "after its data"),
    "block align 0x7f.wav": (with_format(12, b"\x7f\0"), 3000, "block align"),
    "byte rate.wav": (with_format(8, b"\1\0\0\0"), 3000, "byte rate"),
    "two ID3 tags.wav": (build.id3(50) + build.id3(70000) + bytes(9) + WAV, 3000, "ID3"),
    "RF64 unfinished.wav": (rf64(0), 3000, "never filled"),
    "RF64 too long.wav": (rf64(2**31 + 4), 3000, "cut short"),
    "cut.aiff": (AIFF[:-4001], 1999, "cut short"),
    "frames 0.aiff": (patched(AIFF, 22, bytes(4)), 3000, "claims 0 frames"),
    "frames too few.aiff": (patched(AIFF, 22, struct.pack(">I", 100)), 3000, "claims 100 frames"),
    "frames too many.aiff": (patched(AIFF, 22, b"\xff" * 4), 3000, "cut short"),
    "size 0.aiff": (patched(AIFF, AIFF.index(b"SSND") + 4, bytes(4)), 3000, "never filled"),
    "cut.au": (au(12000)[:-4001], 1999, "cut short"),
    "size 0.au": (au(0), 3000, "claims 0 bytes"),
    "cut.voc": (VOC[:-4002], 1999, "cut short"),
    "size 0.voc": (patched(build.voc(build.voc_new_sound(DATA, channels=2)), 27, bytes(3)), 3000,
                   "claims 0 bytes"),
    "two rates.voc": (build.voc(build.voc_new_sound(DATA[:4000], channels=2),
                                build.voc_new_sound(u8(PCM[1000:]), 47000, 2, 8)), 3000, "differ"),
}


@pytest.mark.parametrize("name", PLAIN)
def test_sizes_and_counts_that_disagree_with_the_file(daemon, tmp_path, name):
    content, frames, warning = PLAIN[name]
    check_plays(daemon, save(tmp_path, name.split(".")[1], content), PCM[:frames], warning, 1e-6)


def test_adpcm_without_its_coefficients(daemon, tmp_path):
    shape, data = build.adpcm(PCM)
    expected = sox_decode(save(tmp_path, "wav", plain_wave(shape, data)))
    check_plays(daemon, save(tmp_path, "wav", plain_wave(shape[:16], data)), expected, "ADPCM")


def test_an_effect_past_the_end_of_audio_dat(daemon, client, tmp_path):
    index = write_bank(tmp_path, {1: pcm_effect(PCM)})
    data, = (path for path in index.parent.iterdir() if path.suffix.lower() == ".dat")
    data.write_bytes(DATA[:8000])
    client.call("bank.load", bank="b", path=index)
    assert "entry 1: cut short" in client.call("sound.info", sound="b/1")["warning"]
    take = hear_sound(client, "b/1", 3000)
    assert_heard(daemon.finish()[take], PCM[:2000])


# FLAC

def with_length(flac, frames):
    return patched(flac, 22, struct.pack(">I", frames))


@pytest.mark.parametrize("flaw, warning", [
    (lambda flac: with_length(flac, 100), "claims 100 frames"),
    (lambda flac: with_length(flac, 2 * FRAMES), "cut short"),
    (lambda flac: with_length(flac, 0) + JUNK * 20, None),
    (lambda flac: flac[:42] + flac[flac.index(b"\xff\xf8", 8000):], "marked as the last"),
])
def test_flac_whose_header_is_wrong(daemon, tmp_path, tidy, flaw, warning):
    check_plays(daemon, save(tmp_path, "flac", flaw(tidy("flac")[0])), SOURCE, warning)


# Ogg

def audio_on_the_header_page(pages):
    header, audio = pages[1:3]
    count = [i for i, size in enumerate(audio.lacing) if size < 255][0] + 1
    size = sum(audio.lacing[:count])
    return [pages[0],
            replace(header, lacing=header.lacing + audio.lacing[:count],
                    body=header.body + audio.body[:size]),
            replace(audio, lacing=audio.lacing[count:], body=audio.body[size:]), *pages[3:]]


def with_other_stream(pages):
    others = [ogg.Page.of(b"fishead\0" + JUNK[:56], flags=ogg.FIRST),
              *(ogg.Page.of(JUNK, number=i, position=i << 40) for i in range(1, len(pages)))]
    return [page for pair in zip(others, pages) for page in pair]


def with_damaged_tags(pages):
    tags, *rest = pages[1].packets()
    return [pages[0], ogg.Page.of(tags[:14], *rest, serial=pages[1].serial, number=1), *pages[2:]]


def with_middle(pages, **fields):
    return [*pages[:4], replace(pages[4], **fields), *pages[5:]]


# These lose no audio.
OGG_FLAWS = {
    "audio on the header page": (audio_on_the_header_page, "shares a page"),
    "another stream first": (with_other_stream, "other streams"),
    "damaged tags": (with_damaged_tags, "tags"),
    "junk first": (lambda pages: [JUNK, *pages], "junk"),
    "a false page": (lambda pages: [*pages[:-2], b"OggS" + b"\xff" * 300, *pages[-2:]], "junk"),
    "no end flag": (lambda pages: [*pages[:-1], replace(pages[-1], flags=0)], "no page ends"),
    "an early end flag": (lambda pages: with_middle(pages, flags=ogg.LAST), None),
    "a wild position": (lambda pages: with_middle(pages, position=2**50), None),
}


@pytest.mark.parametrize("kind, flaw", [
    *(("ogg", flaw) for flaw in OGG_FLAWS),
    *((kind, flaw) for kind in ("opus", "oga") for flaw in list(OGG_FLAWS)[:3]),
])
def test_ogg_pages_out_of_the_ordinary(daemon, tmp_path, tidy, kind, flaw):
    content, expected = tidy(kind)
    change, warning = OGG_FLAWS[flaw]
    check_plays(daemon, save(tmp_path, kind, ogg.join(change(ogg.split(content)))), expected,
                warning, TOLERANCES.get(kind, 1e-4))


def test_the_sound_of_a_theora_video(daemon, tmp_path, tidy):
    path = tmp_path / "video.ogg"
    ffmpeg("-f", "lavfi", "-i", "testsrc=d=0.6:s=64x64", "-i", "-", "-c:v", "libtheora", "-c:a",
           "copy", path, data=tidy("ogg")[0])
    check_plays(daemon, path, tidy("ogg")[1], "other streams")


def cut(content):
    return content[:len(content) * 2 // 3]


def with_last_position(content, position):
    pages = ogg.split(content)
    return ogg.join([*pages[:-1], replace(pages[-1], position=position)])


def with_bad_page(content):
    return patched(content, len(content) * 2 // 3, b"damage")


# MP3

def with_xing_count(mp3, change):
    at = mp3.index(b"Xing") + 8
    return patched(mp3, at, struct.pack(">I", change(*struct.unpack_from(">I", mp3, at))))


def with_vbri(mp3):
    return patched(mp3, 36, b"VBRI" + struct.pack(">3H2I4H", 1, 0, 0, len(mp3), 9999, 0, 1, 2, 0)
                   + bytes(130))


def in_wav(mp3):
    """Its header is wrong in all but the tag."""
    return plain_wave(wave_format(0x55, 1, 22050, 0, 1), mp3)


def between_frames(mp3, junk):
    at = mp3.index(b"\xff\xfb", len(mp3) // 2)
    return mp3[:at] + junk + mp3[at:]


FALSE_SYNC = b"\xff\xfb\x90\x00"
APE_TAG = b"APETAGEX" + struct.pack("<4I8x", 2000, 3036, 1, 0xA0000000) + FALSE_SYNC + JUNK
MP3_FLAWS = {
    "junk first": (lambda mp3: JUNK * 40 + mp3, "junk"),
    "zeros first": (lambda mp3: bytes(999) + mp3, "junk"),
    "a false sync first": (lambda mp3: FALSE_SYNC + JUNK[:100] + mp3, "junk"),
    "junk between frames": (lambda mp3: between_frames(mp3, b"x" + FALSE_SYNC + JUNK), "junk"),
    "large tags first": (lambda mp3: build.id3(2 << 20) + build.id3(10) + mp3, None),
    "a tag longer than the file": (lambda mp3: build.id3(2 << 20)[:200] + mp3, "junk"),
    "a tag longer than it says": (lambda mp3: build.id3(10) + JUNK + mp3, "junk"),
    "tags last": (lambda mp3: mp3 + APE_TAG + b"TAG" + bytes(125), None),
    "inside a WAV": (in_wav, None),
    "inside RMP3": (lambda mp3: chunk(b"RIFF", b"RMP3" + chunk(b"data", mp3)), "junk"),
}


@pytest.mark.parametrize("flaw", MP3_FLAWS)
def test_mp3_among_other_bytes(daemon, tmp_path, tidy, flaw):
    content, expected = tidy("mp3")
    change, warning = MP3_FLAWS[flaw]
    check_plays(daemon, save(tmp_path, "mp3", change(content)), expected, warning)


def test_an_mp3_in_the_free_format(daemon, tmp_path):
    swell = (tone(2000, 9001) * np.hanning(9001))[:, None]
    run("lame", "--freeformat", "-b", 330, write_wav(tmp_path / "in", swell, bits=16),
        tmp_path / "s.mp3")
    check_plays(daemon, tmp_path / "s.mp3", swell, tolerance=0.05)


@pytest.mark.parametrize("count", [lambda true: 5, lambda true: true + 1, lambda true: 2**32 - 1])
def test_a_false_count_of_mp3_frames_leaves_the_padding_on(daemon, tmp_path, tidy, count):
    mp3, _ = tidy("mp3")
    whole = ffmpeg_decode(save(tmp_path, "mp3", with_xing_count(mp3, lambda true: 999)), 2)
    check_plays(daemon, save(tmp_path, "mp3", with_xing_count(mp3, count)), whole, "claims")


# What is left of a file, and files that were joined.

@pytest.mark.parametrize("kind, flaw, warning", [
    *((kind, cut, "cut short") for kind in ("flac", "ogg", "opus", "oga")),
    ("ogg", lambda content: with_last_position(content, 10**9), "positions"),
    ("mp3", with_vbri, "claims 9999"),
    ("mp3", lambda mp3: mp3 * 2, "claims"),
])
def test_as_ffmpeg_plays_it(daemon, tmp_path, tidy, kind, flaw, warning):
    path = save(tmp_path, kind, flaw(tidy(kind)[0]))
    check_plays(daemon, path, ffmpeg_decode(path, 2), warning, TOLERANCES.get(kind, 1e-4))


@pytest.mark.parametrize("kind, flaw", [("mp3", cut), ("ogg", with_bad_page),
                                        ("opus", with_bad_page)])
def test_damage_costs_as_many_frames_as_in_ffmpeg(daemon, client, tmp_path, tidy, kind, flaw):
    content, whole = tidy(kind)
    path = save(tmp_path, kind, flaw(content))
    info = client.call("sound.load", sound="s", path=path)
    assert info["frames"] == len(ffmpeg_decode(path, 2)) < FRAMES and info["warning"]
    take = hear_music(client, FRAMES // 3, path=path)
    assert_heard(daemon.finish()[take], whole[:FRAMES // 3], TOLERANCES.get(kind, 1e-4))


@pytest.mark.parametrize("kind", ["flac", "wav"])
def test_a_damaged_block_is_silent_and_the_rest_keeps_its_place(daemon, client, tmp_path, tidy,
                                                                kind):
    if kind == "flac":
        content, whole, block = with_bad_page(tidy("flac")[0]), SOURCE, 1024
    else:
        shape, data = build.adpcm(SOURCE)
        whole, block = sox_decode(save(tmp_path, kind, plain_wave(shape, data))), 500
        content = plain_wave(shape, patched(data, 40 * 512, b"\7"))
    path = save(tmp_path, kind, content)
    takes = [hear_music(client, FRAMES, path=path, loop=False)]
    assert daemon.log().count("damaged") >= 1
    assert "damaged" in client.call("sound.load", sound="s", path=path)["warning"]
    takes.append(hear_sound(client, "s", FRAMES))
    render = daemon.finish()
    for take in takes:
        first = np.flatnonzero(abs(render[take].samples - whole).max(1) > 1e-4)[0] // block * block
        assert_heard(render[take], np.vstack([whole[:first], np.zeros((block, 2)),
                                              whole[first + block:]]), 1e-4)


@pytest.mark.parametrize("kinds", [("ogg", "ogg"), ("ogg", "opus", "oga"), ("flac", "flac")])
def test_files_joined_end_to_end(daemon, tmp_path, tidy, kinds):
    """All these Ogg streams have the same serial number."""
    contents, parts = zip(*map(tidy, kinds))
    check_plays(daemon, save(tmp_path, kinds[0], b"".join(contents)), np.vstack(parts),
                "joined" if "flac" in kinds else None, TOLERANCES["opus"])


@pytest.mark.parametrize("kind, rate", [("ogg", 22050), ("oga", 96000), ("mp3", 32000)])
def test_a_later_part_is_converted_to_the_first(daemon, client, tmp_path, tidy, kind, rate):
    sine = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(rate) / rate)[:, None]
    second = ffmpeg_encode(sine, tmp_path / f"second.{kind}", rate=rate)
    path = save(tmp_path, kind, tidy(kind)[0] + second)
    info = client.call("sound.load", sound="s", path=path)
    assert info["frames"] == FRAMES + RATE and "differ" in info["warning"]
    straight = hear_music(client, FRAMES + RATE, path=path, loop=False)
    late = hear_music(client, 9600, path=path, offset_ms=1001)
    render = daemon.finish()
    heard = render[straight][FRAMES + 4800:-4800]
    for side in "FL", "FR":
        assert frequency(heard[side]) == pytest.approx(1000, abs=0.1)
        assert level(heard[side], 1000) == pytest.approx(0.5, abs=0.03)
    assert_heard(render[late][320:], render[straight].samples[48048 + 320:48048 + 9600], 1e-4)


@pytest.fixture(scope="module")
def long_ogg(tmp_path_factory):
    """Too large to be read whole when it is opened."""
    samples = np.random.default_rng(5).integers(-2**13, 2**13, (15 * RATE, 2)) / 2**15
    content = ffmpeg_encode(samples, tmp_path_factory.mktemp("long") / "s.oga", "-sample_fmt",
                            "s16", "-page_duration", "100000")
    assert len(content) > 2.25 * 2**20
    return content, samples


def test_a_small_ogg_of_many_minutes_has_its_length_and_seeks_exactly(daemon, client, tmp_path):
    end = np.random.default_rng(5).integers(-2**13, 2**13, (6 * RATE, 1)) / 2**15
    path = tmp_path / "s.oga"
    content = ffmpeg_encode(end, path, "-af", "adelay=400000", "-sample_fmt", "s16")
    assert len(content) < 2**20
    assert client.call("music.info", path=path)["sequences"][0]["duration_ms"] == 406000
    take = hear_music(client, 2000, path=path, offset_ms=403000)
    assert_heard(daemon.finish()[take][320:], end[3 * RATE:][320:2000])


@pytest.mark.parametrize("flaw, copies", [
    (bytes, 1), (lambda content: content * 2, 2),
    (lambda content: with_last_position(content, 10**9), 1),
    (lambda content: with_last_position(content, -1), 1),
])
def test_a_long_ogg_has_its_length_and_seeks_exactly(daemon, client, tmp_path, long_ogg, flaw,
                                                     copies):
    content, samples = long_ogg
    path = save(tmp_path, "oga", flaw(content))
    sequence, = client.call("music.info", path=path)["sequences"]
    assert sequence["duration_ms"] == pytest.approx(15000 * copies)
    starts = [500, 3333, 7001, 14900, 15000 * copies - 1234]
    takes = [hear_music(client, 2000, path=path, offset_ms=start) for start in starts]
    render = daemon.finish()
    for start, take in zip(starts, takes):
        assert_heard(render[take][320:], samples[start % 15000 * 48:][320:2000])
