"""Sequences on the OPL: its banks, its two drivers, and what is missing."""

import os

import numpy as np
import pytest
from builders.dls import sine_bank
from builders.dos import (OPERATOR_PEAK, ail_bank, ail_timbre, genmidi, genmidi_record, mus,
                          mus_note, wad)
from builders.scores import bend, control, end, notes, program, smf, xmi, xmi_note
from harness import RATE, db, frequency, level, peak, read_wav, refused, run_ctl
from music_session import MusicSession, during

STEP_DB = 0.7526  # of the chip's attenuation
FOR, NEXT, PROTECT, TIMBRE_BANK = 116, 117, 112, 114
AIL = ail_bank({(0, 0): ail_timbre(), (0, 1): ail_timbre(-12), (1, 1): ail_timbre(7),
                (127, 36): ail_timbre(76)})
GENMIDI = genmidi({1: genmidi_record((-12, 0)), 129: genmidi_record(fixed_note=64)})
A_NOTE = smf(notes(0, 192))


def hertz(key):
    return 440 * 2 ** ((key - 69) / 12)


def keys_at(render, *times, side="FL"):
    """The key that sounds in the 60 ms from each time, or None."""
    parts = [during(render[side], time + 0.02, time + 0.08) for time in times]
    return [round(69 + 12 * np.log2(frequency(part) / 440)) if peak(part) > 1e-3 else None
            for part in parts]


def tenths(render, count):
    return keys_at(render, *np.arange(count) / 10)


def sounding(samples, keys):
    return [key for key in keys if level(samples, hertz(key)) > 0.005]


def steps_down(samples, key=69):
    return -db(level(samples, hertz(key)) / OPERATOR_PEAK) / STEP_DB


@pytest.fixture
def ail(daemon):
    """The bank's file is named bank.dls, so its content alone chooses the synthesiser."""
    return MusicSession(daemon, AIL)


@pytest.mark.parametrize("bank, steps", [
    (AIL, 0),  # volumes begin at 127
    (GENMIDI, 63 - 127 * 115 // 256),  # at 100, and the carrier's own level is ignored
    (wad(("GENMIDI", b"an earlier lump"), ("genmidi", GENMIDI), ("PLAYPAL", b"")), 6),
], ids=["ail", "genmidi", "wad"])
def test_a_note_has_its_time_pitch_and_level_and_then_the_track_ends(daemon, bank, steps):
    music = MusicSession(daemon, bank)
    render = music.render(smf(notes(96, 288) + [end(480)]), 0.8)
    loud = np.nonzero(np.abs(render["FL"]) > 0.01)[0] / RATE
    assert (loud[0], loud[-1]) == pytest.approx((0.1, 0.4), abs=0.003)
    assert frequency(during(render["FL"], 0.15, 0.35)) == pytest.approx(440, abs=0.1)
    assert steps_down(during(render["FL"], 0.15, 0.35)) == pytest.approx(steps, abs=0.1)
    assert np.array_equal(render["FL"], render["FR"])
    assert not during(render["FL"], 0.5, 0.8).any()
    assert music.times("music.ended") == pytest.approx([0.52], abs=0.03)


def test_an_xmi_plays_its_own_timbres_also_after_a_seek_and_a_missing_one_is_named(ail):
    song = xmi([program(0, 1), xmi_note(0, 11), control(12, TIMBRE_BANK, 1), xmi_note(12, 11),
                program(24, 1), xmi_note(24, 11), xmi_note(36, 11, 36, channel=9),
                program(48, 5), xmi_note(48, 11), end(120)])
    assert "timbre 5 of bank 1" in ail.play(song)["warning"]
    ail.run_to(0.5)
    ail.call("music.seek", position_ms=200)
    assert tenths(ail.finish(0.7), 7) == [57, 57, 76, 76, None, 76, 76]


def test_it_loops_pauses_resumes_and_crossfades(ail):
    song = xmi([xmi_note(0, 11, 60), control(12, FOR, 0), xmi_note(12, 11, 62),
                xmi_note(24, 11, 64), control(36, NEXT, 127), end(36)])
    ail.play(song)
    ail.call("music.set", paused=True, at=round(0.395 * RATE))
    ail.run_to(0.5)
    ail.call("music.stop")
    ail.play(song, resume=True)
    ail.run_to(0.8)
    ail.play(A_NOTE, "music.crossfade", fade_ms=10, instruments=ail.save("g", GENMIDI))
    assert tenths(ail.finish(1), 10) == [60, 62, 64, 62, None, 64, 62, 64, 69, 69]


@pytest.mark.parametrize("name, mt32, sides, voices", [
    ("bank.ad", False, {"FL", "FR"}, 9), ("BANK.OPL", False, {"FR"}, 18),
    ("bank.opl", True, {"FR"}, 18)])
def test_an_opl3_bank_has_stereo_and_twice_the_voices(ail, name, mt32, sides, voices):
    keys = range(60, 100, 2)
    song = xmi([control(0, 10, 0), control(0, 7, 90), *(xmi_note(0, 60, key) for key in keys)])
    render = ail.render(song, 0.5, instruments=ail.save(name, AIL), mt32=mt32)
    assert render.sounding() == sides
    assert len(sounding(during(render["FR"], 0.05, 0.45), keys)) == voices


def test_a_protected_channel_keeps_its_voices(ail):
    events = [control(0, PROTECT, 127), *(xmi_note(0, 60, key, 60) for key in range(60, 76, 2)),
              xmi_note(0, 60, 80, 60, channel=1), xmi_note(1, 59, 82, 60, channel=2)]
    heard = sounding(during(ail.render(xmi(events), 0.5)["FL"], 0.05, 0.45), range(60, 84, 2))
    assert heard == [*range(60, 76, 2), 82]


def test_two_and_four_operators_take_each_others_voices_and_leave_none_sounding(ail):
    silent_pair = ail_timbre()[3:9] + ail_timbre()[3:8]
    four = b"\x19\0\x0c" + silent_pair + ail_timbre()[3:]  # an octave up
    events = [program(0, 1, 1), control(0, 7, 90), control(0, 7, 90, 1)]
    for start in 0, 48:
        events += [xmi_note(start, 47, key) for key in range(60, 96, 2)]
        events += [xmi_note(start + 1, 46, key, channel=1) for key in range(84, 96, 2)]
    bank = ail.save("mixed", ail_bank({(0, 0): ail_timbre(), (0, 1): four}))
    render = ail.render(xmi(events + [end(120)]), 1, instruments=bank)
    for start in 0, 0.4:
        heard = sounding(during(render["FL"], start + 0.03, start + 0.38), range(60, 108, 2))
        assert len(heard) == 12 and heard[6:] == list(range(96, 108, 2))
    assert not during(render["FL"], 0.9, 1).any()


@pytest.mark.parametrize("bank, keys", [(AIL, [63, 57, 76, None]), (GENMIDI, [68, None, 76, None])],
                         ids=["ail", "dmx"])
def test_each_driver_has_its_own_bend_pedal_and_drums(daemon, bank, keys):
    events = [bend(0, 4096), control(0, 64, 127), *notes(0, 90), bend(96, 0), control(190, 64, 0),
              *notes(192, 90, 36, channel=9), *notes(288, 90, 90, channel=9)]
    assert tenths(MusicSession(daemon, bank).render(smf(events), 0.4), 4) == keys


def test_a_genmidi_instrument_has_two_voices(daemon):
    render = MusicSession(daemon, GENMIDI).render(smf([program(0, 1), *notes(0, 288)]), 0.3)
    assert sounding(during(render["FL"], 0.02, 0.28), [57, 69, 81]) == [69, 81]


def test_a_bad_bank_is_named_and_an_untidy_one_plays(ail):
    for bank, code, words in [
        (b"", "unsupported", "AIL"), (A_NOTE, "unsupported", "GENMIDI"),
        (bytes(4000), "unsupported", "AIL"), (AIL[:20], "corrupt", "offset 20"),
        (AIL[:30], "corrupt", "no timbre"), (AIL + bytes(1 << 20), "limit", "at most"),
        (GENMIDI[:6000], "corrupt", "offset"), (wad(("GENMIDI", b"#")), "corrupt", "GENMIDI"),
        (wad(("PLAYPAL", b"")), "unsupported", "no GENMIDI"),
        (wad(("GENMIDI", GENMIDI))[:-1], "corrupt", "cut short"),
    ]:
        path = ail.save(f"{len(bank)}.bad", bank)
        for method in "music.info", "music.play":
            with refused(code, words, path):
                ail.play(A_NOTE, method, synth="opl", instruments=path)
    with refused("unsupported", "SF2"):
        ail.play(A_NOTE, synth="wavetable")
    assert "1 timbres" in ail.play(A_NOTE, instruments=ail.save("cut", AIL[:-1]))["warning"]
    assert tenths(ail.finish(0.1), 1) == [69]


@pytest.mark.parametrize("path", ["/nowhere/opl.so", os.devnull])
def test_a_missing_module_names_its_package(start_daemon, path):
    music = MusicSession(start_daemon(env={"FFSND_OPL": path}), AIL)
    for method in "music.info", "music.play":
        with refused("unsupported", "ffsnd-opl"):
            music.play(A_NOTE, method)


def test_the_default_bank_is_an_installed_freedooms_and_the_module_waits_for_its_use(
        start_daemon, tmp_path):
    music = MusicSession(start_daemon(env={"XDG_DATA_DIRS": tmp_path}))

    def is_loaded():
        with open(f"/proc/{music.daemon.pid}/maps") as maps:
            return "libadplug" in maps.read()

    assert not is_loaded()
    with refused("not_found", "freedoom"):
        music.play(A_NOTE, synth="opl", instruments=None)
    (tmp_path / "games/doom").mkdir(parents=True)
    (tmp_path / "games/doom/freedoom1.wad").write_bytes(
        wad(("GENMIDI", genmidi({0: genmidi_record((0,))}))))
    music.play(A_NOTE, synth="opl", instruments=None)
    assert is_loaded() and tenths(music.finish(0.1), 1) == [81]


def test_a_trace_begun_in_mid_play_replays_on_the_opl(daemon, tmp_path):
    music, trace = MusicSession(daemon), tmp_path / "run.trace"
    music.play(mus(mus_note(60, 14, 28), mus_note(72, 28, 0)), synth="opl", instruments=None)
    music.run_to(0.1)
    operator = daemon.operator()
    operator.call("trace.start", path=trace)
    music.run_to(0.5)
    operator.call("trace.stop")
    heard = during(music.finish(0.5)["FL"], 0.35, 0.48)
    run_ctl("trace", "replay", trace, "--output", tmp_path / "replay.wav")
    replayed = during(read_wav(tmp_path / "replay.wav")["FL"], 0.25, 0.38)
    assert level(heard, hertz(72)) > 0.005
    for harmonic in 1, 2, 3:
        assert level(replayed, harmonic * hertz(72)) == pytest.approx(
            level(heard, harmonic * hertz(72)), rel=0.1, abs=5e-4)


def test_the_operators_bank_is_for_the_opl_alone_and_a_trace_keeps_it(start_daemon, tmp_path):
    config, trace = tmp_path / "ffsnd.conf", tmp_path / "run.trace"
    config.write_text("opl_bank = low.ad\ninstruments = sines.dls\n")
    (tmp_path / "low.ad").write_bytes(ail_bank({(0, 0): ail_timbre(-12)}))
    (tmp_path / "sines.dls").write_bytes(sine_bank())
    music = MusicSession(start_daemon(config=config))
    operator = music.daemon.operator()
    assert operator.call("status")["files"]["opl_bank"] == str(tmp_path / "low.ad")
    operator.call("trace.start", path=trace)
    for i, synth in enumerate(["opl", None, "wavetable"]):
        music.play(A_NOTE, synth=synth, instruments=None)
        music.run_to((i + 1) / 10)
    operator.call("trace.stop")
    assert tenths(music.finish(0.3), 3) == [57, 69, 69]
    run_ctl("trace", "replay", trace, "--output", tmp_path / "replay.wav")
    assert tenths(read_wav(tmp_path / "replay.wav"), 3) == [57, 69, 69]


def test_ffsndctl_plays_it(tmp_path):
    (tmp_path / "song").write_bytes(mus(mus_note(69, 28, 0)))
    (tmp_path / "bank").write_bytes(AIL)
    run_ctl("render", tmp_path / "song", "--synth", "opl", "--instruments", tmp_path / "bank",
            "--output", tmp_path / "out.wav")
    assert steps_down(during(read_wav(tmp_path / "out.wav")["FL"], 0.05, 0.15)) == pytest.approx(
        0, abs=0.1)
