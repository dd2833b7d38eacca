"""Starts a private PipeWire, systemd user manager or sshd, through the scripts of tests/rig."""

import contextlib
import json
import pwd
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from .audio import Render, peak, read_wav
from .programs import FFSNDD, ROOT, SANITIZED, run
from .waiting import PATIENCE, wait_until

RIG = ROOT / "tests/rig"
CANNOT_RUN_HERE = 77
SINKS = {"stereo": "FL FR", "quad": "FL FR RL RR", "5.1": "FL FR FC LFE RL RR",
         "5.1-side": "FL FR FC LFE SL SR", "7.1": "FL FR FC LFE RL RR SL SR", "headphones": "FL FR"}
# These are absent until they are added.
SPARE_SINKS = {"2.1": "FL FR LFE", "4.1": "FL FR RL RR LFE", "5.1-alsa": "FL FR RL RR FC LFE",
               "pro": " ".join(f"AUX{channel}" for channel in range(10))}
# Runs inside a rig: prints its pid and environment, and waits until its input closes.
HOLDER = ("import json, os, sys; print(json.dumps([os.getpid(), dict(os.environ)]), flush=True); "
          "sys.stdin.read()")


class Rig:
    def __init__(self, *command, env=None):
        self._process = subprocess.Popen([*command, "--", sys.executable, "-c", HOLDER], env=env,
                                         stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        report = self._process.stdout.readline()
        if not report and self.close() == CANNOT_RUN_HERE:
            pytest.skip(f"{command[0].name} cannot run here")
        assert report, f"{command[0].name} failed"
        self.pid, self.env = json.loads(report)

    def close(self):
        self._process.stdin.close()
        self._process.stdout.close()
        return self._process.wait(PATIENCE)


class PipeWire(Rig):
    """Has a null sink named rig-SINK for each of SINKS. They are suspended only if asked."""

    def __init__(self, layout="stereo", rate=48000, suspend=0, remember=False):
        super().__init__(RIG / "with-pipewire", "--layout", layout, "--rate", str(rate),
                         "--suspend", str(suspend), *["--remember"] * remember)
        # What a program needs in order to reach this server.
        self.client_env = {"PIPEWIRE_RUNTIME_DIR": self.env["PIPEWIRE_RUNTIME_DIR"]}

    def run(self, *command, **options):
        return run(*command, env=self.env, **options)

    def control(self, *words):
        """default SINK, remove SINK, add SINK, kill, start or restart-manager."""
        self.run(RIG / "with-pipewire", *words)

    def pids(self):
        """The server's, and then each session manager's."""
        return [int(pid) for pid in Path(self.env["PW_RIG"], "pids").read_text().split()]

    def server_pid(self):
        return self.pids()[0]

    def node(self, name):
        """The `id` and `info` of the node with this name, or None."""
        # If the graph changes meanwhile, pw-dump prints the changes after its first array.
        objects, _ = json.JSONDecoder().raw_decode(self.run("pw-dump", "--no-colors").stdout)
        return next((node for node in objects if node.get("type") == "PipeWire:Interface:Node"
                     and node["info"]["props"].get("node.name") == name), None)

    @contextlib.contextmanager
    def record(self, sink):
        """Records what the sink gets during the block. The result is in `.render` afterwards."""
        recording = Recording(self, sink)
        try:
            recording.wait_frames(1)
            yield recording
        finally:
            recording.stop()


class Recording:
    def __init__(self, pipewire, sink):
        self.render = None
        self._speakers = {**SINKS, **SPARE_SINKS}[sink].split()
        self._path = Path(pipewire.env["PW_RIG"]) / f"{sink}.wav"
        self._process = subprocess.Popen([RIG / "with-pipewire", "record", sink, self._path],
                                         env=pipewire.env)

    def _frames(self):
        size = self._path.stat().st_size if self._path.exists() else 0
        return size // (4 * len(self._speakers))

    def has_sound(self):
        """Whether the last second recorded is audible."""
        count = min(48000, max(0, self._frames() - 64)) * len(self._speakers)
        end = self._path.stat().st_size // 4
        return peak(np.fromfile(self._path, "<f4", count, offset=4 * (end - count))) > 1e-3

    def sounding(self, frames=1024):
        """The speakers that are audible in frames recorded from now on."""
        self.wait_frames(frames)
        count = frames * len(self._speakers)
        offset = self._path.stat().st_size - 4 * count
        samples = np.fromfile(self._path, "<f4", count, offset=offset).reshape(frames, -1)
        return Render(samples, 48000, self._speakers).sounding(1e-3)

    def wait_frames(self, frames):
        """Waits until at least this many more frames are recorded."""
        header_allowance = 64
        goal = self._frames() + frames + header_allowance
        wait_until(lambda: self._frames() >= goal, "the recording to grow")

    def stop(self):
        self._process.terminate()
        self._process.wait(PATIENCE)
        self.render = read_wav(self._path, self._speakers)
        self._path.unlink()


class Systemd(Rig):
    """Its services reach `pipewire`, if one is given. Units go in `units`."""

    def __init__(self, pipewire=None, user="root"):
        super().__init__(RIG / "with-systemd-user", "--user", user, env=pipewire and pipewire.env)
        self.user = pwd.getpwnam(user)
        self.units = Path(self.env["SD_RIG_UNITS"])
        self.home = Path(self.env["HOME"])
        # The rig has a /run of its own.
        self.socket = Path(f"/proc/{self.pid}/root{self.env['XDG_RUNTIME_DIR']}/ffsnd.sock")

    def run(self, *command, **options):
        become = ["setpriv", "--reuid", self.user.pw_uid, "--regid", self.user.pw_gid,
                  "--init-groups"] if self.user.pw_uid else []
        return self.run_as_root(*become, *command, **options)

    def run_as_root(self, *command, env=(), **options):
        return run("nsenter", "--target", self.pid, "--mount", "--cgroup", *command,
                   env={**self.env, **dict(env)}, **options)

    def systemctl(self, *words, **options):
        return self.run("systemctl", "--user", *words, **options).stdout.strip()

    def install_units(self, program=FFSNDD):
        """The units of the source tree, starting this program."""
        service = (ROOT / "systemd/ffsnd.service.in").read_text().replace("@FFSNDD@", str(program))
        if SANITIZED:
            # Sanitizers inspect their own process, and may start it anew, in ways that are barred.
            service = re.sub(r"(?m)^(SystemCall|LockPersonality|MemoryDeny).*$", "", service)
            # PipeWire may load libdbus to ask rtkit. Unloaded, its globals would look like leaks.
            service = service.replace("[Service]", "[Service]\nEnvironment=PIPEWIRE_DLCLOSE=false")
        (self.units / "ffsnd.service").write_text(service)
        shutil.copy(ROOT / "systemd/ffsnd.socket", self.units)
        self.systemctl("daemon-reload")

    def overlay(self, folder, *names):
        """Only the rig sees what is then written to these top folders. `folder` holds it."""
        folder.mkdir()
        self.run_as_root("mount", "-t", "tmpfs", "changes", folder)
        for name in names:
            upper, work = folder / name, folder / f"{name}.work"
            self.run_as_root("mkdir", upper, work)
            self.run_as_root("mount", "-t", "overlay", "overlay", f"/{name}",
                             "-o", f"lowerdir=/{name},upperdir={upper},workdir={work}")

    def show(self, unit, name):
        return self.systemctl("show", "--value", "--property", name, unit)

    def journal(self):
        return Path(self.env["SD_RIG_LOG"]).read_text(errors="replace")


class Ssh(Rig):
    """In its `env`, `ssh arcade@HOST` logs in to it. A login gets PATH and the runtime folders."""

    def __init__(self, env):
        super().__init__(RIG / "with-sshd", env=env)
