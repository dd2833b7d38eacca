"""Stems in lockstep, beats, and starts on a beat, a bar or the end."""

import json

import numpy as np
import pytest
from builders.dls import key_hertz
from builders.scores import end, marker, metre, notes, smf, tempo, xmi, xmi_note
from harness import RATE, level, onset, peak, refused, tone, wav_bytes
from decoding import noise
from music_session import PLAIN, assert_melody, during, level_at

CLICK = wav_bytes(np.full(100, 0.5))
SILENT_BARS = {"data": wav_bytes(np.zeros(4 * RATE)), "bpm": 100, "beats_per_bar": 3}
# A bar of three beats at 120, then bars of two at 60.
SILENT_SCORE = {"data": smf([metre(0, 3), metre(1440, 2), tempo(1440, 60), end(3360)])}


def beats(music):
    return [(each["frame"] / RATE, each["bar"], each["beat"])
            for each in music.client.take_events("music.beat")]


def test_stems_stay_in_lockstep_through_loops_and_seeks(music):
    source = noise(30011) / 2
    stems = [music.save("up.wav", wav_bytes(source, loop=(1001, 20002))),
             music.save("down.wav", wav_bytes(-source))]
    music.play(stems=stems)
    music.run_to(1)
    music.call("music.seek", position_ms=123)
    music.call("music.set", stem=1, gain=0, at=2 * RATE)
    left = music.finish(2.2)["FL"]
    assert peak(during(left, 0, 2)) < 1e-6
    assert peak(during(left, 2.1, 2.2)) > peak(source) / 2


def test_eight_stems_each_have_a_ramped_gain(music):
    tones = [300 + 400 * i for i in range(8)]
    stems = [music.save(f"{hertz}.wav", wav_bytes(tone(hertz, rate, 0.1, rate), rate))
             for hertz, rate in zip(tones, [48000, 44100, 22050, 96000] * 2)]
    with refused("bad_argument", "stems"):
        music.play(stems=stems + stems[:1])
    music.play(stems=stems)
    for stem in range(8):
        music.call("music.set", stem=stem, gain=stem / 8, ramp_ms=1000)
    left = music.finish(1.5)["FL"]
    for time, part in ((0.5, 0.5), (1.3, 1)):
        assert [level_at(left, time, hertz) / 0.1 for hertz in tones] == pytest.approx(
            [1 + (stem / 8 - 1) * part for stem in range(8)], abs=0.01)


@pytest.mark.parametrize("order", [1, -1], ids=["sequence leads", "recording leads"])
def test_a_sequence_and_a_recording_follow_the_first_stems_loop(music, order):
    midi = smf(notes(0, 48, 60) + notes(240, 48, 62) + notes(480, 48, 90)
               + [marker(240, "loopStart"), marker(480, "loopEnd"), end(720)])
    recording = np.zeros(33075)
    recording[15435:17640] = tone(key_hertz(72), 2205, PLAIN, 44100)
    stems = [music.save("a.mid", midi),
             music.save("b.wav", wav_bytes(recording, 44100, loop=(11025, 22050)))]
    music.play(stems=stems[::order])
    passes = [[(i / 4, 62), (i / 4 + 0.1, 72)] for i in range(1, 12)]
    assert_melody(music.finish(2.99)["FL"], sum(passes, [(0, 60)]))


def test_the_longest_stem_gives_the_length(music):
    music.play(stems=[music.save("short.mid", smf(notes(0, 96, 60))),
                      music.save("long.xmi", xmi([xmi_note(36, 12, 64), end(60)]))])
    assert_melody(music.finish(0.95)["FL"], [(0, 60), (0.3, 64), (0.5, 60), (0.8, 64)])


def test_a_bad_stem_fails_the_call_and_is_named(music):
    with refused("not_found", "missing.wav"):
        music.play(stems=[music.save("good.wav", CLICK), music.daemon.folder / "missing.wav"])
    assert music.call("music.status")["state"] == "stopped"


def test_beats_follow_the_tempo_map_round_the_loop(music):
    music.call("subscribe", topics=["beats"])
    music.play(**SILENT_SCORE)
    music.run_to(6.1)
    assert beats(music) == [(0, 0, 0), (0.5, 0, 1), (1, 0, 2), (1.5, 1, 0), (2.5, 1, 1),
                            (3.5, 2, 0), (4.5, 2, 1), (5.5, 0, 0), (6, 0, 1)]


def test_an_xmis_tempo_counts_its_beats(music):
    music.call("subscribe", topics=["beats"])
    music.play(xmi([tempo(0, 150), metre(0, 2), end(150)]), loop=False)
    music.run_to(2)
    assert beats(music) == [(0, 0, 0), (0.4, 0, 1), (0.8, 1, 0), (1.2, 1, 1)]


def test_a_recordings_beats_come_from_bpm(music):
    music.call("subscribe", topics=["beats"])
    music.play(**SILENT_BARS, offset_ms=1000)
    music.run_to(1.5)
    assert beats(music) == [(0.2, 0, 2), (0.8, 1, 0), (1.4, 1, 1)]


@pytest.mark.parametrize("method", ["music.play", "music.crossfade"])
@pytest.mark.parametrize("playing, on, seconds", [
    (SILENT_BARS, "beat", 2.4), (SILENT_BARS, "bar", 3.6), (SILENT_BARS, "end", 4),
    (SILENT_SCORE, "beat", 2.5), (SILENT_SCORE, "bar", 3.5), (SILENT_SCORE, "end", 5.5)],
    ids=lambda value: value if isinstance(value, str) else "")
def test_the_next_track_starts_on_that_frame(music, method, playing, on, seconds):
    music.play(**playing, loop=False)
    music.run_to(1.9)
    music.play(CLICK, method, on=on, loop=False)
    assert onset(music.finish(seconds + 0.1)["FL"]) == round(seconds * RATE)


def test_with_nothing_playing_on_means_now(music):
    music.play(CLICK, on="bar", loop=False)
    assert onset(music.finish(0.1)["FL"]) == 0


def test_ffsndctl_plays_and_describes_a_sequence(start_daemon, tmp_path):
    (tmp_path / "song.xmi").write_bytes(xmi([xmi_note(0, 30, 60)], [xmi_note(0, 36, 81), end(36)]))
    daemon = start_daemon(manual_clock=False)
    info = json.loads(daemon.ctl("--json", "music", "info", "song.xmi", cwd=tmp_path).stdout)
    assert [each["duration_ms"] for each in info["sequences"]] == [250, 300]
    daemon.ctl("play", "song.xmi", "--sequence", 1, cwd=tmp_path)
    left = daemon.finish()["FL"]
    note = left[onset(left, 1e-4):][:RATE // 4]
    assert level(note, 880) > 0.005 > 5 * level(note, 261.6)
