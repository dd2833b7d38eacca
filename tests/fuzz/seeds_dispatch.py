import msgpack
from harness import tone, wav_bytes

WAV = wav_bytes(tone(440, 60, rate=8000), 8000, bits=16, loop=(10, 50))
PCM = {"format": "u8", "rate": 8000, "channels": 2}
ADVANCE = ("clock.advance", {"frames": 200})
SCENES = [
    [("hello", {"name": "game"}), ("sound.load", {"sound": "a", "data": WAV}),
     ("group.set", {"group": "g", "first": 1, "last": 2, "steal": "quietest"}),
     ("voice.play", {"sound": "a", "voice": 1, "group": "g", "position": [1, 0, 2.5], "at": 10}),
     ("voice.set", {"slots": [1, 2], "speakers": {"FL": 1}, "pitch": 2.0, "ramp_ms": 5}), ADVANCE,
     ("voice.status", {"voice": 1}), ("sound.unload", {"sound": "a"}),
     ("voice.stop", {"all": True, "fade_ms": 3}), ("sync", {"drain": True}), ADVANCE],
    [("subscribe", {"topics": ["commands", "meters", "voices", "beats"]}),
     ("music.play", {"data": WAV, "bpm": 900, "reverb": 1}),
     ("reverb.set", {"preset": "spu.echo", "delay": 3, "clear": True}), ADVANCE,
     ("music.seek", {"position_ms": 2}), ("music.set", {"loop": False, "stem": 0, "gain": 0.5}),
     ("music.crossfade", {"data": WAV, "resume": True, "on": "beat", "fade_ms": 9}), ADVANCE,
     ("music.status", {}), ("music.info", {"data": WAV}), ("music.stop", {}), ("reset", {})],
    [("stream.open", {"sound": "s", **PCM}), ("stream.write", {"sound": "s", "data": bytes(64)}),
     ("voice.play", {"sound": "s", "slot": 0}), ADVANCE, ("stream.flush", {"sound": "s"}),
     ("voice.stop", {"slots": [1]}), ("voice.play", {"sound": "s"}),
     ("stream.close", {"sound": "s"}), ADVANCE, ("sound.list", {})],
    [("sound.create", {"sound": "r", "frames": 5000, **PCM}),
     ("voice.play", {"sound": "r", "loop": True, "pitch": 3}),
     ("sound.write", {"sound": "r", "first_frame": 2040, "data": bytes(64)}), ADVANCE,
     ("sound.unload", {"sound": "r"}), ADVANCE],
    [("queue.open", {"sound": "q", "first_frame": 4090, **PCM}),
     ("queue.append", {"sound": "q", "data": bytes(64)}),
     ("voice.play", {"sound": "q", "loop": True, "pitch": 0.3}), ADVANCE,
     ("queue.append", {"sound": "q", "data": bytes(8)}), ("queue.remove", {"sound": "q"}), ADVANCE,
     ("sound.info", {"sound": "q"}), ("queue.remove", {"sound": "q", "buffers": 1}), ADVANCE],
    [("sound.load", {"sound": "a", "data": WAV}), ("sound.load", {"sound": "b", "data": WAV}),
     ("sound.set", {"sound": "v", "variants": ["a", "b"], "max_voices": 1, "min_gap_ms": 1,
                    "pitch_spread": 0.5, "gain_spread": 0.5, "seed": 1}),
     ("music.play", {"data": WAV, "bpm": 1000, "track": 1, "loop_count": 2}),
     ("voice.play", {"sound": "v", "on": "beat"}), ("voice.play", {"sound": "v"}), ADVANCE,
     ("music.stop", {"track": 1, "on": "end"}), ("sound.unload", {"sound": "v"}), ADVANCE,
     ("music.preload", {"instruments": "/i"})],
    [("hello", {"private": True, "voices": 1}), ("sound.load", {"sound": "a", "data": WAV}),
     ("voice.play", {"sound": "a", "voice": 1, "virtual": True, "offset_frames": 3}),
     ("voice.play", {"sound": "a", "voice": 2, "position": [9, 0, 0], "max_distance": 2,
                     "mute_at_max": True}), ADVANCE,
     ("voice.seek", {"voice": 1, "frame": 20}), ("listener.set", {"position": [8, 0, 0]}), ADVANCE,
     ("voice.seek", {"voice": 2, "position_ms": 1}), ("voice.stop", {"voice": 2}), ADVANCE],
    [("bus.create", {"bus": "a"}), ("bus.create", {"bus": "b", "parent": "a"}),
     ("bus.set", {"bus": "a", "lowpass_hz": 500, "ramp_ms": 3}),
     ("music.play", {"data": WAV, "bus": "b", "highpass_hz": 90}), ADVANCE,
     ("voice.stop", {"bus": "a"}), ("bus.set", {"bus": "a", "lowpass_hz": 0}), ADVANCE],
    [("hello", {"join": "operator"}), ("sound.load", {"sound": "a", "data": bytes(9), "raw": PCM}),
     ("listener.set", {"forward": [1, 0, 0], "doppler": 2}), ("trace.start", {"path": "/t"}),
     ("batch", {"at": 5, "calls": [["voice.play", {"sound": "a", "loop": True}],
                                   ["music.play", {"data": WAV}],
                                   ["bus.duck", {"bus": "music", "under": "sfx"}],
                                   ["bus.set", {"bus": "sfx", "mono": True}]]}),
     ("volume.set", {"gain": 0.5}), ("output.set", {"layout": "quad", "disabled": ["FL"]}),
     ("output.route", {"bus": "voice", "device": "d"}), ("record.start", {"path": "/r.wav"}),
     ADVANCE, ("record.stop", {}), ("output.route", {"client": "c", "device": "default"}),
     ADVANCE, ("status", {}), ("trace.stop", {}), ("bank.load", {"bank": "b", "path": "/b"}),
     ("ff8.open", {"path": "/f"}), ("ff8.sfx_play", {"id": 1}), ("quit", {})],
]


def seeds():
    for scene in SCENES:
        yield b"".join(msgpack.packb([0, 1, method, [params]]) for method, params in scene)
        yield b"".join(msgpack.packb([2, method, [params]]) for method, params in scene)
