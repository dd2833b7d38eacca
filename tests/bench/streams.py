"""Sound that the game makes: how far ahead it must be written, and what it costs.

In `stream-lead` a game tops a stream up to a given lead, which is raised until the tone is whole.
"""

import ctypes
import math
import time

import numpy as np
from bench import noise, notification, require_sound, row
from harness import RATE, tone, wait_until
from harness.process import cpu_ns
from live import TONE_HZ, Game, TimingSink

QUANTUM = 256
STREAM_RATE = 44100
FRAME_BYTES = 8
FORMAT_F32 = 3
SECONDS = 2
VOICES = 64
BUFFER_FRAMES = STREAM_RATE // 50
BUFFERS = 4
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


def refill(method, sound, turn, data):
    if method == "sound.create":
        return notification("sound.write", sound=sound, data=data,
                            first_frame=turn % BUFFERS * BUFFER_FRAMES)
    removal = notification("queue.remove", sound=sound) if turn >= BUFFERS else b""
    return removal + notification("queue.append", sound=sound, data=data)


@row
def written(bench):
    """64 voices of 16-bit mono at 44.1 kHz, each given 20 ms more every 20 ms"""
    data = (noise(BUFFER_FRAMES) * 1000).astype("<i2").tobytes()
    sounds, turns = [f"s{number}" for number in range(VOICES)], 250
    for what, method, length in [
            ("queues", "queue.open", {}),
            ("rewritable sounds", "sound.create", {"frames": BUFFERS * BUFFER_FRAMES})]:
        daemon = bench.daemon()
        client = daemon.connect(name="bench", private=True, voices=VOICES)
        for sound in sounds:
            client.call(method, sound=sound, format="s16", rate=STREAM_RATE, **length)
            for turn in range(BUFFERS):
                client.socket.sendall(refill(method, sound, turn, data))
            client.call("voice.play", sound=sound, loop=bool(length))
        start = cpu_ns(daemon.pid)
        for turn in range(BUFFERS, BUFFERS + turns):
            client.advance(RATE // 50)
            client.socket.sendall(b"".join(refill(method, sound, turn, data) for sound in sounds))
        assert len(client.call("status")["voices"]) == VOICES
        bench.report(what, (cpu_ns(daemon.pid) - start) / (turns * 20e6) * 100, "% of a core")
        require_sound(client)
