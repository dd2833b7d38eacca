"""Games on the two SDL_mixers, and the mixer tests of pygame and PySDL2."""

import dataclasses
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import FFSNDCTL, Daemon, run
from harness.foreign import debian_source

from .game import Game
from .suite import Suite

SDL2, SDL1 = "SDL2_mixer", "SDL_mixer"
WAD = "/usr/share/games/doom/freedoom1.wad"
FONT = "timgm6mb-soundfont=/usr/share/sounds/sf2/TimGM6mb.sf2"
SUITE_SECONDS = 300


def game(library, command, uses, package=None, needs=(), **options):
    name = command.split()[0]
    return Game(name, library, [f"{package or name}=/usr/games/{name}", *needs], command.split(),
                uses, **options)


def doom(command, uses, demo="-playdemo demo1", **options):
    return game(SDL2, f"{command} -iwad {WAD} {demo}", uses,
                needs=[f"freedoom={WAD}", FONT], **options)


def setgid(name, uses, *arguments):
    """The loader gives such a program no drop-in, so a plain copy is run."""
    path = f"/usr/games/{name}"
    return Game(name, SDL1, [f"{name}={path}"], [f"./{name}", *arguments], uses,
                prepare=lambda home: shutil.copyfile(path, home / name).chmod(0o755))


def with_one_song(game):
    """For a game that picks its song with rand(). A fixed seed would not do, since the real
    library draws numbers too."""
    def prepare(home):
        (home / "rand.c").write_text("int rand(void) { return 0; }\n")
        run("cc", "-shared", "-o", home / "rand.so", home / "rand.c")

    return dataclasses.replace(game, prepare=prepare,
                               command=["env", "LD_PRELOAD=./rand.so", *game.command])


def on_mikmod(game):
    return dataclasses.replace(game, known_difference="the real library plays it on MikMod")


def outcomes(arguments, folder, on_ffsnd):
    """Runs pytest, and gives each test's outcome."""
    with tempfile.TemporaryDirectory(prefix="ffsnd-", dir="/tmp") as home:
        env = {"HOME": home, "XDG_RUNTIME_DIR": home, "PATH": os.environ["PATH"],
               "LANG": "C.UTF-8", "SDL_AUDIODRIVER": "dummy", "SDL_VIDEODRIVER": "dummy"}
        command = [sys.executable, *arguments, "-v", "-p", "no:cacheprovider"]
        daemon = Daemon(Path(home), output="none", manual_clock=False)
        try:
            if on_ffsnd:
                daemon.start()
                command = [FFSNDCTL, "launch", "--socket", daemon.socket, "--", *command]
            result = run(*command, env=env, cwd=folder, status=None, timeout=SUITE_SECONDS)
        finally:
            daemon.stop()
    assert "without connecting" not in result.stderr, result.stderr
    return dict(re.findall(r"^\S*?::(\S+) (?:<- \S+ )?([A-Z]+)", result.stdout, re.MULTILINE))


def compare_outcomes(arguments, folder):
    real, ours = (outcomes(arguments, folder, on_ffsnd) for on_ffsnd in (False, True))
    assert "PASSED" in real.values(), "no test passed on the real library"
    counts = [", ".join(f"{count} {outcome.lower()}"
                        for outcome, count in sorted(Counter(each.values()).items()))
              for each in (real, ours)]
    return *counts, [name for name in real if ours.get(name) != real[name]]


def run_pygame(module):
    """Debian's pygame comes without its tests, which must be imported as a part of it."""
    folder = debian_source("pygame", "'*/test' '*/examples/data'")
    if not (folder / "tests").exists():
        (folder / "tests").symlink_to("test")
    return compare_outcomes(
        ["-c", "import os, pygame, pytest; pygame.__path__.append(os.getcwd()); "
         f"import pygame.tests.{module} as tests; "
         f"import sys; sys.modules['tests.{module}'] = tests; pytest.main()",
         f"tests/{module}.py"], folder)


def run_pysdl2():
    return compare_outcomes(["-m", "pytest", "--pyargs", "sdl2.test.sdlmixer_test"], "/tmp")


PEKKA_KANA = game(SDL2, "pekka-kana-2", "an XM module")
GEM_DROP = game(SDL1, "gemdropx", "a module")
PROGRAMS = [
    doom("chocolate-doom", "chunks of its own, and music from an effect on the mix"),
    doom("dsda-doom", "all from a post-mix", demo=""),
    game(SDL2, "jumpnbump", "a MOD module under a post-mix"),
    PEKKA_KANA,
    game(SDL2, "vonsh", "MP3 music", needs_x=True),
    doom("woof", "32 panned channels, and MIDI from memory", package="woof-doom"),
    game(SDL1, "abe", "Ogg music"),
    game(SDL1, "alienblaster", "its menu's music"),
    game(SDL1, "amoebax", "Ogg music"),
    game(SDL1, "fillets", "Ogg music", package="fillets-ng"),
    game(SDL1, "frozen-bubble", "Ogg music, from Perl"),
    game(SDL1, "tuxmath", "Ogg music", known_difference="the real one has more at 8 kHz"),
    on_mikmod(setgid("circuslinux", "a MOD module")),
    on_mikmod(GEM_DROP),
    on_mikmod(game(SDL1, "madbomber", "an IT module")),
    on_mikmod(with_one_song(game(SDL1, "penguin-command", "a module"))),
    on_mikmod(setgid("powermanga", "a module, and effects", "--window")),
    *(Suite(f"pygame-{module}", SDL2, ["python3-pygame=py:pygame"],
            lambda module=module: run_pygame(module))
      for module in ("mixer_test", "mixer_music_test")),
    Suite("pysdl2", SDL2, ["python3-sdl2=py:sdl2"], run_pysdl2),
]
