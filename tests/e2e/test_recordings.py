"""Every kind of recording decodes to the right samples, as a sound and as music."""

import csv

import numpy as np
import pytest

from builders import ogg, recordings as build
from builders.recordings import chunk, plain_wave, s16, u8, wave, wave_format
from harness import RATE, frequency, refused, run, tone, wav_bytes, write_wav
from decoding import assert_heard, hear, hear_music, hear_sound, looped, noise, sox_decode

pytestmark = pytest.mark.no_tsan

SHAPE = ("rate", "channels", "frames", "loop_start", "loop_end")
FRAMES = 3000
STEREO = noise(FRAMES, 2)
# The first has a false RIFF size, and the second a false `fact`.
UNTIDY_IN_CORPUS = {"hound-waveformatex-8bit-11025Hz-mono.wav", "tone-stereo-44khz-imaadpcm.wav"}


def check_decodes(daemon, client, expected, tolerance=1e-6, **source):
    info = client.call("sound.load", sound="s", **source)
    assert (info["frames"], info["channels"]) == expected.shape
    frames = len(expected) + 100
    takes = [hear_sound(client, "s", frames)]
    if "raw" not in source:
        takes.append(hear_music(client, frames, loop=False, **source))
    render = daemon.finish()
    for take in takes:
        assert_heard(render[take], expected, tolerance)


def corpus_recordings(corpus):
    with (corpus / "expected.tsv").open() as table:
        return [row for row in csv.DictReader(table, delimiter="\t") if row["rate"]]


def test_the_corpus_loads_with_its_shapes(client, corpus):
    rows = corpus_recordings(corpus)
    assert len(rows) >= 38
    for row in rows:
        expected = {field: int(row[field]) if row[field] else None for field in SHAPE}
        path = corpus / row["file"]
        info = client.call("sound.load", sound="s", path=path)
        assert bool(info.pop("warning", None)) == (path.name in UNTIDY_IN_CORPUS), path
        assert info == expected, path
        sequence, = client.call("music.info", path=path)["sequences"]
        assert sequence["duration_ms"] == pytest.approx(
            1000 * expected["frames"] / expected["rate"], abs=1e-3), path


@pytest.mark.parametrize("name", [
    "wav/alaw-8k.wav", "wav/ima-8k-mono.wav", "wav/tone-stereo-44khz-msadpcm.wav",
    "wav/tone-stereo-44khz-imaadpcm.wav", "wav/scipy-44100Hz-2ch-32bit-float-be.wav",
    "wav/scipy-44100Hz-le-1ch-4bytes-rf64.wav", "xiph/unknown-length.flac",
    "xiph/loop-start-length.ogg", "voc/welcome.voc",
])
def test_real_files_sound_as_sox_decodes_them(start_daemon, corpus, name):
    path = corpus / name
    rate, = (int(row["rate"]) for row in corpus_recordings(corpus) if row["file"] == name)
    daemon = start_daemon(rate=rate)
    expected = sox_decode(path)[:20000]
    take = hear_music(daemon.connect(), len(expected), path=path, loop=False, gain=0.5)
    assert_heard(daemon.finish()[take], expected / 2, tolerance=2 ** -15)


@pytest.mark.parametrize("name, options", [
    ("u8.wav", "-b 8"), ("s16.wav", "-b 16"), ("extensible24.wav", "-b 24"),
    ("plain24.wav", "-t wavpcm -b 24"), ("s32.wav", "-e signed -b 32"), ("f32.wav", "-b 32"),
    ("f64.wav", "-b 64"), ("rifx.wav", "-B -b 16"), ("alaw.wav", "-e a-law"),
    ("mulaw.wav", "-e u-law"), ("ms.wav", "-e ms-adpcm"), ("ima.wav", "-e ima-adpcm"),
    ("s16.flac", "-b 16"), ("s24.flac", "-b 24"), ("vorbis.ogg", ""), ("s8.aiff", "-b 8"),
    ("s24.aiff", "-b 24"), ("s16.aifc", "-b 16"), ("gsm.wav", "-e gsm-full-rate -c 1"),
])
def test_each_encoding_matches_sox(daemon, client, tmp_path, name, options):
    source = write_wav(tmp_path / "source.wav",
                       np.column_stack([tone(440, FRAMES), tone(1000, FRAMES, 0.25)]))
    run("sox", source, *options.split(), tmp_path / name)
    # sox pads the last ADPCM block, and takes Vorbis through 16 bits.
    check_decodes(daemon, client, sox_decode(tmp_path / name)[:FRAMES],
                  2 ** -15 if "vorbis" in name else 1e-6, path=tmp_path / name)


def encode(folder, kind, samples, *tags, **wav_options):
    source = write_wav(folder / "source.wav", samples, bits=16, **wav_options)
    path = folder / f"encoded.{kind}"
    run(*{
        "flac": ["flac", "-f", *(f"--tag={tag}" for tag in tags), source, "-o", path],
        "ogg": ["oggenc", "-q8", *(f"--comment={tag}" for tag in tags), source, "-o", path],
        "opus": ["opusenc", *(f"--comment={tag}" for tag in tags), source, path],
        "mp3": ["lame", "-b", "256", source, path],
        "ima": ["sox", source, "-t", "wav", "-e", "ima-adpcm", path],
        "gsm": ["sox", source, "-t", "wav", "-e", "gsm-full-rate", "-c", "1", path],
    }[kind])
    return path


@pytest.mark.parametrize("kind", ["mp3", "opus"])
def test_encoder_delay_and_padding_are_taken_off(daemon, client, tmp_path, kind):
    swell = np.hanning(9001)
    samples = np.column_stack([tone(2000, 9001) * swell, tone(3100, 9001) * swell])
    # One frame out of step would be off by 0.13 and 0.2.
    check_decodes(daemon, client, samples, 0.05, path=encode(tmp_path, kind, samples))


@pytest.mark.parametrize("kind", ["flac", "ogg", "opus", "mp3", "ima", "gsm"])
def test_a_loop_seeks_to_its_exact_frame(daemon, client, tmp_path, kind):
    path = encode(tmp_path, kind, noise(70000, 2) / 2)
    straight = hear_music(client, 70000, path=path, loop=False)
    looping = hear_music(client, 120000, path=path, loop_start=45007, loop_end=69001)
    render = daemon.finish()
    assert_heard(render[looping], looped(render[straight].samples, 45007, 69001, 120000), 1e-4)


@pytest.mark.parametrize("kind", ["flac", "ogg", "opus"])
def test_each_format_puts_5_1_in_the_right_speakers(start_daemon, tmp_path, kind):
    pitches = {"FL": 300, "FR": 500, "FC": 700, "LFE": 60, "RL": 1100, "RR": 1300}
    samples = np.column_stack([tone(hertz, 12000, 0.3) for hertz in pitches.values()])
    daemon = start_daemon(layout="5.1")
    client = daemon.connect()
    client.call("sound.load", sound="s", path=encode(tmp_path, kind, samples, speakers=pitches))
    take = hear_sound(client, "s", 12000)
    render = daemon.finish()[take]
    for speaker, hertz in zip(render.speakers, pitches.values(), strict=True):
        assert frequency(render[speaker]) == pytest.approx(hertz, abs=1), speaker


FORMAT, DATA = chunk(b"fmt ", wave_format(channels=2)), chunk(b"data", s16(STEREO))
AS_PEOPLE_SAVE = {
    "chunks of odd size": wave(chunk(b"JUNK", b"odd"), FORMAT, chunk(b"bext", bytes(603)), DATA),
    "tags after the data": wave(FORMAT, DATA, chunk(b"LIST", b"INFO" + chunk(b"INAM", b"Hit\0"))),
    "data before the format": wave(DATA, FORMAT),
    "a format of 16 bytes": wave(chunk(b"fmt ", wave_format(channels=2)[:16]), DATA),
    "a wrong block size": wave(chunk(b"fmt ", wave_format(channels=2, block_size=2)), DATA),
    "a wrong RIFF size": wave(FORMAT, DATA, claim=36),
    "written to a pipe": wave(FORMAT, chunk(b"data", s16(STEREO), 2**32 - 1), claim=2**32 - 1),
    "written to a pipe by sox": wave(FORMAT, chunk(b"data", s16(STEREO), 0x7FFFF000)),
    "never closed": wave(FORMAT, chunk(b"data", s16(STEREO), 0), claim=0),
    "its header counted as data": wave(FORMAT, chunk(b"data", s16(STEREO), 4 * FRAMES + 44)),
    "a broken last frame": wave(FORMAT, chunk(b"data", s16(STEREO) + b"\x7f\x7f")),
    "ID3 in front": build.id3(300) + wave(FORMAT, DATA),
    "ID3 behind": wave(FORMAT, DATA) + b"TAG" + b"Title".ljust(125),
    "24 bits in 32": plain_wave(wave_format(channels=2, bits=24, block_size=8),
                                (STEREO * 2**31).astype("<i4").tobytes()),
    "a sampler chunk without loops": wave(FORMAT, build.sampler(), DATA),
    "a fact that is wrong": wave(FORMAT, build.fact(17), DATA),
}


@pytest.mark.parametrize("oddity", AS_PEOPLE_SAVE)
def test_a_wav_as_people_save_it_plays_like_a_clean_one(daemon, client, oddity):
    check_decodes(daemon, client, STEREO, data=AS_PEOPLE_SAVE[oddity])


@pytest.mark.parametrize("kind", ["flac", "ogg", "opus", "mp3"])
def test_tags_around_a_compressed_file_are_passed_over(client, tmp_path, kind):
    clean = encode(tmp_path, kind, STEREO).read_bytes()
    tagged = build.id3(5000) + clean + b"TAG" + b"Title".ljust(125)
    assert client.call("sound.load", sound="s", data=tagged)["frames"] == FRAMES


@pytest.mark.parametrize("kind", ["ogg", "opus"])
def test_an_ogg_saved_from_a_broadcast(daemon, client, tmp_path, kind):
    """Its page numbers jump after the headers, and it chains one track after another."""
    first, second = (encode(tmp_path, kind, noise(9000, 2, seed) / 2).read_bytes()
                     for seed in (1, 2))
    apart = [hear_music(client, 9000, data=data, loop=False) for data in (first, second)]
    data = ogg.joined_late(first) + second
    together = hear_music(client, 19000, data=data, loop=False)
    render = daemon.finish()
    assert_heard(render[together], np.vstack([render[take].samples for take in apart]))


def test_content_decides_the_format_and_case_does_not_matter(daemon, client, tmp_path):
    (tmp_path / "Sounds é").mkdir()
    encode(tmp_path, "flac", STEREO).rename(tmp_path / "Sounds é/BIG hit.WAV")
    check_decodes(daemon, client, STEREO, path=tmp_path / "sounds É/big HIT.wav")


@pytest.mark.parametrize("encoding, dtype", [(b"sowt", "<i2"), (b"FL32", ">f4")])
def test_aiff_c_as_macs_save_it(daemon, client, encoding, dtype):
    check_decodes(daemon, client, STEREO, data=build.aiff(STEREO, encoding, dtype))


def test_an_mp3_without_a_length_and_one_inside_a_wav(client, tmp_path):
    run("lame", "-t", "-V2", write_wav(tmp_path / "source.wav", STEREO, bits=16), tmp_path / "bare")
    bare = (tmp_path / "bare").read_bytes()
    for data in bare, plain_wave(wave_format(0x55, channels=2, bits=0, block_size=1), bare):
        # With the encoder's delay, its samples fill four frames.
        assert client.call("sound.load", sound="s", data=data)["frames"] == 4 * 1152


def test_samples_that_are_not_finite_become_silence(daemon, client):
    samples, expected = STEREO.copy(), STEREO.copy()
    samples[[5, 700, 2999], 1], expected[[5, 700, 2999], 1] = [np.nan, np.inf, -np.inf], 0
    check_decodes(daemon, client, expected, data=wav_bytes(samples))


@pytest.mark.parametrize("name, pack", [
    ("u8", u8), ("s16", s16), ("f32", lambda samples: samples.astype("<f4").tobytes())])
def test_headerless_samples(daemon, client, tmp_path, name, pack):
    (tmp_path / "sound.raw").write_bytes(pack(STEREO))
    raw = {"format": name, "rate": RATE, "channels": 2}
    assert client.call("sound.load", sound="bytes", data=pack(STEREO), raw=raw)["frames"] == FRAMES
    check_decodes(daemon, client, STEREO, path=tmp_path / "sound.raw", raw=raw)


MONO = noise(FRAMES)
VOCS = {
    "one block": (20000, MONO, [build.voc_sound(u8(MONO))]),
    "continued, with text and a marker": (20000, MONO, [
        build.voc_block(5, b"by hand\0"), build.voc_sound(u8(MONO[:1001])),
        build.voc_block(4, b"\1\0"), build.voc_block(2, u8(MONO[1001:]))]),
    "silence between": (20000, np.vstack([MONO, np.zeros((500, 1)), MONO]), [
        build.voc_sound(u8(MONO)), build.voc_silence(500), build.voc_sound(u8(MONO))]),
    "stereo by an extended block": (32000, STEREO, [
        build.voc_extended(32000, 2), build.voc_sound(u8(STEREO))]),
    "16 bits": (44100, STEREO, [build.voc_new_sound(s16(STEREO), 44100, 2)]),
}


@pytest.mark.parametrize("kind", VOCS)
def test_voc_blocks(start_daemon, kind):
    rate, expected, blocks = VOCS[kind]
    daemon = start_daemon(rate=rate)
    check_decodes(daemon, daemon.connect(), expected, data=build.voc(*blocks))


LOOPING = {
    "wav": lambda folder: wav_bytes(MONO, loop=(1000, 2000)),
    "aiff": lambda folder: build.aiff(MONO, loop=(1000, 2000)),
    "flac": lambda folder: encode(folder, "flac", MONO, "LOOPSTART=1000",
                                  "LOOPEND=2000").read_bytes(),
    "voc": lambda folder: build.voc(build.voc_new_sound(s16(MONO[:1000])),
                                    build.voc_forever(build.voc_block(2, s16(MONO[1000:2000]))),
                                    build.voc_block(2, s16(MONO[2000:]))),
}


@pytest.mark.parametrize("kind", LOOPING)
def test_voices_and_music_share_one_loop_rule(daemon, client, tmp_path, kind):
    data = LOOPING[kind](tmp_path)
    client.call("sound.load", sound="s", data=data)
    takes = [hear_sound(client, "s", 9000), hear_music(client, 9000, data=data)]
    render = daemon.finish()
    for take in takes:
        assert_heard(render[take], looped(MONO, 1000, 2000, 9000))


@pytest.mark.parametrize("kind", ["flac", "ogg", "opus"])
def test_loop_tags(client, tmp_path, kind):
    for tags, expected in {
        ("LOOPSTART=100", "LOOPLENGTH=900"): (100, 1000),
        ("LOOPLENGTH=900", "TITLE=Battle", "LOOPSTART=100"): (100, 1000),
        ("LOOPSTART=100",): (100, FRAMES),
        ("loop_start=100", "Loop-End=2000"): (100, 2000),
        ("LOOPSTART= 100 ", "LOOPEND=2000\r"): (100, 2000),
        ("LOOPSTART=0:00.01", "LOOPEND=0:00:00.05"): (480, 2400),
        ("LOOPMS=20",): (960, FRAMES),
        ("LOOPSTART=100", "LOOPEND=99999"): (100, FRAMES),
        ("LOOPSTART=2000", "LOOPEND=1000"): (None, None),
        ("LOOPSTART=99999",): (None, None),
        ("LOOPSTART=soon",): (None, None),
        ("LOOPSTART=-5",): (None, None),
        ("LOOPSTARTED=100",): (None, None),
    }.items():
        info = client.call("sound.load", sound="s", path=encode(tmp_path, kind, MONO, *tags))
        assert (info["loop_start"], info["loop_end"]) == expected, tags


def test_the_callers_loop_points_replace_the_files(daemon, client):
    data = wav_bytes(MONO, loop=(1000, 2000))
    with refused("bad_argument", "loop_end", FRAMES):
        client.call("sound.load", sound="s", data=data, loop_end=FRAMES + 1)
    with refused("bad_argument", "loop_start"):
        client.call("sound.load", sound="s", data=data, loop_start=2000)
    client.call("sound.load", sound="s", data=data, loop_start=1501)
    client.call("voice.play", sound="s", pan_law="balance")
    take = hear(client, 5000)
    assert_heard(daemon.finish()[take], looped(MONO, 1501, 2000, 5000))
