"""Writes a run's headline figures and its plot into docs/performance.md."""

import os
import platform
import re
from pathlib import Path

from harness import ROOT
from mixers import SIMD_SETS

PAGE = ROOT / "docs/performance.md"
TABLE = re.compile(r"^\| Work \|.*?^Measured on [^\n]*\n", re.DOTALL | re.MULTILINE)

# A row, a pattern that finds one of its figures, and the figure's words on the page.
HEADLINES = [
    *[(row, f"{isa}: faster than OpenAL.*sinc", f"{words}, `{isa}`") for row, words in [
        ("quad", "32 moving voices into quad, faster than OpenAL Soft"),
        ("surround", "256 into 5.1, likewise"),
        ("headphones", "32 on headphones, likewise")] for isa in SIMD_SETS],
    ("reverb", "faster", "An EAX reverb with 32 sends, likewise"),
    ("scene", "game and daemon", "The full scene, live: game and daemon"),
    ("scene", "less than OpenAL", "The same, less than on OpenAL Soft with libvorbisfile"),
    ("scene", "of the tone", "The same, over a client that plays a tone, plus the decoding"),
    ("openal-32", "less than OpenAL.*sinc", "An unchanged OpenAL program, live, 32 sources: less"),
    ("openal-256", "less than OpenAL.*sinc", "The same with 256 sources"),
    ("quality", "ffsnd", "Resampling: the worst SINAD"),
    ("memory", "16-bit files: all played", "Memory for a level's sounds, over their 16-bit size"),
    ("level-load", "44.1 kHz mono: faster", "Loading 2,000 sounds, faster than SDL2_mixer"),
    ("sequence", "on its strings", "32 notes on a layered SoundFont"),
    ("sequence", "against FluidSynth", "The same, over FluidSynth alone"),
    ("library", "a move", "A move of a voice, in the library"),
    ("latency", "at 256: p99", "From a flush to the sink at a period of 256, p99"),
    ("idle", "resident", "An idle daemon's memory"),
]


def hardware():
    lines = (line.split(":", 1) for line in Path("/proc/cpuinfo").read_text().splitlines())
    cpu = {line[0].strip(): line[-1].strip() for line in lines}
    name = os.uname().machine
    if "cpu family" in cpu:
        name = f"{cpu['model name']} (family {cpu['cpu family']}, model {cpu['model']})"
    cores = "virtual cores" if "hypervisor" in cpu.get("flags", "") else "cores"
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{name}, {os.cpu_count()} {cores}, {system}"


def write(runs):
    """`runs` has the Bench of each row that HEADLINES names."""
    lines = ["| Work | Row | Measured | Goal |", "|---|---|---|---|"]
    for row, pattern, words in HEADLINES:
        figure = next(each for each in runs[row].figures if re.search(pattern, each.what))
        goal = figure.goal and f"{figure.goal}: {figure.verdict}"
        lines.append(f"| {words} | `{row}` | {figure.value} {figure.unit} | {goal} |")
    table = "\n".join([*lines, "", f"Measured on {hardware()}.", ""])
    PAGE.write_text(TABLE.sub(lambda _: table, PAGE.read_text()))
    for bench in runs.values():
        for file, plot in bench.plots.items():
            plot(PAGE.with_name(file))
