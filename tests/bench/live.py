"""The daemon in real time, on a private PipeWire.

The sinks are null sinks, so no device's own delay is counted. A sink notes the time of the frame on
which a click reaches it, which includes the limiter's look-ahead of 64 frames. An xrun is a cycle
in which a steady tone arrives broken.
"""

import ctypes
import math
import os
import random
import subprocess
import time
from pathlib import Path
from unittest import mock

import numpy as np
from bench import PROGRAMS, require_sound, row
from harness import BUILD, RATE, tone, wait_until, write_wav
from harness.process import resident_mib, status_number
from mixers import BLOCK, start_voices

TONE_HZ = 440  # as in timing_sink.c
CLICK = np.repeat([[0.5, 0]], 48, axis=0)


class TimingSink:
    """The default sink, which notes when clicks reach it and when a tone is broken."""

    def __init__(self, bench, quantum):
        self.pipewire = bench.pipewire()
        self.pipewire.run("pw-metadata", "-n", "settings", 0, "clock.force-quantum", quantum)
        self._log = Path(self.pipewire.env["PW_RIG"]) / "timing_sink.log"
        with self._log.open("w") as log:
            bench.spawn(PROGRAMS / "timing_sink", env=self.pipewire.env, stdout=log)
        wait_until(lambda: quantum in self.heard("ready"), "the sink to run")
        wait_until(lambda: '"timing_sink"' in self.pipewire.run(
            "pw-metadata", 0, "default.audio.sink").stdout, "the sink to be the default")

    def heard(self, what, since=0):
        lines = (line.split() for line in self._log.read_text().split("\n")[:-1])
        return [int(value) for word, value in lines if word == what and int(value) >= since]

    def milliseconds_to_click(self, since):
        """Infinite if it never came, as when it fell into an xrun."""
        for _ in range(10):
            time.sleep(0.2)  # seldom, so that polling does not compete with the sound
            if clicks := self.heard("click", since):
                return (clicks[0] - since) / 1e6
        return math.inf


class Game:
    """Plays a click through libffsnd."""

    def __init__(self, bench, daemon):
        click = write_wav(daemon.folder / "click.wav", CLICK)
        self._library = ctypes.CDLL(BUILD / "client-lib/libffsnd.so")
        self._library.ffsnd_connect.restype = ctypes.c_void_p
        with mock.patch.dict(os.environ, FFSND_SOCKET=str(daemon.socket)):
            self.connected_at = time.monotonic_ns()
            self._handle = ctypes.c_void_p(self._library.ffsnd_connect(b"bench", None))
        bench.at_end(self._library.ffsnd_disconnect, self._handle)
        assert self._library.ffsnd_sound_load(self._handle, b"click", bytes(click), None, None) == 0

    def click(self):
        """Gives the time of the flush."""
        self._library.ffsnd_update(self._handle)
        self._library.ffsnd_voice_play(self._handle, b"click", None)
        flushed_at = time.monotonic_ns()
        assert self._library.ffsnd_flush(self._handle) == 0
        return flushed_at


def wait_for_idle(client):
    wait_until(lambda: client.call("status")["output"]["state"] == "idle", "ffsndd to be idle")


def measure_latency(bench, quantum):
    sink = TimingSink(bench, quantum)
    right = np.outer(tone(TONE_HZ, 60 * RATE), [0, 1])
    steady = write_wav(bench.folder / "tone.wav", right)
    daemon = bench.daemon(sink.pipewire, quantum=quantum)
    client, game = daemon.connect(), Game(bench, daemon)
    client.call("sound.load", sound="tone", path=steady)
    client.call("voice.play", sound="tone")
    wait_until(lambda: sink.milliseconds_to_click(game.click()) < math.inf, "a click")

    start, flushes = time.monotonic_ns(), []
    for _ in range(400):
        flushes.append(game.click())
        time.sleep(random.uniform(0.02, 0.03))
    duration, gaps = time.monotonic_ns() - start, len(sink.heard("gap", start))
    clicks = np.array(sink.heard("click", start) + [time.monotonic_ns()])
    delays = (clicks[np.searchsorted(clicks, flushes)] - flushes) / 1e6
    realtime = client.call("status")["output"]["realtime"]
    assert len(clicks) > len(flushes) / 2, "the clicks were not heard"
    daemon.stop()
    bench.report(f"at {quantum}: median", np.median(delays), "ms")
    bench.report(f"at {quantum}: p99" + ", without real-time priority" * (not realtime),
                 np.percentile(delays, 99), "ms", f"<= {1000 * quantum / RATE + 3:.2f}")
    bench.report(f"at {quantum}: xruns heard in {duration / 1e9:.0f} s", gaps, "")

    time.sleep(0.5)
    start = time.monotonic_ns()
    player = bench.spawn("pw-play", "--latency", quantum, steady, env=sink.pipewire.env)
    wait_until(lambda: sink.heard("tone", start), "pw-play's tone")
    time.sleep(0.5)
    start = time.monotonic_ns()
    time.sleep(duration / 1e9)
    bench.report(f"at {quantum}: the same for pw-play alone", len(sink.heard("gap", start)), "")
    player.terminate()


@row
def latency(bench):
    """From the library's flush until the frame reaches a sink"""
    for quantum in (256, 128):
        with bench.part():
            measure_latency(bench, quantum)


@row
def waking(bench):
    """Until the first sound reaches a sink that is already running; medians of five"""
    sink = TimingSink(bench, BLOCK)
    activations, wakings = [], []
    for _ in range(5):
        with bench.part():
            daemon = bench.daemon(sink.pipewire, start=False)
            names = [f"--setenv={name}" for name in daemon.env]
            bench.spawn("systemd-socket-activate", "--listen", daemon.socket, *names,
                        *daemon.command, env=daemon.env, stderr=subprocess.DEVNULL)
            wait_until(daemon.socket.exists, "the socket")
            time.sleep(0.1)
            game = Game(bench, daemon)
            game.click()
            activations.append(sink.milliseconds_to_click(game.connected_at))
            wait_for_idle(bench.keep(daemon.connect()))
            time.sleep(0.2)
            wakings.append(sink.milliseconds_to_click(game.click()))
    assert max(np.median(activations), np.median(wakings)) < math.inf, "the clicks were not heard"
    bench.report("from connecting to the socket, with no daemon yet", np.median(activations), "ms",
                 "<= 100")
    bench.report("from a flush, when idle", np.median(wakings), "ms", "<= 15")
    bench.report("clicks that were not heard", (activations + wakings).count(math.inf), "", "<= 0")


def context_switches(pid):
    return sum(status_number(path, field) for path in Path(f"/proc/{pid}/task").glob("*/status")
               for field in ("voluntary_ctxt_switches", "nonvoluntary_ctxt_switches"))


@row
def idle(bench):
    """After a sound, with its game still connected and no watchdog"""
    daemon = bench.daemon(bench.pipewire())
    client = daemon.connect()
    start_voices(client, 1)
    require_sound(client, manual_clock=False)
    client.call("reset")
    wait_for_idle(client)
    time.sleep(7)  # the session manager suspends the sink, which the daemon hears of
    before = context_switches(daemon.pid)
    time.sleep(5)
    bench.report("wake-ups in 5 s", context_switches(daemon.pid) - before, "", "<= 0")
    bench.report("resident", resident_mib(daemon.pid), "MiB", "< 16")
