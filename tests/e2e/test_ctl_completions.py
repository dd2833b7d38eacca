"""The completion scripts, typed into the real shells."""

import os

import pytest

from harness import FFSNDCTL, ROOT

COMPLETIONS = ROOT / "ffsndctl/completions"
SHELLS = {
    "bash": (["bash", "--norc"], f"source {COMPLETIONS}/ffsndctl.bash"),
    "zsh": (["zsh", "-f"], f"fpath+={COMPLETIONS}; autoload compinit; compinit -u -D"),
    "fish": (["fish", "--no-config", "--private"],
             f"set fish_autosuggestion_enabled 0; source {COMPLETIONS}/ffsndctl.fish"),
}
# What is typed before the tab key, and what the line must then hold.
CASES = {
    "spea": "speaker-test",
    "ff8 sfx-p": "ff8 sfx-play",
    "--json voice play 'a b' --pan -1 --min-d": "--pan -1 --min-distance",
    "reverb set eax.han": "reverb set eax.hangar",
    "output set --layout qu": "--layout quad",
    "bus set --bus=spe": "--bus=speech",
    "output set --disabled FC,L": "--disabled FC,LFE",
    "call listener.": "call listener.set",
    "play tu": "play tune.ogg",
    "music play --instruments=fo": "--instruments=font.sf2",
    "voice play '$(touch ran)' --pit": "--pitch",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_completion(shell, start_terminal, tmp_path):
    for name in "tune.ogg", "font.sf2", "speaker-notes.txt":
        (tmp_path / name).touch()
    command, set_up = SHELLS[shell]
    path = f"{FFSNDCTL.parent}:{os.environ['PATH']}"
    terminal = start_terminal("env", f"PATH={path}", *command, size=(250, 24))
    terminal.type(f"cd {tmp_path}; {set_up}; echo ready | tr a-z A-Z\n")
    terminal.wait_for("READY")
    for typed, completed in CASES.items():
        terminal.type(f"ffsndctl {typed}\t")
        terminal.wait_for(completed)
        terminal.press("C-u")
    assert not (tmp_path / "ran").exists()
