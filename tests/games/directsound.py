"""Windows programs on the drop-in dsound.dll, beside Wine's own."""

import contextlib
import functools
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import PATIENCE, RATE, Daemon, frequency, onset, peak, tone, wait_until, write_wav
from harness.foreign import cached, debian_source, shell
from harness.wine import (CONFORMANCE_TESTS, TARGETS, Wine, conformance_program, conformance_result,
                          launched)

from .game import start_pipewire
from .suite import Suite

NEEDS = ["wine", "wine64=/usr/lib/wine/wine64", "make",
         "gcc-mingw-w64-i686-win32=i686-w64-mingw32-gcc",
         "gcc-mingw-w64-x86-64-win32=x86_64-w64-mingw32-gcc"]
TONE_SECONDS = 60


def portaudio_program():
    source = debian_source("portaudio19")
    return cached("paex_sine", lambda folder: shell(f"""
        cd {source}
        sed -E 's/(define NUM_SECONDS) .*/\\1 600/' examples/paex_sine.c >{folder}/sine.c
        {TARGETS[32]}-gcc -w -DPA_USE_DS=1 -Iinclude -Isrc/common -Isrc/os/win src/common/*.c \\
            src/os/win/pa_win_{{hostapis,util,waveformat,coinitialize}}.c src/hostapi/dsound/*.c \\
            {folder}/sine.c -o {folder}/sine.exe -lwinmm -lole32 -luuid""", folder)) / "sine.exe"


def sdl_program():
    source = debian_source("libsdl2")
    folder = cached("loopwave", lambda folder: shell(f"""
        {source}/configure --host={TARGETS[32]} CFLAGS=-O0 --disable-{{shared,assembly,render}} \\
            --disable-{{joystick,haptic,sensor,hidapi,power,wasapi,video-opengl,video-vulkan}}
        make -j{os.cpu_count()}
        {TARGETS[32]}-gcc -Iinclude -I{source}/include {source}/test/{{loopwave,testutils}}.c \\
            -o loopwave.exe -lmingw32 -Lbuild/.libs -lSDL2main -lSDL2 \\
            -l{{winmm,ole32,oleaut32,imm32,version,uuid,setupapi,gdi32}}""", folder))
    return folder / "loopwave.exe"


@contextlib.contextmanager
def wine_and_daemon(**options):
    with tempfile.TemporaryDirectory(prefix="ffsnd-", dir="/tmp") as folder, \
            contextlib.closing(Wine()) as wine:
        daemon = Daemon(Path(folder), **options)
        daemon.start()
        try:
            yield wine, daemon
        finally:
            daemon.stop()


def conform(bits):
    program, cells, faults = conformance_program(bits), [], []
    with wine_and_daemon(output="none", manual_clock=False) as (wine, daemon):
        for side in None, daemon:
            results = [conformance_result(wine.run(*launched(side, program, name)))
                       for name in CONFORMANCE_TESTS]
            faults = [line for _, failures in results for line in failures]
            cells.append(f"{sum(checks for checks, _ in results)} checks, {len(faults)} fail")
    return *cells, faults


def count_gaps(samples, hertz):
    """Two frames of a steady sine predict the next, so a wrong one marks a gap."""
    due = 2 * np.cos(2 * np.pi * hertz / RATE) * samples[1:-1] - samples[:-2]
    wrong = np.nonzero(np.abs(samples[2:] - due) > 1e-3 * peak(samples))[0]
    return len(np.unique(wrong // (RATE // 10)))


def play_tone(make_program, hertz):
    program = make_program()
    with start_pipewire("stereo") as pipewire, \
            wine_and_daemon(output="pipewire", env=pipewire.client_env) as (wine, daemon):
        wav = write_wav(daemon.folder / "tone.wav", tone(hertz, 2 * 44100, rate=44100), 44100,
                        bits=16)
        with pipewire.record("stereo") as recording, wine.start(
                *launched(daemon, program, wav), env={"SDL_AUDIODRIVER": "directsound"},
                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                wait_until(recording.has_sound, "the tone")
                for _ in range(TONE_SECONDS + 1):
                    recording.wait_frames(RATE)
            finally:
                process.terminate()
                process.wait(PATIENCE)
    left = recording.render["FL"]
    left = left[onset(left, 0.01) + RATE // 2:][:TONE_SECONDS * RATE]
    heard, gaps = frequency(left[:RATE]), count_gaps(left, hertz)
    faults = ["gaps"] * (gaps > 0) + ["pitch"] * (abs(heard - hertz) > 0.01) + ["silence"] * (
        peak(left[-RATE // 10:]) < 0.1)
    return "not run", f"{len(left) // RATE} s of {heard:.1f} Hz, {gaps} gaps", faults


PROGRAMS = [Suite(name, "DirectSound", NEEDS, functools.partial(*run)) for name, *run in [
    ("wine32", conform, 32),
    ("wine64", conform, 64),
    ("portaudio", play_tone, portaudio_program, 220.5),
    ("loopwave", play_tone, sdl_program, 440),
]]
