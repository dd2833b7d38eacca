"""A stand-in for the daemon, which shows what libffsnd sends and fails where a test says."""

import contextlib
import socket
import threading

import msgpack

from .rpc import RpcError
from .waiting import PATIENCE

HELLO = {"protocol": 1, "client": 2, "rate": 48000, "frame": 0}
SILENCE = object()


class StandIn(threading.Thread):
    """Answers each request with what `respond(method, params)` gives: a result, SILENCE, or raw
    bytes to send before hanging up. It may raise RpcError."""

    def __init__(self, path, respond):
        super().__init__()
        self.respond, self.calls = respond, []
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(path))
        self.listener.listen()
        self.start()

    def run(self):
        with contextlib.suppress(OSError):
            while True:
                with self.listener.accept()[0] as connection, contextlib.suppress(ConnectionError):
                    self.serve(connection)

    def notify(self, event, **fields):
        self.connection.sendall(msgpack.packb([2, event, [fields]]))

    def serve(self, connection):
        self.connection = connection
        for *head, method, params in msgpack.Unpacker(connection.makefile("rb", buffering=0)):
            self.calls.append((method, params[0] if params else {}))
            try:
                result = self.respond(*self.calls[-1])
            except RpcError as error:
                connection.sendall(msgpack.packb([1, head[1], [error.code, error.message], None]))
                continue
            if isinstance(result, bytes):
                connection.sendall(result)
                return
            if len(head) == 2 and result is not SILENCE:
                connection.sendall(msgpack.packb([1, head[1], None, result]))

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.join(PATIENCE)
        self.listener.close()


def agree(method, params):
    return HELLO if method == "hello" else {}
