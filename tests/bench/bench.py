"""The benchmark's framework: registers rows, starts daemons and reports figures."""

import contextlib
import operator
import subprocess
import tempfile
import time
from collections import namedtuple
from pathlib import Path

import msgpack
import numpy as np
from harness import BUILD, RATE, Daemon, rigs

PROGRAMS = BUILD / "tests/bench"
MIB = 1 << 20
ROWS = {}
COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
Figure = namedtuple("Figure", "what value unit goal verdict")


def row(function):
    """Makes a row of function(bench). Its docstring is the heading."""
    ROWS[function.__name__.replace("_", "-")] = function
    return function


class Bench:
    """One row's run."""

    def __init__(self, folder):
        self.folder = folder
        self.figures = []
        self.plots = {}  # for --record: a file's name, and the function that draws it at a path
        self._stack = None

    @contextlib.contextmanager
    def part(self):
        """What is started inside a part ends with it."""
        earlier = self._stack
        try:
            with contextlib.ExitStack() as self._stack:
                yield
        finally:
            self._stack = earlier

    def keep(self, context):
        return self._stack.enter_context(context)

    def at_end(self, function, *arguments):
        self._stack.callback(function, *arguments)

    def report(self, what, value, unit, goal=""):
        """`goal` is such as ">= 6"."""
        verdict = ""
        if goal:
            comparison, limit = goal.split()
            verdict = "reached" if COMPARISONS[comparison](value, float(limit)) else "missed"
        text = f"{value:.{0 if isinstance(value, int) else 2}f}"
        self.figures.append(Figure(what, text, unit, goal, verdict))
        print(f"  {what:58} {text:>8} {unit:10} {goal:8} {verdict}".rstrip(), flush=True)

    def daemon(self, pipewire=None, memory_mib=None, start=True, **options):
        """Without PipeWire it renders on the manual clock, and discards the frames."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        if memory_mib:
            options["config"] = folder / "ffsnd.conf"
            options["config"].write_text(f"memory_mib = {memory_mib}\n")
        if pipewire:
            options.update(output="pipewire", env=pipewire.env)
        daemon = Daemon(folder, **{"output": "none", **options})
        self.at_end(daemon.stop)
        if start:
            daemon.start()
        return daemon

    def pipewire(self, layout="stereo"):
        return self.keep(contextlib.closing(rigs.PipeWire(layout, suspend=5)))

    def spawn(self, *command, **options):
        process = self.keep(subprocess.Popen([str(word) for word in command], **options))
        self.at_end(process.terminate)
        return process


def notification(method, **params):
    """The bytes that libffsnd would send."""
    return msgpack.packb([2, method, [params]], use_single_float=True)


def milliseconds(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def require_sound(client, manual_clock=True):
    """Fails if the mix is silent, since timing a silent mixer would mean nothing."""
    client.call("subscribe", topics=["meters"])
    if manual_clock:
        client.advance(RATE // 10)
    peaks = [max(client.wait_event("meters")["peak"].values()) for _ in range(2)]
    assert max(peaks) > 1e-3, "ffsndd is silent"
    assert not client.take_events("error"), "ffsndd refused a command"


def noise(frames, channels=1):
    """White, with its peaks at -6 dBFS."""
    return np.random.default_rng(1).uniform(-0.5, 0.5, (frames, channels))
