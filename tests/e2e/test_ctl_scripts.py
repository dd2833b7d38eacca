"""Scripts, played by `ffsndctl run` and by `ffsndctl render`."""

import json
import os
import signal

import numpy as np
import pytest

import ff8_game
from builders import ff8, scores, segments
from harness import (FFSNDCTL, PATIENCE, RATE, frequency, level, onset, peak, read_wav, run_ctl,
                     tone, wait_until, write_wav)

SCENE = """\
# Two beeps, half a second apart.
sound load beep "my sounds/beep.wav"  # beside the script

voice play beep --pan -1
wait 500ms
voice play beep \\
    --pan 1
wait 0.25s
"""


@pytest.fixture
def folder(tmp_path):
    """Has beep.wav: 100 ms of 1 kHz that starts at its crest."""
    (tmp_path / "my sounds").mkdir()
    for name in "beep.wav", "my sounds/beep.wav":
        write_wav(tmp_path / name, tone(1000, 4800, phase=np.pi / 2))
    return tmp_path


def save(folder, script):
    path = folder / "scene.txt"
    path.write_bytes(script if isinstance(script, bytes) else script.encode())
    return path


def render_file(path, *options):
    run_ctl("render", path, "--output", path.parent / "out.wav", *options)
    return read_wav(path.parent / "out.wav")


def render(folder, script, *options):
    return render_file(save(folder, script), *options)


def test_waits_are_exact_and_paths_are_the_scripts(folder):
    heard = render(folder, SCENE)
    assert (onset(heard["FL"], 0.1), onset(heard["FR"], 0.1), len(heard)) == (0, 24000, 36000)
    assert level(heard["FR"][24000:28800], 1000) == pytest.approx(0.5, rel=0.01)


def test_fractions_of_a_frame_do_not_add_up_to_drift(folder):
    heard = render(folder, "wait 0.01ms\n" * 1000 + "play beep.wav", "--rate", 44100)
    assert (heard.rate, onset(heard["FL"], 0.1)) == (44100, 441)


@pytest.mark.parametrize("script", [
    pytest.param(SCENE.replace("\n", "\r\n").encode("utf-8-sig"), id="notepad"),
    pytest.param(SCENE.replace("\n", "\r"), id="old-macintosh"),
    pytest.param(SCENE.rstrip(), id="no-last-newline"),
    pytest.param(SCENE.replace("voice ", "\tVoice\t").replace("ms\n", " MS  \n"), id="loose"),
    pytest.param(SCENE.replace("voice ", "ffsndctl voice "), id="pasted-from-a-shell"),
    pytest.param(SCENE.replace('"my sounds/beep.wav"', r"./My\ Sounds/'BEEP'.WAV"), id="quoting"),
    pytest.param(("#!/usr/bin/env -S ffsndctl run\n# caf\xe9's\n" + SCENE).encode("latin-1"),
                 id="latin-1-comment"),
])
def test_a_script_as_people_save_it(folder, script):
    assert np.array_equal(render(folder, script).samples, render(folder, SCENE).samples)


@pytest.mark.parametrize("line, message", [
    ("voice ply beep", "did you mean 'voice play'"),
    ("voice play beep --gain 0,5", "--gain: expected a number"),
    ("voice play 'beep", "quote ' is not closed"),
    ("voice play beep \u2013gain 1", "long dash"),
    ("sound load b \u201cmy sounds/beep.wav\u201d", "curly quote"),
    ("voice\u00a0play beep", "no-break space"),
    (r"sound load b sounds\beep.wav", "write paths with /"),
    ("wait 500", "as in 500ms"),
    ("wait -1s", "as in 500ms"),
    ("wait 0,5s", "as in 500ms"),
    ("wait 1e9s", "24 hours"),
    ("sleep 1", "did you mean 'wait'"),
    ("run scene.txt", "cannot be used in a script"),
    ("status --socket /tmp/other", "only --json"),
    ("status" + " x" * 300, "256 words"),
    ("voice play nothing", "not_found"),
    ("play missing.wav", "missing.wav"),
])
def test_an_error_gives_file_and_line_and_spares_the_output(folder, line, message):
    script = save(folder, f"sound load beep \\\r\n beep.wav\r\n\r\n{line}\r\nwait 1s\r\n")
    (folder / "out.wav").write_text("earlier work")
    before = sorted(folder.iterdir())
    error = run_ctl("render", script, "--output", folder / "out.wav", status=1).stderr
    assert f"{script}:4: " in error and message in error
    assert (folder / "out.wav").read_text() == "earlier work"
    assert sorted(folder.iterdir()) == before


@pytest.mark.parametrize("script, message", [
    (SCENE.encode("utf-16"), "UTF-16"), (b"#" * (5 << 20), "4 MiB"), (b"", "empty"),
], ids=["utf-16", "huge", "empty"])
def test_a_file_that_cannot_be_a_script_is_named(folder, script, message):
    result = run_ctl("render", save(folder, script), "--output", folder / "out.wav", status=1)
    assert message in result.stderr


@pytest.mark.parametrize("script, frames", [
    ("voice play beep", 4800),
    ("voice play beep --pitch 0.125", 38400),
    ("voice play beep --loop-count 12", 57600),
    ("voice play beep --voice 1\nwait 50ms\nvoice stop 1\nvoice play beep --voice 1", 7200),
    ("voice play beep --loop\nwait 150ms\nvoice set --all --no-loop", 9600),
    ("music play beep.wav --no-loop\nmusic play beep.wav --no-loop --on end", 9600),
    ("music play beep.wav --fade-ms 5000\nwait 1s", 48000),
    ("voice play beep --at 48000", 52800),
    ("play beep.wav\nplay beep.wav --loop-count 3", 19200),
    ("voice play beep\nsync --drain\nwait 1s", 52800),
    ("music play beep.wav --no-loop", 4800),
    ('batch \'[["voice.play", {"sound": "beep"}]]\'', 4800),
    ("music play beep.wav\nwait 1s", 48000),
    ("play beep.wav --loop\nwait 1s", 48000),
    ("music play beep.wav --no-loop --at 4800\nmusic set --loop\nwait 1s", 48000),
    ("music play beep.wav\nwait 1s\nmusic stop --fade-ms 500", 72000),
    ("voice play beep --paused\nwait 1s", 48000),
    ("wait 1s\nquit\nwait 1s", 48000),
])
def test_a_render_lasts_until_what_can_end_has_ended(folder, script, frames):
    assert frames <= len(render(folder, "sound load beep beep.wav\n" + script)) <= frames + 128


@pytest.mark.parametrize("script, seconds", [
    ("ff8 music-play --song 0", 1),
    ("ff8 music-cross --song 0", 1),
    ("ff8 music-play --song 1", 3),
    ("ff8 music-play --song 5", 0.25),
    ("ff8 music-play --song 11", 0.25),
    ("ff8 music-play --song 0\nmusic set --loop", 0.25),
    ("ff8 music-play --song 5\nmusic set --no-loop", 4),
    ("music play once.mid --instruments sines.dls", 1),
])
def test_a_render_waits_for_music_whose_own_file_ends_it(folder, script, seconds):
    second = segments.note(0, 2 * segments.QUARTER, 69)
    ff8.write_tree(folder, ff8_game.game_files(segments={
        "000s-Lose.sgt": ff8_game.segment(second, quarters=2),
        "001s-win.sgt": ff8_game.segment(second, quarters=2, repeats=2)}))
    (folder / "sines.dls").write_bytes(ff8_game.song_files()["FF8.dls"])
    (folder / "once.mid").write_bytes(
        scores.smf([*scores.notes(0, 950), scores.control(960, 111, 0)]))
    heard = render(folder, f"ff8 open .\n{script}\nwait 0.25s")
    assert len(heard) / RATE == pytest.approx(seconds + 0.1, abs=0.11)
    assert peak(heard["FL"][round((seconds - 0.1) * RATE):]) > 0.01


def test_a_paused_bus_does_not_make_a_render_endless(folder):
    script = "sound load beep beep.wav\nvoice play beep\nbus set sfx --paused"
    assert len(render(folder, script)) < 2 * RATE


def test_a_render_keeps_the_reverbs_tail(folder):
    heard = render(folder, "reverb set eax.hangar --decay-ms 1000\nplay beep.wav --reverb 1")
    assert peak(heard["FL"][14400:]) > 1e-3
    assert peak(heard["FL"][-4800:]) < 1e-4 and len(heard) < 4 * RATE


def test_a_sound_file_renders_with_the_options_of_play(folder):
    heard = render_file(folder / "beep.wav", "--layout", "5.1", "--speakers", "RL=1")
    assert (heard.speakers, heard.sounding()) == ("FL FR FC LFE RL RR".split(), {"RL"})
    assert 4800 <= len(heard) <= 4864
    looped = render_file(folder / "beep.wav", "--loop", "--duration-ms", 1234)
    assert len(looped) == 1234 * 48 and peak(looped["FL"][-48:]) > 0.3


def test_a_sequence_renders(folder):
    song = folder / "song.mid"
    song.write_bytes(scores.smf([scores.program(0, 73), *scores.notes(0, 960, key=69)]))
    heard = render_file(song)
    assert RATE <= len(heard) < 6 * RATE
    assert frequency(heard["FL"][:RATE]) == pytest.approx(440, rel=0.02)


@pytest.mark.parametrize("words, status, message", [
    ("beep.wav --output beep.wav", 2, "overwrite"),
    ("beep.wav --output out.ogg", 2, "only WAV"),
    ("beep.wav --output scene.txt", 2, "only WAV"),
    ("beep.wav --output out.wav --loop", 2, "--duration-ms"),
    ("scene.txt -o out.wav", 2, "did you mean '--output'"),
    ("scene.txt --output out.wav --pan 1", 2, "not for a script"),
    ("beep.wav --output missing/out.wav", 1, "missing/out.wav"),
    ("beep.wav --output .", 1, "not a regular file"),
    ("beep.wav --output out.wav --config missing.conf", 1, "missing.conf"),
])
def test_render_refuses(folder, words, status, message):
    save(folder, SCENE)
    before = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    assert message in run_ctl("render", *words.split(), cwd=folder, status=status).stderr
    assert {path: path.stat().st_mtime_ns for path in folder.iterdir()} == before


def test_render_leaves_the_users_daemon_and_settings_alone(daemon, client, folder):
    settings = daemon.folder / "config/ffsnd/ffsnd.conf"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text("this would not parse")
    result = daemon.ctl("render", "-", "--output", "out.wav", "--json", cwd=folder, input=SCENE)
    assert json.loads(result.stdout) == {
        "output": str(folder / "out.wav"), "frames": 36000, "rate": RATE, "layout": "stereo"}
    assert result.stderr == ""
    assert client.call("status")["frame"] == 0


def test_render_shows_progress_and_can_be_interrupted(folder, start_terminal):
    script = save(folder, "play beep.wav --loop --pitch 1.1\n" + "wait 1ms\nsync\n" * 100_000)
    before = sorted(folder.iterdir())
    terminal = start_terminal(FFSNDCTL, "render", script, "--output", folder / "out.wav")
    assert "%" in terminal.wait_for("[#")
    terminal.press("C-c")
    assert terminal.exit_status() == 1
    assert "[#" not in terminal.wait_for("nothing was written")
    assert sorted(folder.iterdir()) == before


def test_run_keeps_time_on_a_running_clock(start_daemon, folder):
    # A machine that stalls for longer than the script's lead makes a start late, as documented.
    def gap():
        daemon = start_daemon(manual_clock=False)
        daemon.ctl("run", save(folder, SCENE))
        heard = daemon.finish()
        return onset(heard["FR"], 0.1) - onset(heard["FL"], 0.1)
    assert any(gap() == 24000 for _ in range(3))


def test_run_prints_what_lines_ask_for_and_leaves_loops_playing(start_daemon, folder):
    daemon = start_daemon(output="none", manual_clock=False)
    script = save(folder, "music play beep.wav\nwait 100ms\nmusic status --json\nsound list")
    assert json.loads(daemon.ctl("run", script).stdout)["state"] == "playing"
    assert daemon.operator().call("music.status")["state"] == "playing"


def test_run_checks_every_line_before_it_plays_any(daemon, folder):
    daemon.ctl("run", save(folder, "sound load beep beep.wav\nnonsense"), status=1)
    assert daemon.operator().call("sound.list")["sounds"] == []


def test_an_interrupted_run_stops_its_own_sounds_only(start_daemon, start_ctl, folder):
    daemon = start_daemon(output="none", manual_clock=False)
    game = daemon.connect(name="game")
    game.call("sound.load", sound="hum", path=folder / "beep.wav")
    game.call("voice.play", sound="hum", loop=True)

    def playing():
        status = game.call("status")
        return len(status["voices"]), status["music"][0]["state"]

    script = save(folder, "music play beep.wav\nplay beep.wav --loop\nwait 1000s")
    process = start_ctl(daemon, "run", script)
    wait_until(lambda: playing() == (2, "playing"))
    os.kill(process.pid, signal.SIGINT)
    assert process.wait(PATIENCE) == 0
    wait_until(lambda: playing() == (1, "stopped"))
    assert game.call("status")["voices"][0]["sound"] == "hum"
