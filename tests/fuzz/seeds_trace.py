import msgpack
from harness import ROOT

BATCH = [
    {"ffsnd_trace": 1}, {"start": 0, "idle": True},
    {"frame": 5, "client": 2, "method": "batch", "number": 0, "pending": True, "voices": [7]},
    {"at": 9.0, "calls": [["music.play", {"resume": True}], ["voice.set", {"voice": 2**31 + 1}]]},
    {"landed": 0, "frame": 7, "offsets_ms": [1.5]}, {"failed": 1},
    {"file": b"/a", "size": 1, "fnv1a": "0"}, {"end": 99, "underruns": 0},
]


def seeds():
    yield (ROOT / "tests/e2e/snapshots/format-1.trace").read_bytes()
    yield b"".join(map(msgpack.packb, BATCH))
