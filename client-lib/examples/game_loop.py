#!/usr/bin/python3
"""A game loop without libffsnd: ffsndd speaks MessagePack-RPC, so the msgpack package is enough.

usage: game_loop.py SOUND

The sound loops while it travels from the left speaker to the right.
"""

import itertools
import os
import socket
import sys
import time
from typing import Any

import msgpack

REQUEST, RESPONSE, NOTIFICATION = range(3)
FRAMES = 90


class Audio:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.messages = msgpack.Unpacker(connection.makefile("rb", buffering=0))
        self.ids = itertools.count()

    def send(self, method: str, **params: object) -> None:
        """Does not wait. If it fails, an `error` event says so."""
        self.connection.sendall(msgpack.packb([NOTIFICATION, method, [params]]))

    def call(self, method: str, **params: object) -> Any:
        self.connection.sendall(msgpack.packb([REQUEST, next(self.ids), method, [params]]))
        for message in self.messages:
            if message[0] == RESPONSE:
                _, _, error, result = message
                if error:
                    sys.exit(error[1])
                return result
            if message[1] == "error":
                print(message[2][0]["message"], file=sys.stderr)
        sys.exit("ffsndd has gone")


def play(audio: Audio, path: str) -> None:
    audio.call("hello", name="python game")
    audio.call("sound.load", sound="engine", path=os.path.abspath(path))
    voice = audio.call("voice.play", sound="engine", loop=True, pan=-1)["voice"]
    for frame in range(FRAMES + 1):
        audio.send("voice.set", voice=voice, pan=2 * frame / FRAMES - 1)
        time.sleep(1 / 60)  # a game draws here
    audio.send("voice.set", voice=voice, loop=False)
    audio.call("sync", drain=True)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    path = os.environ.get("FFSND_SOCKET") or os.path.expandvars("$XDG_RUNTIME_DIR/ffsnd.sock")
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(path)
        except OSError as error:
            sys.exit(f"cannot reach ffsndd at {path}: {error.strerror}")
        play(Audio(connection), sys.argv[1])


if __name__ == "__main__":
    main()
