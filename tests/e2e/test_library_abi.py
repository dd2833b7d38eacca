"""What libffsnd promises to the games that are built on it."""

import re
from pathlib import Path

import abi
import pytest
from harness import ROOT, SANITIZED, run
from harness.game import HEADER, LIBRARY, compile_program

pytestmark = pytest.mark.no_tsan

# After an addition: python3 tests/e2e/abi.py client-lib/ffsnd.h > tests/e2e/snapshots/abi.txt
SNAPSHOT = (Path(__file__).parent / "snapshots/abi.txt").read_text().splitlines()
FUNCTIONS = abi.functions(HEADER.read_text())
SHARED = LIBRARY / "libffsnd.so"


def broken_promises(header, folder):
    facts = list(abi.facts(header))
    broken = [fact for fact in SNAPSHOT if fact not in facts]
    now = abi.structs(facts)
    for name, members in abi.structs(SNAPSHOT).items():
        # The library alone makes events. A struct of the game's can grow only if `size` shows it.
        if len(now.get(name, ())) <= len(members) or name == "ffsnd_event":
            continue
        added = re.search(r"(\w+)(\[.*)?$", now[name][len(members)])[1]
        (folder / "grown.c").write_text(f"""{header}
            struct before {{ {"; ".join(members)}; }};
            _Static_assert(offsetof(struct {name}, {added}) >= sizeof(struct before), "");""")
        if members[0] != "size_t size" or run(
                "cc", "-fsyntax-only", folder / "grown.c", status=None).returncode:
            broken.append(f"the size of struct {name}")
    return broken


def symbols(*arguments):
    lines = run("nm", "--format=posix", *arguments).stdout.splitlines()
    return {line.split()[0].split("@")[0] for line in lines if not line.endswith(":")}


def test_nothing_in_the_snapshot_is_removed_or_changed(tmp_path):
    assert broken_promises(HEADER.read_text(), tmp_path) == []


@pytest.mark.parametrize("old, new, allowed", [
    ("int ffsnd_quit(", "int ffsnd_leave(", False),
    ("int ffsnd_sync(struct ffsnd *ffsnd", "int ffsnd_sync(struct ffsnd *ffsnd, int flags", False),
    ("int64_t ffsnd_voice_play(", "int ffsnd_voice_play(", False),
    ("float x, y, z;", "float x, z, y;", False),
    ("float x, y, z;", "double x, y, z;", False),
    ("FFSND_BUS_UI,", "FFSND_BUS_NEW, FFSND_BUS_UI,", False),
    ("FFSND_SPEAKERS 8", "FFSND_SPEAKERS 9", False),
    ("const void *data;\n\tsize_t size;", "const void *data;\n\tsize_t size; int64_t new;", False),
    ("bool background;", "bool background; bool hidden_in_padding;", False),
    ("bool background;", "bool background; const char *new;", True),
    ("FFSND_BUS_MOVIE", "FFSND_BUS_MOVIE, FFSND_BUS_NEW", True),
    ("int ffsnd_quit(", "int ffsnd_new(void);\nint ffsnd_quit(", True),
    ("int timeout_ms);", "int limit_ms);", True),
])
def test_the_snapshot_tells_an_addition_from_a_break(tmp_path, old, new, allowed):
    assert old in HEADER.read_text()
    assert (broken_promises(HEADER.read_text().replace(old, new), tmp_path) == []) == allowed


def test_both_libraries_export_the_header_and_nothing_else():
    for flag, library in ("--dynamic", SHARED), ("--extern-only", LIBRARY / "libffsnd.a"):
        exported = symbols(flag, "--defined-only", library)
        assert {name for name in exported if not name.startswith("__odr_asan")} == FUNCTIONS


def test_the_symbols_file_and_the_manual_have_every_function():
    listed = (ROOT / "debian/libffsnd1.symbols").read_text()
    assert set(re.findall(r"^ (\w+)@Base", listed, re.M)) == FUNCTIONS
    manual = (ROOT / "man/libffsnd.3.scd").read_text().replace("\\_", "_")
    assert FUNCTIONS - set(re.findall(r"\w+", manual)) == set()


def test_it_needs_only_libc_and_has_no_threads_handlers_or_output():
    dynamic = run("readelf", "--dynamic", SHARED).stdout
    assert "soname: [libffsnd.so.1]" in dynamic
    needed = set(re.findall(r"Shared library: \[(lib\w+)", dynamic))
    assert needed - ({"libasan", "libubsan", "libtsan"} if SANITIZED else set()) == {"libc"}
    unwanted = r"_*(pthread_\w+|thrd_\w+|fork|signal|sigaction|v?f?printf|f?puts|exit|abort)(_chk)?"
    assert [name for name in symbols("--dynamic", "--undefined-only", SHARED)
            if re.fullmatch(unwanted, name)] == []


@pytest.mark.parametrize("compiler, standard, suffix, static", [
    ("cc", "c99", "c", False), ("cc", "c99", "c", True), ("c++", "c++11", "cpp", False),
    ("c++", "c++20", "cpp", True)])
def test_the_header_serves_c99_and_cplusplus(tmp_path, compiler, standard, suffix, static):
    source = tmp_path / f"game.{suffix}"
    source.write_text("""
        #include <ffsnd.h>
        #include <stdio.h>
        #include <string.h>
        int table_init, now_ns; /* names that the library also has inside */
        int main(void) {
            struct ffsnd *audio = ffsnd_connect("game", NULL);
            struct ffsnd_voice_options options;
            memset(&options, 0, sizeof(options));
            options.position = ffsnd_vector(1, 2, 3);
            ffsnd_voice_play(audio, "laser", &options);
            printf("%s %s", ffsnd_version(), ffsnd_error_name(ffsnd_update(audio)));
            ffsnd_disconnect(audio);
            return 0;
        }""")
    program = compile_program(source, f"-std={standard}", "-pedantic", "-Wextra", "-Wshadow",
                              "-Wconversion", compiler=compiler, static=static)
    assert re.fullmatch(r"1\.\d+\.\d+ offline", run(program).stdout)
