"""The units, under a real systemd user manager."""

import contextlib
import ctypes
import os
import signal
import time

import pytest
from builders import scores
from harness import RATE, Client, frequency, peak, process, tone, wait_until, write_wav
from harness.programs import SANITIZER_REPORT
from probes import load_steady, play

SERVICE = "ffsnd.service"
PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT = 17, 0x4206, 0x4207
WAIT_FOR_THREADS = 0x40000000  # __WALL


@pytest.fixture
def systemd(start_systemd, pipewire):
    systemd = start_systemd(pipewire)
    systemd.install_units()
    systemd.systemctl("enable", "--now", "ffsnd.socket")
    yield systemd
    systemd.systemctl("stop", "ffsnd.socket", SERVICE)
    assert not SANITIZER_REPORT.search(systemd.journal())


@pytest.fixture
def watched(systemd):
    """With a watchdog quicker than the unit's, and no core dumps."""
    folder = systemd.units / f"{SERVICE}.d"
    folder.mkdir()
    (folder / "quick.conf").write_text("[Service]\nWatchdogSec=2s\nLimitCORE=0\n")
    systemd.systemctl("daemon-reload")
    return systemd


def status(systemd):
    with Client(systemd.socket) as client:
        return client.call("status")


@contextlib.contextmanager
def frozen(thread):
    """Stops one thread of a process, as a debugger would."""
    libc = ctypes.CDLL(None, use_errno=True)
    for request in PTRACE_SEIZE, PTRACE_INTERRUPT:
        assert libc.ptrace(request, thread, None, None) == 0, os.strerror(ctypes.get_errno())
    os.waitpid(thread, WAIT_FOR_THREADS)
    try:
        yield
    finally:
        if libc.ptrace(PTRACE_DETACH, thread, None, None):
            os.waitpid(thread, WAIT_FOR_THREADS)  # it was killed, and only its tracer can reap it


def test_systemd_finds_nothing_wrong_with_the_units(systemd):
    result = systemd.run("systemd-analyze", "--user", "verify", "--recursive-errors=no",
                         "--man=no", systemd.units / SERVICE, systemd.units / "ffsnd.socket")
    assert "ffsnd" not in result.stderr


def test_the_first_client_starts_it_and_quit_leaves_the_socket(systemd):
    assert systemd.show(SERVICE, "ActiveState") == "inactive"
    with Client(systemd.socket) as operator:
        operator.call("hello", join="operator")
        first = operator.call("status")
        assert first["output"]["device"] == "rig-stereo"
        assert systemd.show(SERVICE, "ActiveState") == "active"
        assert int(systemd.show(SERVICE, "MainPID")) == first["pid"]
        operator.call("quit")
    wait_until(lambda: systemd.show(SERVICE, "ActiveState") == "inactive")
    assert systemd.show(SERVICE, "Result") == "success"
    assert status(systemd)["pid"] != first["pid"]
    wait_until(lambda: "]: device rig-stereo (stereo)" in systemd.journal())


def test_the_hardening_costs_neither_sound_nor_priority(systemd, pipewire, tmp_path):
    with Client(systemd.socket) as client, pipewire.record("stereo") as recording:
        client.call("music.play", path=write_wav(tmp_path / "a.wav", tone(440, RATE // 2, 0.25)),
                    loop=False)
        client.call("sync", drain=True)
        realtime = client.call("status")["output"]["realtime"]
    assert peak(recording.render["FL"]) == pytest.approx(0.25, abs=1e-3)
    assert realtime == (systemd.run("chrt", "--fifo", 88, "true", status=None).returncode == 0)


def test_the_synthesiser_runs_under_the_hardening(systemd, pipewire):
    flute = scores.smf([scores.program(0, 73)] + scores.notes(0, scores.DIVISION, key=69))
    with Client(systemd.socket) as client, pipewire.record("stereo") as recording:
        client.call("music.play", data=flute, loop=False)
        client.call("sync", drain=True)
    assert frequency(recording.render["FL"]) == pytest.approx(440, rel=0.01)


def test_reload_takes_up_a_good_settings_file_and_fails_on_a_bad_one(systemd):
    pid = status(systemd)["pid"]
    settings = systemd.home / ".config/ffsnd/ffsnd.conf"
    settings.parent.mkdir()
    settings.write_text("layout = mono\n")
    systemd.systemctl("reload", SERVICE)
    wait_until(lambda: status(systemd)["output"]["layout"] == "mono")
    settings.write_text("layuot = quad\n")
    systemd.systemctl("reload", SERVICE, status=1)
    wait_until(lambda: f"{settings}:1" in systemd.journal())
    assert status(systemd)["pid"] == pid and status(systemd)["output"]["layout"] == "mono"


def test_a_bad_settings_file_is_named_and_mending_it_is_enough(systemd):
    settings = systemd.home / ".config/ffsnd/ffsnd.conf"
    settings.parent.mkdir()
    settings.write_text("layuot = mono\n")
    with Client(systemd.socket) as client:
        wait_until(lambda: f"{settings}:1" in systemd.journal())
        assert client.call("hello")["layout"] == "stereo"
        settings.write_text("layout = mono\n")
        systemd.systemctl("reload", "ffsnd")
        wait_until(lambda: status(systemd)["output"]["layout"] == "mono")


def test_a_game_plays_on_through_100_kills(systemd, pipewire, start_game, tmp_path):
    write_wav(tmp_path / "hum.wav", tone(200, RATE // 10, 0.25))
    game = start_game(systemd.socket, sync="OK(ffsnd_sync(audio));", scene="""
        OK(ffsnd_sound_load(audio, "hum", "hum.wav", NULL, NULL));
        ffsnd_voice_play(audio, "hum", VOICE(LOOPING, .pan = ffsnd_float(1)));
        OK(ffsnd_sync(audio));""")
    game.run("scene")
    for _ in range(100):
        os.kill(status(systemd)["pid"], signal.SIGKILL)
        game.wait_event("reconnected")
        game.run("sync")
    assert systemd.show("ffsnd.socket", "ActiveState") == "active"
    assert "start-limit" not in systemd.journal()
    wait_until(lambda: systemd.journal().count("status=9/KILL") == 100)
    with pipewire.record("stereo") as recording:
        recording.wait_frames(RATE // 2)
    assert recording.render.sounding() == {"FR"} and not game.take_events("voice.ended")
    assert peak(recording.render["FR"]) == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize("victim", ["ffsndd", "ffsnd-audio", "ffsnd-ticker"])
def test_the_watchdog_replaces_a_daemon_with_a_hung_thread(watched, pipewire, victim):
    if victim == "ffsnd-ticker":
        pipewire.control("kill")
    with Client(watched.socket) as client:
        load_steady(client)
        play(client)
        pid = client.call("status")["pid"]
        thread = next(other for other, name in process.threads(pid).items() if name == victim)
        with frozen(thread):
            wait_until(lambda: "Watchdog timeout" in watched.journal())
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)  # SIGABRT waits for a thread that a debugger holds
    wait_until(lambda: int(watched.show(SERVICE, "MainPID")) not in (0, pid))
    assert status(watched)["pid"] != pid


def test_the_watchdog_lets_it_idle_and_outwait_pipewire(watched, pipewire):
    with Client(watched.socket) as client:
        wait_until(lambda: client.call("status")["output"]["state"] == "idle")
        time.sleep(3)
        load_steady(client)
        play(client)
        os.kill(pipewire.server_pid(), signal.SIGSTOP)
        time.sleep(3)
        pipewire.control("kill")
        time.sleep(3)
        assert len(client.call("status")["voices"]) == 1
    assert watched.show(SERVICE, "NRestarts") == "0"
