import numpy as np
import pytest
from harness import RATE, db, level, peak, sinad, tone
from mixer_session import MixerSession


def test_a_mix_below_the_ceiling_is_untouched_and_not_delayed(daemon):
    mixer = MixerSession(daemon)
    noise = np.random.default_rng(1).uniform(-0.9, 0.9, (10000, 2)).astype(np.float32)
    mixer.play(noise, at=1001)
    mixer.run(12000)
    assert np.array_equal(mixer.finish().samples[1001:11001], noise)


@pytest.mark.parametrize("layout", ["mono", "headphones", "7.1"])
def test_nothing_leaves_above_full_scale(start_daemon, layout):
    mixer = MixerSession(start_daemon(layout=layout))
    random = np.random.default_rng(2)
    mixer.set_output(trim_db={"FL": 24, "FC": 24}, crossover_hz=120)
    mixer.game.call("reverb.set", preset="eax.sewerpipe", gain=16)
    for _ in range(32):
        bursts = random.uniform(-1, 1, 3000) * (random.uniform(size=3000) < 0.02)
        mixer.play(bursts, gain=16, reverb=1, position=random.uniform(-2, 2, 3),
                   at=int(random.integers(20000)))
    mixer.run(RATE // 2)
    assert 0.99 < peak(mixer.finish().samples) <= 1


@pytest.mark.parametrize("hertz", [30, 1000])
def test_an_overloaded_tone_is_turned_down_and_not_bent(daemon, hertz):
    mixer = MixerSession(daemon)
    mixer.play_tone(hertz, gain=8, speakers={"FL": 1, "FR": 0.25})
    steady = mixer.listen(RATE // 2)
    render = mixer.finish()[steady]
    assert level(render["FL"], hertz) == pytest.approx(1, abs=0.01)
    assert level(render["FR"], hertz) == pytest.approx(0.25, abs=0.01)  # it stays where it was
    assert sinad(render["FL"], hertz) > 60


def test_status_tells_how_hard_and_how_long_it_has_worked(daemon):
    def reading():
        stats = mixer.game.call("status")["stats"]
        return stats["limiter_db"], stats["limited_ms"]

    mixer = MixerSession(daemon)
    mixer.play(tone(1000, RATE // 2, 0.5), gain=8, speakers={"FL": 1}, at=4800)
    mixer.play(tone(1000, 4000, 0.9), speakers={"FL": 1})
    mixer.run(4000)
    assert reading() == (0, 0)
    mixer.run(RATE)
    assert reading() == (pytest.approx(db(1 / 4), abs=0.01), pytest.approx(500, abs=3))
    assert "Limiter  at work, -12.0 dB; has worked for 0.50" in daemon.ctl("status").stdout
    mixer.run(RATE)
    assert reading() == (0, pytest.approx(500, abs=3))
    assert "Limiter  at rest; has worked" in daemon.ctl("status").stdout


def test_the_level_comes_back_after_a_blast(daemon):
    mixer = MixerSession(daemon)
    mixer.play_tone(1000, 0.25, speakers={"FR": 1})
    mixer.play(tone(200, 4800, 1), gain=4, speakers={"FL": 1}, at=4800)
    mixer.run(RATE)
    right = mixer.finish()["FR"]
    quiet = tone(1000, RATE, 0.25)
    assert right[:4672] == pytest.approx(quiet[:4672], abs=1e-6)
    assert db(level(right[5760:9600], 1000) / 0.25) == pytest.approx(-12, abs=0.2)
    assert right[RATE // 2:] == pytest.approx(quiet[RATE // 2:], abs=1e-6)
