"""Instrument banks: what a DLS asks for is what sounds, and what is missing is named."""

import math
import os
from pathlib import Path

import numpy as np
import pytest
from builders import dls
from builders.dls import (HERTZ, attack, bank, connection, instrument, region, release, sampling,
                          timing, wave)
from builders.recordings import s16
from builders.scores import control, end, notes, program, smf
from builders.soundfont import soundfont
from harness import (db, frequency, level, peak, refused, rms, run, sinad, tone, wait_until,
                     wav_bytes)
from music_session import PLAIN, MusicSession, assert_melody, during, level_at

WHOLE = (0, 4400)  # a loop of whole periods
SYSTEM_FONT = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
ONE_SECOND = smf(notes(0, 960) + [end(1920)])


@pytest.fixture
def sound(daemon):
    """Renders a note of one second on an instrument of one region."""
    def render(one_region=None, one_wave=None, articulation=(), score=ONE_SECOND):
        instruments = bank([instrument(0, one_region or region(), articulation=articulation)],
                           [one_wave or wave()])
        return MusicSession(daemon, instruments).render(score, 1.6)
    return render


def decibels_at(render, seconds):
    return db(level_at(render["FL"], seconds) / PLAIN)


@pytest.mark.parametrize("bits, rate, channels, purity", [
    (16, 44100, 1, 70), (8, 22050, 1, 38), (16, 44100, 2, 70)])
def test_a_looped_wave_sounds_as_long_as_its_note(sound, bits, rate, channels, purity):
    samples = np.tile(tone(HERTZ, rate // 21, rate=rate)[:, None], channels)
    loop = (rate // 441, len(samples) - rate // 441)
    render = sound(one_wave=wave(samples, rate, bits, loop=loop))
    assert_melody(render["FL"], [(0, 69, 1)])
    assert decibels_at(render, 0.9) == pytest.approx(0, abs=0.2)
    assert sinad(during(render["FL"], 0.1, 0.9)) > purity


def test_a_one_shot_ends_with_its_wave(sound):
    render = sound(one_wave=wave(tone(HERTZ, 4410, rate=44100)))
    assert decibels_at(render, 0.08) == pytest.approx(0, abs=0.2)
    assert peak(during(render["FL"], 0.103, 1.6)) == 0


def test_a_loop_until_release_plays_on_to_the_end(sound):
    samples = np.concatenate([tone(HERTZ, 4400, rate=44100), tone(1000, 8820, rate=44100)])
    render = sound(one_wave=wave(samples, loop=WHOLE, loop_type=1), articulation=[release(20)])
    assert frequency(during(render["FL"], 0.8, 0.9)) == pytest.approx(HERTZ, rel=1e-3)
    assert frequency(during(render["FL"], 1.11, 1.19)) == pytest.approx(1000, rel=1e-3)


@pytest.mark.parametrize("options, hertz", [
    ({"unity": 57}, 882), ({"cents": 50}, 453.9), ({"cents": -50}, 428.4), ({"cents": 150}, 480.9)])
def test_tuning(sound, options, hertz):
    render = sound(region(wsmp=sampling(loop=WHOLE, **options)), wave(cents=-30))
    assert frequency(during(render["FL"], 0.1, 0.9)) == pytest.approx(hertz, rel=1e-3)


@pytest.mark.parametrize("options, seconds, decibels", [
    ({"one_region": region(wsmp=sampling(gain_db=-12, loop=WHOLE))}, 0.5, -12),
    ({"one_wave": wave(gain_db=-12)}, 0.5, -12),
    ({"articulation": [connection(dls.LEVEL, -60)]}, 0.5, -6),
    ({"articulation": [attack(1)]}, 0.5, -6),
    ({"articulation": [timing(dls.DECAY, 2), connection(dls.SUSTAIN, 0)]}, 0.5, -24),
    ({"articulation": [connection(dls.SUSTAIN, 750)]}, 0.5, -24),
    ({"articulation": [release(2)]}, 1.5, -24),
    ({"articulation": [attack(2), connection(dls.ATTACK, -1200 * 128 / 127, dls.VELOCITY)]},
     0.5, -6),
    ({"articulation": [timing(dls.DECAY, 1), connection(dls.SUSTAIN, 0),
                       connection(dls.DECAY, 1200 * 128 / 69, dls.KEY)]}, 0.5, -24),
    ({"one_region": region(articulation=[attack(1)], level=2),
      "articulation": [connection(dls.SUSTAIN, 0)]}, 0.5, -6),
    ({"one_region": region(velocities=(0, 0))}, 0.5, 0),
], ids=["region gain", "wave gain", "fixed level", "attack", "decay", "sustain", "release",
        "velocity to attack", "key to decay", "a region's own, in Level 2", "velocity 0 to 0"])
def test_gain_and_envelope(sound, options, seconds, decibels):
    assert decibels_at(sound(**options), seconds) == pytest.approx(decibels, abs=0.5)


@pytest.mark.parametrize("pan, side", [(-500, "FL"), (500, "FR")])
def test_pan(sound, pan, side):
    assert sound(articulation=[connection(dls.PAN, pan)]).sounding(1e-5) == {side}


def test_the_pitch_envelope(sound):
    left = sound(articulation=[connection(dls.PITCH, 1200, dls.PITCH_ENVELOPE),
                               timing(dls.PITCH_RELEASE, 0.2), release(10)])["FL"]
    assert frequency(during(left, 0.1, 0.9)) == pytest.approx(882, rel=1e-3)
    assert frequency(during(left, 1.3, 1.6)) == pytest.approx(441, rel=1e-3)


@pytest.mark.parametrize("control_source, wheel, cents", [
    (dls.NONE, 0, 100), (dls.MOD_WHEEL, 0, 0), (dls.MOD_WHEEL, 127, 100)])
def test_the_lfo_and_the_wheel(sound, control_source, wheel, cents):
    one_hertz = connection(dls.LFO_RATE, 1200 * math.log2(1 / 8.176))
    left = sound(articulation=[one_hertz, connection(dls.PITCH, 100, dls.LFO, control_source)],
                 score=smf([control(0, 1, wheel)] + notes(0, 960)))["FL"]
    swing = [1200 * math.log2(frequency(during(left, time, time + 0.04)) / HERTZ)
             for time in (0.24, 0.74)]
    assert swing == pytest.approx([cents, -cents], abs=7)


def test_regions_split_by_key_and_velocity_and_a_key_group_cuts(daemon):
    octave_up = sampling(unity=57, loop=WHOLE)
    regions = [region(keys=(60, 60), velocities=(0, 63)),
               region(keys=(60, 60), velocities=(64, 127), wsmp=octave_up),
               region(keys=(69, 69), group=3), region(keys=(81, 81), group=3)]
    score = smf(notes(0, 96, 60, velocity=63) + notes(192, 96, 60, velocity=64)
                + notes(300, 50, 61) + notes(480, 960, 69) + notes(720, 720, 81))
    left = MusicSession(daemon, bank([instrument(0, *regions)], [wave()])).render(score, 1.5)["FL"]
    assert_melody(during(left, 0, 0.7), [(0, 60), (0.2, 72), (0.5, 69)])
    assert level_at(left, 1.4, 882) == pytest.approx(PLAIN, rel=0.03)
    assert level_at(left, 1.4) < PLAIN / 1000


def test_every_bank_number_is_its_own_and_the_first_of_two_wins(daemon):
    places = [(0, 0, False), (1, 0, False), (0, 1, False), (2, 3, False), (64, 0, False),
              (0, 0, True), (1, 0, True)]
    instruments = [instrument(7, region(wsmp=sampling(unity=69 - i, loop=WHOLE)), msb=msb, lsb=lsb,
                              drums=drums) for i, (msb, lsb, drums) in enumerate(places * 2)]
    events = []
    for i, (msb, lsb, drums) in enumerate(places):
        tick, channel = 192 * i, 9 * drums
        events += [control(tick, 0, msb, channel), control(tick, 32, lsb, channel),
                   program(tick, 7, channel), *notes(tick, 96, channel=channel)]
    left = MusicSession(daemon, bank(instruments, [wave()])).render(smf(events), 1.4)["FL"]
    assert_melody(left, [(i / 5, 69 + i) for i in range(len(places))])


def test_a_real_dls_loops_and_releases(music, corpus):
    score = smf(notes(0, 7 * 960, 60))
    left = music.render(score, 8.5, instruments=corpus / "dls/Leadsol.dls")["FL"]
    first_pass, second_pass = during(left, 2.4, 2.8), during(left, 2.4 + 183200 / 44100, 7)
    assert rms(first_pass) > 0.005
    assert np.corrcoef(first_pass, second_pass[:len(first_pass)])[0, 1] > 0.95
    fall = db(rms(during(left, 7.29, 7.31)) / rms(during(left, 6.98, 7)))
    assert fall == pytest.approx(-96 * 0.3 / 1.234, abs=3)


@pytest.mark.parametrize("compressed", [False, True], ids=["sf2", "sf3"])
def test_a_soundfont_plays_on_time_and_in_tune(music, compressed):
    sine = tone(HERTZ, 44100, rate=44100)
    data = bytes(s16(sine))
    if compressed:
        data = run("oggenc", "-Q", "-", input=wav_bytes(sine, 44100, bits=16), text=False).stdout
    font = music.save("font", soundfont(data, 44100, 69, compressed))
    left = music.render(smf(notes(7, 192, 69) + notes(500, 192, 76)), 1, instruments=font)["FL"]
    assert_melody(left, [(7 / 960, 69, 0.2), (500 / 960, 76, 0.2)])
    assert level_at(left, 0.1) == pytest.approx(PLAIN, rel=0.05)


def test_the_system_font_is_the_default(music):
    flute = smf([program(0, 73)] + notes(0, 960))
    left = during(music.render(flute, 1, instruments=None)["FL"], 0.2, 0.9)
    assert level(left, 440) > 0.3 * rms(left) > 0.003


def test_a_bank_is_loaded_once_and_shared(music):
    def used():
        return music.call("status")["stats"]["sound_bytes"]

    link = music.daemon.folder / "Another Name.SF2"
    link.symlink_to(SYSTEM_FONT)
    music.call("music.info", data=ONE_SECOND, instruments=SYSTEM_FONT)
    readied = used()
    assert readied > SYSTEM_FONT.stat().st_size * 0.9
    music.call("music.info", data=ONE_SECOND, instruments=link.with_name("another name.sf2"))
    assert used() == readied


def test_a_bank_that_changes_on_disk_is_loaded_again(music):
    music.call("music.info", data=ONE_SECOND, instruments=music.instruments)
    music.instruments.write_bytes(bank([instrument(0, region())], [wave(unity=57)]))
    assert_melody(music.render(ONE_SECOND, 0.3)["FL"], [(0, 81)])


def test_idle_banks_give_way_when_memory_is_short(start_daemon, tmp_path):
    (tmp_path / "ffsnd.conf").write_text("memory_mib = 16\n")
    music = MusicSession(start_daemon(config=tmp_path / "ffsnd.conf"))
    big = bank([instrument(0, region())], [wave(np.zeros(2 << 20))])
    for number in range(6):
        music.call("music.info", data=ONE_SECOND, instruments=music.save(f"{number}.dls", big))
    huge = bank([instrument(0, region())], [wave(np.zeros(5 << 20))])
    with refused("limit", "huge.dls", "MiB"):
        music.play(ONE_SECOND, instruments=music.save("huge.dls", huge))
    assert_melody(music.render(ONE_SECOND, 0.3)["FL"], [(0, 69)])


def bytes_read(daemon):
    return int(Path(f"/proc/{daemon.pid}/io").read_text().split()[1])


@pytest.mark.parametrize("by", ["method", "setting", "library"])
def test_a_preloaded_bank_is_not_read_for_the_first_track(start_daemon, start_game, tmp_path, by):
    size, path = 8 << 20, tmp_path / "big.dls"
    path.write_bytes(bank([instrument(0, region())], [wave(), wave(np.zeros(size // 2))]))
    (tmp_path / "ffsnd.conf").write_text(
        f"instruments = {path}\npreload_instruments = {'on' if by == 'setting' else 'off'}\n")
    daemon = start_daemon(config=tmp_path / "ffsnd.conf")
    if by == "library":
        game = start_game(daemon.socket, go="ffsnd_music_preload(audio, NULL); ffsnd_sync(audio);")
        game.run("go")
        daemon.kill()
        daemon.start()
        game.wait_event("reconnected")
    music = MusicSession(daemon)
    if by == "method":
        assert bytes_read(daemon) < size
        with refused("not_found", "none.sf2"):
            music.call("music.preload", instruments=tmp_path / "none.sf2")
        music.call("music.preload")
    wait_until(lambda: bytes_read(daemon) > size)
    music.play(ONE_SECOND, instruments=None)
    assert bytes_read(daemon) < 2 * size
    assert_melody(music.finish(0.3)["FL"], [(0, 69)])


def test_the_module_is_loaded_at_first_use(music):
    maps = Path(f"/proc/{music.daemon.pid}/maps")
    music.play(wav_bytes(tone(HERTZ, 4800)), instruments=None)
    assert "fluidsynth" not in maps.read_text()
    music.play(ONE_SECOND)
    assert "fluidsynth" in maps.read_text()


@pytest.mark.parametrize("env, code, package", [
    ({"FFSND_SYNTH": "/nowhere/synth.so"}, "unsupported", "ffsnd-synth"),
    ({"FFSND_SYNTH": os.devnull}, "unsupported", "ffsnd-synth"),
    ({"XDG_DATA_DIRS": "/nowhere"}, "not_found", "timgm6mb-soundfont"),
])
def test_what_is_not_installed_is_named_and_the_rest_works(start_daemon, env, code, package):
    music = MusicSession(start_daemon(env=env))
    music.play(wav_bytes(tone(HERTZ, 48000)), instruments=None)
    with refused(code, package):
        music.play(ONE_SECOND, instruments=None)
    assert music.call("music.info", data=ONE_SECOND)["sequences"][0]["notes"] == 1
    assert level(music.finish(0.2)["FL"], HERTZ) == pytest.approx(0.5, rel=0.01)


def test_the_wavetable_can_be_named_and_an_unknown_synth_cannot(daemon):
    music = MusicSession(daemon)
    with refused("bad_argument", "synth", "wavetable"):
        music.play(ONE_SECOND, synth="moog")
    assert music.call("music.info", data=ONE_SECOND, synth="wavetable",
                      instruments=music.instruments)["format"] == "midi"
    assert abs(decibels_at(music.render(ONE_SECOND, 1, synth="wavetable"), 0.5)) < 0.3
