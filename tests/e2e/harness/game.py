"""Building programs on libffsnd, and a game made of a test's own lines of C."""

import socket
import subprocess
import tempfile
from pathlib import Path

from .programs import BUILD, ROOT, SANITIZED, run
from .rpc import Client
from .waiting import PATIENCE

LIBRARY = BUILD / "client-lib"
HEADER = ROOT / "client-lib/ffsnd.h"


def compile_program(source, *flags, compiler="cc", static=False):
    program = source.with_suffix("")
    library = [LIBRARY / "libffsnd.a"] if static else [
        f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-lffsnd"]
    run(compiler, "-Wall", "-Werror", f"-I{HEADER.parent}", *flags,
        *([f"-fsanitize={SANITIZED}"] if SANITIZED else []), source, *library, "-o", program)
    return program


class Game(Client):
    """Each keyword is a step: statements of C, with `audio` and the macros of game.c at hand.

    It runs in `folder`, and connects to `daemon_socket` as "game". Its events have the members
    of struct ffsnd_event.
    """

    def __init__(self, folder, daemon_socket, definitions="", **steps):
        source = folder / "steps.c"
        branches = (f'if (!strcmp(name, "{name}")) {{\n{code}\n}}' for name, code in steps.items())
        source.write_text("\n".join([f'#include "{Path(__file__).with_suffix(".c")}"', definitions,
                                     "void step(const char *name) {", *branches, "}"]))
        program = compile_program(source, "-Wno-unused")
        with tempfile.TemporaryDirectory(dir="/tmp") as near, socket.socket(socket.AF_UNIX) as door:
            door.bind(f"{near}/game")
            door.listen()
            super().__init__(f"{near}/game")
            with door.accept()[0] as far_end:
                self.process = subprocess.Popen(
                    ["env", f"FFSND_SOCKET={daemon_socket}", program], cwd=folder, stdin=far_end,
                    stdout=far_end)
        self.run("")

    def run(self, step):
        """Gives what the step passed to SAY()."""
        self.call(step)
        return [fields["value"] for fields in self.take_events("said")]

    def close(self):
        try:
            if self.process.poll() is None:
                self.socket.shutdown(socket.SHUT_WR)
                self.wait_closed()
            assert self.process.wait(PATIENCE) == 0
        finally:
            self.process.kill()
            super().close()
