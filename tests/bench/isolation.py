"""A game's response times while other clients misbehave.

An answer waits for the mixer's next period, and the control thread is kept busy by a flood that two
of the other clients are monitoring.
"""

import time

import bad_clients
import numpy as np
from bench import milliseconds, noise, row
from harness import RATE, write_wav


@row
def isolation(bench):
    """music.status, while six clients flood, stall, load huge files, and come and go"""
    daemon = bench.daemon(manual_clock=False)
    player = daemon.connect()
    player.call("music.play", path=write_wav(bench.folder / "music.wav", noise(RATE, 2)))
    answers = []
    with bad_clients.misbehaving(daemon, bad_clients.ALL):
        for _ in range(1000):
            answers.append(milliseconds(lambda: player.call("music.status")))
            time.sleep(0.005)
    bench.report("median answer", np.median(answers), "ms")
    bench.report("slowest of 1000", max(answers), "ms", "<= 20")
    bench.report("underruns", player.call("status")["stats"]["underruns"], "", "<= 0")
