"""SoundFonts: zones combine as the standard says, and no value makes a voice costly."""

import numpy as np
import pytest
from builders import dls
from builders.dls import HERTZ
from builders.recordings import s16
from builders.scores import control, notes, smf, sysex
from builders.soundfont import (ATTENUATION, CHORUS, COARSE_TUNE, CONTROLLER, ENVELOPE_TO_PITCH,
                                FINE_TUNE, INSTRUMENT, KEY, KEY_RANGE, LFO_TO_PITCH, LOOP_END,
                                LOOP_MODE, REVERB, ROOT_KEY, SAMPLE_ID, SCALE_TUNE, VELOCITY,
                                VELOCITY_RANGE, soundfont)
from harness import db, level, peak, refused, rms, run, tone, wav_bytes
from music_session import PLAIN, MusicSession, assert_melody, during, level_at

SINE = bytes(s16(tone(HERTZ, 4400, rate=44100)))
PLAY, USE = {LOOP_MODE: 1, SAMPLE_ID: 0}, {INSTRUMENT: 0}
NOTE = smf([control(0, 20, 64)] + notes(0, 96))
CHORD = [event for key in range(60, 84) for event in notes(0, 96, key)]


def font(zones=(PLAY,), preset_zones=(USE,), rate=44100, loop=(100, 200), **options):
    return soundfont(SINE, rate, 69, loop=loop, zones=zones, preset_zones=preset_zones, **options)


def play_each(music, fonts, score, seconds=0.2):
    """Gives what each font made of the score."""
    for i, data in enumerate(fonts):
        music.run_to(i * seconds)
        music.play(score, instruments=music.save(f"font{i}", data), loop=False)
    left = music.finish(len(fonts) * seconds)["FL"]
    return [during(left, i * seconds, (i + 1) * seconds) for i in range(len(fonts))]


def tuning(semitones):
    """Controller 20, which is at half, adds this much."""
    return {"modulators": [(CONTROLLER | 20, COARSE_TUNE, 2 * semitones)]}


def test_how_zones_combine(music):
    cases = [
        (font([{COARSE_TUNE: 3}, PLAY]), 72),
        (font([{COARSE_TUNE: 3}, {COARSE_TUNE: 5, **PLAY}]), 74),
        (font([{COARSE_TUNE: 3, **PLAY}], [{COARSE_TUNE: 9}, {COARSE_TUNE: -5, **USE}]), 67),
        (font([{ROOT_KEY: 57, **PLAY}], [{ROOT_KEY: 5, **USE}]), 81),
        (font([{**PLAY, COARSE_TUNE: 7}]), 69),
        (font([{KEY_RANGE: 68 << 8, **PLAY}, {KEY_RANGE: 69 << 8 | 69, KEY: 60, **PLAY}]), 60),
        (font([{VELOCITY_RANGE: 99 << 8}, PLAY, {VELOCITY_RANGE: 127 << 8, KEY: 61, **PLAY}]), 61),
        (font(preset_zones=[{KEY_RANGE: 9 << 8, **USE}, {FINE_TUNE: 200, **USE}]), 71),
        (font([tuning(2), PLAY]), 71),
        (font([tuning(2), {**tuning(4), **PLAY}], [{**tuning(1), **USE}]), 74),
    ]
    for heard, (_, key) in zip(play_each(music, [data for data, _ in cases], NOTE), cases):
        assert_melody(heard, [(0, key, 0.1)])


def test_attenuation_counts_four_tenths_as_on_the_cards(music):
    data = font([{ATTENUATION: 100, **PLAY}], [{ATTENUATION: 50, **USE}])
    heard, = play_each(music, [data], NOTE)
    assert db(level_at(heard, 0.05) / PLAIN) == pytest.approx(-6, abs=0.2)


def test_the_low_bytes_of_24_bit_samples_are_played(music):
    low = np.round(tone(HERTZ, 4400, rate=44100) * 200 + 128).astype("u1").tobytes()
    data = soundfont(bytes(8800), 44100, 69, loop=(100, 200), zones=[PLAY], low_bytes=low)
    heard, = play_each(music, [data], NOTE)
    assert level_at(heard, 0.05) == pytest.approx(PLAIN * 200 / 2 ** 23, rel=0.05)


def test_reverb_and_chorus_do_not_go_by_fluidsynths_defaults(music):
    """The figures were measured on FluidSynth 2.3. The defaults of 2.5 give 4.4 and -11.0."""
    fonts = [font([{send: 1000, **PLAY}]) for send in (CHORUS, REVERB)]
    chorus, reverb = play_each(music, fonts, smf(notes(0, 960)), 1.5)
    assert db(rms(during(chorus, 0.1, 1)) / PLAIN) == pytest.approx(13.9, abs=0.2)
    assert db(rms(during(reverb, 1.1, 1.3)) / PLAIN) == pytest.approx(-13.5, abs=0.2)


def test_a_voice_that_would_race_round_its_loop_is_silent(music):
    fast_dls = dls.bank([dls.instrument(0, dls.region())], [dls.wave(cents=32767, loop=(0, 100))])
    for heard in play_each(music, [
        font([{COARSE_TUNE: 4096, **PLAY}]), font(preset_zones=[{COARSE_TUNE: 4096, **USE}]),
        font([{FINE_TUNE: 32767, **PLAY}]), font([{ROOT_KEY: 0, SCALE_TUNE: 1200, **PLAY}]),
        font([{KEY: 30000, **PLAY}]), font([{SCALE_TUNE: -1200, ROOT_KEY: 127, **PLAY}]),
        font([{LFO_TO_PITCH: -12000, ENVELOPE_TO_PITCH: 12000, **PLAY}]), font(rate=2 ** 31),
        font([{COARSE_TUNE: 96, LOOP_END: -98, **PLAY}]), fast_dls,
    ], smf(CHORD)):
        assert peak(heard) < 1e-6


def test_nor_can_a_glide_or_a_tuning_make_it_race(music):
    steep = font([{SCALE_TUNE: 1200, **PLAY}])
    retune = sysex(0, b"\x7F\x7F\x08\x02\0\1\x45\x7F\0\0")
    for first in (control(0, 84, 127), retune):
        music.play(smf([control(0, 5, 127), first, *notes(0, 96)]), loop=False,
                   instruments=music.save("steep", steep))
        music.client.advance(9600)
    assert peak(music.daemon.finish()["FL"]) < 1e-6


def test_modulators_that_could_make_it_race_are_dropped(music):
    fonts = [font([{"modulators": [(VELOCITY, generator, 32767)], **PLAY}])
             for generator in (COARSE_TUNE, FINE_TUNE, KEY, SCALE_TUNE, 59)]
    for heard in play_each(music, fonts, NOTE):
        assert_melody(heard, [(0, 69, 0.1)])


def test_the_highest_key_of_a_short_loop_still_sounds(music):
    data = soundfont(bytes(s16(tone(4410, 400, rate=44100))), 44100, 109, loop=(100, 110),
                     zones=[PLAY])
    heard, = play_each(music, [data], smf([control(0, 65, 127)] + notes(0, 96, 127)))
    assert level(during(heard, 0.02, 0.08), 4410 * 2 ** 1.5) > PLAIN / 2


def test_an_sf3_counts_at_its_decoded_size(start_daemon, tmp_path):
    (tmp_path / "ffsnd.conf").write_text("memory_mib = 16\n")
    music = MusicSession(start_daemon(config=tmp_path / "ffsnd.conf"))
    silence = wav_bytes(np.zeros(1 << 19), 44100, bits=16)  # 1 MiB
    ogg = run("oggenc", "-Q", "-", input=silence, text=False).stdout
    with refused("limit", "big.sf3", "MiB"):
        music.play(NOTE, instruments=music.save("big.sf3", soundfont(ogg, 44100, 69, True,
                                                                     copies=17)))
    small = music.save("small.sf3", soundfont(ogg, 44100, 69, True, copies=3))
    music.call("music.info", data=NOTE, instruments=small)
    assert music.call("status")["stats"]["sound_bytes"] == pytest.approx(3 << 20, rel=0.02)
