"""The fixtures of the end-to-end tests."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "dsound_session", "mixer_session", "music_session")

# After the line above, so that their asserts are explained.
from harness import FFSNDCTL, ROOT, Daemon, midi_receiver, openal, rigs  # noqa: E402
from harness.game import Game  # noqa: E402
from harness.relay import Relay  # noqa: E402
from harness.stand_in import StandIn, agree  # noqa: E402
from harness.slow_disk import SlowDisk  # noqa: E402
from harness.terminal import Terminal  # noqa: E402
from harness.wine import Wine  # noqa: E402
from music_session import MusicSession  # noqa: E402
from mixer_session import MixerSession  # noqa: E402


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """CI has everything that a test can need, so a skip there is a failure."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"


@pytest.fixture(autouse=True)
def private_environment(monkeypatch):
    """Keeps every test away from the user's daemon, settings, PipeWire and buses."""
    # Not under tmp_path: a socket's path must fit in 108 bytes.
    with tempfile.TemporaryDirectory(prefix="ffsnd-", dir="/tmp") as folder:
        for name in ("FFSND_SOCKET", "PIPEWIRE_REMOTE", "NOTIFY_SOCKET", "JOURNAL_STREAM",
                     "WINEPREFIX", "STEAM_COMPAT_DATA_PATH"):
            monkeypatch.delenv(name, raising=False)
        for name in ("XDG_RUNTIME_DIR", "PIPEWIRE_RUNTIME_DIR"):
            monkeypatch.setenv(name, folder)
        monkeypatch.setenv("FFSND_SYSTEM_CONFIG", f"{folder}/etc/ffsnd.conf")
        monkeypatch.setenv("XDG_CONFIG_HOME", f"{folder}/config")
        monkeypatch.setenv("XDG_STATE_HOME", f"{folder}/state")
        for name in ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"):
            monkeypatch.setenv(name, f"unix:path={folder}/no-bus")
        if os.environ.get("FFSND_SANITIZE") == "thread":
            # FluidSynth loads fonts on OpenMP's threads, whose locks the sanitizer cannot see.
            monkeypatch.setenv("OMP_NUM_THREADS", "1")
        yield Path(folder)


@pytest.fixture
def cleanup(private_environment):
    """An ExitStack that unwinds when the test ends."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def start_daemon(private_environment, cleanup):
    """start_daemon(layout="quad", voices=4): keywords are flags, or those of Daemon.

    By default it renders into a WAV on the manual clock. Given `pipewire`, it plays there.
    """
    def start(*flags, pipewire=None, **options):
        if pipewire:
            options["output"] = "pipewire"
            options["env"] = {**pipewire.client_env, **options.get("env", {})}
        daemon = Daemon(Path(tempfile.mkdtemp(dir=private_environment)), *flags, **options)
        cleanup.callback(lambda: print(daemon.log()))
        cleanup.callback(daemon.stop)
        daemon.start()
        return daemon
    return start


@pytest.fixture
def daemon(start_daemon):
    """Stereo at 48 kHz, into a WAV on the manual clock."""
    return start_daemon()


@pytest.fixture
def client(daemon):
    return daemon.connect(name="game")


@pytest.fixture
def start_game(tmp_path, cleanup):
    """start_game(daemon.socket, STEP="C statements", ...): a program on libffsnd, in tmp_path."""
    return lambda socket, **steps: cleanup.enter_context(Game(tmp_path, socket, **steps))


@pytest.fixture(params=["local", "forwarded"])
def reach(request, cleanup):
    """reach(daemon) is its own socket in one run, and in the other one that passes only bytes."""
    def socket_of(daemon):
        if request.param == "local":
            return daemon.socket
        return cleanup.enter_context(contextlib.closing(Relay(daemon.socket))).socket
    return socket_of


@pytest.fixture(scope="session")
def corpus():
    """The folder of third-party files, which is not part of the repository."""
    folder = Path(os.environ.get("FFSND_CORPUS", ROOT.parent / "shared/corpus"))
    if not folder.is_dir():
        pytest.skip(f"no corpus at {folder}")
    return folder.resolve()


@pytest.fixture(scope="session")
def slow_disk(tmp_path_factory):
    return SlowDisk(tmp_path_factory.mktemp("slow_disk"))


@pytest.fixture(scope="session")
def wine():
    with contextlib.closing(Wine()) as rig:
        yield rig


@pytest.fixture
def start_pipewire(cleanup):
    """start_pipewire("5.1", rate=44100): the layout is that of the default sink."""
    return lambda *layout, **options: cleanup.enter_context(
        contextlib.closing(rigs.PipeWire(*layout, **options)))


@pytest.fixture
def pipewire(start_pipewire):
    return start_pipewire()


@pytest.fixture(scope="session")
def receiver_program(tmp_path_factory):
    return midi_receiver.build(tmp_path_factory.mktemp("receiver"))


@pytest.fixture
def start_receiver(receiver_program, tmp_path, cleanup):
    """start_receiver(pipewire): a node `synth` with a MIDI port `in`."""
    return lambda pipewire, name="synth": cleanup.enter_context(contextlib.closing(
        midi_receiver.Receiver(receiver_program, pipewire, tmp_path / f"{name}.log", name)))


@pytest.fixture
def start_systemd(cleanup):
    def start(pipewire=None):
        systemd = cleanup.enter_context(contextlib.closing(rigs.Systemd(pipewire)))
        cleanup.callback(lambda: print(systemd.journal()))
        return systemd
    return start


@pytest.fixture
def mixer(daemon):
    return MixerSession(daemon)


@pytest.fixture
def start_terminal(private_environment, cleanup):
    """start_terminal(FFSNDCTL, "top", env=daemon.env, size=(80, 24))"""
    def start(*command, **options):
        folder = Path(tempfile.mkdtemp(dir=private_environment))
        return cleanup.enter_context(contextlib.closing(Terminal(folder, *command, **options)))
    return start


@pytest.fixture
def start_ctl(cleanup):
    """start_ctl(daemon, "monitor"): an ffsndctl that runs beside the test, with piped output."""
    def start(daemon, *arguments):
        process = cleanup.enter_context(subprocess.Popen(
            [FFSNDCTL, *map(str, arguments)], env=daemon.env, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        cleanup.callback(process.kill)
        return process
    return start


@pytest.fixture
def music(daemon):
    return MusicSession(daemon)


@pytest.fixture
def stand_in(private_environment, cleanup):
    def start(respond=agree):
        server = StandIn(private_environment / "stand-in", respond)
        cleanup.callback(server.close)
        server.socket = private_environment / "stand-in"
        return server
    return start


@pytest.fixture(scope="session")
def openal_program(tmp_path_factory):
    return openal.build_program(tmp_path_factory.mktemp("openal"))


@pytest.fixture
def start_openal(openal_program, cleanup):
    """start_openal(daemon, ALC_ATTRIBUTE, value...): an OpenAL program on the drop-in."""
    return lambda daemon, *attributes: cleanup.enter_context(
        contextlib.closing(openal.DropIn(openal_program, daemon, *attributes)))


@pytest.fixture
def on_both_openals(openal_program, start_openal, start_daemon, cleanup):
    """Gives what scene(program) returns on the drop-in, and on the real library."""
    def play(scene, layout="stereo"):
        real = cleanup.enter_context(contextlib.closing(openal.Real(openal_program, layout)))
        return scene(start_openal(start_daemon(layout=layout))), scene(real)
    return play
