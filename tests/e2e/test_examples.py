"""The examples of client-lib/examples, judged by what they make the daemon render."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from builders import ps2
from builders.scores import notes
from harness import BUILD, RATE, ROOT, db, level, onset, peak, run, tone, write_wav

EXAMPLES = BUILD / "client-lib/examples"


def between(samples, start, end):
    return samples[round(start * RATE):round(end * RATE)]


def envelope(samples, hertz):
    """The level of one tone in each tenth of a second."""
    step = RATE // 10
    return np.array([level(samples[start:start + step], hertz)
                     for start in range(0, len(samples) - step, step)])


def assert_crosses_to_the_right(render, hertz):
    left, right = envelope(render["FL"], hertz), envelope(render["FR"], hertz)
    heard = np.hypot(left, right) > 0.02
    balance = db(right[heard]) - db(left[heard])
    assert balance[0] < -10 and balance[-1] > 10
    assert np.any(np.abs(balance) < 6)


def test_the_c_game_loop_drives_past_over_music_and_then_shoots(start_daemon, tmp_path):
    daemon = start_daemon(manual_clock=False)
    for name, hertz in ("music", 300), ("engine", 1000), ("shot", 2500):
        write_wav(tmp_path / f"{name}.wav", tone(hertz, RATE // 2, 0.3))
    result = run(EXAMPLES / "game_loop", "music.wav", "engine.wav", "shot.wav", cwd=tmp_path,
                 env=daemon.env)
    assert result.stderr == ""
    render = daemon.finish()

    assert_crosses_to_the_right(render, 1000)
    for speaker in "FL", "FR":
        assert np.sum(np.abs(envelope(render[speaker], 300) - 0.15) < 0.005) >= 18
    shot = envelope(render["FR"], 2500)
    assert np.sum(np.abs(shot - 0.3) < 0.01) >= 4, "it must wait for the shot to be heard"
    assert envelope(render["FL"], 2500).max() < 0.003


def test_the_c_game_loop_may_start_before_the_daemon(start_daemon, tmp_path):
    daemon = start_daemon(manual_clock=False)
    daemon.kill()
    write_wav(tmp_path / "tone.wav", tone(1000, RATE // 2, 0.3))
    with subprocess.Popen([EXAMPLES / "game_loop", *["tone.wav"] * 3], cwd=tmp_path,
                          env=daemon.env, stderr=subprocess.PIPE, text=True) as game:
        assert "cannot reach ffsndd" in game.stderr.readline()
        game.send_signal(signal.SIGSTOP)  # or it could be over before a slow daemon is up
        try:
            daemon.start()
        finally:
            game.send_signal(signal.SIGCONT)
        game.communicate()
    assert game.returncode == 0
    assert envelope(daemon.finish()["FR"], 1000).max() > 0.1


def test_the_python_game_loop_pans_across(start_daemon, tmp_path):
    daemon = start_daemon(manual_clock=False)
    write_wav(tmp_path / "engine.wav", tone(1000, RATE // 4, 0.3))
    result = run(sys.executable, ROOT / "client-lib/examples/game_loop.py", "engine.wav",
                 cwd=tmp_path, env=daemon.env)
    assert result.stderr == ""
    assert_crosses_to_the_right(daemon.finish(), 1000)


@pytest.mark.parametrize("command", [
    [EXAMPLES / "pod"], [EXAMPLES / "jukebox"],
    [sys.executable, ROOT / "client-lib/examples/game_loop.py", "a"]])
def test_an_example_says_when_there_is_no_daemon(command):
    assert "cannot reach ffsndd" in run(*command, status=1, input="").stderr


def test_the_pod(start_daemon):
    daemon = start_daemon(layout="quad")
    assert run(EXAMPLES / "pod", env=daemon.env).stderr == ""
    # 250 shots of 400 ms, 10 ms apart, and only the first 21 find a free slot.
    assert daemon.operator().call("status")["stats"]["stolen"] == 250 - 21
    render = daemon.finish()

    def heard(speaker, hertz, start, length=0.1):
        return level(between(render[speaker], start, start + length), hertz)

    assert heard("FL", 500, 0.2) == pytest.approx(0.2 / np.sqrt(2), rel=0.01)
    for start in np.arange(2, 2.95, 0.1):
        assert heard("FL", 1000, start) == pytest.approx(0.3 / np.sqrt(2), rel=0.02)
    for speaker, hertz, full in ("FL", 220, 0.1 / np.sqrt(2)), ("RR", 80, 0.1):
        assert heard(speaker, hertz, 1.5, 0.4) == pytest.approx(full, rel=0.02)
        assert heard(speaker, hertz, 2.5, 0.4) == pytest.approx(full / 4, rel=0.02)
        assert heard(speaker, hertz, 4.5, 0.4) == pytest.approx(full, rel=0.02)

    flight = render[4 * RATE:]
    left, right = envelope(flight["RL"], 1700), envelope(flight["RR"], 1700)
    balance = db(right) - db(left)
    assert np.all(np.diff(balance) > 0) and balance[0] < -20 and balance[-1] > 15
    assert heard("RL", 1700, 4.95) == pytest.approx(0.4 * 4 / 5 / np.sqrt(2), rel=0.03)
    assert max(envelope(flight[front], 1700).max() for front in ("FL", "FR")) < 1e-3


@pytest.fixture
def jukebox(daemon, tmp_path):
    def play(*lines):
        result = run(EXAMPLES / "jukebox", input="\n".join(lines), cwd=tmp_path, env=daemon.env)
        assert result.stderr == ""
        return daemon.finish()
    return play


def test_the_jukebox_scales_effects_and_folds_them_to_mono(jukebox, tmp_path):
    write_wav(tmp_path / "left.wav", np.column_stack([tone(1000, 2 * RATE), np.zeros(2 * RATE)]))
    render = jukebox("effect left.wav", "wait 300", "effects 64", "wait 300", "main 128",
                     "wait 300", "mode mono", "wait 300", "mode stereo", "wait 300")
    left, right = ([level(between(render[speaker], start, start + 0.1), 1000)
                    for start in (0.1, 0.4, 0.7, 1.0, 1.3)] for speaker in ("FL", "FR"))
    assert left[:3] + left[4:] == pytest.approx([0.5, 0.125, 0.0625, 0.0625], rel=0.01)
    assert max(right[:3] + right[4:]) < 1e-5
    assert left[3] == pytest.approx(right[3]) and left[3] > 0.03


def test_the_jukebox_starts_each_port_at_its_volume_in_an_empty_hall(jukebox, tmp_path):
    # A burst, whose tail is all that is left at the change, and which starts after a rest.
    rest, burst = np.zeros(RATE // 10), tone(1000, RATE // 10, 0.25)
    write_wav(tmp_path / "song.wav", np.concatenate([rest, burst, np.zeros(RATE)]))
    changes = [line for port in range(3) for line in (f"sequence {port} song.wav", "wait 400")]
    left = jukebox("port 1 128", "port 2 64", *changes)["FL"]
    first, second, third = (between(left, start, start + 0.4) for start in (0, 0.4, 0.8))

    assert peak(between(first, 0.3, 0.4)) > 0.005, "the hall rings"
    for song, gain in (first, 1), (second, 0.5), (third, 0.25):
        assert peak(between(song, 0.01, 0.099)) < 1e-6, "the last song's tail is gone"
        assert onset(song[RATE // 100:], 1e-3) + RATE // 100 == len(rest) + 1
        assert peak(between(song, 0.1, 0.105)) == pytest.approx(0.25 * gain, rel=0.02)
        assert between(song, 0.1, 0.4) == pytest.approx(gain * between(first, 0.1, 0.4), abs=1e-4)


def test_the_jukebox_plays_the_consoles_own_files(jukebox, tmp_path):
    hd, bd = ps2.bank([ps2.program_of(ps2.split(ps2.sample()))],
                      [ps2.SINE, ps2.adpcm(np.full(28 * 100, 0.5))])
    files = {"bank.hd": hd, "bank.bd": bd, "song.sq": ps2.sq(ps2.track(notes(0, 96), 960)),
             "hit.vag": ps2.vag(ps2.adpcm(np.full(28 * 100, 0.25)))}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    left = jukebox("effect-bank bank.hd", "effect 1", "wait 100", "effect hit.vag", "wait 100",
                   "music-bank bank.hd", "port 0 128", "sequence 0 song.sq", "wait 400")["FL"]
    assert [left[1000], left[RATE // 10 + 1000]] == pytest.approx([0.5, 0.25])
    assert level(between(left, 0.205, 0.24), ps2.BASE_HERTZ) == pytest.approx(0.125, rel=0.04)
    assert peak(between(left, 0.45, 0.55)) > 0.002, "the hall rings"


def test_the_jukebox_ignores_streams_while_a_movie_plays(jukebox, tmp_path):
    write_wav(tmp_path / "speech.wav", tone(700, RATE, 0.25))
    soundtrack = np.repeat(tone(2000, RATE, 0.25), 2)
    (tmp_path / "movie.raw").write_bytes(np.round(soundtrack * 32768).astype("<i2").tobytes())
    left = jukebox("movie movie.raw", "wait 200", "stream speech.wav", "wait 1000",
                   "stream speech.wav", "wait 300")["FL"]
    assert envelope(left, 2000)[:10] == pytest.approx([0.25] * 10, rel=0.01)
    assert envelope(left, 700)[:12].max() < 1e-3
    assert level(between(left, 1.25, 1.45), 700) == pytest.approx(0.25, rel=0.01)
