"""`ffsndctl launch` as a launcher: arguments, environment, signals, exit status and warnings."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import FFSNDCTL, FFSNDD, run, run_ctl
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
