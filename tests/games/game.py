"""Runs a game without a screen, and records what a private PipeWire's sink gets from it."""

import contextlib
import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from harness import FFSNDCTL, RATE, Daemon
from harness.rigs import PipeWire
from harness.waiting import PATIENCE, wait_until

from .comparison import Limits, first_sound

ALSA = """
pcm.default { type pipewire; hint.description "PipeWire" }
"""
OPENAL = """
[general]
drivers = alsa
frequency = 48000
channels = {channels}
stereo-mode = speakers
resampler = bsinc24
period_size = 2048
periods = 4
[alsa]
device = default
mmap = false
"""


@dataclass
class Game:
    name: str
    library: str
    needs: list  # Debian packages, as ./dev lists them: "PACKAGE=A PATH THAT IT INSTALLS"
    command: list
    uses: str = ""  # what it exercises, for the table
    seconds: float = 8  # recorded, from its first sound on
    layout: str = "stereo"  # or "quad"
    needs_x: bool = False
    env: dict = field(default_factory=dict)
    prepare: Callable = None  # given the game's empty home, which is also its working folder
    limits: Limits = Limits()
    known_difference: str = ""  # why it is over its limits; it is then counted apart


@contextlib.contextmanager
def x_server():
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0",
                           "1024x768x24"], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as server:
        try:
            yield {"DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()


@contextlib.contextmanager
def running(command, env, folder):
    with (folder / "output").open("wb") as output:
        process = subprocess.Popen([str(word) for word in command], env=env, cwd=folder,
                                   stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                   start_new_session=True)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait(PATIENCE)


@contextlib.contextmanager
def start_pipewire(layout):
    with contextlib.closing(PipeWire(layout)) as pipewire:
        # A long period, so that a game that draws in software does not make the recorder lose one.
        pipewire.run("pw-metadata", "-n", "settings", 0, "clock.force-quantum", 1024)
        yield pipewire


def record(game, pipewire, on_ffsnd):
    """Gives the recording from the game's first sound on, and what the game printed."""
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ffsnd-", dir="/tmp")))
        env = {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "LANG": "C.UTF-8",
               "PATH": os.environ["PATH"] + ":/usr/games", **game.env}
        env |= stack.enter_context(x_server()) if game.needs_x else {"SDL_VIDEODRIVER": "dummy"}
        if game.prepare:
            game.prepare(home)
        if on_ffsnd:
            daemon = Daemon(home, output="pipewire", env=pipewire.client_env)
            stack.callback(daemon.stop)
            daemon.start()
            # The game cannot reach PipeWire, so all that is recorded came through the daemon.
            command = [FFSNDCTL, "launch", "--socket", daemon.socket, "--", *game.command]
            env |= {"SDL_AUDIODRIVER": "dummy", "ALSOFT_DRIVERS": "null"}
        else:
            command = game.command
            (home / "alsa.conf").write_text(ALSA)
            (home / "alsoft.conf").write_text(OPENAL.format(channels=game.layout))
            env |= {"SDL_AUDIODRIVER": "alsa", "ALSA_CONFIG_PATH": str(home / "alsa.conf"),
                    "ALSOFT_CONF": str(home / "alsoft.conf"), **pipewire.client_env}

        def output():
            return (home / "output").read_text(errors="replace")

        with pipewire.record(game.layout) as recording, running(command, env, home) as process:
            def sounds():
                assert process.poll() is None, f"{game.name} ended in silence:\n{output()}"
                return recording.has_sound()

            wait_until(sounds, f"{game.name} to make a sound")
            recording.wait_frames(int(game.seconds * RATE))
        start = first_sound(recording.render)
        return recording.render[start:start + int(game.seconds * RATE)], output()
