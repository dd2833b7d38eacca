"""A MIDI port on a private PipeWire, and what it has received."""

import re
import struct
import subprocess
from pathlib import Path

from .programs import run
from .waiting import PATIENCE, wait_until


def build(folder):
    flags = run("pkg-config", "--cflags", "--libs", "libpipewire-0.3").stdout.split()
    run("cc", Path(__file__).with_suffix(".c"), *flags, "-o", folder / "midi_receiver")
    return folder / "midi_receiver"


def from_ump(packet):
    """The MIDI 1.0 bytes of a channel message, or of a piece of an exclusive one."""
    data = b"".join(struct.pack(">I", *word) for word in struct.iter_unpack("<I", packet))
    if data[0] >> 4 == 2:
        return data[1:3 if data[1] >> 5 == 6 else 4]
    place, size = divmod(data[1], 16)
    return b"\xF0" * (place < 2) + data[2:2 + size] + b"\xF7" * (place in (0, 3))


class Receiver:
    """Its port is of the kind that a device's is: from PipeWire 1.4 on it takes UMP."""

    def __init__(self, program, pipewire, path, name="synth"):
        self._path, self._skipped = path, 0
        version = re.search(r"Linked with \D*(\d+)\.(\d+)",
                            pipewire.run("pipewire", "--version").stdout)
        kind = "32 bit raw UMP" if tuple(map(int, version.groups())) >= (1, 4) else "8 bit raw midi"
        with open(path, "w") as file:
            self._process = subprocess.Popen([program, name, kind], env=pipewire.env, stdout=file)
        wait_until(lambda: f"{name}:audio" in pipewire.run("pw-link", "-i").stdout, "the receiver")

    def _lines(self):
        return self._path.read_text().split("\n")[self._skipped:-1]

    def forget(self):
        self._skipped += len(self._lines())

    def sounds(self):
        """The frames on which its audio port began to sound."""
        return [int(line.split()[0]) for line in self._lines() if line.endswith("sound")]

    def messages(self):
        """Each is (frame, bytes). The pieces of an exclusive message are joined."""
        found = []
        for frame, kind, text in (line.split() for line in self._lines() if "sound" not in line):
            data = from_ump(bytes.fromhex(text)) if kind == "ump" else bytes.fromhex(text)
            if found and found[-1][1][0] == 0xF0 and found[-1][1][-1] != 0xF7:
                found[-1] = found[-1][0], found[-1][1] + data
            else:
                found.append((int(frame), data))
        return found

    def wait(self, message, count=1):
        """Gives the frames of that message, once it has come so often."""
        def frames():
            return [frame for frame, data in self.messages() if data == message]
        wait_until(lambda: len(frames()) >= count, message.hex())
        return frames()

    def held(self):
        """(channel, key) of the keys that are down, and (channel, "pedal").

        As some synthesisers do, it ignores All Notes Off.
        """
        down = set()
        for _, data in self.messages():
            kind, channel = divmod(data[0], 16)
            if kind in (8, 9):
                (down.add if kind == 9 else down.discard)((channel, data[1]))
            elif kind == 11 and data[1] == 64:
                (down.add if data[2] >= 64 else down.discard)((channel, "pedal"))
        return down

    def wait_held(self, *wanted):
        wait_until(lambda: self.held() == set(wanted), f"only {wanted} to be held")

    def close(self):
        self._process.terminate()
        self._process.wait(PATIENCE)
