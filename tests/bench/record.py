"""Writes a run into docs/performance.md, where each row has a section under the last heading."""

import os
import re
from pathlib import Path

from bench import ROWS
from harness import ROOT

PAGE = ROOT / "docs/performance.md"
HEADING = "\n## Figures\n"


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    system = re.search(r'PRETTY_NAME="(.*)"', Path("/etc/os-release").read_text())
    return f"{model[1] if model else os.uname().machine}, {os.cpu_count()} cores, {system[1]}"


def section(name, bench):
    lines = [f"\n### {name}\n", f"{ROWS[name].__doc__}.\n",
             "| | Measured | Goal |", "|---|---|---|"]
    for figure in bench.figures:
        goal = figure.goal and f"{figure.goal}: {figure.verdict}"
        lines.append(f"| {figure.what} | {figure.value} {figure.unit} | {goal} |")
    return "\n".join(lines) + "\n"


def write(runs):
    """Rows that did not run keep their figures."""
    prose, _, figures = PAGE.read_text().partition(HEADING)
    sections = {match[1]: match[0]
                for match in re.finditer(r"\n### (\S+)\n.*?(?=\n### |\Z)", figures, re.DOTALL)}
    for name, bench in runs.items():
        sections[name] = section(name, bench)
        for file, plot in bench.plots.items():
            plot(PAGE.with_name(file))
    PAGE.write_text(f"{prose}{HEADING}\nWritten by `./dev bench --record` on {hardware()}.\n"
                    + "".join(sections.get(name, "") for name in ROWS))
