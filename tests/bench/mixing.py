"""The cost of mixing. A ratio is the median of the rounds' own ratios."""

import numpy as np
from bench import row
from mixers import SIMD_SETS, SINC, SPLINE, FAudio, Ffsnd, OpenAL, take_turns


def race(bench, voices, goals, sinc, rounds, others=()):
    """`goals` maps each of our mixers to how much faster than `sinc` it should be."""
    mixers = [*goals, sinc, *others]
    costs = dict(zip(mixers, take_turns(mixers, rounds)))
    for mixer in mixers:
        bench.report(mixer.name, np.median(costs[mixer]) / voices, "ns/voice")
    for ours, goal in goals.items():
        for peer in sinc, *others:
            bench.report(f"{ours.isa}: faster than {peer.name}",
                         np.median(costs[peer] / costs[ours]), "x", goal if peer is sinc else "> 1")


def race_on_speakers(bench, voices, layout, rounds):
    goals = {Ffsnd(bench, voices, layout, isa=isa): ">= 10" if isa == "avx512" else ">= 7"
             for isa in SIMD_SETS}
    race(bench, voices, goals, OpenAL(bench, voices, layout, SINC), rounds,
         [OpenAL(bench, voices, layout, SPLINE), FAudio(bench, voices, layout)])


@row
def quad(bench):
    """32 moving voices into quad, for each frame"""
    race_on_speakers(bench, 32, "quad", 200)


@row
def surround(bench):
    """256 moving voices into 5.1, for each frame"""
    race_on_speakers(bench, 256, "5.1", 40)


@row
def crowd(bench):
    """1024 moving voices into quad, for each frame"""
    few, many = take_turns([Ffsnd(bench, 32, "quad"), Ffsnd(bench, 1024, "quad")], 20)
    bench.report("32 voices", np.median(few) / 32, "ns/voice")
    bench.report("1024 voices", np.median(many) / 1024, "ns/voice")
    bench.report("a voice among 1024, over one among 32", np.median(many / few) / 32, "x",
                 "<= 1.25")


@row
def features_off(bench):
    """32 moving voices into quad, after every feature has been on and is off again"""
    fresh, used = Ffsnd(bench, 32, "quad"), Ffsnd(bench, 32, "quad")
    operator = used.daemon.operator()
    for on in (True, False):
        used.client.call("reverb.set", preset="eax.generic" if on else "off")
        used.client.call("voice.set", all=True, reverb=1, occlusion=10 * on,
                         velocity=[9 * on, 0, 0], cone_inner=90 if on else 360)
        used.client.call("bus.set", bus="master", mono=on)
        used.client.call("bus.duck", bus="sfx", under="speech", gain=0.5 if on else 1)
        operator.call("output.set", upmix=on, crossover_hz=80 * on, delay_ms={"RL": 5 * on})
        used.take_turn()
    before, after = take_turns([fresh, used], 200)
    bench.report("over a daemon that never had them", np.median(after / before), "x", "<= 1.05")


@row
def plain_c(bench):
    """32 moving voices into quad without SIMD kernels, for each frame"""
    race(bench, 32, {Ffsnd(bench, 32, "quad", isa="scalar"): ">= 2"},
         OpenAL(bench, 32, "quad", SINC), 100)


@row
def headphones(bench):
    """32 moving voices through an HRTF, for each frame"""
    race(bench, 32, {Ffsnd(bench, 32, "headphones", isa=isa): ">= 14" for isa in SIMD_SETS},
         OpenAL(bench, 32, "headphones", SINC), 100)


@row
def filters(bench):
    """What a low-pass adds to 32 moving voices into quad, for each frame"""
    _, on_bus, on_voices = mixers = [Ffsnd(bench, 32, "quad") for _ in range(3)]
    on_bus.client.call("bus.set", bus="sfx", lowpass_hz=800)
    on_voices.client.call("voice.set", all=True, lowpass_hz=800)
    none, one, each = take_turns(mixers, 100)
    bench.report("on their bus", np.median(one - none), "ns")
    bench.report("on each of them", np.median(each - none) / 32, "ns/voice")


@row
def reverb(bench):
    """What one EAX reverb with 32 sends adds to a frame of quad"""
    mixers = [Ffsnd(bench, 32, "quad"), Ffsnd(bench, 32, "quad", "reverb"),
              OpenAL(bench, 32, "quad", SINC), OpenAL(bench, 32, "quad", SINC, "reverb")]
    our_dry, our_wet, their_dry, their_wet = take_turns(mixers, 150)
    ours, theirs = np.median(our_wet - our_dry), np.median(their_wet - their_dry)
    bench.report(mixers[0].name, ours, "ns")
    bench.report(mixers[2].name, theirs, "ns")
    bench.report("faster", theirs / ours, "x", ">= 5")
