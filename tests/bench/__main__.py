"""./dev bench. docs/performance.md has the method, and docs/development.md how to add a row."""

import argparse
import importlib
import sys
import tempfile
import traceback
from pathlib import Path

import record
from bench import ROWS, Bench

# Their rows run in this order.
MODULES = [
    "mixing",
    "unheard",
    "quality",
    "tails",
    "commands",
    "restore",
    "isolation",
    "music",
    "opl",
    "classic",
    "scene",
    "live",
    "streams",
    "openal",
    "sharing",
    "ff8",
    "directsound",
    "scaling",
]


def parse_arguments():
    parser = argparse.ArgumentParser(
        "./dev bench", formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="rows:\n" + "\n".join(f"  {name:14} {row.__doc__}" for name, row in ROWS.items()))
    parser.add_argument("rows", nargs="*", metavar="ROW", help="run only these")
    parser.add_argument("--record", action="store_true",
                        help="run the headline rows, and write them into docs/performance.md")
    arguments = parser.parse_args()
    for name in set(arguments.rows) - set(ROWS):
        parser.error(f"no row is named {name}; --help lists them")
    if arguments.record:
        arguments.rows += [row for row, _, _ in record.HEADLINES]
    return arguments


def run_row(name):
    """Gives its Bench, or None if it failed."""
    print(f"\n{name}: {ROWS[name].__doc__}", flush=True)
    try:
        # In /tmp, since a socket's path must be short.
        with tempfile.TemporaryDirectory(prefix="ffsnd-", dir="/tmp") as folder:
            bench = Bench(Path(folder))
            with bench.part():
                ROWS[name](bench)
        return bench
    except Exception:
        traceback.print_exc()
        return None


def main():
    for module in MODULES:
        importlib.import_module(module)
    arguments = parse_arguments()
    print(record.hardware())
    runs = {name: run_row(name) for name in dict.fromkeys(arguments.rows or ROWS)}
    finished = {name: bench for name, bench in runs.items() if bench}
    if arguments.record and len(finished) == len(runs):
        record.write(runs)
    print()
    for name, bench in finished.items():
        for figure in bench.figures:
            if figure.verdict == "missed":
                print(f"missed: {name}: {figure.what}")
    for name in runs.keys() - finished.keys():
        print(f"FAILED: {name}")
    return int(len(finished) < len(runs))


sys.exit(main())
