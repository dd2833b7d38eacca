"""The cost of voices that cannot be heard.

The listener runs at 6 units a second and is set 60 times a second; the distant points lie 10 to 490
units beyond their range. Silent voices need slots, so they belong to a second private client.
"""

import math
import time

import numpy as np
from bench import notification, require_sound, row
from harness import RATE
from harness.process import cpu_ns
from mixers import start_voices, take_turns

HEARD, UNHEARD = 32, 1000
TICK = RATE // 60
TICKS = 60


def far_away(voice):
    angle, distance = 2.4 * voice, 60 + 15 * math.sqrt(voice)
    return {"position": [distance * math.sin(angle), 0, distance * math.cos(angle)],
            "max_distance": 50, "mute_at_max": True}


KINDS = {
    "virtual": lambda voice: {"virtual": True, "priority": 0, "position": [voice, 0, 1]},
    "at gain 0": lambda voice: {"gain": 0},
    "beyond their distance": far_away,
}


class Scene:
    """The heard voices stand still, which is when they cost least. The listener may run."""

    def __init__(self, bench, kind, runs):
        self.count, self.runs, self.tick = HEARD + UNHEARD * bool(kind), runs, 0
        self.daemon = bench.daemon()
        self.client = self.daemon.connect(private=True, voices=HEARD)
        start_voices(self.client, HEARD)
        self.owner = self.client
        if kind and kind != "virtual":
            self.owner = self.daemon.connect(private=True, voices=UNHEARD)
            start_voices(self.owner, 1)
            self.owner.call("voice.stop", all=True)
        for voice in range(self.count - HEARD):
            self.owner.notify("voice.play", sound="0", loop=True, **KINDS[kind](voice))
        self.owner.call("sync")

    def take_turn(self):
        start = cpu_ns(self.daemon.pid)
        ticks = [self._step() for _ in range(TICKS)]
        # Each listener's steps are scheduled, so that one run of the mixer takes them all.
        for client in {self.client, self.owner}:
            client.socket.sendall(b"".join(ticks))
            client.call("clock.get")
        self.client.advance(TICKS * TICK)
        time.sleep(0.001)  # its time is up to date only once it sleeps
        return cpu_ns(self.daemon.pid) - start

    def _step(self):
        """At 6 units a second, round a circle."""
        self.tick += 1
        place = [8 * math.sin(self.tick / 80), 0, 8 * math.cos(self.tick / 80)]
        return notification("listener.set", position=place, at=self.tick * TICK) * self.runs

    def check(self):
        assert len(self.client.call("status")["voices"]) == self.count
        require_sound(self.client)


@row
def unheard(bench):
    """32 voices and 1,000 that cannot be heard, over the 32 alone"""
    for runs in (False, True):
        with bench.part():
            alone, *others = take_turns([Scene(bench, kind, runs) for kind in (None, *KINDS)], 30)
        for kind, cost in zip(KINDS, others):
            bench.report(kind + ", while the listener runs" * runs, np.median(cost / alone), "x",
                         "<= 1.5")
