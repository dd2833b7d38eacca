"""Standard MIDI files: their time, their loops and their messages."""

import numpy as np
import pytest
from builders.dls import HERTZ, bank, instrument, key_hertz, region, release, sampling, wave
from builders.scores import (bend, control, end, iff, marker, meta, notes, program, rmi, smf, sysex,
                             tempo)
from harness import SANITIZED, db, frequency, level, peak, read_wav, refused
from music_session import PLAIN, MusicSession, assert_melody, during, level_at, notes_heard

SECOND = 960  # ticks
GM_RESET = b"\x7E\x7F\x09\x01"
# Each instrument is the sine, moved by some semitones, so that its pitch names it.
TRANSPOSING = bank([
    instrument(0, region()),
    instrument(1, region(wsmp=sampling(unity=68, loop=(0, 4400)))),
    instrument(1, region(wsmp=sampling(unity=67, loop=(0, 4400))), msb=8),
    instrument(0, region(wsmp=sampling(unity=66, loop=(0, 4400))), drums=True),
], [wave()])


def melody(*keys, step=SECOND // 4, channel=0):
    return [event for i, key in enumerate(keys)
            for event in notes(i * step, step // 2, key, channel=channel)]


def quarters(*keys):
    return [(i / 4, key) for i, key in enumerate(keys)]


@pytest.mark.parametrize("rate", [22050, 44100, 48000, 192000])
def test_onsets_follow_the_tempo_map(start_daemon, rate):
    ticks = [0, 197, 480, 731, 960, 1201, 1500]
    played = [event for i, tick in enumerate(ticks) for event in notes(tick, 96, 60 + i)]
    render = MusicSession(start_daemon(rate=rate)).render(smf([tempo(960, 75)], played), 2.2)
    seconds = [tick / 960 if tick < 960 else 1 + (tick - 960) / 600 for tick in ticks]
    assert_melody(render["FL"], [(time, 60 + i) for i, time in enumerate(seconds)], rate)


@pytest.mark.parametrize("wrap", [
    rmi,
    lambda midi: midi + b"\x1a" * 37,
    lambda midi: midi[:14] + iff(b"XFIH", b"odd") + midi[14:],
    lambda midi: iff(b"MThd", midi[8:14] + b"more") + midi[14:],
], ids=["rmi", "padded", "foreign chunk", "long header"])
def test_a_file_plays_however_it_is_wrapped(music, wrap):
    assert_melody(music.render(wrap(smf(melody(60, 64))), 0.6)["FL"], quarters(60, 64))


def test_running_status_and_a_missing_end_of_track(music):
    track = b"\x00\x90\x3C\x7F\x78\x3C\x00\x00\xFF\x01\x01x\x78\x40\x7F\x78\x40\x00"
    assert_melody(music.render(smf(track), 0.6)["FL"], [(0, 60, 0.125), (0.25, 64, 0.125)])


def test_smpte_time_ignores_the_tempo(music):
    midi = smf([tempo(0, 200)] + melody(60, 64, step=250), division=(256 - 25) << 8 | 40)
    assert_melody(music.render(midi, 0.6)["FL"], quarters(60, 64))


def test_format_2_has_a_sequence_for_each_track(music):
    midi = smf(melody(60), melody(72, 74), kind=2)
    with refused("bad_argument", "sequence", "0 to 1"):
        music.play(midi, sequence=2)
    assert_melody(music.render(midi, 0.6, sequence=1)["FL"], quarters(72, 74))


LOOPS = {
    "markers": ([marker(240, "loopStart"), marker(720, "loopEnd")], [60, 62, 64, 62, 64, 62, 64]),
    "other spelling": ([marker(240, "LOOP_START"), marker(720, "loop end\0")],
                       [60, 62, 64, 62, 64, 62, 64]),
    "cue points": ([meta(240, 7, b"loopStart"), meta(720, 7, b"loopEnd")],
                   [60, 62, 64, 62, 64, 62, 64]),
    "start alone": ([marker(480, "loopStart")], [60, 62, 64, 65, 64, 65, 64]),
    "end alone": ([marker(480, "loopEnd")], [60, 62, 60, 62, 60, 62, 60]),
    "cc111": ([control(240, 111, 0)], [60, 62, 64, 65, 62, 64, 65]),
    "cc111 beside cc110": ([control(0, 110, 127), control(240, 111, 127)],
                           [60, 62, 64, 65, 60, 62, 64]),
    "emidi track": ([control(240, 116, 0), control(720, 117, 127)], [60, 62, 64, 62, 64, 62, 64]),
    "emidi song": ([control(240, 118, 0), control(720, 119, 127)], [60, 62, 64, 62, 64, 62, 64]),
    "emidi counted": ([control(240, 118, 2), control(480, 119, 127)],
                      [60, 62, 62, 62, 64, 65, 60]),
    "markers first": ([control(0, 111, 0), marker(720, "loopStart")],
                      [60, 62, 64, 65, 65, 65, 65]),
    "none": ([], [60, 62, 64, 65, 60, 62, 64]),
    "no time passes": ([marker(240, "loopStart"), marker(240, "loopEnd")],
                       [60, 62, 64, 65, 60, 62, 64]),
    "cc111 at the end": ([control(957, 111, 0)], [60, 62, 64, 65]),
}


@pytest.mark.parametrize("name", LOOPS)
def test_loop_conventions(music, name):
    signs, keys = LOOPS[name]
    midi = smf(melody(60, 62, 64, 65), signs + [end(SECOND)])
    assert_melody(music.render(midi, 1.7, loop=True)["FL"], quarters(*keys))


def test_without_loop_an_endless_loop_plays_once(music):
    midi = smf(melody(60, 62, 64, 65), LOOPS["markers"][0] + [end(SECOND)])
    assert_melody(music.render(midi, 1.7)["FL"], quarters(60, 62, 64, 65))


def test_emidi_plays_the_general_midi_version(start_daemon):
    adlib = [control(0, 110, 7)] + notes(0, 100, 50)
    not_general_midi = [control(0, 111, 0)] + notes(0, 100, 55)
    ours = [control(0, 110, 7), control(0, 110, 0), control(0, 112, 1), program(0, 0),
            control(0, 113, 127), control(0, 7, 10)] + notes(0, 200, 69)
    midi = smf(adlib, not_general_midi, ours)
    left = MusicSession(start_daemon(), TRANSPOSING).render(midi, 0.4)["FL"]
    assert_melody(left, [(0, 70)])
    assert peak(left) == pytest.approx(PLAIN * 1.27 ** 2, rel=0.03)


def test_a_loop_restores_programs_and_controllers(start_daemon):
    later = [program(200, 1), control(200, 7, 50), bend(200, 16383)]
    midi = smf(melody(69, 69) + later + [marker(0, "loopStart"), end(480)])
    left = MusicSession(start_daemon(), TRANSPOSING).render(midi, 0.95, loop=True)["FL"]
    assert_melody(left, quarters(69, 72, 69, 72))
    assert level_at(left, 0.55) == pytest.approx(PLAIN, rel=0.02)


@pytest.mark.parametrize("top", [[], [sysex(0, GM_RESET)]], ids=["plain", "reset"])
def test_a_tail_rings_across_the_seam_at_its_own_volume(start_daemon, top):
    ringing = bank([instrument(0, region(), articulation=[release(2)])], [wave()])
    midi = smf(top + [control(100, 7, 50)] + notes(380, 100) + [end(480)])
    left = MusicSession(start_daemon(), ringing).render(midi, 0.85, loop=True)["FL"]
    for after in (0.05, 0.25):
        assert db(level_at(left, 0.5 + after) / (PLAIN / 4)) == pytest.approx(-48 * after, abs=0.7)


def test_no_drift_after_an_hour_of_loops(start_daemon):
    # The loop lasts no whole number of frames or of blocks.
    period, rate = 1001 * 618557e-6 / 480, 8000
    passes = int((60 if SANITIZED else 3600) / period) + 1
    music = MusicSession(start_daemon(rate=rate, layout="mono"))
    music.play(smf([tempo(0, 97)] + notes(0, 50) + [end(1001)]))
    for minute in range(60, int(passes * period), 60):
        music.run_to(minute)
    music.run_to(passes * period + 0.5)
    assert music.call("music.status")["loops"] == passes
    music.daemon.stop()
    first = round(passes * period * rate) - rate // 2
    last_second = read_wav(music.daemon.output).samples[first:, 0]
    assert_melody(last_second, [(passes * period - first / rate, 69)], rate)


def test_programs_banks_and_drums(start_daemon):
    gs_drums_on_part_3 = b"\x41\x10\x42\x12\x40\x13\x15\x01\x17"
    midi = smf(
        notes(0, 120) + [program(200, 1)] + notes(240, 120)
        + [control(400, 0, 8), program(400, 1)] + notes(480, 120)
        + [control(700, 0, 9), program(700, 1)] + notes(720, 120)  # no such bank
        + [program(900, 25, channel=9)] + notes(960, 120, channel=9)  # no such kit
        + [sysex(1100, gs_drums_on_part_3)] + notes(1200, 120, channel=2)
        + [sysex(1400, GM_RESET)] + notes(1440, 120))
    left = MusicSession(start_daemon(), TRANSPOSING).render(midi, 1.8)["FL"]
    assert_melody(left, quarters(69, 70, 71, 70, 72, 72, 69))


def test_velocity_volume_expression_and_master_volume_are_square_laws(music):
    midi = smf(notes(0, 200, velocity=64) + [control(230, 7, 50)] + notes(240, 200)
               + [control(470, 7, 100), control(470, 11, 64)] + notes(480, 200)
               + [control(710, 121, 0), sysex(710, b"\x7F\x7F\x04\x01\x00\x40")] + notes(720, 200))
    left = music.render(midi, 1)["FL"]
    levels = [level_at(left, i / 4 + 0.1) / PLAIN for i in range(4)]
    assert levels == pytest.approx([(64 / 127) ** 2, 0.25, (64 / 127) ** 2, 0.25], rel=0.03)


def parameter(tick, number, value):
    return [control(tick, 101, 0), control(tick, 100, number), control(tick, 6, value)]


@pytest.mark.parametrize("offset_ms", [0, 250])
def test_a_midi_tuning_moves_a_key(music, offset_ms):
    key_60_sounds_as_75 = bytes([0x7F, 0x7F, 8, 2, 0, 1, 60, 75, 0, 0])
    midi = smf([sysex(0, key_60_sounds_as_75)] + parameter(0, 3, 0) + notes(480, 100, 60))
    render = music.render(midi, 0.7, offset_ms=offset_ms)
    assert_melody(render["FL"], [(0.5 - offset_ms / 1000, 75)])


def test_bend_range_and_tuning(music):
    nrpn = [control(470, 99, 1), control(470, 98, 8), control(470, 6, 1)]
    midi = smf([bend(0, 0)] + parameter(230, 0, 12) + nrpn + [bend(710, 8192)]
               + parameter(710, 2, 67) + melody(69, 69, 69, 69))
    assert_melody(music.render(midi, 1)["FL"], quarters(67, 57, 57, 72))


def test_the_pedal_holds_notes_until_it_lifts_or_the_music_ends(music):
    pedal = [control(0, 64, 127), control(240, 64, 0), control(240, 64, 127)]
    render = music.render(smf(pedal + notes(0, 10, 60) + notes(480, 10, 64) + [end(720)]), 1)
    assert_melody(render["FL"], [(0, 60, 0.25), (0.5, 64, 0.25)])


def test_overlapping_and_unended_notes_neither_stick_nor_drop(music):
    on, off = (data for _, data in notes(0, 0))
    left = music.render(smf([(0, on), (96, on), (96, off), (192, off),
                             (384, on), (480, on), (576, off), (768, on), end(960)]), 1.3)["FL"]
    assert_melody(left, [(0, 69, 0.2), (0.4, 69, 0.2), (0.8, 69, 0.2)])


def test_a_mode_message_mutes_no_other_channel(music):
    midi = smf([control(0, 126, 1), control(0, 124, 0)] + melody(60, channel=5))
    assert_melody(music.render(midi, 0.3)["FL"], quarters(60))


def test_a_flood_of_messages_leaves_no_note_stuck(music):
    chord = [event for channel in range(16) for key in range(40, 104)
             for event in notes(0, 96, key, velocity=20, channel=channel)]
    flood = [control(96, 7, i % 128, channel=i % 16) for i in range(20000)]
    left = music.render(smf(flood + chord + [end(960)]), 0.6)["FL"]
    assert peak(during(left, 0, 0.1)) > 0.001
    assert peak(during(left, 0.15, 0.6)) == 0


def test_markers_become_events(music):
    music.play(smf([marker(96, "chorus ♪"), marker(480, b"caf\xe9"), marker(480, "loopStart")]
                   + melody(60, 62, 64)), loop=False)
    music.run_to(1)
    markers = music.client.take_events("music.marker")
    assert [(each["frame"], each["text"]) for each in markers] == [(4800, "chorus ♪"),
                                                                   (24000, "caf?")]


def test_a_sequence_is_stereo(music):
    render = music.render(smf([control(0, 10, 0), control(0, 10, 127, channel=1)]
                              + notes(0, 480, 69) + notes(0, 480, 76, channel=1)), 0.4)
    assert level(render["FL"], HERTZ) == pytest.approx(PLAIN * np.sqrt(2), rel=0.02)
    assert frequency(render["FR"]) == pytest.approx(key_hertz(76), rel=1e-3)
    assert level(render["FR"], HERTZ) < PLAIN / 1000
    assert len(notes_heard(render["FL"])) == 1
