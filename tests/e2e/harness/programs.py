"""Running the built programs."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

from .audio import read_wav
from .rpc import Client
from .waiting import PATIENCE, wait_until

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("FFSND_BUILD", ROOT / "build")).resolve()
FFSNDD = BUILD / "daemon/ffsndd"
FFSNDCTL = BUILD / "ffsndctl/ffsndctl"
# "address,undefined", "thread" or "": what a program must be built with to link BUILD's library.
SANITIZED = os.environ.get("FFSND_SANITIZE", "")

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|runtime error:")


def run(*command, status=0, **options):
    """Runs a command to its end. It must exit with `status`, unless that is None."""
    options = {"capture_output": True, "text": True, "timeout": PATIENCE, **options}
    result = subprocess.run([str(word) for word in command], **options)
    assert not SANITIZER_REPORT.search(str(result.stderr)), result.stderr
    assert status in (None, result.returncode), (
        f"{result.args} gave {result.returncode}:\n{result.stdout}\n{result.stderr}")
    return result


def run_ctl(*arguments, **options):
    return run(FFSNDCTL, *arguments, **options)


def instruction_sets():
    """The values of FFSND_ISA that this processor can run, the best first."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    needs = {"neon": {"asimd"}, "avx512": {"avx512bw", "avx512_vbmi2"}, "avx2": {"avx2", "fma"},
             "scalar": set()}
    return [name for name, needed in needs.items() if needed <= flags]


class Daemon:
    """A private ffsndd. `output` is "wav", "none", "pipewire" or a path."""

    def __init__(self, folder, *flags, output="wav", manual_clock=None, env=(), prefix=(),
                 **options):
        self.folder = folder
        self.log_path = folder / "log"
        self.output = folder / "render.wav" if output == "wav" else output
        self.env = {**os.environ, "FFSND_SOCKET": str(folder / "ffsnd.sock"),
                    "XDG_CONFIG_HOME": str(folder / "config"),
                    "XDG_STATE_HOME": str(folder / "state")}
        self.env.update((name, str(value)) for name, value in dict(env).items())
        self.socket = Path(self.env["FFSND_SOCKET"])
        self.command = [*prefix, FFSNDD, "--output", self.output, *flags]
        if output != "pipewire" if manual_clock is None else manual_clock:
            self.command.append("--manual-clock")
        for name, value in options.items():
            self.command += ["--" + name.replace("_", "-"), value]
        self.process = None
        self._clients = []

    @property
    def pid(self):
        return self.process.pid

    def log(self):
        return self.log_path.read_text(errors="replace")

    def start(self):
        """Starts it, or starts it again after stop() or kill()."""
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen([str(word) for word in self.command], env=self.env,
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        wait_until(self._answers, "ffsndd to answer")

    def _answers(self):
        assert self.process.poll() is None, f"ffsndd exited:\n{self.log()}"
        with contextlib.suppress(FileNotFoundError, ConnectionError), Client(self.socket) as probe:
            return probe.call("hello", join="operator")

    def connect(self, **hello):
        """A new connection, which says hello if given `name` or `join`."""
        client = Client(self.socket)
        self._clients.append(client)
        if hello:
            client.hello = client.call("hello", **hello)
        return client

    def operator(self):
        return self.connect(join="operator")

    def ctl(self, *arguments, **options):
        return run_ctl(*arguments, **{"env": self.env, **options})

    def wait(self, status=0):
        """Waits for it to exit, which must be with this status and no sanitizer report."""
        try:
            actual = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process = None
            while self._clients:
                self._clients.pop().close()
        assert not SANITIZER_REPORT.search(self.log()), self.log()
        assert actual == status, f"ffsndd exited with {actual}:\n{self.log()}"

    def stop(self, status=0):
        if self.process:
            self.process.terminate()
            self.wait(status)

    def kill(self):
        self.process.kill()
        self.wait(-signal.SIGKILL)

    def finish(self):
        """Stops it and gives what it rendered."""
        self.stop()
        return read_wav(self.output)
