"""Whether a reverb's tail is smooth. docs/reverb.md explains the measures."""

import numpy as np
from acoustics import echo_density, flatness
from bench import row
from harness import RATE, onset
from mixers import SINC, SLICE_FRAMES, OpenAL
from mixer_session import MixerSession, around

# One click, after a lead-in, and no second one within what is listened to.
CLICK = np.zeros(8 * SLICE_FRAMES)
CLICK[SLICE_FRAMES] = 0.9


def our_response(bench):
    mixer = MixerSession(bench.daemon(output="wav", layout="quad"))
    mixer.game.call("reverb.set", preset="eax.generic")
    mixer.play(CLICK, reverb=1, position=around(0))
    mixer.run(len(CLICK))
    return "ffsnd", mixer.finish()["FL"]


def their_response(bench):
    peer = OpenAL(bench, 1, "quad", SINC, "tail", CLICK, RATE)
    slices = []
    for _ in range(len(CLICK) // SLICE_FRAMES):
        peer.take_turn()
        slices.append(peer.heard)
    return peer.name.split(",")[0], np.concatenate(slices)


@row
def tails(bench):
    """The tail of the generic environment in one speaker of quad, where noise would give 1"""
    noise = flatness(np.random.default_rng(1).normal(size=RATE))
    for name, response in (our_response(bench), their_response(bench)):
        response = response[onset(response, 1e-4):]
        early, late = response[RATE // 20:RATE * 3 // 20], response[RATE // 5:][:RATE]
        bench.report(f"{name}: echo density, 50 to 150 ms", np.mean(echo_density(early)), "")
        bench.report(f"{name}: echo density, 0.2 to 1.2 s", np.mean(echo_density(late)), "")
        bench.report(f"{name}: spectral flatness, 0.2 to 1.2 s", flatness(late) / noise, "")
