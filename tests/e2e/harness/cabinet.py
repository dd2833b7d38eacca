"""A machine as it is set up for games: an ordinary user, whose systemd runs PipeWire,
WirePlumber and ffsnd from their own units."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

from . import rigs
from .audio import RATE, tone, wav_bytes
from .doctor import Report
from .programs import BUILD
from .rpc import Client
from .waiting import wait_until

SPEAKERS = set(rigs.SINKS["5.1"].split())


class Cabinet:
    """Its speakers are on the sink rig-5.1."""

    def __init__(self):
        with contextlib.ExitStack() as stack:
            self._start(stack)
            self._stack = stack.pop_all()
        self._recording = self.game = None

    def _start(self, stack):
        # The user may be unable to read the build folder.
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        self.folder.chmod(0o755)
        for name in "daemon/ffsndd", "ffsndctl/ffsndctl", "client-lib/libffsnd.so.1":
            (self.folder / name).parent.mkdir()
            shutil.copy(BUILD / name, self.folder / name)

        # That rig lends its configuration and its tools, and its own server goes.
        self.pipewire = stack.enter_context(contextlib.closing(rigs.PipeWire("5.1")))
        self.pipewire.control("kill")
        for name in "PIPEWIRE_RUNTIME_DIR", "FFSND_SOCKET":
            self.pipewire.env.pop(name, None)
        self.pipewire.env["FFSND_SYSTEM_CONFIG"] = str(self.folder / "ffsnd.conf")
        self.pipewire.env["PATH"] = f"{self.folder}/ffsndctl:{os.environ['PATH']}:/usr/sbin"
        self.systemd = stack.enter_context(
            contextlib.closing(rigs.Systemd(self.pipewire, user="nobody")))
        self.pipewire.env["PIPEWIRE_RUNTIME_DIR"] = str(self.systemd.socket.parent)
        rig, config = Path(self.pipewire.env["PW_RIG"]), self.systemd.home / ".config"
        shutil.copytree(rig / "config/wireplumber", config / "wireplumber")
        (config / "pipewire").mkdir()
        shutil.copy(rig / "server.conf", config / "pipewire/pipewire.conf")
        for unit in "pipewire", "wireplumber":
            self.override(unit, "[Unit]\nStartLimitIntervalSec=0\n")
        if " 0.4" not in self.sh("wireplumber --version").stdout:
            self.override("wireplumber", "[Service]\nExecStart=\nExecStart=wireplumber -p rig\n",
                          "profile")
        self.systemd.install_units(self.folder / "daemon/ffsndd")
        # Where units can be masked.
        shutil.move(self.systemd.units / "ffsnd.service", self._shared_units())
        shutil.move(self.systemd.units / "ffsnd.socket", self._shared_units())
        self.systemd.systemctl("enable", "--now", "pipewire", "wireplumber", "ffsnd.socket")

    def _shared_units(self):
        folder = self.systemd.home / ".local/share/systemd/user"
        folder.mkdir(parents=True, exist_ok=True)
        os.chown(self.systemd.home / ".local", self.systemd.user.pw_uid, -1)
        return folder

    def override(self, service, text, name="test"):
        """Writes a drop-in, which takes effect at the next daemon-reload."""
        path = self.systemd.units / f"{service}.service.d/{name}.conf"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def close(self):
        self.stop_game()
        self.stop_listening()
        print(self.systemd.journal()[-4000:])
        self._stack.close()

    def sh(self, line, **options):
        return self.systemd.run("sh", "-ec", line, **options)

    def ctl(self, *words, **options):
        return self.systemd.run("ffsndctl", *words, **options)

    def examine(self):
        return Report(self.ctl)

    def node_id(self, name):
        return wait_until(lambda: self.pipewire.node(name), name)["id"]

    def start_game(self, name="racer"):
        """It holds a tone on every speaker."""
        self.stop_game()
        folder = os.open(self.systemd.socket.parent, os.O_PATH)
        os.seteuid(self.systemd.user.pw_uid)
        try:
            self.game = Client(Path(f"/proc/self/fd/{folder}/ffsnd.sock"))
        finally:
            os.seteuid(0)
            os.close(folder)
        self.game.call("hello", name=name)
        self.game.call("sound.load", sound="tone", data=wav_bytes(tone(1000, RATE // 10, 0.1)))
        self.play()

    def play(self, **options):
        self.game.call("voice.play", sound="tone", loop=True, speakers=dict.fromkeys(SPEAKERS, 1),
                       **options)

    def stop_game(self):
        if self.game:
            self.game.close()
            self.game = None

    def wait_to_hear(self, speakers):
        if not self._recording:
            wait_until(lambda: "rig-5.1" in self.sh("pw-metadata 0 default.audio.sink").stdout
                       or self.pipewire.node("ffsnd"), "the session manager")
            self._recording = rigs.Recording(self.pipewire, "5.1")
        wait_until(lambda: self._recording.sounding() == speakers, f"sound on {speakers}")

    def stop_listening(self):
        """Call it before the sink or the server goes."""
        if self._recording:
            self._recording.stop()
            self._recording = None
