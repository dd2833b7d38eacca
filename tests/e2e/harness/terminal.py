"""A real terminal: one window of a private tmux server."""

import os
import shlex
import signal

from .programs import run
from .waiting import wait_until


class Terminal:
    def __init__(self, folder, *command, env=os.environ, size=(80, 24)):
        self._tmux = ["tmux", "-u", "-S", folder / "tmux.sock", "-f", "/dev/null"]
        self._status = folder / "exit-status"
        # The window outlives the command, so that what it left on the screen can be read.
        script = f'"$@"; echo $? >{shlex.quote(str(self._status))}; exec cat'
        run(*self._tmux, "new-session", "-d", "-x", size[0], "-y", size[1], "-c", folder,
            "sh", "-c", "trap : INT; " + script, "sh", *command,
            env={**env, "LC_ALL": "C.UTF-8", "HOME": str(folder)})

    def close(self):
        # LeakSanitizer can spin for ever in a program that exits as its terminal hangs up.
        shell = int(run(*self._tmux, "display-message", "-p", "#{pane_pid}").stdout)
        run(*self._tmux, "set-option", "remain-on-exit", "on")
        os.killpg(shell, signal.SIGKILL)
        run(*self._tmux, "kill-server")

    def screen(self, colours=False):
        return run(*self._tmux, "capture-pane", "-p", *["-e"] * colours).stdout

    def wait_for(self, condition):
        """Gives the screen once it holds this text, or once this function of it is true."""
        def look():
            nonlocal screen
            screen = self.screen()
            return condition(screen) if callable(condition) else condition in screen

        screen = ""
        try:
            wait_until(look, f"{condition} on the screen")
        finally:
            print(screen)
        return screen

    def type(self, text):
        run(*self._tmux, "send-keys", "-l", "--", text)

    def press(self, *keys):
        run(*self._tmux, "send-keys", *keys)

    def resize(self, columns, rows):
        run(*self._tmux, "resize-window", "-x", columns, "-y", rows)

    def exit_status(self):
        return int(wait_until(lambda: self._status.exists() and self._status.read_text(),
                              "the command to exit"))
