import msgpack

HELLO = [None, {"rate": 48000, "frame": 0}]
SET_UP = [
    ["sound.load", {"sound": "s", "data": b"RIFF"}, {"loop_start": 0, "loop_end": 9}],
    ["bank.load", {"bank": "b", "path": "/b"}],
    ["group.set", {"group": "g", "first": 1, "last": 2}],
    ["bus.set", {"bus": "music", "paused": True, "blocked": True}],
    ["bus.create", {"bus": "world", "parent": "music"}],
    ["bus.set", {"bus": "world", "lowpass_hz": 500, "ramp_ms": 900}],
    ["voice.stop", {"bus": "world"}],
    ["bus.duck", {"bus": "sfx", "under": "speech"}],
    ["reverb.set", {"preset": "spu.hall", "unit": 1}],
]
VOICES = [
    ["voice.play", {"sound": "s", "voice": 1, "group": "g", "pan": 1, "at": 99}],
    ["voice.seek", {"voice": 1, "frame": 5}],
    ["voice.set", {"slots": [1, 2], "position": [1, 2, 3]}],
    ["batch", {"calls": [["voice.play", {"sound": "b/a", "slot": 3, "loop": True}]]},
     {"results": [{"voice": 2}]}],
    ["voice.set", {"voice": 1, "gain": 2, "ramp_ms": 900, "at": 40000}],
    ["voice.stop", {"group": "g"}],
    ["voice.ended", {"voice": 1, "reason": "stopped"}],
]
MUSIC = [
    ["music.play", {"path": "/m", "offset_ms": 5, "on": "bar"}, {"channel": 1}],
    ["music.crossfade", {"stems": ["/a", "/b"]}],
    ["music.set", {"stem": 1, "gain": 0.5, "pitch": 2}],
    ["music.position", {"channel": 0, "position_ms": 250.0, "resume_key": 7}],
    ["music.stop", {"at": 900000}],
]
FF8 = [
    ["ff8.open", {"path": "/g"}],
    ["ff8.sfx_play", {"id": 1, "voice": 3}, {"channel": 29, "sound": "s"}],
    ["ff8.sfx_set", {"mask": 4, "pan": 3, "steps": 90}],
    ["ff8.music_cross", {"akao": b"AKAO\x06", "volume": 9}],
    ["ff8.concert", {"mask": 2}],
]


def seeds():
    for calls in VOICES, MUSIC, FF8:
        yield b"".join(map(msgpack.packb, [HELLO, *SET_UP, *calls, None, *calls, HELLO]))
