"""Tracker modules and chip music: their cost against their libraries alone, and their starts.

The player is the track's own thread, with ffsnd-chip for a chip: all that runs in place of the
library. The files are those of FFSND_CORPUS, or else generated tones.
"""

import os
from pathlib import Path

import numpy as np
from bench import PROGRAMS, require_sound, row
from builders.chips import fm_tone, nsf, psg_tone, spc, vgm, wait
from builders.modules import cell, mod
from harness import RATE, run, wait_until
from harness.process import children, cpu_ns, threads
from music import start_ms

SECONDS, ROUNDS, STARTS = 10, 9, 15


def cost_of_playing(client, daemon):
    """Of the track's own thread, and of the whole daemon; both with the emulator's process."""
    def costs():
        emulator = sum(map(cpu_ns, emulators))
        player = sum(int(Path(f"/proc/{daemon.pid}/task/{thread}/schedstat").read_text().split()[0])
                     for thread, name in threads(daemon.pid).items() if name == "ffsnd-music")
        return np.array([player, cpu_ns(daemon.pid)]) + emulator
    client.advance(RATE // 2)
    # The last track's emulator may take a moment to go.
    wait_until(lambda: len(children(daemon.pid)) <= 1)
    emulators = children(daemon.pid)
    before = costs()
    client.advance(SECONDS * RATE)
    return costs() - before


def measure(bench, path):
    daemon = bench.daemon()
    client = daemon.connect()
    [song, *_] = client.call("music.info", path=path)["sequences"]
    for what, offset_ms, goal in [("a start", 0, "<= 20"),
                                  ("a start half way", song["duration_ms"] / 2, "")]:
        times = [start_ms(client, path=path, offset_ms=offset_ms) for _ in range(STARTS)]
        bench.report(f"{path.name}: {what}; median", np.median(times), "ms", goal)
    costs = []
    for _ in range(ROUNDS):
        client.call("music.play", path=path)
        ours = cost_of_playing(client, daemon)
        rate = 32000 if path.suffix == ".spc" else RATE
        alone, peak = map(float, run(PROGRAMS / "peer_player", path, SECONDS, rate).stdout.split())
        assert peak > 0.01, "the library alone is silent"
        costs.append((*ours, alone))
    client.call("music.play", path=path)
    with daemon.operator() as operator:
        require_sound(operator)
    player, whole, alone = np.transpose(costs)
    bench.report(f"{path.name}: the library alone", np.median(alone) / 1e7 / SECONDS, "% of core")
    bench.report(f"{path.name}: the player against that", np.median(player / alone), "x", "<= 1.2")
    bench.report(f"{path.name}: with the mixer too", np.median(whole / alone), "x")


def measure_all(bench, made, real):
    """`real` are files of the corpus, which stand in for those that are `made` if it is there."""
    if corpus := os.environ.get("FFSND_CORPUS"):
        paths = [Path(corpus) / "classic" / name for name in real]
    else:
        paths = [bench.folder / name for name in made]
        for path in paths:
            path.write_bytes(made[path.name])
    for path in paths:
        with bench.part():
            measure(bench, path)


@row
def modules(bench):
    """Tracker modules in stereo at 48 kHz, against libopenmpt alone"""
    chords = {row: [cell(428), cell(339), cell(285), cell(214)] for row in range(0, 64, 2)}
    measure_all(bench, {"chords.mod": mod(*[chords] * 16)},
                ["tracker/area3-game.mod", "tracker/loser.s3m", "tracker/finalman-quickie.xm",
                 "tracker/biniax_common02.it"])


@row
def chips(bench):
    """Chip music in stereo at 48 kHz, against libgme alone"""
    made = {"tone.nsf": nsf(440), "tone.spc": spc(120, 0),
            "tones.vgm": vgm(psg_tone(660) + fm_tone(440) + wait(120))}
    measure_all(bench, made, ["chip/nightmode.gbs", "chip/square.spc", "chip/ym2612.vgm"])
