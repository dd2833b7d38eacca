"""The cost of a command, in the daemon and in the library."""

import numpy as np
from bench import PROGRAMS, milliseconds, require_sound, row
from harness import run, write_wav
from harness.process import cpu_ns
from mixers import SOUND, moves, orbit, start_voices


@row
def commands(bench):
    """voice.set of a position, to 32 voices that are playing on the timer"""
    daemon = bench.daemon(layout="quad", manual_clock=False)
    client = daemon.connect()
    start_voices(client, 32)
    ticks, repeats = 500, 16
    flood = b"".join(moves(tick, 32) for tick in range(ticks)) * repeats

    def send():
        client.socket.sendall(flood)
        client.call("sync")

    rounds, count, start = 7, 32 * ticks * repeats, cpu_ns(daemon.pid)
    seconds = np.median([milliseconds(send) for _ in range(rounds)]) / 1000
    cost = (cpu_ns(daemon.pid) - start) / rounds / count
    require_sound(client, manual_clock=False)
    last = client.call("status")["voices"][-1]
    assert np.allclose(last["position"], orbit(ticks - 1, last["voice"] - 1), atol=1e-3)
    bench.report("through the socket", count / seconds / 1e6, "million/s", ">= 1")
    bench.report("the daemon's CPU time for each", cost, "ns")


@row
def library(bench):
    """A buffered ffsnd_voice_set()"""
    daemon = bench.daemon(manual_clock=False)
    sound = write_wav(bench.folder / "sound.wav", SOUND)
    cost, allocations = run(PROGRAMS / "library_calls", sound, env=daemon.env).stdout.split()
    bench.report("a call", float(cost), "ns", "< 200")
    bench.report("allocations", int(allocations), "", "<= 0")
