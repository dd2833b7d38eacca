"""client-lib/examples/dungeon.c, judged by what the daemon that it starts has rendered."""

import os

import numpy as np
import pytest
from harness import (BUILD, FFSNDD, RATE, frequency, level, peak, read_wav, run, tone, wait_until,
                     write_wav)
from pytest import approx

STEPS = [5000, 7000, 9000]
RIVER, GROWL, CLICK, HARP, DRUMS = 2000, 1400, 3000, 300, 800
LEVEL = 0.1


@pytest.fixture
def scene(tmp_path):
    """Each sound is a tone of its own. The steps are on the right, and all else on the left."""
    sounds = {f"step{number + 1}": (hertz, 0.1) for number, hertz in enumerate(STEPS)}
    sounds.update(river=(RIVER, 2), growl=(GROWL, 1), click=(CLICK, 0.4), harp=(HARP, 2),
                  drums=(DRUMS, 2))
    (tmp_path / "level").mkdir()
    for name, (hertz, seconds) in sounds.items():
        sides = [0, 1] if name.startswith("step") else [1, 0]
        write_wav(tmp_path / f"level/{name}.wav",
                  np.outer(tone(hertz, round(seconds * RATE), LEVEL), sides))
    daemon, wav = tmp_path / "daemon", tmp_path / "out.wav"
    daemon.write_text(f'#!/bin/sh\nexec {FFSNDD} --output {wav} --manual-clock "$@"\n')
    daemon.chmod(0o755)
    result = run(BUILD / "client-lib/examples/dungeon", "level", cwd=tmp_path,
                 env={**os.environ, "FFSND_DAEMON": str(daemon)})
    wait_until(lambda: int.from_bytes(wav.read_bytes()[4:8], "little") + 8 == wav.stat().st_size,
               "the daemon to finish the file")
    return result, read_wav(wav)


def test_the_dungeon(scene):
    result, render = scene
    assert result.stderr == ""
    assert result.stdout == "paused, 1.0 s into the music\nresumed, 0.5 s into the music\n"

    def between(side, start, end):
        return render[side][round(start * RATE):round(end * RATE)]

    def gain(hertz, start, end):
        return level(between("FL", start, end), hertz) / LEVEL

    # The monster wakes at 1.3 s, and the second bar begins at 2 s.
    assert max(gain(DRUMS, start, start + 0.01) for start in (0, 1.5, 1.99)) < 0.001
    assert gain(DRUMS, 2.01, 2.02) == approx(1, abs=0.001)

    # The menu is open from 3 s to 4.5 s. The river is two octaves above the cutoff.
    assert [gain(RIVER, start, start + 0.1) for start in (2.8, 3.25, 4.4, 4.75)] == approx(
        [1, 1 / 16, 1 / 16, 1], rel=0.02)
    assert [gain(hertz, 3.25, 3.35) for hertz in (CLICK, HARP, DRUMS)] == approx([1] * 3, rel=0.001)

    # Each growl follows the last, and the menu holds the second with 0.3 s to go.
    growls = [gain(GROWL, start, start + 0.1) for start in (1.2, 1.3, 2.4, 3.1, 4.4, 4.7, 5.8)]
    assert growls == approx([0, 1, 1, 0, 0, 1, 1], abs=0.01)

    starts = [0.3 * stride for stride in (*range(10), *range(16, 20))]
    pitches = np.array([frequency(between("FR", start + 0.01, start + 0.09)) for start in starts])
    variants = np.abs(pitches[:, None] - STEPS).argmin(axis=1)
    factors = pitches / np.take(STEPS, variants)
    assert set(variants) == {0, 1, 2} and np.all(np.diff(variants[:10]) != 0)
    assert np.all(np.abs(factors - 1) <= 0.05) and np.ptp(factors) > 0.04
    assert peak(between("FR", 3, 4.5)) < 1e-6
