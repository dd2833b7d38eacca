"""Runs each fuzz target on its seeds. `./dev fuzz` builds the targets and runs this with pytest."""

import importlib
import os
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parent
BUILD = FOLDER.parents[1] / "build-fuzz"
NAMES = sorted(source.stem.removeprefix("fuzz_") for source in FOLDER.glob("fuzz_*.c"))
SECONDS = os.environ.get("FFSND_FUZZ_SECONDS")
# Unless a time is asked for, the run is short and its choices are repeatable.
EFFORT = [f"-max_total_time={SECONDS}"] if SECONDS else ["-max_total_time=5", "-seed=1"]


@pytest.mark.parametrize("name", NAMES)
def test_fuzz(name, monkeypatch):
    # Seeds come from the file builders of the end-to-end tests.
    monkeypatch.syspath_prepend(FOLDER.parent / "e2e")
    corpus = BUILD / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(importlib.import_module(f"seeds_{name}").seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)

    result = subprocess.run(
        [BUILD / f"tests/fuzz/fuzz_{name}", *EFFORT, "-timeout=20", "-verbosity=0",
         "-print_final_stats=1", f"-artifact_prefix={BUILD}/{name}-", corpus],
        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace")
    last_lines = result.stderr.splitlines()[-100:]
    if result.returncode:
        pytest.fail("\n".join(last_lines), pytrace=False)
    print(name, *(line for line in last_lines if "number_of_executed_units" in line))
