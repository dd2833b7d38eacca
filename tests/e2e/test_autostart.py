"""A game that asks for `autostart` gets a daemon, which ends after it."""

import contextlib
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from harness import FFSNDD, level, read_wav, run, tone, wait_until, wav_bytes
from harness.game import compile_program

# Each line of its input is a step. It holds a descriptor and a signal mask that must not leak.
SOURCE = r"""
#include <fcntl.h>
#include <ffsnd.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

static long long daemon_pid(struct ffsnd *audio) {
    struct ffsnd_value status;
    ffsnd_status(audio, &status);
    return ffsnd_value_int(ffsnd_value_get(status, "pid"));
}

int main(int argc, char **argv) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGUSR2, SIG_IGN);
    open(argv[0], O_RDONLY);
    setvbuf(stdout, NULL, _IONBF, 0);
    struct ffsnd_connect_options options = {sizeof(options), .autostart = true};
    struct ffsnd *audio = ffsnd_connect("game", &options);
    struct pollfd ready = {ffsnd_fd(audio), POLLIN};
    for (char line[8]; fgets(line, sizeof(line), stdin);) {
        if (*line == 'p') {
            ffsnd_sound_load(audio, "beep", "beep.wav", NULL, NULL);
            ffsnd_voice_play(audio, "beep", NULL);
            ffsnd_clock_advance(audio, 4800);
        }
        while (*line == 'r' && !daemon_pid(audio)) {
            poll(&ready, 1, -1);
            ffsnd_update(audio);
        }
        for (int i = 0; *line == 'u' && i < 60; i++) {
            poll(NULL, 0, 5);
            ffsnd_update(audio);
        }
        long long pid = daemon_pid(audio);
        printf("%lld %s\n", pid, pid ? "" : ffsnd_error_message(audio));
    }
    ffsnd_disconnect(audio);
    return waitpid(-1, NULL, WNOHANG) >= 0; // it has no child left
}
""".replace("\t", "    ")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    source = tmp_path_factory.mktemp("autostart") / "game.c"
    source.write_text(SOURCE)
    return compile_program(source)


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    return False


@pytest.fixture
def start(program, tmp_path, cleanup):
    """Starts the game, and gives a function that runs a step and gives (daemon's pid, error)."""
    wrapper = tmp_path / "daemon"
    wrapper.write_text(f'#!/bin/sh\necho >>{tmp_path}/starts\n'
                       f'exec {FFSNDD} --output {tmp_path}/out.wav --manual-clock "$@"\n')
    wrapper.chmod(0o755)
    (tmp_path / "beep.wav").write_bytes(wav_bytes(tone(1000, 4800, amplitude=0.5)))
    daemons = set()
    cleanup.callback(lambda: wait_until(lambda: not any(map(is_running, daemons)), "its exit"))

    def start_game(**env):
        game = cleanup.enter_context(subprocess.Popen(
            [program], cwd=tmp_path, text=True, bufsize=1, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, env={**os.environ, "FFSND_DAEMON": str(wrapper), **env}))

        def step(name):
            game.stdin.write(name[0] + "\n")
            pid, error = game.stdout.readline().split(" ", 1)
            daemons.add(int(pid))
            return int(pid), error.strip()

        def end():
            game.stdin.close()
            assert game.wait() == 0
        step.end = end
        return step
    return start_game


def test_it_replaces_a_stale_socket_plays_and_exits_after_its_last_client(
        start, tmp_path, private_environment):
    path = private_environment / "ffsnd.sock"
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    game = start(LD_LIBRARY_PATH=str(tmp_path), KEPT="1")
    pid, _ = game("play")

    process = Path(f"/proc/{pid}")
    variables = (process / "environ").read_text().split("\0")
    assert "KEPT=1" in variables and not [name for name in variables if name.startswith("LD_")]
    files = {int(link.name): os.readlink(link) for link in (process / "fd").iterdir()}
    assert [files[number] for number in range(3)] == ["/dev/null"] * 3
    assert not [name for name in files.values() if name.endswith("/game")]
    status = dict(line.split(":\t", 1) for line in (process / "status").read_text().splitlines())
    assert not int(status["SigBlk"], 16) >> signal.SIGUSR1 - 1 & 1
    assert not int(status["SigIgn"], 16) >> signal.SIGUSR2 - 1 & 1
    assert os.getsid(pid) == pid and os.readlink(process / "cwd") == "/"

    game.end()
    wait_until(lambda: not is_running(pid), "the daemon to exit")
    assert not path.exists()
    assert abs(level(read_wav(tmp_path / "out.wav")["FL"], 1000) - 0.5 ** 1.5) < 0.001


def test_games_that_start_together_share_a_daemon_and_replace_a_killed_one(start):
    games = [start() for _ in range(4)]
    first, = {game("status")[0] for game in games}
    assert first
    os.kill(first, signal.SIGKILL)
    wait_until(lambda: not is_running(first), "the daemon to die")
    second, = {game("reconnect")[0] for game in games}
    assert second != first


def test_a_running_daemon_is_used_as_it_is(start, daemon, tmp_path):
    game = start(FFSND_SOCKET=str(daemon.socket))
    assert game("status")[0] == daemon.pid
    assert not (tmp_path / "starts").exists()
    game.end()
    daemon.stop()


def test_a_daemon_that_cannot_start_says_why_and_is_not_started_over_and_over(start, tmp_path):
    game = start(FFSND_ISA="fast")
    pid, error = game("status")
    assert not pid and error.startswith("cannot start ffsndd: ") and "FFSND_ISA" in error
    game("update")
    assert len((tmp_path / "starts").read_text()) <= 5
    game.end()

    missing = start(FFSND_DAEMON="/no/such/ffsndd")
    assert missing("status") == (
        0, "cannot start ffsndd: /no/such/ffsndd: No such file or directory")


def test_the_flag_refuses_a_relative_path():
    result = run(FFSNDD, "--autostart", "--socket", "here.sock", status=2)
    assert "here.sock: --autostart needs absolute paths" in result.stderr
