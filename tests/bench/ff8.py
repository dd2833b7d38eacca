"""Final Fantasy VIII, on a made-up game as large as the real one."""

import numpy as np
from bench import MIB, milliseconds, noise, row
from builders.ff8 import Effect, adpcm_effect, program, write_tree
from ff8_game import game_files, held
from harness import tone
from harness.process import cpu_ns, resident_mib

LAST_ID, SOUND_COUNT, DATA_BYTES = 2790, 1544, 105_000_000
EFFECT_RATE, BLOCK_BYTES = 44100, 512
TWO_SECOND_IDS = range(1, 22)
BUDGET_MIB = 1024


def retail_effects():
    """Mono MS-ADPCM. Blocks stand alone, so each effect is a run of one long sound's."""
    frames = 30 * EFFECT_RATE
    source = adpcm_effect(tone(440, frames, 0.3) + noise(frames)[:, 0] / 4, EFFECT_RATE)
    two_seconds = adpcm_effect(tone(440, 2 * EFFECT_RATE), EFFECT_RATE)
    effects = dict.fromkeys(TWO_SECOND_IDS, two_seconds)

    random = np.random.default_rng(8)
    others = [LAST_ID, *random.choice(range(TWO_SECOND_IDS.stop, LAST_ID), replace=False,
                                      size=SOUND_COUNT - len(effects) - 1)]
    shares = random.exponential(size=len(others)).clip(0.03, 6)
    blocks = (DATA_BYTES - len(effects) * len(two_seconds.data)) / BLOCK_BYTES
    for number, share in zip(others, shares / shares.sum()):
        effects[number] = Effect(source.shape, source.data[:BLOCK_BYTES * round(share * blocks)])
    return effects


def measure_open(bench, game):
    """On a new daemon each time. Gives milliseconds, and MiB more at the peak."""
    with bench.part():
        daemon = bench.daemon()
        client = daemon.connect(name="game")
        before = resident_mib(daemon.pid)
        time = milliseconds(lambda: client.call("ff8.open", path=game))
        return time, resident_mib(daemon.pid, "VmHWM") - before


def play_when_ready(client, number):
    client.notify("ff8.sfx_play", id=number, mask=1)
    client.call("sync")


@row
def ff8(bench):
    """A game folder with 2,791 entries in 105 MB, and 90 segments, in the page cache"""
    effects = retail_effects()
    segments = {f"{number:03}s-song.sgt": held(60) for number in range(100, 170)}
    game = write_tree(bench.folder / "game", game_files(effects, segments, exe=program()))

    times, growths = zip(*(measure_open(bench, game) for _ in range(9)))
    bench.report("ff8.open, median", np.median(times), "ms", "< 20")
    bench.report("ff8.open, memory", max(growths), "MiB", "< 4")

    daemon = bench.daemon(memory_mib=BUDGET_MIB)
    client = daemon.connect(name="game")
    assert client.call("ff8.open", path=game)["sounds"] == SOUND_COUNT
    before, cpu_before = resident_mib(daemon.pid), cpu_ns(daemon.pid)
    times = [milliseconds(lambda: play_when_ready(client, number)) for number in TWO_SECOND_IDS]
    bench.report("first play of a 2 s effect, until ready, median", np.median(times), "ms", "< 10")
    bench.report("its CPU time, mean", (cpu_ns(daemon.pid) - cpu_before) / 1e6 / len(times), "ms")

    most = 0
    for number in effects:
        play_when_ready(client, number)
        client.advance(256)
        status = client.call("status")
        assert [voice["sound"] for voice in status["voices"]] == [f"ff8/{number}"]
        most = max(most, status["stats"]["sound_bytes"])
    assert not client.take_events("error")
    bench.report("playing every entry, most sound_bytes", most / MIB, "MiB", f"<= {BUDGET_MIB}")
    bench.report("growth of the whole process, at its peak",
                 resident_mib(daemon.pid, "VmHWM") - before, "MiB")
