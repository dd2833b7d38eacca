"""ffsndd and its peers on the same work. take_turn() gives CPU nanoseconds for each frame."""

import math
import os
import struct
import subprocess
from pathlib import Path

import msgpack
import numpy as np
from bench import PROGRAMS, noise, notification
from harness import RATE, instruction_sets, peak, wav_bytes

# These agree with peer.c.
SLICE_FRAMES = 11520
ORBIT_STEPS, ORBIT_SPACING, ORBIT_RADIUS = 750, 287, 2
GAIN = 0.05

BLOCK = 256
ADVANCE_ID = 0  # which a Client never uses itself
ADVANCE = msgpack.packb([0, ADVANCE_ID, "clock.advance", [{"frames": BLOCK}]])
SOUND_RATE = 44100
SOUND = noise(2 * SOUND_RATE)
FIRST_PASS_SECONDS = 2.7  # of the slowest voice, in which ffsnd makes its copies
CHANNELS = {"stereo": 2, "headphones": 2, "quad": 4, "5.1": 6}
SIMD_SETS = instruction_sets()[:-1] or ["scalar"]

# ./dev names the folder of OpenAL Soft 1.25, if it could install that.
OPENAL_FOLDER = os.environ.get("FFSND_BENCH_OPENAL")
SINC, SPLINE = ("fast_bsinc24", "spline") if OPENAL_FOLDER else ("bsinc24", "cubic")
RESAMPLERS = {"linear": "Linear", "cubic": "Cubic", "spline": "Cubic Spline",
              "bsinc12": "11th order Sinc", "bsinc24": "23rd order Sinc",
              "fast_bsinc24": "23rd order Sinc (fast)", "bsinc48": "47th order Sinc"}


def orbit(tick, voice):
    angle = 2 * math.pi * (tick + voice * ORBIT_SPACING) / ORBIT_STEPS
    return [ORBIT_RADIUS * math.sin(angle), 0.0, ORBIT_RADIUS * math.cos(angle)]


def moves(tick, voices):
    return b"".join(notification("voice.set", voice=voice + 1, position=orbit(tick, voice))
                    for voice in range(voices))


def start_voices(client, voices, reverb=False):
    """Each loops a sound of its own, so that they share no cache lines."""
    data = wav_bytes(SOUND, SOUND_RATE, bits=16)
    if reverb:
        client.call("reverb.set", preset="eax.generic")
    for voice in range(voices):
        client.call("sound.load", sound=str(voice), data=data)
        client.call("voice.play", sound=str(voice), voice=voice + 1, loop=True, gain=GAIN,
                    pitch=0.75 + 0.75 * (voice + 0.5) / voices, position=orbit(0, voice),
                    reverb=float(reverb))


class Peer:
    def __init__(self, bench, program, voices, layout, resampler, mode, sound, rate, env,
                 **options):
        path = bench.folder / f"{id(self)}.s16"
        np.round(sound * 32768).astype("<i2").tofile(path)
        self.heard = None
        self.process = bench.spawn(PROGRAMS / program, voices, CHANNELS[layout],
                                   RESAMPLERS.get(resampler, ""), path, rate,
                                   "hrtf" if layout == "headphones" else mode,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   env={**os.environ, **env}, **options)
        self.name = f"{self.process.stdout.readline().decode().strip()}, {resampler}"

    def take_turn(self):
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()
        answer = self.process.stdout.read(8 + 4 * SLICE_FRAMES)
        assert answer, f"{self.name} failed"
        self.heard = np.frombuffer(answer, "<f4", offset=8).astype(float)
        return struct.unpack_from("d", answer)[0]

    def check(self):
        assert peak(self.heard) > 1e-3, f"{self.name} is silent"


class Ffsnd(Peer):
    """A game and its daemon. Between turns, `client` can act as the game."""

    def __init__(self, bench, voices, layout, mode="moving", isa=""):
        self.tick, self.isa = 0, isa or instruction_sets()[0]
        self.daemon = bench.daemon(start=False, env={"FFSND_ISA": isa})
        log = bench.keep(self.daemon.log_path.open("wb"))
        super().__init__(bench, "peer_ffsnd", voices, layout, self.isa, mode, SOUND, SOUND_RATE,
                         self.daemon.env, stderr=log)
        assert self.process.poll() is None, self.daemon.log()
        self.client = self.daemon.connect(join="bench")

    def take_turn(self):
        self.tick += SLICE_FRAMES // BLOCK
        return super().take_turn()

    def check(self):
        super().check()
        status = self.client.call("status")
        last = status["voices"][-1]
        assert status["frame"] == self.tick * BLOCK
        assert np.allclose(last["position"], orbit(self.tick - 1, last["voice"] - 1), atol=1e-3)


class OpenAL(Peer):
    def __init__(self, bench, voices, layout, resampler, mode="moving", sound=SOUND,
                 rate=SOUND_RATE):
        env = {"LD_LIBRARY_PATH": OPENAL_FOLDER,
               "ALSOFT_CONF": Path(__file__).with_name("alsoft.conf")} if OPENAL_FOLDER else {}
        super().__init__(bench, "peer_openal", voices, layout, resampler, mode, sound, rate, env)


class FAudio(Peer):
    def __init__(self, bench, voices, layout, mode="moving", sound=SOUND, rate=SOUND_RATE):
        super().__init__(bench, "peer_faudio", voices, layout, "linear", mode, sound, rate, {})


def take_turns(mixers, rounds):
    """Gives each mixer's cost in each round, after a warm-up."""
    warm_up = math.ceil(FIRST_PASS_SECONDS * RATE / SLICE_FRAMES)
    costs = [[mixer.take_turn() for mixer in mixers] for _ in range(warm_up + rounds)]
    for mixer in mixers:
        mixer.check()
    return np.transpose(costs[warm_up:])
