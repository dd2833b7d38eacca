"""The ssh recipes of docs/operating.md, run as they are printed."""

import contextlib
import os
import re

import numpy as np

import pytest
from harness import FFSNDCTL, RATE, ROOT, level, rigs, run, tone, wait_until, write_wav

pytestmark = pytest.mark.no_tsan


def recipes():
    section = (ROOT / "docs/operating.md").read_text().split("## A fleet over ssh")[1]
    return re.findall(r"```sh\n(.*?)```", section.split("\n## ")[0], re.S)


def test_the_recipes(start_daemon, start_pipewire, start_terminal, private_environment, cleanup,
                     tmp_path):
    health, commands, top, forward = recipes()
    pipewire = start_pipewire("5.1")
    path = {"PATH": f"{FFSNDCTL.parent}:{os.environ['PATH']}"}
    ssh = cleanup.enter_context(contextlib.closing(
        rigs.Ssh({**os.environ, **pipewire.client_env, **path})))
    daemon = start_daemon(pipewire=pipewire,
                          env={"FFSND_SOCKET": private_environment / "ffsnd.sock"})
    operator = daemon.operator()
    # The desk has a runtime folder of its own, with no daemon in it.
    (private_environment / "desk").mkdir()
    desk = {**ssh.env, "XDG_RUNTIME_DIR": str(private_environment / "desk")}

    def at_the_desk(recipe):
        return run("sh", "-ec", recipe, env=desk, cwd=tmp_path).stdout

    (tmp_path / "cabinets.txt").write_text("cabinet1\n")
    assert at_the_desk(health) == ""
    assert "0 faults" in (tmp_path / "cabinet1.txt").read_text()

    (tmp_path / "closing-time.txt").write_text("volume set music --mute\n")
    assert int(at_the_desk(commands)) <= operator.call("status")["stats"]["xruns"]
    assert at_the_desk(health) == "cabinet1 needs a visit\n"
    assert "music is muted" in (tmp_path / "cabinet1.txt").read_text()

    terminal = start_terminal("sh", "-c", top, env=desk)
    terminal.wait_for("rig-5.1")
    terminal.type("q")
    assert terminal.exit_status() == 0

    # Twice, since the first run leaves its socket behind.
    cleanup.callback(run, "sh", "-c", 'ssh -S "$XDG_RUNTIME_DIR/cabinet1.sock.ssh" -O exit any',
                     env=desk, status=None)
    for hertz in 1000, 1500:
        write_wav(tmp_path / "chime.wav", np.c_[(tone(hertz, 10 * RATE),) * 2], bits=16)
        at_the_desk(forward)
        with pipewire.record("5.1") as recording:
            wait_until(recording.has_sound)
            recording.wait_frames(RATE // 10)
        # The tone's 0.5 at the quiet hours' volume.
        assert abs(level(recording.render["FL"][-2400:], hertz) - 0.5 * 0.3) < 0.01
        operator.call("reset")
