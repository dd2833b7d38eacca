"""Checks that includes point down between folders, and that modules form no cycle.

usage: check_includes.py [FILE...]

Run it at the root of the source tree. With files named, it reports only what involves them.
"""

import os
import re
import subprocess
import sys
from collections import deque
from pathlib import Path


class Beside(tuple):
    """Folders, or lists of them, that must not include each other."""

    def __new__(cls, *parts):
        return super().__new__(cls, parts)


# Every folder with C in it, from top to bottom. A file may include its own folder and lower ones.
LAYERS = [
    Beside("tests/bench", "tests/e2e/harness", "tests/e2e/windows", "tests/fuzz", "tests/unit"),
    Beside(
        [
            "daemon",
            "daemon/process",
            "daemon/server",
            "daemon/ff8",
            "daemon/server/trace",
            "daemon/server/methods",
            "daemon/server/rpc",
            "daemon/server/state",
            "daemon/settings",
            "daemon/sounds",
            "daemon/music",
            Beside("daemon/opl", "daemon/chip", "daemon/synth", "daemon/tracker"),
            Beside("daemon/formats/score", "daemon/formats/instruments"),
            "daemon/formats/audio",
            "daemon/formats",
            "daemon/output",
            "daemon/mixer",
            "daemon/mixer/commands",
            "daemon/mixer/sources",
            "daemon/mixer/state",
            "daemon/mixer/playback",
            "daemon/mixer/master",
            "daemon/mixer/effects",
            "daemon/mixer/spatial",
            "daemon/mixer/values",
            "daemon/dsp",
            "daemon/base",
        ],
        [
            Beside(
                [
                    "ffsndctl",
                    "ffsndctl/commands",
                    Beside("ffsndctl/doctor", "ffsndctl/launch", "ffsndctl/scripts",
                           "ffsndctl/top"),
                    "ffsndctl/support",
                ],
                "client-lib/examples",
                [
                    "compat/dsound",
                    Beside(
                        [Beside("compat/openal", "compat/sdl_mixer"), "compat/common"],
                        [
                            "client-lib/windows",
                            "client-lib/src",
                            Beside("client-lib/peek", "client-lib/restore"),
                            "client-lib/base",
                        ],
                    ),
                ],
            ),
            "client-lib",
        ],
        "man",
    ),
    "protocol",
    "common",
]
# Where the build looks for a header, after the including file's own folder.
INCLUDE_PATH = ["daemon", ".", "client-lib"]
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def allowed_folders(layers):
    """For each folder, the folders that it may include."""
    if isinstance(layers, str):
        return {layers: {layers}}
    allowed = {}
    for part in reversed(layers):
        below = set() if isinstance(layers, Beside) else set(allowed)
        allowed |= {folder: own | below for folder, own in allowed_folders(part).items()}
    return allowed


def includes(sources):
    """Yields (file, line number, header) for each include of one of the project's own headers."""
    for file, text in sources.items():
        for number, line in enumerate(text.splitlines(), 1):
            if match := INCLUDE.match(line):
                folders = [os.path.dirname(file)] * (match[1] == '"') + INCLUDE_PATH
                paths = (os.path.normpath(os.path.join(folder, match[2])) for folder in folders)
                if header := next((path for path in paths if path in sources), None):
                    yield file, number, header


def module_of(file):
    """x.c and x.h are one module."""
    return os.path.splitext(file)[0]


def shortest_cycle(uses, start):
    """The modules on the shortest way from `start` back to itself, or None."""
    paths, seen = deque([[start]]), set()
    while paths:
        path = paths.popleft()
        for module in sorted(uses.get(path[-1], set()) - seen):
            if module == start:
                return path
            seen.add(module)
            paths.append(path + [module])
    return None


def problems(sources, chosen, layers=LAYERS):
    """Yields a message for each fault of the `chosen` files. `sources` maps all paths to texts."""
    allowed = allowed_folders(layers)
    for folder in sorted({os.path.dirname(file) for file in chosen} - set(allowed)):
        yield f"{folder}/: this folder is missing from LAYERS in tests/check_includes.py"
    uses = {}
    for file, number, header in includes(sources):
        folder, target = os.path.dirname(file), os.path.dirname(header)
        if folder in allowed and target not in allowed[folder]:
            if file in chosen:
                yield f"{file}:{number}: includes {header}, but {target}/ is not below {folder}/"
        # Only the other includes count towards cycles, so that one mistake gets one message.
        elif module_of(file) != module_of(header):
            uses.setdefault(module_of(file), set()).add(module_of(header))
    reported = set()
    for module in sorted(set(map(module_of, chosen))):
        if module not in reported and (cycle := shortest_cycle(uses, module)):
            reported.update(cycle)
            yield "include cycle: " + " -> ".join(cycle + [module])


def main(arguments):
    listing = subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.[ch]"], text=True)
    sources = {file: Path(file).read_text() for file in listing.splitlines() if Path(file).exists()}
    found = list(problems(sources, set(map(os.path.relpath, arguments)) or set(sources)))
    for message in found:
        print(message, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
