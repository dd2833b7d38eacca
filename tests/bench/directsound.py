"""tests/e2e/windows/pod.c under Wine: on the drop-in dsound.dll, and on Wine's own.

Wine's own DLL plays through Wine's ALSA driver and PipeWire's ALSA plug-in, into the same stereo
sink. The CPU time is that of the program, Wine's server and services and PipeWire, and on the
drop-in also of the launcher and the daemon.
"""

import contextlib
import os
import signal
import time
from pathlib import Path

import numpy as np
from bench import row
from harness import wait_until
from harness.process import cpu_ns
from harness.wine import Wine, build_program, launched
from live import TimingSink
from mixers import BLOCK

CLICKS = 60


def processes_of(wine):
    """Wine's server and services, the program and its launcher."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(entry / "ns/mnt") == os.readlink(f"/proc/{wine.pid}/ns/mnt"):
                found.append(int(entry.name))
    return found


def cpu_times(pids):
    times = {}
    for pid in pids:
        with contextlib.suppress(OSError):
            times[pid] = cpu_ns(pid)
    return times


def milliseconds_to_silence(pod, daemon):
    operator = daemon.operator()
    launcher = pod.process.pid
    program = next(int(entry.name) for entry in Path("/proc").glob("[0-9]*")
                   if (entry / "stat").read_text().split()[1:4:2] == ["(pod.exe)", str(launcher)])
    assert operator.call("status")["voices"]
    start = time.monotonic()
    os.kill(program, signal.SIGKILL)
    while operator.call("status")["voices"]:
        assert time.monotonic() < start + 10, "its sounds play on"
    return 1000 * (time.monotonic() - start)


def measure(bench, sink, wine, program, daemon):
    """Gives the percentage of a core, and the median delay."""
    side = "drop-in" if daemon else "Wine's own"
    alsa = bench.folder / "alsa.conf"
    alsa.write_text("pcm.default { type pipewire }\n")
    env = {} if daemon else {"ALSA_CONFIG_PATH": str(alsa), **sink.pipewire.client_env}
    pod = bench.keep(wine.talk_to(*launched(daemon, program), env=env))
    pod.hear()
    pod.ask("room", 0)
    wait_until(lambda: sink.heard("click", int(pod.ask("clicks", 1)) - raw_lead_ns()), "a click")
    pod.ask("turn", 360)
    pids = [*processes_of(wine), sink.pipewire.server_pid(), *([daemon.pid] if daemon else [])]
    before, start = cpu_times(pids), time.monotonic_ns()
    plays = np.array(pod.ask("clicks", CLICKS).split(), int) - raw_lead_ns()
    after, duration = cpu_times(pids), time.monotonic_ns() - start
    share = 100 * sum(after[pid] - before[pid] for pid in after) / duration
    clicks = np.array(sink.heard("click", start) + [time.monotonic_ns()])
    assert len(clicks) > CLICKS / 2, "the clicks were not heard"
    delay = np.median(clicks[np.searchsorted(clicks, plays)] - plays) / 1e6
    bench.report(f"{side}: all processes", share, "% of core")
    bench.report(f"{side}: from Play() to the sink, median", delay, "ms")
    bench.report(f"{side}: GetCurrentPosition()", int(pod.ask("ask")), "ns",
                 "< 2000" if daemon else "")
    if daemon:
        bench.report("drop-in: from the game's death until its voices are gone",
                     milliseconds_to_silence(pod, daemon), "ms", "<= 100")
    return share, delay


def raw_lead_ns():
    """Wine's performance counter is CLOCK_MONOTONIC_RAW."""
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW) - time.monotonic_ns()


@row
def directsound(bench):
    """A 64-bit Windows program: 32 moving 3D buffers, a stream and, on the drop-in, a reverb"""
    sink, wine = TimingSink(bench, BLOCK), bench.keep(contextlib.closing(Wine()))
    program = build_program("pod", bench.folder, bits=64)
    with bench.part():
        its_share, its_delay = measure(bench, sink, wine, program, None)
    share, delay = measure(bench, sink, wine, program, bench.daemon(sink.pipewire, quantum=BLOCK))
    bench.report("CPU time, of that with Wine's own", share / its_share, "x", "< 1")
    bench.report("delay, of that with Wine's own", delay / its_delay, "x", "< 1")
