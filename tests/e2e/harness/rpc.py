"""A MessagePack-RPC client that is independent of libffsnd."""

import contextlib
import itertools
import os
import socket
import struct

import msgpack
import pytest

from .waiting import PATIENCE

REQUEST, RESPONSE, NOTIFICATION = range(3)


class RpcError(Exception):
    def __init__(self, code, message):
        super().__init__(f"{code}: {message}")
        self.code, self.message = code, message


@contextlib.contextmanager
def refused(code, *words):
    """The block must fail with this code, and with each of the words in its message."""
    with pytest.raises(RpcError) as caught:
        yield
    assert caught.value.code == code, caught.value
    for word in words:
        assert str(word) in caught.value.message


class Client:
    """Parameters are keywords, or a dict for names that Python reserves. Paths become text."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        # Only a blocking socket waits for room in a full backlog.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO,
                               struct.pack("ll", PATIENCE, 0))
        try:
            self.socket.connect(os.fspath(path))
        except OSError:
            self.socket.close()
            raise
        self.socket.settimeout(PATIENCE)
        self.events = []  # (name, fields), as read so far
        self._responses = {}
        self._ids = itertools.count(1)
        self._unpacker = msgpack.Unpacker(strict_map_key=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.socket.close()

    def send(self, message):
        self.send_all([message])

    def send_all(self, messages):
        self.socket.sendall(b"".join(msgpack.packb(one, default=_plain) for one in messages))

    def notify(self, method, params=(), /, **keywords):
        self.send([NOTIFICATION, method, [dict(params, **keywords)]])

    def request(self, method, params=(), /, **keywords):
        """Sends a call without waiting. Gives the id for result()."""
        request_id = next(self._ids)
        self.send([REQUEST, request_id, method, [dict(params, **keywords)]])
        return request_id

    def is_answered(self, request_id):
        """True if its answer is among the messages read so far."""
        return request_id in self._responses

    def result(self, request_id):
        while request_id not in self._responses:
            self._read_message()
        error, result = self._responses.pop(request_id)
        if error is not None:
            raise RpcError(*error)
        return result

    def call(self, method, params=(), /, **keywords):
        return self.result(self.request(method, params, **keywords))

    def advance(self, frames):
        """Moves the manual clock, and gives its new frame."""
        return self.call("clock.advance", frames=frames)["frame"]

    def take_events(self, name):
        """Removes and gives the fields of the events of this name that have been read."""
        taken = [fields for event, fields in self.events if event == name]
        self.events = [event for event in self.events if event[0] != name]
        return taken

    def wait_event(self, name, /, **wanted):
        """Removes and gives the first event of this name with these fields, waiting for it."""
        for index in itertools.count():
            while index == len(self.events):
                self._read_message()
            event, fields = self.events[index]
            if event == name and wanted.items() <= fields.items():
                return self.events.pop(index)[1]

    def wait_closed(self):
        """Reads until the daemon closes the connection."""
        with contextlib.suppress(ConnectionError):
            while True:
                self._read_message()

    def _read_message(self):
        while (message := next(self._unpacker, None)) is None:
            if not (data := self.socket.recv(1 << 16)):
                raise ConnectionResetError("the daemon closed the connection")
            self._unpacker.feed(data)
        if message[0] == RESPONSE:
            self._responses[message[1]] = message[2:]
        else:
            self.events.append((message[1], message[2][0]))


def _plain(value):
    return os.fspath(value) if isinstance(value, os.PathLike) else value.tolist()
