"""Music on the OPL: its cost against the chip's emulator alone, and its sound against Doom's.

The emulator alone is libadplug's chip, given the register writes that the daemon made for the same
song. In `chocolate-doom` both render at the chip's rate, with channel volumes capped at that game's
120. A band is a third of an octave over 0.1 s, where it is within 40 dB of the loudest.
"""

import doom
import numpy as np
from bench import PROGRAMS, require_sound, row
from builders.dos import ail_bank, ail_timbre, wad_lumps
from harness import RATE, opl_spy, run
from harness.process import cpu_ns
from music import SONG, start_ms

SECONDS, ROUNDS = 5, 15


def cost_against_the_library(bench, client, daemon, params):
    """Both play the same register writes, in turns. Gives the medians of the ratio and of the
    daemon's share of a core."""
    log = bench.folder / "writes"
    log.write_text("")
    with bench.part():
        spied = bench.daemon(env=opl_spy.environment(log)).connect()
        spied.call("music.play", **params)
        spied.advance(SECONDS * RATE)
    ratios, shares = [], []
    for _ in range(ROUNDS):
        client.call("music.play", **params)
        before = cpu_ns(daemon.pid)
        client.advance(SECONDS * RATE)
        ours = cpu_ns(daemon.pid) - before
        alone, peak = map(int, run(PROGRAMS / "peer_opl", SECONDS * doom.OPL_RATE,
                                   input=log.read_text()).stdout.split())
        assert peak > 100, "the library alone is silent"
        ratios.append(ours / alone)
        shares.append(ours / 1e9 / SECONDS)
    with daemon.operator() as operator:
        require_sound(operator)
    return np.median(ratios), np.median(shares)


@row
def opl(bench):
    """Songs on the OPL, mixed at 48 kHz; the library alone makes the chip's 49,716 Hz"""
    sines = bench.folder / "sines.opl"
    sines.write_bytes(ail_bank({(bank, patch): ail_timbre(60 * (bank > 0))
                                for bank in (0, 127) for patch in range(128)}))
    first_level = wad_lumps(doom.FREEDOOM.read_bytes())["D_RUNNIN"]
    daemon = bench.daemon()
    client = daemon.connect()
    bench.report("a first start, with the module and Freedoom's bank",
                 start_ms(client, data=first_level, synth="opl"), "ms")
    for name, params in [("DMX", {"data": first_level, "synth": "opl"}),
                         ("AIL", {"path": SONG, "instruments": sines})]:
        for what, offset_ms in (("a start", 0), ("a start two minutes in", 120e3)):
            before = cpu_ns(daemon.pid)
            times = [start_ms(client, offset_ms=offset_ms, **params) for _ in range(ROUNDS)]
            bench.report(f"{name}: {what}; median", np.median(times), "ms", "<= 20")
            bench.report(f"{name}: its CPU time", (cpu_ns(daemon.pid) - before) / ROUNDS / 1e6,
                         "ms")
        ratio, share = cost_against_the_library(bench, client, daemon, params)
        bench.report(f"{name}: playing", 100 * share, "% of core")
        bench.report(f"{name}: against the library alone", ratio, "x", "<= 1.2")


@row
def chocolate_doom(bench):
    """The first 10 s of each song of Freedoom 2 on the OPL, against Chocolate Doom's output"""
    client = bench.daemon().connect()
    lumps = wad_lumps(doom.FREEDOOM.read_bytes())
    songs = [doom.within_its_volume(lumps[name]) for name in lumps if name.startswith("D_")]
    found = np.abs([doom.difference(doom.ffsnd(client, song, 10),
                                    doom.chocolate_doom(bench.folder, song, 10)) for song in songs])
    bench.report("songs", len(songs), "")
    for what, figures in zip(["level", "median difference in a band", "95th percentile of that"],
                             found.T):
        bench.report(f"{what}: the median song", np.median(figures), "dB")
        bench.report(f"{what}: the worst song", figures.max(), "dB")
