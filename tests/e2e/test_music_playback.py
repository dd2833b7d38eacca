"""What music.* does with a track, recorded or sequenced."""

import numpy as np
import pytest
from builders.dls import HERTZ, bank, instrument, key_hertz, region, release, wave
from builders.scores import bend, control, end, marker, notes, program, smf
from harness import (RATE, SANITIZED, db, frequency, level, onset, peak, read_wav, refused, run,
                     sinad, tone, wav_bytes, write_wav)
from decoding import looped, noise
from music_session import PLAIN, MusicSession, assert_melody, during, level_at

SCALE = [60, 62, 64, 65, 67, 69, 71, 72]  # a note every quarter of a second


def recorded(keys, loop=None):
    beats = [np.concatenate([tone(key_hertz(key), RATE // 8, PLAIN, phase=1), np.zeros(RATE // 8)])
             for key in keys]
    return wav_bytes(np.concatenate(beats), loop=loop and [beat * RATE // 4 for beat in loop])


def sequenced(keys, loop=None):
    signs = [marker(loop[0] * 240, "loopStart"), marker(loop[1] * 240, "loopEnd")] if loop else []
    return smf([event for i, key in enumerate(keys) for event in notes(i * 240, 120, key)]
               + signs + [end(len(keys) * 240)])


@pytest.fixture(params=[recorded, sequenced])
def tune(request):
    """tune(keys, loop=(first, last)): the same melody as a recording, then as a sequence."""
    return request.param


def held(tune, key):
    """One note of four seconds."""
    return (smf(notes(0, 4 * 960, key)) if tune is sequenced
            else wav_bytes(tone(key_hertz(key), 4 * RATE, PLAIN)))


def quarters(keys, start=0):
    return [(start + i / 4, key) for i, key in enumerate(keys)]


def status(music, **params):
    report = music.call("music.status", **params)
    return report["state"], pytest.approx(report["position_ms"], abs=6)


@pytest.mark.parametrize("rate", [48000, 44100])
def test_gap_at_a_loop(start_daemon, tmp_path, rate):
    """Three passes of a long track, with loop points off every block boundary."""
    seconds = 10 if SANITIZED else 200
    start = 3 * rate + 37
    length = (seconds - 4) * rate + 101
    hertz = round(997 * length / rate) * rate / length  # whole periods fill the loop
    source = noise(seconds * rate)[:, 0] if rate == RATE else tone(hertz, seconds * rate, rate=rate)
    track = write_wav(tmp_path / "long.wav", source, rate, loop=(start, start + length))
    music = MusicSession(start_daemon(layout="mono"))
    music.play(path=track)
    seams = [(start + passes * length) * RATE / rate for passes in (1, 2, 3)]
    total = round(seams[-1]) + RATE
    for frame in range(0, total, 30 * RATE):
        music.client.advance(min(30 * RATE, total - frame))
    assert music.times("music.looped") == pytest.approx(np.divide(seams, RATE), abs=1.5 / RATE)
    music.daemon.stop()

    heard = read_wav(music.daemon.output).samples[:, 0]
    gain = peak(heard[RATE:2 * RATE]) / peak(source[rate:2 * rate])
    for first in range(RATE, total, 1 << 20):
        frames = np.arange(first, min(first + (1 << 20), total))
        if rate == RATE:
            expected = source[np.where(frames < start, frames, start + (frames - start) % length)]
        else:
            expected = 0.5 * np.sin(2 * np.pi * hertz * frames / RATE)
        # The ratio of the rates has 32 bits, which allows 5e-4 by the end; one lost frame is 0.07.
        assert peak(heard[frames] - gain * expected) < (1e-6 if rate == RATE else 5e-4)
    for seam in map(round, seams if rate != RATE else []):
        assert sinad(heard[seam - 2400:seam + 2400], hertz) > 85


def test_loops_shorter_than_a_block_and_the_callers_points(music):
    source = noise(5000)
    music.play(wav_bytes(source), loop_start=4000, loop_end=4007)
    left = music.finish(0.5)["FL"]
    assert peak(left - looped(source, 4000, 4007, len(left))[:, 0]) < 1e-6


def test_mono_is_at_full_level_on_both_sides_from_its_exact_frame(music):
    source = noise(5000)[:, 0]
    music.play(wav_bytes(source), loop=False, at=1001)
    render = music.finish(0.2)
    for side in ("FL", "FR"):
        assert peak(render[side] - np.pad(source, (1001, len(render) - 6001))) < 1e-6


def test_stopped_playing_and_done(music, tune):
    assert status(music) == ("stopped", 0)
    path = music.save("song", tune([60, 62]))
    assert music.play(path=path, loop=False, channel=1)["channel"] == 1
    music.run_to(0.3)
    assert status(music) == ("playing", 300)
    assert music.call("music.status")["path"] == str(path)
    music.run_to(0.7)
    assert music.call("music.status")["state"] == "done"
    ended, = music.client.take_events("music.ended")
    assert (ended["channel"], ended["reason"]) == (1, "finished")
    assert ended["frame"] == pytest.approx(RATE / 2, abs=64)
    music.play(path=path)
    music.run_to(1)
    music.call("music.stop")
    assert_melody(music.finish(1.5)["FL"], quarters([60, 62]) + quarters([60, 62], 0.7))


def test_an_intro_plays_once_and_loop_can_be_turned_off(music, tune):
    music.play(tune([60, 62, 64, 65], loop=(1, 3)))
    music.run_to(1.3)
    assert music.times("music.looped") == [0.75, 1.25]
    assert music.call("music.status")["loops"] == 2
    assert status(music) == ("playing", 300)
    music.call("music.set", loop=False)
    assert_melody(music.finish(2.5)["FL"], quarters([60, 62, 64, 62, 64, 62, 64, 65]))


@pytest.mark.parametrize("offset_ms, keys", [(500, [64, 62, 64]), (1250, [62, 64, 62])])
def test_an_offset_past_the_loop_folds_into_it(music, tune, offset_ms, keys):
    music.play(tune([60, 62, 64, 65], loop=(1, 3)), offset_ms=offset_ms)
    assert_melody(music.finish(0.74)["FL"], quarters(keys))


def test_pause_holds_the_place(music, tune):
    music.play(tune(SCALE))
    music.run_to(0.2)
    music.call("music.set", paused=True)
    music.run_to(1.2)
    assert status(music) == ("paused", 200)
    music.call("music.set", paused=False)
    assert_melody(music.finish(1.7)["FL"], [(0, 60), (1.25, 62), (1.5, 64)], tolerance=0.005)


def test_seek_forwards_and_back(music, tune):
    music.play(tune(SCALE))
    music.run_to(0.2)
    music.call("music.seek", position_ms=1450)
    music.run_to(0.4)
    assert status(music) == ("playing", 1650)
    music.call("music.seek", position_ms=200)
    assert_melody(music.finish(0.6)["FL"], [(0, 60), (0.25, 71), (0.45, 62)])


@pytest.mark.parametrize("how", ["offset", "seek", "resume"])
def test_programs_and_controllers_are_chased(start_daemon, how):
    two = bank([instrument(0, region()), instrument(1, region(1))], [wave(), wave(unity=57)])
    music = MusicSession(start_daemon(), two)
    setting = [program(10, 1), control(20, 7, 50), bend(30, 0), control(30, 10, 0)]
    midi = smf(setting + notes(40, 600, 50) + notes(960, 240) + [control(1300, 7, 1)])
    music.play(midi, offset_ms=0 if how == "seek" else 700, gain=0 if how == "seek" else 1)
    music.run_to(0.2)
    if how == "seek":
        music.call("music.seek", position_ms=900)
        music.call("music.set", gain=1, at=round(0.25 * RATE))
    elif how == "resume":
        music.call("music.stop")
        music.play(midi, resume=True)
    render = music.finish(0.5)
    assert_melody(render["FL"], [(0.3, 69 + 12 - 2)])
    assert level_at(render["FL"], 0.4, key_hertz(79)) == pytest.approx(PLAIN * 2 ** 0.5 / 4,
                                                                       rel=0.03)


def test_stale_resume(music, tune):
    first, second = music.save("a", tune(SCALE)), music.save("b", tune([84]))
    music.play(path=first)
    music.run_to(0.4)
    music.play(path=second)
    music.run_to(0.6)
    music.play(path=first, resume=True)
    music.run_to(0.9)
    music.call("reset")
    music.run_to(1)
    music.play(path=first)
    music.run_to(1.2)
    music.play(path=music.save("never played", tune([86, 88])), resume=True)
    assert_melody(music.finish(1.4)["FL"],
                  [(0, 60), (0.25, 62), (0.4, 84), (0.7, 64), (1, 60), (1.2, 86)])


def test_fades_in_and_out_and_gain_ramps(music, tune):
    music.play(held(tune, 69), fade_ms=400)
    music.call("music.set", gain=0.5, ramp_ms=400, at=RATE // 2)
    music.call("music.stop", fade_ms=400, at=RATE)
    left = music.finish(1.6)["FL"]
    levels = [level_at(left, time) / PLAIN for time in (0.1, 0.2, 0.45, 0.7, 0.95, 1.2, 1.45)]
    assert levels == pytest.approx([0.25, 0.5, 1, 0.75, 0.5, 0.25, 0], abs=0.02)
    assert [each["reason"] for each in music.client.take_events("music.ended")] == ["stopped"]


@pytest.mark.parametrize("other", [recorded, sequenced])
def test_a_crossfade_keeps_the_power(music, tune, other):
    music.play(held(tune, 69))
    music.run_to(0.2)
    assert music.play(held(other, 88), "music.crossfade", fade_ms=1000)["channel"] == 1
    music.run_to(1.4)
    assert [status(music, channel=channel)[0] for channel in (0, 1)] == ["stopped", "playing"]
    left = music.finish(1.5)["FL"]
    for part in (0.1, 0.5, 0.75, 1.1):
        angle = min(part, 1) * np.pi / 2
        levels = [level_at(left, 0.2 + part, hertz) / PLAIN for hertz in (HERTZ, key_hertz(88))]
        assert levels == pytest.approx([np.cos(angle), np.sin(angle)], abs=0.02)


def test_pitch_changes_speed_too(music, tune):
    assert_melody(music.render(tune([60, 62]), 0.3, pitch=2)["FL"], [(0, 72), (0.125, 74)])


def test_a_release_rings_out_after_the_last_tick(start_daemon):
    ringing = bank([instrument(0, region(), articulation=[release(1)])], [wave()])
    music = MusicSession(start_daemon(), ringing)
    music.play(smf(notes(0, 96)), loop=False)
    music.run_to(1.5)
    assert music.call("music.status")["state"] == "done"
    left = music.daemon.finish()["FL"]
    assert db(level_at(left, 0.6) / PLAIN) == pytest.approx(-48, abs=1)


def test_an_empty_score_ends_at_once_even_with_loop(music):
    music.play(smf([]))
    music.run_to(0.01)
    assert music.call("music.status")["state"] == "done"


def test_the_same_bytes_however_the_clock_is_advanced(start_daemon):
    renders = []
    for step in (48000, 1000):
        music = MusicSession(start_daemon())
        music.play(sequenced([60, 62, 64], loop=(1, 2)), instruments=None)
        music.call("music.set", loop=False, at=12000)
        for _ in range(2 * RATE // step):
            music.client.advance(step)
        renders.append(music.daemon.finish().samples)
    assert peak(renders[0]) > 0.01
    assert np.array_equal(*renders)


def test_parameters_of_the_other_kind_are_refused(music):
    with refused("bad_argument", "loop_start"):
        music.play(sequenced([60]), loop_start=100)
    with refused("bad_argument", "sequence"):
        music.play(recorded([60]), sequence=1)


def test_info_describes_both_alike(music, tune):
    info = music.call("music.info", data=tune([60, 62, 64, 65], loop=(1, 3)))
    assert info == {"format": "wav" if tune is recorded else "midi", "tags": {}, "sequences": [
        {"duration_ms": 1000, "loop_start_ms": 250, "loop_end_ms": 750,
         "notes": 0 if tune is recorded else 4}]}


@pytest.mark.parametrize("encode", [["oggenc", "-Q", "-o"], ["flac", "-s", "-o"]])
def test_a_compressed_track_streams_and_seeks(music, tmp_path, encode):
    steps = np.concatenate([tone(hertz, 44100, rate=44100) for hertz in (300, 500, 700)])
    track = tmp_path / "track"
    run(*encode, track, write_wav(tmp_path / "steps.wav", steps, 44100, bits=16))
    music.play(path=track)
    music.run_to(0.3)
    music.call("music.seek", position_ms=2700)
    left = music.finish(0.9)["FL"]
    heard = [frequency(during(left, start + 0.05, start + 0.25)) for start in (0, 0.3, 0.6)]
    assert heard == pytest.approx([300, 700, 300], rel=1e-3)


def test_a_file_that_shrinks_while_playing_ends_as_failed(music):
    track = music.save("long.wav", wav_bytes(tone(HERTZ, 10 * RATE)))
    music.play(path=track)
    music.run_to(0.1)
    track.write_bytes(b"")
    music.run_to(3)
    assert [each["reason"] for each in music.client.take_events("music.ended")] == ["failed"]
    assert "long.wav" in music.daemon.log()


def test_another_clients_stop_passes_it_by(music, tune):
    music.play(held(tune, 69))
    music.daemon.connect(name="other").call("music.stop")
    music.run_to(0.2)
    music.daemon.operator().call("music.stop")
    left = music.finish(0.3)["FL"]
    assert onset(left[::-1]) / RATE == pytest.approx(0.1, abs=0.006)
    assert level(during(left, 0, 0.2), HERTZ) == pytest.approx(PLAIN, rel=0.02)
