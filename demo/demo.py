"""Plays scene.txt on the running PipeWire, or else renders it. Run by ./dev demo.

usage: demo.py BUILD-FOLDER [FOLDER-TO-WRITE-IN]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sounds


def find_output(daemon: subprocess.Popen[bytes], ctl: list[str]) -> str | None:
    """Says where the daemon plays, or gives None if it has nowhere to."""
    # It exits at once on a machine that lacks PipeWire's own files.
    while daemon.poll() is None:
        status = subprocess.run([*ctl, "status", "--json"], capture_output=True)
        if status.returncode == 0:
            output = json.loads(status.stdout)["output"]
            if output["state"] == "waiting":
                return None
            return f"{output['device']} ({output['layout']})"
        time.sleep(0.05)
    return None


def play(ffsndd: Path, ffsndctl: Path, scene: Path) -> bool:
    """Uses a daemon of its own, so that one already installed is left alone."""
    with tempfile.TemporaryDirectory() as private, open(scene.with_name("ffsndd.log"), "w") as log:
        socket = ["--socket", f"{private}/ffsnd.sock"]
        ctl = [str(ffsndctl), *socket]
        with subprocess.Popen([str(ffsndd), *socket], stderr=log) as daemon:
            try:
                output = find_output(daemon, ctl)
                if output:
                    print(f"Playing on {output}", flush=True)
                    subprocess.run([*ctl, "run", str(scene)], check=True)
                return output is not None
            finally:
                daemon.terminate()


def main(build: Path, folder: Path) -> None:
    ffsndd, ffsndctl = build / "daemon/ffsndd", build / "ffsndctl/ffsndctl"
    folder.mkdir(exist_ok=True)
    sounds.write_all(folder)
    scene = Path(shutil.copy(Path(__file__).with_name("scene.txt"), folder))
    print("Two tracks crossfade, while an effect circles the listener.", flush=True)
    if not play(ffsndd, ffsndctl, scene):
        render = folder / "demo.wav"
        path = f"{ffsndd.parent.resolve()}{os.pathsep}{os.environ['PATH']}"
        subprocess.run([ffsndctl, "render", scene, "--output", render, "--layout", "5.1"],
                       env={**os.environ, "PATH": path}, check=True)
        print(f"There is no PipeWire sink to play on, so the scene is in {render}, in 5.1.")
    print(f"The scene is a script of ffsndctl commands: {scene}")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else Path(sys.argv[1], "demo"))
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
