"""Clients that behave as badly as a broken game can, without making a sound.

Each is a generator, which yields after each action.
"""

import contextlib
import multiprocessing
import os
import signal
import time

import msgpack
import numpy as np
from harness import RATE, Client, RpcError, wait_until, wav_bytes, write_wav

LONGEST_RUN = 300  # seconds
SILENCE = wav_bytes(np.zeros(1000), loop=(0, 1000))


def start_voice(socket):
    client = Client(socket)
    client.call("sound.load", sound="silence", data=SILENCE)
    client.call("voice.play", sound="silence", voice=1)
    return client


def flood(socket, _):
    client = start_voice(socket)
    moves = b"".join(msgpack.packb([2, "voice.set", [{"voice": 1, "position": [x, 0, 1]}]])
                     for x in range(2000))
    while True:
        yield client.socket.sendall(moves)


def never_read(socket, _):
    client = start_voice(socket)
    client.call("subscribe", topics=["voices", "meters", "commands", "log"])
    client.socket.settimeout(0.1)
    with contextlib.suppress(TimeoutError):
        while True:
            client.socket.sendall(msgpack.packb([0, 1, "clock.get", []]) * 1000)
    while True:
        yield time.sleep(0.1)


def stop_halfway(socket, _):
    message = msgpack.packb([0, 1, "sound.load", [{"sound": "half", "data": bytes(8 << 20)}]])
    while True:
        with Client(socket) as client:
            client.socket.sendall(message[:len(message) // 2])
            yield time.sleep(0.2)


def get_suspended(socket, _):
    client = start_voice(socket)
    client.call("subscribe", topics=["voices", "meters", "commands"])
    client.request("status")
    yield
    os.kill(os.getpid(), signal.SIGSTOP)


def load_huge_files(socket, folder):
    minutes = write_wav(folder / "huge.wav", np.full((120 * 44100, 2), 0.1), 44100, bits=16)
    endless = folder / "endless.raw"
    with endless.open("wb") as file:
        file.truncate(64 << 30)  # a hole, which takes no room
    client = Client(socket)
    while True:
        loads = [client.request("sound.load", sound=f"huge {n}", path=minutes) for n in range(4)]
        loads.append(client.request("sound.load", sound="endless", path=endless,
                                    raw={"format": "u8", "rate": RATE, "channels": 1}))
        yield
        for load in loads:
            with contextlib.suppress(RpcError):
                client.result(load)


def come_and_go(socket, _):
    while True:
        for _ in range(100):
            with contextlib.suppress(ConnectionError), Client(socket) as client:
                client.notify("sound.load", sound="silence", data=SILENCE)
                client.notify("voice.play", sound="silence", priority=0)
        # Or it would fill the kernel's backlog, and the other clients could not connect.
        with Client(socket) as client:
            yield client.call("hello")


ALL = [flood, never_read, stop_halfway, get_suspended, load_huge_files, come_and_go]


def _run(behaviour, started, *arguments):
    deadline = time.monotonic() + LONGEST_RUN
    for _ in behaviour(*arguments):
        started.value = True
        if time.monotonic() > deadline:
            return


@contextlib.contextmanager
def misbehaving(daemon, behaviours):
    """Runs each behaviour in a process of its own, for the whole of the block."""
    context = multiprocessing.get_context("fork")
    flags = [context.RawValue("b") for _ in behaviours]
    processes = [context.Process(target=_run, args=(*pair, daemon.socket, daemon.folder))
                 for pair in zip(behaviours, flags)]
    with contextlib.ExitStack() as stack:
        for process in processes:
            process.start()
            stack.callback(process.join)
            stack.callback(process.kill)
        wait_until(lambda: all(flag.value for flag in flags), "the bad clients to start")
        yield
        assert all(process.is_alive() for process in processes), "a bad client gave up"
