"""Games on libopenal.so.1."""

from .game import Game


def game(package, command, uses, **options):
    return Game(package, "OpenAL", [f"{package}=/usr/games/{command.split()[0]}"],
                command.split(), uses, needs_x=True, **options)


CHROMIUM_BSU = game("chromium-bsu", "chromium-bsu -w -v 0", "ALUT, a looped buffer")
PROGRAMS = [
    CHROMIUM_BSU,
    game("extremetuxracer", "etr", "SFML's streaming thread"),
    game("lugaru", "lugaru -w", "buffers of a minute"),
    game("mrrescue", "mrrescue", "LÖVE's queues"),
    game("openarena", "openarena +set net_enabled 0 +set s_useOpenAL 1 +set cl_renderer opengl1 "
         "+set r_fullscreen 0 +set r_mode 0 +set r_norefresh 1 +demo demo088-test1",
         "a recorded match, in quad", layout="quad", seconds=12),
    game("supertux", "supertux2 --geometry 640x480", "a queue of 3 s"),
]
