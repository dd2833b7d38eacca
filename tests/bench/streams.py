"""How far ahead a game must write a stream."""

import ctypes
import math
import time

import numpy as np
from bench import row
from harness import RATE, tone, wait_until
from live import TONE_HZ, Game, TimingSink

QUANTUM = 256
STREAM_RATE = 44100
FRAME_BYTES = 8
FORMAT_F32 = 3
SECONDS = 2
LEADS = (1, 1.25, 1.5, 1.75, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10, 12)  # periods


class Status(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("queued", ctypes.c_int64), ("played", ctypes.c_int64)]


class Feeder(Game):
    """Each turn it updates, asks what is queued and writes the rest. It never flushes."""

    def __init__(self, bench, daemon):
        super().__init__(bench, daemon)
        right = np.outer(tone(TONE_HZ, 2 * STREAM_RATE, rate=STREAM_RATE), [0, 1])
        self._tone, self.written = right.astype("<f4").tobytes(), 0
        assert self._library.ffsnd_stream_open(self._handle, b"live", FORMAT_F32, STREAM_RATE,
                                               2) == 0
        self._library.ffsnd_voice_play(self._handle, b"live", None)

    def feed(self, periods, interval, seconds):
        lead, status = int(periods * QUANTUM * STREAM_RATE / RATE), Status()
        start = time.monotonic()
        for turn in range(int(seconds / interval)):
            time.sleep(max(0, start + turn * interval - time.monotonic()))
            self._library.ffsnd_update(self._handle)
            assert self._library.ffsnd_stream_status(self._handle, b"live",
                                                     ctypes.byref(status)) == 0
            first, frames = self.written % STREAM_RATE, max(0, lead - status.queued)
            data = self._tone[first * FRAME_BYTES:(first + frames) * FRAME_BYTES]
            assert self._library.ffsnd_stream_write(self._handle, b"live", data,
                                                    ctypes.c_size_t(len(data))) == 0
            self.written += frames


def plays_whole(sink, feeder, periods, interval):
    feeder.feed(periods, interval, 0.2)
    start, written = time.monotonic_ns(), feeder.written
    feeder.feed(periods, interval, SECONDS)
    end = time.monotonic_ns()
    feeder.feed(periods, interval, 0.05)
    assert feeder.written - written > SECONDS * STREAM_RATE / 10, "the stream does not play"
    return not [gap for gap in sink.heard("gap", start) if gap < end]


def least_lead(sink, feeder, interval):
    """A lead gets a second try, since the machine's own stalls make gaps too."""
    for periods in LEADS:
        if periods * QUANTUM / RATE >= interval and any(
                plays_whole(sink, feeder, periods, interval) for _ in range(2)):
            return periods
    return math.inf


@row
def stream_lead(bench):
    """The least that a 44.1 kHz stream must have queued to play 2 s without a gap, at 256"""
    sink = TimingSink(bench, QUANTUM)
    feeder = Feeder(bench, bench.daemon(sink.pipewire, quantum=QUANTUM))
    wait_until(lambda: feeder.feed(8, 0.01, 0.1) or sink.heard("tone"), "the tone")
    bench.report("fed every 2 ms", float(least_lead(sink, feeder, 0.002)), "periods", "<= 2")
    bench.report("fed 60 times a second",
                 least_lead(sink, feeder, 1 / 60) * 1000 * QUANTUM / RATE, "ms")
