import struct

import msgpack
from harness import tone, wav_bytes

SEND, FILL, SCRIBBLE, SHRINK = range(4)
CALL, ANNOUNCEMENT, RING_PIECE, PIECE = 3, 4, 5, 6
WAV = wav_bytes(tone(440, 60, rate=8000), 8000, bits=16)


def step(kind, data=b""):
    return struct.pack(">BH", kind, len(data)) + data


def send(*messages):
    return step(SEND, b"".join(map(msgpack.packb, messages)))


def announce(method, **params):
    call = msgpack.packb([0, 2, method, [{**params, "data": b""}]])
    return send([ANNOUNCEMENT, len(WAV)]) + step(SEND, call[:-2] + b"\xc6\0\0\0\0")


def seeds():
    play = [2, "voice.play", [{"sound": "a", "voice": 1}]]
    load = msgpack.packb([0, 2, "sound.load", [{"sound": "a", "data": WAV}]])
    yield step(FILL, load) + send([CALL, 0, len(load)], play) + step(SHRINK)
    yield (announce("sound.load", sound="a") + send(play) + step(FILL, WAV)
           + send([RING_PIECE, 0, 50], [PIECE, WAV[50:]]) + step(SCRIBBLE, b"\xff" * 99))
    yield (announce("music.play", resume=True, track=1)
           + send([2, "music.seek", [{"position_ms": 1}]],
                  [2, "subscribe", [{"topics": ["commands"]}]])
           + announce("music.crossfade")
           + send([PIECE, WAV], [2, "music.stop", []], [2, "reset", []]))
