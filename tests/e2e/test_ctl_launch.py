"""`ffsndctl launch` as a launcher: arguments, environment, signals, exit status and warnings."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import FFSNDCTL, FFSNDD, db, level, openal, rms, run, run_ctl, tone, wav_bytes
from harness.programs import BUILD
from harness.waiting import PATIENCE, wait_until

DROP_INS = BUILD / "compat"


def environment(*words, **options):
    return json.loads(run_ctl("launch", "--json", "--print", *words, **options).stdout)


def test_words_from_the_program_on_are_the_programs():
    words = ["--help", "--json", "", "a b", "--", "$(false)", "--name"]
    for separator in [], ["--"]:
        result = run_ctl("launch", *separator, "printf", "[%s]", *words)
        assert result.stdout == "".join(f"[{word}]" for word in words)


def test_the_program_gets_what_print_shows():
    options = ["--name", "it's $mine", "--layout", "headphones", "--socket", "/tmp/a b.sock"]
    env = {**os.environ, "LD_LIBRARY_PATH": "/opt/game"}
    expected = {"LD_LIBRARY_PATH": f"{DROP_INS}:/opt/game", "FFSND_NAME": "it's $mine",
                "FFSND_LAYOUT": "headphones", "FFSND_SOCKET": "/tmp/a b.sock",
                "FFSND_DAEMON": str(FFSNDD)}
    assert environment(*options, env=env) == expected
    printed = run_ctl("launch", "--print", *options, "false", env=env).stdout
    for result in run_ctl("launch", *options, "env", env=env), run("sh", "-ac", printed + "env"):
        assert {f"{name}={value}" for name, value in expected.items()} <= set(
            result.stdout.splitlines())


@pytest.mark.no_tsan  # there the HRTF can take longer to load than a drop-in waits
def test_headphones_are_for_that_game_alone(start_daemon, openal_program, cleanup):
    daemon = start_daemon(layout="quad")
    al = openal.DropIn(openal_program, daemon,
                       launcher=[FFSNDCTL, "launch", "--layout", "headphones"])
    cleanup.callback(al.close)
    al.play(al.buffer(tone(500, 4800, 0.2)), looping=1, position=(1, 0, 1))
    other = daemon.connect(name="other")
    other.call("sound.load", sound="tone", data=wav_bytes(tone(2000, 4800, 0.2)))
    other.call("voice.play", sound="tone", loop=True, position=[0, 0, -1])
    al.advance(9600)
    assert other.call("status")["output"]["layout"] == "quad"
    heard = daemon.finish()[4800:]
    # The game's point, behind on the right, reaches both ears, the far one 0.3 to 0.7 ms later.
    assert 2 < db(level(heard["FR"], 500) / level(heard["FL"], 500)) < 10
    misfits = [rms(np.roll(heard["FR"], lag) - heard["FL"]) for lag in range(48)]
    assert 14 <= np.argmin(misfits) <= 34
    for front, rear in ("FL", "RL"), ("FR", "RR"):
        assert level(heard[rear], 2000) == pytest.approx(0.2 / np.sqrt(2), rel=0.01)
        assert level(heard[front], 2000) < 1e-4 and level(heard[rear], 500) < 1e-4


@pytest.mark.parametrize("words, name", [
    (["/usr/games/supertux2", "level.stl"], "supertux2"),
    (["proton", "run", "/games/Final Fantasy/FF8.EXE", "-window"], "FF8"),
    (["start", "C:\\Games\\MW4.exe"], "MW4"),
    ([os.fsdecode(b"caf\xe9")], "caf?"),
])
def test_the_client_is_named_after_the_program(words, name):
    assert environment(*words)["FFSND_NAME"] == name


@pytest.mark.parametrize("script, status", [
    ("exit 0", 0), ("exit 2", 2), ("exit 200", 200), ("kill -SEGV $$", -signal.SIGSEGV),
    ("kill -TERM $$", -signal.SIGTERM), ("kill -KILL $$", -signal.SIGKILL)])
def test_it_ends_as_the_program_does(script, status, tmp_path):
    result = run_ctl("launch", "sh", "-c", script, status=status, cwd=tmp_path)
    assert "sh ended without connecting" in result.stderr


@pytest.mark.parametrize("name", ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "KILL"])
def test_signals_reach_the_program(name):
    script = f"trap 'exit 42' {name}; echo $$; read line"
    with subprocess.Popen(["env", "--default-signal", FFSNDCTL, "launch", "sh", "-c", script],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        stat = Path(f"/proc/{int(launcher.stdout.readline())}/cmdline")
        launcher.send_signal(signal.Signals["SIG" + name])
        assert launcher.wait(PATIENCE) == (-signal.SIGKILL if name == "KILL" else 42)
        wait_until(lambda: not stat.exists() or not stat.read_bytes(), "the program to end")


def test_a_program_that_cannot_run(tmp_path):
    (tmp_path / "data").touch()
    assert "No such file" in run_ctl("launch", "no-such-game", status=127).stderr
    assert "Permission denied" in run_ctl("launch", tmp_path / "data", status=126).stderr
    assert "program is missing" in run_ctl("launch", "--", status=2).stderr
    assert "headphones" in run_ctl("launch", "--layout", "quad", "true", status=2).stderr


def test_a_setgid_program_is_warned_of(tmp_path):
    game = Path(shutil.copy("/bin/true", tmp_path / "game"))
    env = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    assert "pass the drop-in" not in run_ctl("launch", "game", env=env).stderr
    groups = {12345} if os.getuid() == 0 else set(os.getgroups()) - {os.getgid()}
    if not groups:
        pytest.skip("this user has no second group")
    os.chown(game, -1, groups.pop())
    game.chmod(0o2755)
    assert "game is setgid" in run_ctl("launch", "game", env=env).stderr


def test_a_program_with_its_own_copy_is_warned_of(tmp_path):
    (tmp_path / "al.c").write_text("int alGetError(void) { return 0; }")
    (tmp_path / "game.c").write_text("int alGetError(void); int main() { return alGetError(); }")
    own = tmp_path / "libopenal.so.1"
    run("cc", "-shared", tmp_path / "al.c", f"-Wl,-soname,{own.name}", "-o", own)
    run("cc", tmp_path / "game.c", own, f"-Wl,--disable-new-dtags,-rpath,{tmp_path}",
        "-o", tmp_path / "game")
    assert f"pass the drop-in by, and load {own}:" in run_ctl("launch", tmp_path / "game").stderr
