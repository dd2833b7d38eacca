"""ffsndd as a process: its flags, its socket and its signals."""

import re
import signal
import socket
import stat
import struct
import subprocess

import pytest
from harness import FFSNDD, PATIENCE, ROOT, Client, read_wav, run, wait_until
from probes import STEADY, load_steady, play

SILENT = ["--output", "none"]


def test_the_help_and_the_manual_name_the_same_flags():
    flags = set(re.findall(r"^  (--[a-z-]+)", run(FFSNDD, "--help").stdout, re.M))
    manual = (ROOT / "man/ffsndd.1.scd").read_text()
    assert flags == set(re.findall(r"^(?:\*-h\*, )?\*(--[a-z-]+)\*", manual, re.M))
    assert len(flags) >= 12


def test_the_version_is_the_one_that_clients_are_told(client):
    assert run(FFSNDD, "--version").stdout == f"ffsndd {client.hello['version']}\n"


@pytest.mark.parametrize("words, cause", [
    (["--layuot", "quad"], "the nearest is --layout"),
    (["-x"], "-x: no such option"),
    (["--layout"], "--layout needs a value"),
    (["--socket="], "--socket needs a value"),
    (["--manual-clock=yes"], "--manual-clock takes no value"),
    (["--layout", "9.1"], "--layout: "),
    (["--rate", "48kHz"], "--rate: "),
    (["--quantum", "0"], "--quantum: "),
    (["--voices", "1025"], "--voices: "),
    (["--output", "pipwire"], "expected pipewire, none or FILE.wav"),
    (["--manual-clock"], "needs --output"),
    (["--skip-frames", "-1"], "expected a number"),
    (["--skip-frames", "9" * 20], "expected a number"),
    (["--skip-frames", "1", *SILENT], "needs --output FILE.wav"),
    (["song.ogg"], "song.ogg: not an option"),
    (["--\033[2J"], "--?[2J"),
])
def test_a_mistake_on_the_command_line_is_named(tmp_path, private_environment, words, cause):
    result = run(FFSNDD, *words, status=2, cwd=tmp_path)
    assert cause in result.stderr and not result.stdout
    assert [*tmp_path.iterdir(), *private_environment.iterdir()] == []


@pytest.mark.parametrize("words, environment, cause", [
    (["--config", "absent.conf", *SILENT], {}, "absent.conf: No such file"),
    (["--output", "absent/mix.wav"], {}, "absent/mix.wav: No such file"),
    (["--socket", "absent/socket", *SILENT], {}, "absent/socket: No such file"),
    (["--socket", "s" * 108, *SILENT], {}, "may have 107 bytes"),
    (SILENT, {"XDG_RUNTIME_DIR": ""}, "XDG_RUNTIME_DIR is not set"),
    (SILENT, {"FFSND_ISA": "mmx"}, "mmx"),
    ([], {"PIPEWIRE_MODULE_DIR": "."}, "PipeWire"),
])
def test_a_failed_start_says_why_and_leaves_nothing(tmp_path, private_environment, monkeypatch,
                                                    words, environment, cause):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert cause in run(FFSNDD, *words, status=1, cwd=tmp_path).stderr
    assert [*tmp_path.iterdir(), *private_environment.iterdir()] == []


@pytest.mark.parametrize("words, variable, name", [
    (["--socket", "flag"], "variable", "flag"),
    ([], "variable", "variable"),
    ([], "", "ffsnd.sock"),
    (["--socket", "s" * 107], "", "s" * 107),
])
def test_the_socket_is_where_it_is_told_and_private(private_environment, monkeypatch, cleanup,
                                                    words, variable, name):
    monkeypatch.setenv("FFSND_SOCKET", variable)
    monkeypatch.chdir(private_environment)
    process = cleanup.enter_context(subprocess.Popen([FFSNDD, *SILENT, *words], umask=0))
    cleanup.callback(process.kill)
    path, = wait_until(lambda: list(private_environment.iterdir()))
    assert path.name == name and stat.S_IMODE(path.stat().st_mode) == 0o600
    process.terminate()
    assert process.wait(PATIENCE) == 0 and not path.exists()


def test_a_stale_socket_is_replaced(daemon):
    daemon.kill()
    assert daemon.socket.is_socket()
    daemon.start()
    assert daemon.operator().call("status")["pid"] == daemon.pid


@pytest.mark.parametrize("suspended", [False, True])
def test_a_second_daemon_is_refused_and_harms_nothing(daemon, client, suspended):
    load_steady(client)
    play(client, pan=-1)
    client.advance(48000)
    if suspended:
        daemon.process.send_signal(signal.SIGSTOP)
    second = run(*daemon.command, env=daemon.env, status=None)
    daemon.process.send_signal(signal.SIGCONT)
    assert second.returncode == 1 and f"{daemon.socket}: already in use" in second.stderr
    assert daemon.operator().call("status")["pid"] == daemon.pid
    assert daemon.finish()["FL"] == pytest.approx([STEADY] * 48000)


def test_a_file_at_the_sockets_path_is_kept(private_environment):
    path = private_environment / "ffsnd.sock"
    path.write_text("precious")
    assert "is not a socket" in run(FFSNDD, *SILENT, status=1).stderr
    assert path.read_text() == "precious"


def test_a_successors_socket_is_not_removed(daemon):
    daemon.socket.unlink()
    with socket.socket(socket.AF_UNIX) as successor:
        successor.bind(str(daemon.socket))
        daemon.stop()
    assert daemon.socket.is_socket()


@pytest.mark.parametrize("signals", [[], ["SIGINT"], ["SIGTERM"], ["SIGHUP", "SIGTERM"] * 50],
                         ids=["quit", "SIGINT", "SIGTERM", "insistent"])
def test_each_way_of_ending_completes_the_file(daemon, client, signals):
    load_steady(client)
    play(client, pan=-1)
    client.advance(1001)
    for name in signals:
        daemon.process.send_signal(signal.Signals[name])
    if not signals:
        daemon.operator().call("quit")
    daemon.wait()
    assert read_wav(daemon.output)["FL"] == pytest.approx([STEADY] * 1001)
    assert not daemon.socket.exists()


@pytest.mark.parametrize("frames, kind", [(2**29 - 14, b"RIFF"), (2**29 - 13, b"RF64"),
                                          (2**30 + 1, b"RF64")])
def test_the_file_becomes_rf64_when_its_size_passes_32_bits(daemon, client, start_daemon, frames,
                                                            kind):
    load_steady(client)
    play(client, pan=-1, at=frames - 480)
    client.advance(frames)
    daemon.stop()
    size = daemon.output.stat().st_size
    with daemon.output.open("rb") as file:
        header = file.read(size - 8 * frames)
    assert header[:4] == kind and header[-8:-4] == b"data"
    short_sizes = struct.unpack("<II", header[4:8] + header[-4:])
    if kind == b"RF64":
        assert short_sizes == (2**32 - 1, 2**32 - 1)
        assert struct.unpack_from("<4sIQQQ", header, 12) == (b"ds64", 28, size - 8, 8 * frames,
                                                             frames)
    else:
        assert short_sizes == (size - 8, 8 * frames)

    # Played as music, it is read by libsndfile.
    reader = start_daemon()
    player = reader.connect()
    player.call("music.play", path=daemon.output, loop=False, offset_ms=(frames - 960) / 48)
    player.advance(1440)
    assert reader.finish()["FL"] == pytest.approx([0] * 480 + [STEADY] * 480 + [0] * 480)


def test_skipped_frames_are_left_out_of_the_file(start_daemon):
    daemon = start_daemon(skip_frames=5001)
    client = daemon.connect()
    load_steady(client)
    play(client, pan=-1, at=5011)
    client.advance(5101)
    assert daemon.finish()["FL"] == pytest.approx([0] * 10 + [STEADY] * 90)


def test_a_file_that_cannot_be_completed_fails_the_exit(start_daemon):
    daemon = start_daemon(prefix=["prlimit", "--fsize=100000"])
    client = daemon.connect()
    load_steady(client)
    play(client)
    client.notify("clock.advance", frames=48000)
    assert client.wait_event("error")["code"] == "io"
    daemon.stop(status=1)
    assert f"{daemon.output}: File too large" in daemon.log()


def test_a_log_that_nobody_reads_does_not_end_it(private_environment, cleanup):
    process = cleanup.enter_context(subprocess.Popen([FFSNDD, *SILENT], stderr=subprocess.PIPE))
    cleanup.callback(process.kill)
    process.stderr.readline()
    process.stderr.close()
    with Client(private_environment / "ffsnd.sock") as operator:
        operator.call("hello", join="operator")
        operator.call("output.set", layout="mono")  # which it logs
        operator.call("quit")
    assert process.wait(PATIENCE) == 0
