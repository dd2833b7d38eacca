"""Forwards a socket's bytes and no descriptors, as ssh does."""

import contextlib
import socket
import threading

from .waiting import PATIENCE


def _copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


class Relay(threading.Thread):
    """Listens beside `target`, at `socket`, for one connection at a time."""

    def __init__(self, target):
        super().__init__()
        self.target, self.socket = str(target), f"{target}-relay"
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(self.socket)
        self.listener.listen()
        self.start()

    def run(self):
        with contextlib.suppress(OSError):
            while True:
                with self.listener.accept()[0] as near, socket.socket(socket.AF_UNIX) as far:
                    if far.connect_ex(self.target) == 0:
                        back = threading.Thread(target=_copy, args=(far, near))
                        back.start()
                        _copy(near, far)
                        back.join()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.join(PATIENCE)
        self.listener.close()
