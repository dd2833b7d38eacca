"""Plays music in a daemon, and finds the notes in its render. Times are seconds."""

import math
from collections import namedtuple

import numpy as np
from builders.dls import AMPLITUDE, HERTZ, UNITY, sine_bank
from harness import RATE, frequency, level

FLUIDSYNTH_LEVEL = 1.14  # measured in 2.3: its filter and its controller curves are not at unity
# The sine at full velocity on either side: the synthesiser's gain, volume 100, a centred pan.
PLAIN = AMPLITUDE * FLUIDSYNTH_LEVEL * 0.4 * (100 / 127) ** 2 * math.sqrt(0.5)
ONSET_TOLERANCE = 0.002
SHORTEST_RELEASE = 0.016

Note = namedtuple("Note", "start end key")


class MusicSession:
    """Scores are played on the bank of sines, unless another is given."""

    def __init__(self, daemon, bank=None):
        self.daemon = daemon
        self.client = daemon.connect(name="game")
        self.rate = self.client.hello["rate"]
        self.instruments = self.save("bank.dls", bank or sine_bank())

    def save(self, name, data):
        path = self.daemon.folder / name
        path.write_bytes(data)
        return path

    def call(self, method, **params):
        return self.client.call(method, **params)

    def play(self, data=None, method="music.play", **params):
        return self.call(method, **{"data": data, "instruments": self.instruments, **params})

    def run_to(self, seconds):
        self.client.advance(round(seconds * self.rate) - self.call("clock.get")["frame"])

    def times(self, event):
        return [fields["frame"] / self.rate for fields in self.client.take_events(event)]

    def finish(self, seconds):
        self.run_to(seconds)
        assert not self.client.take_events("error")
        return self.daemon.finish()

    def render(self, data, seconds, **params):
        self.play(data, **{"loop": False, **params})
        return self.finish(seconds)


def during(samples, start, end, rate=RATE):
    return samples[round(start * rate):round(end * rate)]


def level_at(samples, seconds, hertz=HERTZ):
    return level(during(samples, seconds - 0.01, seconds + 0.01), hertz)


def notes_heard(samples, rate=RATE):
    """The notes of a melody that has a rest after each. A note's end is that of its release."""
    loud = np.nonzero(np.abs(samples) > 1e-4)[0]
    runs = np.split(loud, np.nonzero(np.diff(loud) > rate // 500)[0] + 1) if len(loud) else []
    return [Note(run[0] / rate, run[-1] / rate, _key(samples[run[0]:run[-1]][:rate // 5], rate))
            for run in runs]


def _key(samples, rate):
    return round(UNITY + 12 * math.log2(frequency(samples, rate) / HERTZ))


def assert_melody(samples, expected, rate=RATE, tolerance=ONSET_TOLERANCE):
    """`expected` has (start, key) or (start, key, length) for each note."""
    heard = notes_heard(samples, rate)
    assert [note.key for note in heard] == [key for _, key, *_ in expected]
    for note, (start, _, *length) in zip(heard, expected):
        assert abs(note.start - start) <= tolerance, (note, start)
        if length:
            late = note.end - (start + length[0])
            assert 0 <= late <= SHORTEST_RELEASE + tolerance, (note, start + length[0])
