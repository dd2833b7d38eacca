"""usage: games [--needs] [NAME or LIBRARY...]

Prints the tables of docs/games.md, and keeps the recordings in build/games/. With --needs it only
lists the packages that those programs need.
"""

import importlib
import sys
from collections import Counter

from harness import write_wav
from harness.programs import BUILD

from .comparison import compare
from .game import Game, record, start_pipewire

# Each has a list PROGRAMS, of Game and Suite.
MODULES = [
    "openal",
    "sdl_mixer",
    "directsound",
]


def play(game):
    folder = BUILD / "games"
    folder.mkdir(exist_ok=True)
    renders = {}
    with start_pipewire(game.layout) as pipewire:
        for side in "real", "ffsnd":
            renders[side], output = record(game, pipewire, on_ffsnd=side == "ffsnd")
            write_wav(folder / f"{game.name}-{side}.wav", renders[side].samples)
            (folder / f"{game.name}-{side}.log").write_text(output)
    found = compare(renders["ffsnd"], renders["real"])
    return [game.uses, f"{found.level_db:+.1f}", f"{found.spectrum_db:.1f}",
            f"{found.speakers_db:.1f}", f"{found.likeness:.2f}", f"{found.timing_ms:.0f}",
            found.faults(game.limits)]


def print_table(programs, headings, run):
    """Gives how many passed, differ as is known, and failed."""
    if programs:
        print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|", flush=True)
    counts = Counter()
    for program in programs:
        try:
            *cells, faults = run(program)
        except (AssertionError, TimeoutError) as error:
            cells, faults = [], [str(error)]
        is_known = cells and getattr(program, "known_difference", "")
        outcome = "passed" if not faults else "differ" if is_known else "FAILED"
        counts[outcome] += 1
        print(f"| {' | '.join([program.name, program.library, *cells])} |"
              + (f" {outcome}: {', '.join(faults)}" if faults else ""), flush=True)
    return counts


def main(words):
    names = {word.lower() for word in words} - {"--needs"}
    programs = [program for module in MODULES
                for program in importlib.import_module(f"games.{module}").PROGRAMS]
    known = {word.lower() for each in programs for word in (each.name, each.library)}
    if names - known:
        sys.exit(f"games: expected some of: {', '.join(sorted(known))}")
    chosen = [each for each in programs
              if not names or names & {each.name.lower(), each.library.lower()}]
    if "--needs" in words:
        print(*sorted({need for each in chosen for need in each.needs}), sep="\n")
        return
    counts = print_table([each for each in chosen if isinstance(each, Game)],
                         ["Game", "Library", "Uses", "Level, dB", "Spectrum, dB", "Speakers, dB",
                          "Likeness", "Timing, ms"], play)
    counts += print_table([each for each in chosen if not isinstance(each, Game)],
                          ["Tests", "Library", "Real library", "Drop-in"],
                          lambda suite: suite.run())
    print(f"\n{counts['passed']} passed, {counts['differ']} differ as is known, "
          f"{counts['FAILED']} failed")
    sys.exit(bool(counts["FAILED"]))


main(sys.argv[1:])
