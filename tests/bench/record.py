"""Writes a run into docs/performance.md, where each row has a section under the last heading."""

import os
import platform
import re
from pathlib import Path

from bench import ROWS
from harness import ROOT

PAGE = ROOT / "docs/performance.md"
HEADING = "\n## Figures\n"


def hardware():
    lines = (line.split(":", 1) for line in Path("/proc/cpuinfo").read_text().splitlines())
    cpu = {line[0].strip(): line[-1].strip() for line in lines}
    name = os.uname().machine
    if "cpu family" in cpu:
        name = f"{cpu['model name']} (family {cpu['cpu family']}, model {cpu['model']})"
    cores = "virtual cores" if "hypervisor" in cpu.get("flags", "") else "cores"
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{name}, {os.cpu_count()} {cores}, {system}"


def section(name, bench):
    lines = [f"\n### {name}\n", f"{ROWS[name].__doc__}.\n",
             "| | Measured | Goal |", "|---|---|---|"]
    for figure in bench.figures:
        goal = figure.goal and f"{figure.goal}: {figure.verdict}"
        measured = f"{figure.value} {figure.unit}".strip()
        lines.append(f"| {figure.what} | {measured} | {goal} |")
    return "\n".join(lines) + "\n"


def write(row, bench):
    """The other rows keep their figures."""
    prose, _, figures = PAGE.read_text().partition(HEADING)
    sections = {match[1]: match[0]
                for match in re.finditer(r"\n### (\S+)\n.*?(?=\n### |\Z)", figures, re.DOTALL)}
    sections[row] = section(row, bench)
    for file, plot in bench.plots.items():
        plot(PAGE.with_name(file))
    PAGE.write_text(f"{prose}{HEADING}\nWritten by `./dev bench --record` on:\n{hardware()}.\n"
                    + "".join(sections.get(name, "") for name in ROWS))
