"""The drop-ins for SDL_mixer. One program runs on them and on the real libraries, which write what
they mix to a file, and both are held to the same figures."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from builders import chips, dos, modules, ps2, scores
from builders.modules import BREAK, SPEED, cell, mod
from games.comparison import first_sound
from harness import (BUILD, PATIENCE, RATE, SANITIZED, Render, db, frequency, level, rms, run,
                     tone, wait_until, write_wav)
from harness.programs import SANITIZER_REPORT
from scipy.signal import fftconvolve

SONAMES = {"SDL2_mixer": "libSDL2_mixer-2.0.so.0", "SDL_mixer": "libSDL_mixer-1.2.so.0"}
GAME_RATE = 44100
S16, S16_BIG, F32 = 0x8010, 0x9010, 0x8120
AMPLITUDE = 1 / 16
MUSIC, HOOK = 3500, 3100
# These scenes play in real time. Under ThreadSanitizer they fall behind, and only look for races.
KEEPS_TIME = SANITIZED != "thread"
SECONDS = 0.2  # of each tone
# The left and right gains of the scene "tones".
TONES = {300: (1, 1), 700: (0.25, 0.25), 1100: (0.8, 0.16), 1500: (1, 30 / 89), 1900: (0.4, 1),
         2300: (0.25, 0.25), 2700: (0, 0), HOOK: (0, 0), MUSIC: (0.75, 0.75)}


def pkg_config(*words):
    return run("pkg-config", *words).stdout.split()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdl")
    for hertz in TONES:
        write_wav(folder / ("music.wav" if hertz == MUSIC else f"{hertz}.wav"),
                  tone(hertz, int(SECONDS * GAME_RATE), AMPLITUDE, GAME_RATE), GAME_RATE, bits=16)
    write_wav(folder / "beep.wav", tone(1000, 441, rate=11025), 11025, bits=16)
    for name, hertz in ("long.wav", 300), ("long-music.wav", MUSIC):
        write_wav(folder / name, tone(hertz, GAME_RATE // 2, AMPLITUDE, GAME_RATE), GAME_RATE,
                  bits=16)
    run("oggenc", "-t", "A title", "-a", "An artist", "-c", "LOOPSTART=4410", "-c",
        "LOOPLENGTH=8820", "-o", folder / "tagged.ogg", folder / "long.wav")
    write_wav(folder / "large.wav", np.stack([tone(440, 100000, rate=176400)] * 2, axis=1), 176400,
              bits=16)
    (folder / "song.mid").write_bytes(
        scores.smf([scores.program(0, 19), *scores.notes(0, 960), scores.end(960)]))
    (folder / "song.mod").write_bytes(mod({0: [cell(428), cell(214)], 7: [cell(0, BREAK)]}))
    (folder / "text").write_text("This is no sound. " * 100)
    return folder


@pytest.fixture(scope="module", params=SONAMES)
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("sdl") / request.param
    run("cc", *([f"-fsanitize={SANITIZED}"] if SANITIZED else []),
        Path(__file__).parent / "harness/sdl_program.c", "-o", path, "-lm",
        *pkg_config("--cflags", "--libs", request.param))
    return path


class Scene:
    """The program, running on a daemon or else on the real library."""

    def __init__(self, program, folder, words, daemon):
        self.folder, self.daemon = folder, daemon
        env = {**os.environ, "SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "real.raw",
               "SDL_DISKAUDIODELAY": "11"}
        if daemon:
            env |= {"LD_LIBRARY_PATH": str(BUILD / "compat"), "FFSND_SOCKET": str(daemon.socket),
                    "FFSND_DAEMON": "/bin/false"}
        else:  # the real library's own leaks and races are not ours to mend
            env |= {"ASAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "report_bugs=0"}
        self.process = subprocess.Popen([program, *map(str, words)], cwd=folder, env=env, text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.PIPE)

    def finish(self):
        self.output, self.log = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0 and not SANITIZER_REPORT.search(self.log), self.log
        return self

    def raw(self, name):
        samples = np.fromfile(self.folder / name, "<i2")
        return Render(samples[:len(samples) // 2 * 2].reshape(-1, 2) / 32768, GAME_RATE,
                      ["FL", "FR"])

    def render(self):
        self.finish()
        return self.daemon.finish() if self.daemon else self.raw("real.raw")


@pytest.fixture
def start(program, files, tmp_path, start_daemon, cleanup):
    def start_scene(*words, real=False):
        folder = shutil.copytree(files, Path(tempfile.mkdtemp(dir=tmp_path)) / "game")
        scene = Scene(program, folder, words, None if real else start_daemon(manual_clock=False))
        cleanup.enter_context(scene.process)
        cleanup.callback(scene.process.kill)
        return scene
    return start_scene


def envelope(render, hertz, speaker="FL"):
    """The tone's gain on each frame, over 20 ms."""
    window = np.blackman(render.rate // 50)
    turned = render[speaker] * np.exp(2j * np.pi * hertz * np.arange(len(render)) / render.rate)
    return 2 * np.abs(fftconvolve(turned, window / window.sum(), "same")) / AMPLITUDE


def seconds_of(render, hertz):
    """How long the tone would have lasted at a gain of 1."""
    return envelope(render, hertz).sum() / render.rate


def assert_gains(render, expected):
    """By the median, since a busy machine may leave gaps."""
    heard = envelope(render, 300) > 0.1
    gains = [[np.median(envelope(render, hertz, side)[heard]) for side in ("FL", "FR")]
             for hertz in expected]
    assert not KEEPS_TIME or np.array(gains) == pytest.approx(
        np.array(list(expected.values())), abs=0.012)


def scaled(gains, factor):
    return {hertz: (left * factor, right * factor) for hertz, (left, right) in gains.items()}


def playing(scene):
    """What the daemon plays: its voices' sounds, and how many tracks."""
    with scene.daemon.operator() as operator:
        status = operator.call("status")
    return (sorted(voice["sound"].split("-")[0] for voice in status["voices"]),
            sum(channel["state"] == "playing" for channel in status["music"]))


def last_heard(scene, frames):
    """The left speaker's latest frames, or fewer if the daemon has not written so many."""
    written = scene.daemon.output.read_bytes()
    return np.frombuffer(written[len(written) - min(len(written) // 8, frames) * 8:], "<f4")[::2]


def held_at(scene):
    """The positions of the daemon's paused tracks, in milliseconds."""
    with scene.daemon.operator() as operator:
        return [round(channel["position_ms"]) for channel in operator.call("status")["music"]
                if channel["state"] == "paused"]


def start_tones(start, mode, sample_format=S16, **options):
    scene = start("tones", mode, sample_format, **options)
    assert scene.process.stdout.readline() == "playing\n"
    return scene


def test_calls_and_callbacks_answer_as_the_real_library_does(start):
    real, ours = start("ask", real=True), start("ask")
    assert ours.finish().output.splitlines() == real.finish().output.splitlines()
    assert "channel 0 ended on the audio thread" in ours.output
    assert "ffsnd:" not in ours.log


@pytest.mark.parametrize("mode, expected, in_daemon", [
    ("plain", TONES, (["chunk"] * 6 + ["mix"], 1)),
    ("watch", TONES, None),
    ("hook", {**TONES, MUSIC: (0, 0), HOOK: (1, 1)}, (["chunk"] * 6 + ["mix"], 0)),
    ("halve", scaled(TONES, 0.5), (["mix"], 0)),
    ("effect", scaled(TONES, 0.5), (["mix"], 0)),
])
def test_levels_and_who_mixes_them(start, mode, expected, in_daemon):
    real, ours = start_tones(start, mode, real=True), start_tones(start, mode)
    time.sleep(0.4)
    if mode == "watch":  # on a busy machine the channels may start while it is on trial
        wait_until(lambda: playing(ours)[1] == 1, "the daemon to play the music")
    else:
        wait_until(lambda: playing(ours) == in_daemon, f"the daemon to play {in_daemon}")
    for scene, render in [(scene, scene.render()) for scene in (real, ours)]:
        assert_gains(render, expected)
        assert "ffsnd:" not in scene.log
        if mode == "watch":
            assert_gains(scene.raw("seen.raw"), expected)
        if mode == "halve":
            assert max(envelope(render, hertz).max() for hertz in (300, MUSIC)) < 0.65


def test_callbacks_come_and_go_while_the_stream_sounds(start):
    """The stream changes bus as they do. These are all six changes between the three states."""
    states = {"": ("sfx", 0.5, 0), "hook": ("music", 0.5, 1), "hook halve": ("sfx", 0.25, 0.5)}
    scene = start("switches")
    operator = scene.daemon.operator()

    def is_heard(bus, *gains):
        last = last_heard(scene, RATE // 20)
        return [voice["bus"] for voice in operator.call("status")["voices"]] == [bus] and (
            not KEEPS_TIME or len(last) == RATE // 20 and [
                level(last, hertz) / AMPLITUDE for hertz in (300, HOOK)] == pytest.approx(
                    gains, abs=0.012))

    for state in "", "hook", "", "hook halve", "hook", "hook halve", "":
        print(state, file=scene.process.stdin, flush=True)
        wait_until(lambda: is_heard(*states[state]), f"the sound of {state!r}")
    assert "ffsnd:" not in scene.finish().log


def test_other_sample_formats(start, program):
    scene = start_tones(start, "plain", F32 if program.name == "SDL2_mixer" else S16_BIG)
    time.sleep(0.3)
    assert_gains(scene.render(), TONES)


def within_three_tries(check):
    """For what goes by the clock, which a busy machine can upset."""
    for _ in range(2):
        with contextlib.suppress(AssertionError):
            return check()
    return check()


@pytest.mark.parametrize("words, gain", [((), 1), (("streamed",), 0.5)])
def test_repeats_fades_and_expiries_last_as_long(start, program, words, gain):
    counted = {300: 3, 1500: 2, MUSIC: 2 if program.name == "SDL2_mixer" else 3}
    counted = {hertz: passes * SECONDS for hertz, passes in counted.items()}

    def assert_seconds(render, expected):
        assert not KEEPS_TIME or {hertz: seconds_of(render, hertz) / gain
                                  for hertz in expected} == pytest.approx(expected, abs=0.04)

    real = start("lengths", *words, real=True)
    # The fade and the expiry go by the clock, which the real library's file does not keep.
    within_three_tries(lambda: assert_seconds(start("lengths", *words).render(),
                                              {**counted, 700: 0.5, 1100: 0.6 / 2}))
    assert_seconds(real.render(), counted)


def test_what_a_callback_starts_follows_without_a_gap(start):
    def check():
        render = start("joins").render()
        for hertz in 300, MUSIC:
            gain = envelope(render, hertz)
            first = np.argmax(gain > 0.5)
            joined = gain[first + RATE // 50:first + RATE - RATE // 50]
            assert not KEEPS_TIME or joined.min() > 0.98, hertz

    within_three_tries(check)


@pytest.mark.parametrize("step", ["seek", "effect"])
def test_music_that_a_callback_starts_keeps_its_position(start, step):
    scene = start("resume", step, "long.wav")
    wait_until(lambda: held_at(scene) == [250], "the music to be held at 250 ms")
    assert "ffsnd:" not in scene.finish().log


def test_music_that_seeks_back_from_its_end_plays_on(start):
    """The daemon may reach the end before it has the seek ready, so this is done many times."""
    scene = start("scrub")

    def seconds_heard():
        written = scene.daemon.output.read_bytes()
        return np.count_nonzero(np.frombuffer(written, "<u4", len(written) // 4)) / 2 / RATE

    for _ in range(12):
        print(file=scene.process.stdin, flush=True)
        wait_until(lambda: held_at(scene) == [500], "the music to be held at its end")
        before = seconds_heard()
        print(file=scene.process.stdin, flush=True)
        wait_until(lambda: seconds_heard() > before + 0.1, "the music")
    assert "ffsnd:" not in scene.finish().log


def test_a_module_that_a_callback_starts_can_jump(start, tmp_path):
    """Its first three orders last two minutes, and are silent."""
    song = tmp_path / "late.mod"
    song.write_bytes(mod({0: [cell(0, SPEED, 31)]}, {}, {}, {0: [cell(428)]}))
    scene = start("resume", "order", song)

    def is_heard():
        return scene.daemon.output.stat().st_size > RATE and level(
            last_heard(scene, RATE // 10), modules.hertz(428)) > 0.01

    wait_until(is_heard, "the note of the last order")
    assert "ffsnd:" not in scene.finish().log


def test_music_plays_after_closing_with_an_effect_on_the_mix(start):
    scene = start("reopen")
    wait_until(lambda: playing(scene) == (["chunk"], 1), "the daemon to play the chunk and music")
    assert "ffsnd:" not in scene.finish().log


def test_a_volume_set_in_a_fade_holds_for_a_sound_that_cuts_it_short(start):
    """As in the real library, a halt undoes it."""
    assert start("reuse").finish().output.split() == ["64", "64"]


def test_a_chunk_that_the_game_builds_and_rewrites(start):
    def check():
        render = start("rewrite").render()
        seconds = [seconds_of(render, hertz) for hertz in (300, 700, 1100, 1500)]
        assert not KEEPS_TIME or seconds == pytest.approx([0.2, 0.2, 0.1, 0.7], abs=0.05)

    within_three_tries(check)


@pytest.mark.parametrize("song, within_db",
                         [("song.mid", 0.5), ("song.mod", 1), ("large.wav", 0.2)])
def test_music_is_as_loud_and_outlasts_its_file(start, song, within_db):
    ours, real = start("song", song), start("song", song, real=True)
    for file, frame_size in (ours.daemon.output, 8), (real.folder / "real.raw", 4):
        wait_until(lambda: len(file.read_bytes()[1000:].lstrip(b"\0") if file.exists() else b"")
                   > 0.4 * RATE * frame_size, "the song to have played")
    ours, real = (rms(render.samples[first_sound(render):][:render.rate * 3 // 10])
                  for render in (ours.render(), real.render()))
    assert db(ours / real) == pytest.approx(0, abs=within_db)


def test_mus_plays_on_an_opl_bank_that_is_named_as_a_soundfont(start, tmp_path, monkeypatch):
    song, bank = tmp_path / "song.mus", tmp_path / "bank.ad"
    song.write_bytes(dos.mus(dos.mus_note(69, 140, 0)))
    bank.write_bytes(dos.ail_bank({(0, 0): dos.ail_timbre()}))
    monkeypatch.setenv("SDL_SOUNDFONTS", str(bank))
    scene = start("song", song)
    output = scene.daemon.output
    wait_until(lambda: len(output.read_bytes()[1000:].lstrip(b"\0")) > 0.3 * RATE * 8, "the song")
    render = scene.render()
    assert level(render["FL"][first_sound(render):][:RATE // 5], 440) == pytest.approx(
        dos.OPERATOR_PEAK / 2, rel=0.03)


def test_chip_music_plays_and_sdl2_can_choose_its_track(start, program, tmp_path):
    song = tmp_path / "songs.nsf"
    song.write_bytes(chips.nsf(440, 660, 880))
    scene = start("tracks", song)
    output = scene.daemon.output
    wait_until(lambda: len(output.read_bytes()[1000:].lstrip(b"\0")) > 0.6 * RATE * 8, "the song")
    render = scene.render()
    is_sdl2 = program.name == "SDL2_mixer"
    assert ("count_tracks(music) = 3" in scene.output) == is_sdl2
    heard = render["FL"][first_sound(render) + int(0.4 * RATE):][:RATE // 10]
    assert frequency(heard) == pytest.approx(880 if is_sdl2 else 440, rel=0.02)


def test_an_sq_plays_on_an_hd_that_is_named_as_a_soundfont(start, tmp_path, monkeypatch):
    hd, bd = ps2.bank([ps2.program_of(ps2.split(ps2.sample()))], [ps2.SINE])
    for name, data in ("a.hd", hd), ("a.bd", bd), ("a.sq", ps2.sq(ps2.track(scores.notes(0, 960)))):
        (tmp_path / name).write_bytes(data)
    monkeypatch.setenv("SDL_SOUNDFONTS", str(tmp_path / "a.hd"))
    scene = start("song", tmp_path / "a.sq")
    output = scene.daemon.output
    wait_until(lambda: len(output.read_bytes()[1000:].lstrip(b"\0")) > 0.3 * RATE * 8, "the song")
    render = scene.render()
    assert level(render["FL"][first_sound(render):][:RATE // 5], ps2.BASE_HERTZ) == pytest.approx(
        ps2.AMPLITUDE / 2, rel=0.04)


def test_native_music_goes_to_the_operator_s_midi_port(program, files, tmp_path, start_daemon,
                                                       start_receiver, pipewire, monkeypatch):
    synth = start_receiver(pipewire)
    (tmp_path / "ffsnd.conf").write_text("midi_port = synth\n")
    daemon = start_daemon(pipewire=pipewire, quantum=2048, config=tmp_path / "ffsnd.conf")
    monkeypatch.setenv("SDL_NATIVE_MUSIC", "1")
    scene = Scene(program, tmp_path, ["song", shutil.copy(files / "song.mid", tmp_path)], daemon)
    with scene.process:
        synth.wait(b"\x90\x45\x7F")
        synth.wait(bytes([0xB0, 7, round(100 * 0.5 ** 0.5)]))
        scene.finish()
    synth.wait_held()


def test_sdl_can_hold_the_callbacks_off(start):
    ours, real = start("guards"), start("guards", real=True)
    assert ours.finish().output == real.finish().output
    assert set(re.findall(r"runs.* = (.)", ours.output)) == {"0"}


def test_calls_from_three_threads(start):
    scene = start("threads").finish()
    assert scene.output == "Mix_Playing(-1) = 0\n" and "ffsnd:" not in scene.log


def poke(scene):
    """Has it make 600 calls. Gives the channels and music that play, and the milliseconds."""
    print(file=scene.process.stdin, flush=True)
    return [int(word) for word in scene.process.stdout.readline().split()]


@pytest.mark.parametrize("mode, gain", [("plain", 1), ("halve", 0.5)])
def test_all_comes_back_after_the_daemon_is_killed(start, mode, gain):
    scene = start_tones(start, mode)
    time.sleep(0.1)
    scene.daemon.kill()
    scene.daemon.start()
    wait_until(lambda: "mix" in playing(scene)[0], "the sound to come back")
    time.sleep(0.6)
    assert poke(scene)[:2] == [7, 1]
    render = scene.render()
    assert_gains(render, scaled(TONES, gain))
    for hertz in 300, 1900, MUSIC:
        assert SANITIZED or np.argmax(envelope(render, hertz) > 0.1) < 0.5 * RATE, hertz


def test_a_stopped_daemon_holds_up_no_call(start, cleanup):
    scene = start_tones(start, "halve")
    scene.daemon.process.send_signal(signal.SIGSTOP)
    cleanup.callback(scene.daemon.process.send_signal, signal.SIGCONT)
    channels, music, ms = poke(scene)
    assert (channels, music) == (7, 1) and ms < 2000  # a call that waited would take 10 s


def test_without_a_daemon_opening_fails(program, files, tmp_path):
    result = run(program, "rewrite", cwd=files, env={
        **os.environ, "LD_LIBRARY_PATH": str(BUILD / "compat"), "SDL_AUDIODRIVER": "dummy",
        "FFSND_SOCKET": str(tmp_path / "none"), "FFSND_DAEMON": "/bin/false"})
    assert result.stdout.startswith("cannot open: ")
    assert result.stderr.count("ffsnd: no sound: ") == 1


@pytest.mark.parametrize("package", SONAMES)
def test_every_function_of_the_real_library_is_exported(package):
    """The real SDL_mixer 1.2 also exports the insides of its decoders, which no header names."""
    def exported(folder):
        listed = run("nm", "-D", "--defined-only", Path(folder) / SONAMES[package]).stdout
        return set(re.findall(r" T (\w+)", listed))

    real = exported(*pkg_config("--variable=libdir", package))
    ours = exported(BUILD / "compat")
    assert len(ours) > 80 and all(name.startswith("Mix_") for name in ours)
    assert {name for name in real if name.startswith("Mix_")} <= ours
