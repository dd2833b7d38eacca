"""Builds Windows programs, and runs them under Wine through tests/rig/with-wine."""

import contextlib
import os
import re
import select
import subprocess
import tempfile
from pathlib import Path

import pytest

from .foreign import cached, debian_source, shell
from .programs import BUILD, FFSNDCTL, ROOT, run
from .rigs import RIG, Rig
from .waiting import PATIENCE

TARGETS = {32: "i686-w64-mingw32", 64: "x86_64-w64-mingw32"}
CONFORMANCE_TESTS = ["dsound", "dsound8", "ds3d", "ds3d8", "propset"]


def conformance_program(bits):
    """Wine's own tests of dsound.dll, in one program that takes a test's name."""
    source = debian_source("wine", "'*/dlls/dsound/tests' '*/include/wine/test.h' "
                           "'*/include/wine/debug.h'")

    def make(folder):
        (folder / "list.c").write_text(
            '#include <windows.h>\n#define STANDALONE\n#include "wine/test.h"\n'
            + "".join(f"void func_{name}(void);\n" for name in CONFORMANCE_TESTS)
            + "const struct test winetest_testlist[] = {"
            + "".join(f'{{"{name}", func_{name}}}, ' for name in CONFORMANCE_TESTS) + "{0}};\n"
            + "const char *__wine_dbg_strdup(const char *text) { return strdup(text); }\n")
        shell(f"""{TARGETS[bits]}-gcc -w -I{source}/include -DCOBJMACROS -D__strmif_h__ \\
            -Ddebugstr_guid=wine_dbgstr_guid -o tests.exe list.c \\
            {source}/dlls/dsound/tests/{{{",".join(CONFORMANCE_TESTS)},capture}}.c \\
            -ldsound -ldxguid -ldmoguids -lksuser -lmsdmo -lole32 -lversion -luuid""", folder)
    return cached(f"conformance{bits}", make) / "tests.exe"


def conformance_result(output):
    """How many checks ran, and the lines of those that failed."""
    counts = re.findall(r"(\d+) tests executed", output)
    assert counts, f"it did not finish:\n{output}"
    return int(counts[-1]), [line for line in output.splitlines() if "Test failed" in line]


def build_program(name, folder, bits=32):
    """One of the project's own, from tests/e2e/windows/."""
    program = folder / f"{name}.exe"
    run(f"{TARGETS[bits]}-gcc", "-std=c11", "-O1", "-Wall", "-Wextra", "-Werror",
        "-Wno-missing-field-initializers", "-o", program, ROOT / f"tests/e2e/windows/{name}.c",
        "-ldsound", "-ldxguid", "-lole32", "-luuid")
    return program


class Wine(Rig):
    """Runs 32-bit and 64-bit programs, in one prefix."""

    def __init__(self):
        if not (BUILD / "compat/dsound/win32/dsound.dll").exists():
            pytest.skip("dsound.dll was not built")
        super().__init__(RIG / "with-wine")
        self.prefix = Path(self.env["WINEPREFIX"])

    def start(self, *command, env=(), **options):
        own = {name: self.env[name] for name in ("WINEPREFIX", "WINEDEBUG", "ALSA_CONFIG_PATH",
                                                 "PULSE_SERVER")}
        outer = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        return subprocess.Popen(["nsenter", "--target", str(self.pid), "--mount",
                                 *map(str, command)], env={**outer, **own, **dict(env)}, **options)

    def run(self, *command, timeout=600, **options):
        """Gives what it printed. Wine's services would hold a pipe open, so that is a file."""
        with tempfile.TemporaryFile() as output:
            with self.start(*command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                            **options) as process:
                try:
                    process.wait(timeout)
                finally:
                    process.kill()
            output.seek(0)
            return output.read().decode(errors="replace")

    @contextlib.contextmanager
    def talk_to(self, *command, **options):
        with tempfile.TemporaryFile() as errors, self.start(
                *command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors,
                **options) as process:
            try:
                yield Conversation(process, errors)
            finally:
                with contextlib.suppress(BrokenPipeError):
                    process.stdin.close()
                try:
                    process.wait(PATIENCE)
                finally:
                    process.kill()


class Conversation:
    """A program that answers each line with a line, and ends with its input."""

    def __init__(self, process, errors):
        self.process, self._errors = process, errors

    def errors(self):
        return os.pread(self._errors.fileno(), 1 << 20, 0).decode(errors="replace")

    def tell(self, *words):
        self.process.stdin.write(" ".join(map(str, words)).encode() + b"\n")
        self.process.stdin.flush()

    def hear(self):
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], self.errors()
        return self.process.stdout.readline().decode().strip()

    def ask(self, *words):
        self.tell(*words)
        return self.hear()


def launched(daemon, *words, options=()):
    """The command that runs a Windows program on the daemon; with None, on Wine's own DLL."""
    launcher = [FFSNDCTL, "launch", "--socket", daemon.socket, *options, "--"] if daemon else []
    return [*launcher, "wine", *words]
