"""The cost of a command, in the daemon and in the library."""

import numpy as np
from bench import PROGRAMS, milliseconds, require_sound, row
from harness import run, write_wav
from mixers import SOUND, moves, orbit, start_voices


@row
def commands(bench):
    """voice.set of a position, to 32 voices that are playing on the timer"""
    client = bench.daemon(layout="quad", manual_clock=False).connect()
    start_voices(client, 32)
    ticks, repeats = 500, 16
    flood = b"".join(moves(tick, 32) for tick in range(ticks)) * repeats

    def send():
        client.socket.sendall(flood)
        client.call("sync")

    seconds = np.median([milliseconds(send) for _ in range(7)]) / 1000
    require_sound(client, manual_clock=False)
    last = client.call("status")["voices"][-1]
    assert np.allclose(last["position"], orbit(ticks - 1, last["voice"] - 1), atol=1e-3)
    bench.report("through the socket", 32 * ticks * repeats / seconds / 1e6, "million/s", ">= 1")


@row
def library(bench):
    """A buffered ffsnd_voice_set()"""
    daemon = bench.daemon(manual_clock=False)
    sound = write_wav(bench.folder / "sound.wav", SOUND)
    cost, allocations = run(PROGRAMS / "library_calls", sound, env=daemon.env).stdout.split()
    bench.report("a call", float(cost), "ns", "< 200")
    bench.report("allocations", int(allocations), "", "<= 0")
