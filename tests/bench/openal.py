"""One OpenAL program, on the drop-in and on OpenAL Soft. Both mix on a timer, into nothing."""

import os
import subprocess
import time

import numpy as np
from bench import PROGRAMS, milliseconds, require_sound, row
from harness import RATE, wait_until
from harness.openal import DROP_INS
from harness.process import cpu_ns
from mixers import BLOCK, FIRST_PASS_SECONDS, OPENAL_FOLDER, SINC

ROUNDS, SECONDS = 3, 2


def start_game(bench, sources, env):
    game = bench.spawn(PROGRAMS / "openal_game", sources, env={**os.environ, **env}, text=True,
                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    return game, game.stdout.readline().split()[-1]


def share_of_core(*pids):
    time.sleep(0.5)
    start, before = time.monotonic_ns(), sum(map(cpu_ns, pids))
    time.sleep(SECONDS)
    return 100 * (sum(map(cpu_ns, pids)) - before) / (time.monotonic_ns() - start)


def query_ns(game):
    said, _ = game.communicate()
    assert game.returncode == 0, "the program failed"
    return float(said)


def start_on_ffsnd(bench, sources):
    daemon = bench.daemon(manual_clock=False)
    # The bench starts the daemon, so what the drop-in would start in its place does nothing.
    game, _ = start_game(bench, sources, {"LD_LIBRARY_PATH": str(DROP_INS), "FFSND_DAEMON": "true",
                                          "FFSND_SOCKET": str(daemon.socket)})
    return daemon, game


def wait_for_sources(daemon, sources):
    client = daemon.connect()
    wait_until(lambda: sum(voice["state"] == "playing" for voice in client.call("status")["voices"])
               == sources, "the sources to play")
    return client


def on_ffsnd(bench, sources):
    daemon, game = start_on_ffsnd(bench, sources)
    client = wait_for_sources(daemon, sources)
    first = share_of_core(game.pid, daemon.pid)
    time.sleep(FIRST_PASS_SECONDS - SECONDS)
    share = share_of_core(game.pid, daemon.pid)
    require_sound(client, manual_clock=False)
    return "ffsnd, program and daemon", share, query_ns(game), first


def on_openal_soft(bench, sources, resampler=None):
    """Given a resampler, it also has the daemon's period. Otherwise all is its default."""
    configuration = bench.folder / "alsoft.conf"
    configuration.write_text(
        f"[general]\ndrivers = null\nfrequency = {RATE}\nchannels = stereo\n"
        + "stereo-mode = speakers\n"
        + (f"resampler = {resampler}\nperiod_size = {BLOCK}\n" if resampler else "")
        + "[decoder]\nhq-mode = true\nnfc = false\n" * bool(OPENAL_FOLDER))
    game, version = start_game(bench, sources, {"LD_LIBRARY_PATH": OPENAL_FOLDER or "",
                                                "ALSOFT_CONF": str(configuration)})
    share = share_of_core(game.pid)
    return f"OpenAL Soft {version}, {resampler or 'default'}", share, query_ns(game), share


def compare(bench, sources):
    def turn(run, *arguments):
        with bench.part():
            return run(bench, sources, *arguments)

    rounds = [[turn(on_ffsnd), turn(on_openal_soft, SINC), turn(on_openal_soft)]
              for _ in range(ROUNDS)]
    names = [name for name, *_ in rounds[0]]
    shares, queries, firsts = np.transpose([[figures for _, *figures in each] for each in rounds])
    for name, share in zip(names, shares):
        bench.report(name, np.median(share), "% of core")
    bench.report("ffsnd, while every sound is played for the first time", np.median(firsts[0]),
                 "% of core")
    for other, goal in (1, ">= 3"), (2, "> 1"):
        bench.report(f"less than {names[other]}", np.median(shares[other] / shares[0]), "x", goal)
    bench.report("a query of a source's state", np.median(queries[0]), "ns", "< 200")
    bench.report("the same on OpenAL Soft", np.median(queries[2]), "ns")


@row
def openal_32(bench):
    """An OpenAL program that moves 32 sources 60 times a second, in real time, into stereo"""
    compare(bench, 32)


@row
def openal_256(bench):
    """The same program with 256 sources"""
    compare(bench, 256)


@row
def openal_restart(bench):
    """The same program with 32 sources, whose daemon is killed and started again at once"""
    daemon, game = start_on_ffsnd(bench, 32)
    wait_for_sources(daemon, 32)

    def restart():
        daemon.kill()
        daemon.start()
        wait_for_sources(daemon, 32)

    times = []
    for _ in range(5):
        time.sleep(1.5)
        times.append(milliseconds(restart))
    query_ns(game)  # it fails if a source has stopped
    bench.report("from the kill until all 32 play, at worst", max(times), "ms", "< 500")
