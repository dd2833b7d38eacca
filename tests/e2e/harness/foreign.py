"""Other projects' sources and what is built from them, which never enter this one."""

import fcntl
import os
import shutil
from pathlib import Path

from .programs import run

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ffsnd-tests"
BUILD_SECONDS = 1800


def cached(name, make):
    """The folder that make(folder) has filled, now or in an earlier run."""
    CACHE.mkdir(parents=True, exist_ok=True)
    folder = CACHE / name
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / "ready").touch()
    return folder


def shell(script, folder):
    run("nice", "bash", "-ec", script, cwd=folder, timeout=BUILD_SECONDS)


def debian_source(package, members=""):
    """Unpacks the upstream source of a Debian package, or the members that match some patterns."""
    return cached(package, lambda folder: shell(f"""
        mkdir -p apt/lists/partial
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' \\
            'Identifier: Packages' | sort -u >apt/list
        apt=(apt-get -o Dir::Etc::SourceList="$PWD/apt/list" -o Dir::Etc::SourceParts=-
            -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt")
        "${{apt[@]}}" update
        (cd apt && "${{apt[@]}}" source --download-only --tar-only {package})
        tar xf apt/*.orig.tar.?z --strip-components=1 --wildcards {members}
        rm -r apt""", folder))
