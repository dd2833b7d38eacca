"""Peeks, bulk data and autostart, as a C game meets them.

In `behind-music` the time runs from the effect's call, made as soon as ffsnd_music_play() returns.
In `level-load` the game makes all its calls at once and then updates 60 times a second. The longest
call includes any time for which the game was preempted, so its CPU time is given too.
"""

import collections
import math
import time

import numpy as np
from bench import PROGRAMS, noise, row
from harness import FFSNDD, RATE, run, tone, wait_until, write_wav
from live import CLICK, TONE_HZ, TimingSink

QUANTUM = 256


def game_calls(bench, env, job, other="-"):
    """Gives the numbers that it printed, by the word before them."""
    click = write_wav(bench.folder / "click.wav", CLICK)
    figures = collections.defaultdict(list)
    for line in run(PROGRAMS / "game_calls", job, click, other, env=env).stdout.splitlines():
        figures[line.split()[0]].append(int(line.split()[1]))
    return figures


def write_song(bench):
    """4 MB, on the right only."""
    return write_wav(bench.folder / "song.wav", np.outer(tone(TONE_HZ, 1 << 20), [0, 1]), bits=16)


@row
def peek(bench):
    """A peek at one of 32 playing voices, and at music"""
    figures = game_calls(bench, bench.daemon(bench.pipewire()).env, "peek", write_song(bench))
    for kind in "voice", "music":
        bench.report(f"ffsnd_{kind}_peek()", int(np.median(figures[kind])), "ns", "< 100")
    bench.report("system calls, under a filter that forbids them", figures["system"][0], "", "<= 0")


@row
def behind_music(bench):
    """An effect played right behind 4 MB of music from memory, until it reaches a sink"""
    sink = TimingSink(bench, QUANTUM)
    daemon = bench.daemon(sink.pipewire, quantum=QUANTUM)
    figures = game_calls(bench, daemon.env, "behind", write_song(bench))
    assert figures["refused"] == [0] and sink.heard("tone"), "the music did not play"
    plays = figures["played"][1:]  # the first wakes the output
    clicks = np.array(sink.heard("click", plays[0]) + [time.monotonic_ns()])
    delays = (clicks[np.searchsorted(clicks, plays)] - plays) / 1e6
    goal = f"<= {1000 * QUANTUM / RATE + 3:.2f}"
    bench.report("median", np.median(delays), "ms", goal)
    bench.report("p99", np.percentile(delays, 99), "ms", goal)
    bench.report("ffsnd_music_play() itself, which copies the data",
                 np.median(figures["call"]) / 1e6, "ms")


def race_to_load(bench, what, rate, channels, goal):
    sound = write_wav(bench.folder / "sound.wav", noise(12000 // channels, channels), rate, bits=16)
    ours, theirs = [], []
    for _ in range(3):
        with bench.part():
            figures = game_calls(bench, bench.daemon(manual_clock=False).env, "wait", sound)
        assert figures["loaded"] == [2000]
        ours += figures["all"]
        theirs.append(int(run(PROGRAMS / "peer_sdl_mixer", sound).stdout))
    bench.report(f"{what}: until all can be played", np.median(ours) / 1e6, "ms")
    bench.report(f"{what}: SDL2_mixer", np.median(theirs) / 1e6, "ms")
    bench.report(f"{what}: faster", np.median(np.divide(theirs, ours)), "x", goal)


@row
def level_load(bench):
    """2,000 sounds of 24 KB loaded from memory without waiting; the median of five runs"""
    sound = write_wav(bench.folder / "sound.wav", noise(12000), 22050, bits=16)
    runs = []
    for _ in range(5):
        with bench.part():
            runs.append(game_calls(bench, bench.daemon(manual_clock=False).env, "level", sound))
    assert all(each["loaded"][0] + each["refused"][0] == 2000 for each in runs)
    bench.report("refused, in all runs", sum(each["refused"][0] for each in runs), "", "<= 0")
    for what, key, summary, goal in [("a load", "load", np.median, ""),
                                     ("the longest load", "load", max, "< 1"),
                                     ("the longest ffsnd_update()", "update", max, "< 1"),
                                     ("the most CPU time in either", "cpu", max, "< 1"),
                                     ("until the last has played", "all", max, "")]:
        bench.report(what, np.median([summary(each[key]) for each in runs]) / 1e6, "ms", goal)
    race_to_load(bench, "22.05 kHz mono", 22050, 1, ">= 1")
    race_to_load(bench, "44.1 kHz mono", 44100, 1, ">= 1")
    race_to_load(bench, "48 kHz stereo", 48000, 2, "")  # which SDL2_mixer only has to copy


@row
def autostart(bench):
    """From ffsnd_connect() with no daemon until the first sound reaches a running sink"""
    sink = TimingSink(bench, QUANTUM)
    delays = []
    for _ in range(7):
        daemon = bench.daemon(sink.pipewire, start=False)
        figures = game_calls(bench, {**daemon.env, "FFSND_DAEMON": str(FFSNDD)}, "start")
        delays.append(sink.milliseconds_to_click(figures["connected"][0]))
        wait_until(lambda: not daemon.socket.exists(), "ffsndd to exit")
    bench.report("median of seven", np.median(delays), "ms", "<= 100")
    bench.report("clicks that were not heard", delays.count(math.inf), "", "<= 0")
