"""DirectMusic segments, written byte by byte by segments.py."""

import struct

import numpy as np
import pytest
from builders import segments as sgt
from builders.dls import HERTZ, attack, bank, instrument, region, release, sampling, wave
from builders.scores import riff
from builders.segments import (CONTROLLER, DRUM_KIT, FOREVER, PITCH_BEND, QUARTER, band_track,
                               chord_track, curve, message, metre_track, note, player, segment,
                               sequence_track, sysex_track, tempo_track)
from harness import db, frequency, onset, refused
from music_session import PLAIN, MusicSession, assert_melody, during, level_at

EIGHTH = QUARTER // 2  # a quarter of a second, at the default tempo
XG_RESET = bytes.fromhex("F0 43 10 4C 00 00 7E 00 F7")


def shifted(semitones):
    return region(wsmp=sampling(unity=69 - semitones, loop=(0, 4400)))


BANK = bank([instrument(0, region()), instrument(5, shifted(1), msb=2, lsb=3),
             instrument(5, shifted(2), lsb=3), instrument(5, shifted(3)),
             instrument(0, shifted(4), drums=True), instrument(5, shifted(5), msb=1, drums=True)],
            [wave()])


def melody(*keys, **options):
    return [note(i * EIGHTH, EIGHTH // 2, key, **options) for i, key in enumerate(keys)]


def quarters(*keys):
    return [(i / 4, key, 0.125) for i, key in enumerate(keys)]


def test_half_played_segments(start_daemon):
    """The intro once, the loop at its own tempo, and the bank's attack and release."""
    shaped = instrument(1, region(), articulation=[attack(0.2), release(0.2)])
    music = MusicSession(start_daemon(), bank([instrument(0, region()), shaped], [wave()]))
    data = segment(
        chord_track(), tempo_track((0, 120), (QUARTER, 150), (2 * QUARTER, 60)),
        metre_track((0, 4, 4)), band_track((-1, [player(0, patch=0), player(1, patch=1)])),
        sequence_track([note(0, 200, 60), note(QUARTER, 200, 64), note(1500, 20, 90),
                        note(2 * QUARTER + 96, EIGHTH, 69, pchannel=1)]),
        length=4 * QUARTER, repeats=FOREVER, loop=(QUARTER, 3 * QUARTER))
    left = music.render(data, 4.69, loop=True)["FL"]

    assert_melody(during(left, 0, 0.49), [(0, 60)])
    for start in (0.5, 1.9, 3.3):
        one_pass = during(left, start, start + 1.39)
        assert_melody(during(one_pass, 0, 0.5), [(0, 64), (0.4 * 732 / 768, 90)])
        assert onset(during(one_pass, 0.5, 1)) / 48000 == pytest.approx(0.025, abs=0.002)
        assert level_at(one_pass, 0.525 + 0.1) == pytest.approx(PLAIN / 2, rel=0.05)
        assert db(level_at(one_pass, 1.025 + 0.05) / PLAIN) == pytest.approx(-24, rel=0.1)


@pytest.mark.parametrize("header, loop, keys", [
    ({"repeats": 2, "loop": (EIGHTH, 2 * EIGHTH)}, False, [60, 62, 62, 62, 64]),
    ({"repeats": 1, "loop": (EIGHTH, 0)}, False, [60, 62, 64, 62, 64]),
    ({"repeats": 0, "loop": (EIGHTH, 2 * EIGHTH)}, False, [60, 62, 64]),
    ({"repeats": FOREVER, "loop": (EIGHTH, 0)}, False, [60, 62, 64]),
    ({"repeats": 1, "start": EIGHTH}, False, [62, 64, 60, 62, 64]),
    ({"repeats": 1, "loop": (EIGHTH, 2 * EIGHTH)}, True, [60, 62, 62, 62, 62, 62]),
    ({"repeats": 0, "loop": (EIGHTH, 2 * EIGHTH)}, True, [60, 62, 64, 60, 62, 64]),
    ({"repeats": FOREVER, "loop": (EIGHTH, EIGHTH)}, True, [60, 62, 64, 60, 62, 64]),
    ({"later_fields": struct.pack("<qII", 4_900_000, 1, 0)}, False, [60, 62]),
    ({"later_fields": struct.pack("<qII", 4_900_000, 0, 0) + bytes(24)}, False, [60, 62, 64]),
])
def test_the_header_gives_the_form(music, header, loop, keys):
    past_the_end = [note(3 * EIGHTH, 100, 90), note(4 * EIGHTH, 100, 90)]
    data = segment(sequence_track(melody(60, 62, 64) + past_the_end), length=3 * EIGHTH, **header)
    assert_melody(music.render(data, 1.49, loop=loop)["FL"], quarters(*keys))


@pytest.mark.parametrize("size", [17, 20, 24])
def test_offsets_reorder_events_of_any_size_on_several_tracks(music, size):
    first = [note(EIGHTH, 192, 64, offset=EIGHTH), note(2 * EIGHTH, 192, 62, offset=-EIGHTH)]
    data = segment(sequence_track(first, event_size=size),
                   sequence_track([note(0, 202, 60, offset=-10)]), length=2 * QUARTER)
    assert_melody(music.render(data, 1)["FL"], quarters(60, 62, 64))


def test_bands_choose_by_bank_program_and_drum_bit(start_daemon):
    patches = [2 << 16 | 3 << 8 | 5, 3 << 8 | 5, 5, DRUM_KIT | 1 << 16 | 5]
    players = [player(pchannel, patch) for pchannel, patch in enumerate(patches)]
    played = [note(i * EIGHTH, 192, pchannel=pchannel)
              for i, pchannel in enumerate([0, 1, 2, 3, 9, 25, 16, 1000, 0])]
    data = segment(
        sequence_track(played), sysex_track((0, XG_RESET)),
        band_track((-1, players + [player(25, patch=0), player(1000, transpose=-7)]),
                   ((0, 8 * EIGHTH), [player(0, transpose=12)])), length=9 * EIGHTH)
    left = MusicSession(start_daemon(), BANK).render(data, 2.3)["FL"]
    assert_melody(left, quarters(70, 71, 72, 74, 73, 69, 69, 62, 82))


def test_pchannels_above_15_have_their_own_volume_pan_and_bend_range(music):
    players = [player(0, volume=50, pan=0), player(16, pan=127, bend_range=12)]
    data = segment(band_track((0, players)), sequence_track(
        [note(0, QUARTER), note(0, QUARTER, pchannel=16)],
        [curve(0, PITCH_BEND, 0, pchannel=16)]), length=QUARTER)
    render = music.render(data, 0.4)
    assert level_at(render["FL"], 0.2) == pytest.approx(PLAIN * 2 ** 0.5 / 4, rel=0.03)
    assert level_at(render["FR"], 0.2, HERTZ / 2) == pytest.approx(PLAIN * 2 ** 0.5, rel=0.03)


def test_a_broadcast_and_the_master_volume_reach_every_pchannel(music):
    half = bytes.fromhex("F0 7F 7F 04 01 00 40 F7")
    events = [message(0, 0xB0, 7, 50, pchannel=0xFFFFFFFF), note(0, 2 * QUARTER, pchannel=40)]
    left = music.render(segment(sequence_track(events), sysex_track((QUARTER, half)),
                                length=2 * QUARTER), 1)["FL"]
    assert [level_at(left, time) / PLAIN for time in (0.25, 0.75)] == pytest.approx(
        [1 / 4, 1 / 16], rel=0.03)


@pytest.mark.parametrize("size", [28, 32])
@pytest.mark.parametrize("shape, law", [
    (sgt.INSTANT, lambda x: 1), (sgt.LINEAR, lambda x: x), (sgt.EXPONENTIAL, np.square),
    (sgt.LOGARITHMIC, np.sqrt), (sgt.SINE, lambda x: (1 - np.cos(np.pi * x)) / 2),
], ids=["instant", "linear", "exponential", "logarithmic", "sine"])
def test_curve_shapes(music, shape, law, size):
    swell = curve(0, CONTROLLER, 60, 120, length=2 * QUARTER, shape=shape, controller=7)
    data = segment(sequence_track([note(0, 3 * QUARTER)], [swell], curve_size=size),
                   length=3 * QUARTER)
    left = music.render(data, 1.3)["FL"]
    for time in (0.25, 0.5, 0.75, 1.2):
        volume = 100 * np.sqrt(level_at(left, time) / PLAIN)
        assert volume == pytest.approx(60 + 60 * law(min(time, 1)), abs=1.5)


def test_a_curve_may_start_from_the_present_value_and_is_clamped(music):
    curves = [curve(0, PITCH_BEND, 0),
              curve(EIGHTH, PITCH_BEND, 16383, 16383, length=8 * QUARTER, shape=sgt.LINEAR,
                    flags=2),
              curve(0, CONTROLLER, 300, controller=7)]
    left = music.render(segment(sequence_track([note(0, 9 * QUARTER)], curves),
                                length=9 * QUARTER), 1.4)["FL"]
    assert frequency(during(left, 1.2, 1.3)) == pytest.approx(HERTZ * 2 ** (-1 / 12), rel=2e-3)
    assert np.max(left) == pytest.approx(PLAIN * 1.27 ** 2, rel=0.03)


def test_a_note_and_a_controller_outlast_the_jump(music):
    data = segment(sequence_track([note(EIGHTH, 3 * EIGHTH // 2)],
                                  [curve(EIGHTH + 100, CONTROLLER, 50, controller=7)]),
                   length=QUARTER, repeats=FOREVER)
    left = music.render(data, 1.2, loop=True)["FL"]
    assert_melody(left, [(0.25, 69, 0.375), (0.75, 69, 0.375)])
    assert level_at(left, 0.77) == pytest.approx(PLAIN / 4, rel=0.03)


@pytest.mark.parametrize("wrapped", [False, True])
def test_beats_follow_the_time_signature(music, wrapped):
    music.call("subscribe", topics=["beats"])
    music.play(segment(metre_track((0, 2, 4), (2 * QUARTER, 3, 8), wrapped=wrapped),
                       sequence_track(melody(60)), length=4 * QUARTER), loop=False)
    music.run_to(2.1)
    beats = music.client.take_events("music.beat")
    assert [(each["frame"] / 48000, each["bar"], each["beat"]) for each in beats] == [
        (0, 0, 0), (0.5, 0, 1), (1, 1, 0), (1.25, 1, 1), (1.5, 1, 2), (1.75, 2, 0)]


@pytest.mark.parametrize("payload, word", [(b"sttr", "style"), (b"wavt", "wave")])
def test_style_and_wave_tracks_are_unsupported(music, payload, word):
    with refused("unsupported", f"{word} track"):
        music.play(segment(sgt.track(0xD2AC288D, riff(b"LIST", payload)), length=QUARTER))
