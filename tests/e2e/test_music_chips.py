"""Consoles' music files as music."""

import gzip
import os
import random
import select
import signal
from pathlib import Path

import numpy as np
import pytest
from builders.chips import fm_tone, gym, nsf, psg_tone, samples, spc, vgm, wait
from harness import RATE, RpcError, frequency, read_wav, refused, rms, run_ctl, wait_until
from harness.process import children
from music_session import MusicSession, during

PART = 0.25
INTRO, LOOP = psg_tone(440) + wait(PART), psg_tone(660) + wait(PART) + psg_tone(880) + wait(PART)
TUNE = vgm(INTRO, loop=LOOP, title="Tune")


@pytest.fixture
def music(start_daemon):
    return MusicSession(start_daemon())


def assert_tones(render, tones, start=0, each=PART):
    for index, hertz in enumerate(tones):
        part = during(render["FL"], start + index * each + 0.03, start + (index + 1) * each - 0.03)
        if hertz:
            assert frequency(part) == pytest.approx(hertz, rel=0.01), index
        else:
            assert rms(part[len(part) // 2:]) < 0.001, index


def times_of(info):
    return [(song["duration_ms"], song["loop_start_ms"], song["loop_end_ms"])
            for song in info["sequences"]]


def test_info_has_the_songs_the_loop_and_the_tags(music):
    for data, format, times, title in [
        (TUNE, "vgm", [(750, 250, 750)], "Tune"),
        (gzip.compress(TUNE), "vgm", [(750, 250, 750)], "Tune"),
        (nsf(440, 660, 880, title=b"Game"), "nsf", [(150e3, None, None)] * 3, "Game"),
        (spc(3, 500), "spc", [(3000, None, None)], None),
        (gym(2), "gym", [(2000, None, None)], None),
    ]:
        info = music.call("music.info", path=music.save("named.ogg", data))
        assert (info["format"], times_of(info), info["tags"].get("title")) == (format, times, title)
        assert not info.get("warning")
    assert not children(music.daemon.pid)
    assert "libgme" not in Path(f"/proc/{music.daemon.pid}/maps").read_text()


@pytest.mark.parametrize("data, params, tones", [
    (TUNE, {"loop": True}, [440, 660, 880, 660, 880, 660]),
    (TUNE, {"loop": True, "loop_count": 2}, [440, 660, 880, 660, 880, 0]),
    (TUNE, {"loop": True, "offset_ms": 3600e3}, [880, 660, 880]),
    (vgm(INTRO + LOOP), {"loop": True}, [440, 660, 880, 440, 660]),
    (nsf(440, 660, then=880), {"sequence": 1, "offset_ms": 500}, [660, 660, 880]),
    (spc(60, 0), {"offset_ms": 30e3}, [500]),
], ids=["loop", "counted", "far", "whole", "song", "spc"])
def test_loops_songs_and_offsets(music, data, params, tones):
    assert_tones(music.render(data, len(tones) * PART, **params), tones)


def test_seek_pause_crossfade_and_resume(music):
    tune = music.save("tune", vgm(psg_tone(440) + wait(1) + psg_tone(660) + wait(0.5)
                                  + psg_tone(880) + wait(1)))
    music.call("music.play", path=tune)
    for index, (method, params) in enumerate([
        ("music.seek", {"position_ms": 1000}), ("music.set", {"paused": True}),
        ("music.set", {"paused": False}),
    ]):
        music.run_to((index + 1) * PART)
        music.call(method, **params)
    music.run_to(5 * PART)
    music.play(nsf(550), method="music.crossfade", fade_ms=10)
    music.run_to(6 * PART)
    music.call("music.play", path=tune, resume=True)
    assert_tones(music.finish(7 * PART), [440, 660, 0, 660, 880, 550, 880])


def test_a_seek_in_a_log_emulates_none_of_what_it_skips(music):
    """Emulated, these 100 minutes would be far past the limit of CPU time."""
    data = vgm(fm_tone(440) + wait(10) + fm_tone(660) + wait(5990.25) + fm_tone(880) + wait(1))
    assert_tones(music.render(data, 2 * PART, offset_ms=6000e3), [660, 880])


def test_a_seek_keeps_its_place_in_samples_of_several_blocks(music):
    def sine(hertz):
        return bytes(round(128 + 100 * np.sin(2 * np.pi * hertz / 4410 * i)) for i in range(2205))
    assert_tones(music.render(vgm(samples(sine(200), sine(300))), 2 * PART, offset_ms=250),
                 [200, 300])


def test_a_program_plays_on_across_the_end_of_a_pass(start_daemon):
    looped = MusicSession(start_daemon())
    render = looped.render(spc(1, 500), 1.5, loop=True)
    assert looped.times("music.looped") == pytest.approx([1])
    assert np.array_equal(render["FL"], MusicSession(start_daemon()).render(spc(9, 0), 1.5)["FL"])


def test_a_last_pass_ends_with_the_tagged_fade(music):
    render = music.render(spc(1, 500), 1.7)
    full, half = (rms(during(render["FL"], at - 0.02, at + 0.02)) for at in (0.9, 1.25))
    assert half / full == pytest.approx(0.5, abs=0.01)
    assert not during(render["FL"], 1.51, 1.7).any()


def test_a_jingle_without_a_length_is_over_after_six_silent_seconds(music):
    music.play(nsf(440, then=0), loop=True, loop_count=2)
    render = music.finish(15)
    [again], [end] = music.times("music.looped"), music.times("music.ended")
    assert again == pytest.approx(7, abs=0.1) and end == pytest.approx(2 * again, abs=0.01)
    assert_tones(render, [440, 0], start=again, each=1)


def test_a_trace_replays_to_the_same_sound(music):
    trace, output = music.daemon.folder / "run.trace", music.daemon.folder / "replay.wav"
    operator = music.daemon.operator()
    operator.call("trace.start", path=trace)
    music.call("music.play", data=TUNE, offset_ms=100)
    music.run_to(1)
    operator.call("trace.stop")
    run_ctl("trace", "replay", trace, "--output", output)
    heard = music.daemon.finish()["FL"]
    assert heard.any() and np.array_equal(read_wav(output)["FL"][:RATE], heard[:RATE])


def test_what_is_wrong_is_named(music):
    for params, code, words in [
        ({"data": TUNE[:40]}, "corrupt", "cut short in its header"),
        ({"data": vgm(psg_tone(440))}, "corrupt", "no time passes"),
        ({"data": TUNE[:12] + b"\1\0\0\0" + TUNE[16:]}, "corrupt", "clock"),
        ({"data": gzip.compress(TUNE)[:-20]}, "corrupt", "gzip file that is damaged"),
        ({"data": nsf(440)[:60]}, "corrupt", "NSF music that is damaged"),
        ({"data": spc(1, 0)[:9000]}, "corrupt", "SPC music that is damaged"),
        ({"data": spc(1, 0, program=b"\xff")}, "corrupt", "cannot run its code"),
        ({"data": gzip.compress(b"words")}, "unsupported", "no chip music"),
        ({"data": vgm(b"\x5a\x20\x01" + wait(1))}, "unsupported", "a chip that libgme lacks"),
        ({"data": gzip.compress(TUNE + bytes(64 << 20), 1)}, "limit", "more than 64 MiB"),
        ({"data": vgm(INTRO + wait(7200))}, "limit", "more than 2 hours"),
        ({"data": gym(7000), "offset_ms": 6999e3}, "limit", "to seek that far"),
        ({"data": nsf(440, 660), "sequence": 2}, "bad_argument", "expected 0 to 1"),
        ({"data": TUNE, "loop_start": 10}, "bad_argument", "loops as its file says"),
    ]:
        with refused(code, words):
            music.call("music.play", **params)
    assert not children(music.daemon.pid)


@pytest.mark.parametrize("data, words", [
    (TUNE[:0x40 + len(INTRO) + 4], "cut short"),
    (vgm(INTRO, loop=psg_tone(660)), "loop is empty"),
    (vgm(b"\x5a\x20\x01\x93" + bytes(10) + INTRO), "are silent"),
], ids=["cut", "loop", "chip"])
def test_an_untidy_log_plays_with_a_warning(music, data, words):
    assert words in music.play(data)["warning"]
    assert_tones(music.finish(2 * PART), [440, 440])


def test_files_with_random_damage_play_or_are_refused(music):
    chance = random.Random(1)
    for data in [TUNE, nsf(440, then=660), gym(1), b"KSCC" + bytes(40), b"HESM" + bytes(60),
                 b"GBS\1\1\1" + bytes(140), b"ZXAYEMUL" + bytes(60), b"NSFE" + bytes(60)] * 5:
        spoilt = bytearray(data)
        for _ in range(12):
            spoilt[chance.randrange(8, len(data))] = chance.randrange(256)
        try:
            music.play(bytes(spoilt), offset_ms=100)
        except RpcError as error:
            assert error.code in ("corrupt", "unsupported", "limit")
    music.play(TUNE)
    assert_tones(music.finish(PART), [440])


def test_a_crash_of_the_emulator_ends_only_its_track(music):
    music.play(TUNE)
    [process] = children(music.daemon.pid)
    os.kill(process, signal.SIGABRT)
    music.run_to(2)
    assert music.client.take_events("music.ended")
    assert not children(music.daemon.pid)
    music.play(TUNE)
    music.run_to(2 + PART)
    assert_tones(music.daemon.finish(), [440], start=2)


def test_the_emulator_ends_with_a_daemon_that_is_killed(music):
    music.play(TUNE)
    [process] = children(music.daemon.pid)
    ended = os.pidfd_open(process)
    music.daemon.kill()
    wait_until(lambda: select.select([ended], [], [], 0)[0], "the emulator's end")
    os.close(ended)


@pytest.mark.parametrize("path", ["/nowhere/ffsnd-chip", os.devnull])
def test_a_missing_module_names_its_package(start_daemon, path):
    game = start_daemon(env={"FFSND_CHIP": path}).connect()
    with refused("unsupported", "package ffsnd-chip"):
        game.call("music.play", data=TUNE)


@pytest.mark.parametrize("name, times, levels", [
    ("db_apu.nsf", (150e3, None, None), [-18.2, -18.2]),
    ("nightmode.gbs", (150e3, None, None), [-18.6, -18.6]),
    ("ym2612.vgm", (260925 / 44.1, 735 / 44.1, 260925 / 44.1), [-14.2, -14.2]),
    ("three-tones.vgz", (1500, 500, 1500), [-18.1, -18.1]),
    ("square.spc", (3000, None, None), [-11.1, -17.2]),
])
def test_real_files_are_as_long_and_loud_as_in_ffmpeg(music, corpus, name, times, levels):
    path = corpus / "classic/chip" / name
    assert times_of(music.call("music.info", path=path)) == [pytest.approx(times, abs=0.02)]
    music.call("music.play", path=path)
    render = music.finish(2)
    assert [10 * np.log10(np.mean(render[side] ** 2)) for side in ("FL", "FR")] == pytest.approx(
        levels, abs=0.3)


def test_a_chip_that_libgme_lacks_is_a_warning(music, corpus):
    info = music.call("music.info", path=corpus / "classic/chip/db_fds.nsf")
    assert "expansion" in info["warning"]
