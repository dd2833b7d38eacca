"""What `ffsndctl launch` does for Wine: the prefix and the relay. Wine itself is not needed."""

import contextlib
import json
import os
import shutil
import signal
import stat
import struct
import subprocess
from pathlib import Path

import msgpack
import pytest
from harness import BUILD, FFSNDCTL, FFSNDD, PATIENCE, run, wait_until

SIGNATURE = b"This dsound.dll is ffsnd's drop-in."


def make_prefix(folder, systems):
    for name, machine in systems.items():
        system = folder / "drive_c/windows" / name
        system.mkdir(parents=True)
        (system / "kernel32.dll").write_bytes(bytes(0x3c) + struct.pack("<I4sH", 0x40, b"PE",
                                                                        machine))
        (system / "dsound.dll").write_text(f"the user's own, in {name}")
    return folder


def contents(folder):
    return {str(path.relative_to(folder)): os.readlink(path) if path.is_symlink()
            else path.read_bytes() for path in folder.rglob("*") if not path.is_dir()}


class Launcher:
    """A copy of ffsndctl beside DLLs that say their word size."""

    def __init__(self, folder, cleanup):
        self.cleanup = cleanup
        self.prefix = make_prefix(folder / "prefix", {"system32": 0x8664, "syswow64": 0x14c})
        self.windows = self.prefix / "drive_c/windows"
        self.dlls = folder / "compat/dsound"
        for bits in b"32", b"64":
            (self.dlls / f"win{bits.decode()}").mkdir(parents=True)
            (self.dlls / f"win{bits.decode()}/dsound.dll").write_bytes(SIGNATURE + bits)
        (folder / "bin").mkdir()
        (folder / "bin/ffsndd").symlink_to(FFSNDD)
        self.command = [shutil.copy(FFSNDCTL, folder / "bin"), "launch"]
        self.env = {**os.environ, "WINEPREFIX": str(self.prefix),
                    "LD_LIBRARY_PATH": str(BUILD / "client-lib")}

    def run(self, *words, **options):
        return run(*self.command, *words, **{"env": self.env, **options})

    def start(self, *options):
        """Its program waits until end()."""
        process = self.cleanup.enter_context(subprocess.Popen(
            [*self.command, *options, "sh", "-c", "echo $FFSND_RELAY; cat"], env=self.env,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        process.relay = Path(process.stdout.readline().strip())
        assert process.relay.name.startswith("ffsnd-wine-")
        self.cleanup.callback(shutil.rmtree, process.relay, ignore_errors=True)
        return process


def end(process):
    process.stdin.close()
    assert process.wait(PATIENCE) == 0


@pytest.fixture
def launcher(tmp_path, cleanup):
    return Launcher(tmp_path, cleanup)


def test_the_dlls_are_in_the_prefix_until_the_last_launcher_ends(launcher):
    (launcher.windows / "syswow64/dsound.dll").unlink()
    (launcher.windows / "syswow64/dsound.dll").symlink_to("/nowhere/dsound.dll")
    before = contents(launcher.prefix)
    first, second = launcher.start(), launcher.start()
    end(first)
    during = contents(launcher.windows)
    assert during["system32/dsound.dll"] == SIGNATURE + b"64"
    assert during["syswow64/dsound.dll"] == SIGNATURE + b"32"
    assert during["system32/dsound-displaced.dll"] == b"the user's own, in system32"
    second.terminate()
    assert second.wait(PATIENCE) == -signal.SIGTERM
    assert contents(launcher.prefix) == before
    assert not first.relay.exists() and not second.relay.exists()


def test_no_dll_is_lost_when_a_launcher_is_killed(launcher):
    killed = launcher.start()
    killed.kill()
    killed.wait(PATIENCE)
    (launcher.windows / "syswow64/dsound.dll").write_text("a newer one")
    launcher.run("true")
    files = contents(launcher.windows)
    assert {name: data for name, data in files.items() if "dsound" in name} == {
        "system32/dsound.dll": b"the user's own, in system32",
        "syswow64/dsound.dll": b"a newer one",
        "syswow64/dsound-displaced.dll.1": b"the user's own, in syswow64"}


def test_the_prefix_is_the_commands_own_and_may_be_32_bit(launcher, tmp_path):
    other = make_prefix(tmp_path / "other", {"system32": 0x14c})
    result = launcher.run("env", f"WINEPREFIX={other}", "cat",
                          other / "drive_c/windows/system32/dsound.dll")
    assert result.stdout == SIGNATURE.decode() + "32"


def test_a_prefix_that_is_missing_is_made_first(launcher, tmp_path):
    wine = tmp_path / "wine"
    wine.write_text(f'#!/bin/sh\nif [ "$1" = wineboot ]; then mv {launcher.prefix} "$WINEPREFIX"\n'
                    'else cat "$WINEPREFIX/drive_c/windows/syswow64/dsound.dll"; fi\n')
    wine.chmod(0o755)
    env = {**launcher.env, "WINEPREFIX": str(tmp_path / "new")}
    assert "is not a prefix" in launcher.run("true", env=env).stderr
    assert launcher.run(wine, "game.exe", env=env).stdout == SIGNATURE.decode() + "32"


def test_it_warns_of_a_games_own_dll_and_of_missing_drop_ins(launcher, tmp_path):
    for name in "game.exe", "DSOUND.DLL":
        (tmp_path / name).write_text(name)
    assert f"load {tmp_path}/DSOUND.DLL" in launcher.run("true", tmp_path / "game.exe").stderr
    assert (tmp_path / "DSOUND.DLL").read_text() == "DSOUND.DLL"
    before = contents(launcher.prefix)
    (launcher.dlls / "win64/dsound.dll").unlink()
    assert "win64/dsound.dll" in launcher.run("true", status=1).stderr
    shutil.rmtree(launcher.dlls)
    assert "install the package ffsnd-wine" in launcher.run("true").stderr
    assert contents(launcher.prefix) == before


def test_the_override_is_added_to_the_users_and_only_for_wine(launcher):
    def overrides(*words):
        env = {**launcher.env, "WINEPREFIX": "", "WINEDLLOVERRIDES": "ddraw=n"}
        return json.loads(launcher.run("--json", "--print", *words, env=env).stdout).get(
            "WINEDLLOVERRIDES")
    assert overrides("wine", "game") == overrides("./GAME.EXE") == "ddraw=n;dsound=n,b"
    assert overrides("supertux2") is None


def test_it_waits_for_a_game_that_a_menu_has_started_but_not_for_wines_services(launcher, tmp_path):
    loader = shutil.copy(shutil.which("sh"), tmp_path / "wine64-preloader")
    for name in "game.exe", "services.exe":
        (tmp_path / name).symlink_to(loader)
        os.mkfifo(tmp_path / f"{name}.go")
    script = ("./services.exe -c 'echo >a; read _ <services.exe.go' >/dev/null 2>&1 &"
              "./game.exe -c 'echo >b; read _ <game.exe.go' & "
              "until [ -e a ] && [ -e b ]; do sleep 0.01; done; echo >ended; exit 7")
    with subprocess.Popen([*launcher.command, "sh", "-c", script], env=launcher.env,
                          cwd=tmp_path) as process:
        try:
            wait_until((tmp_path / "ended").exists)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
            process.terminate()
            assert process.wait(PATIENCE) == 7
        finally:
            (tmp_path / "services.exe.go").write_text("\n")


class Pair:
    """Connects as the DLL does."""

    def __init__(self, relay, name):
        def claim():
            with contextlib.suppress(FileExistsError):
                return not (relay / "claim").mkdir()
        wait_until(claim)
        self.answers = (relay / "from-daemon").open("rb", buffering=0)
        self.commands = (relay / "to-daemon").open("r+b", buffering=0)
        self.unpacker = msgpack.Unpacker(self.answers)
        self.call("hello", name=name)

    def call(self, method, **params):
        self.commands.write(msgpack.packb([0, 1, method, [params]]))
        return next(message[2:] for message in self.unpacker if message[0] == 1)

    def close(self):
        self.answers.close()
        self.commands.close()


def test_the_relay_gives_each_program_a_connection_of_its_own(launcher, daemon):
    def names():
        return {client["name"] for client in operator.call("status")["clients"]} - {"operator"}
    process, operator = launcher.start("--socket", daemon.socket), daemon.operator()
    assert stat.S_IMODE(process.relay.stat().st_mode) == 0o700
    game, menu, broken = (Pair(process.relay, name) for name in ("game", "menu", "broken"))
    assert names() == {"game", "menu", "broken"}
    game.call("sound.create", sound="long", format="s16", rate=48000, channels=1, frames=1 << 20)
    assert game.call("sound.write", sound="long", data=bytes(2 << 20))[0] is None
    menu.close()
    broken.commands.write(b"\xc1" * (1 << 20))  # does not block, though the daemon hangs up
    broken.answers.readall()
    wait_until(lambda: names() == {"game"})
    daemon.kill()
    assert game.answers.readall() == b""
    game.commands.write(bytes(1 << 20))
    game.close()
    broken.close()
    end(process)


def test_the_relay_starts_a_daemon_which_ends_after_the_game(launcher, private_environment):
    process = launcher.start()
    game = Pair(process.relay, "game")
    assert game.call("sound.list") == [None, {"sounds": []}]
    game.close()
    wait_until(lambda: not (private_environment / "ffsnd.sock").exists(), "the daemon to end")
    end(process)
