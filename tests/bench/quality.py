"""Speed against SINAD, and the memory that pays for both."""

import itertools

import numpy as np
from bench import noise, row
from harness import instruction_sets, sinad, tone, wav_bytes, write_wav
from mixers import (OPENAL_FOLDER, SINC, SLICE_FRAMES, SPLINE, FAudio, Ffsnd, OpenAL, take_turns)

TONES = [(44100, 1000), (44100, 5000), (44100, 10000), (44100, 15000),
         (22050, 1000), (22050, 5000), (22050, 8000)]
OPENAL_RESAMPLERS = ["linear", SPLINE, "bsinc12", SINC] + ["bsinc48"] * bool(OPENAL_FOLDER)


def sine(rate, hertz):
    # Half a hertz off, so that rounding it to 16 bits adds noise rather than harmonics.
    return tone(hertz + 0.5, 2 * rate, 0.98, rate)


def our_sinad(bench, isa):
    daemon = bench.daemon(output="wav", env={"FFSND_ISA": isa})
    client = daemon.connect()
    for rate, hertz in TONES:
        client.call("sound.load", sound="tone", data=wav_bytes(sine(rate, hertz), rate, bits=16))
        client.call("voice.play", sound="tone", voice=1, gain=0.5)  # clear of the limiter
        client.advance(2 * SLICE_FRAMES)
    return min(map(sinad, daemon.finish()["FL"].reshape(-1, SLICE_FRAMES)[1::2]))


def peer_sinad(bench, kind, *arguments):
    peers = [kind(bench, 1, "stereo", *arguments, "still", sine(rate, hertz), rate)
             for rate, hertz in TONES]
    take_turns(peers, 1)
    return min(sinad(peer.heard) for peer in peers)


def plot(path, points):
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ffsnd", "font.size": 9})
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for mixer, group in itertools.groupby(points, lambda point: point[0].split(", ")[0]):
        names, costs, sinads = zip(*group)
        axes.plot(costs, sinads, "o", label=mixer)
        for index, (name, *place) in enumerate(zip(names, costs, sinads)):
            axes.annotate(name.split(", ")[1], place, (0, 6 if index % 2 else -13), ha="center",
                          textcoords="offset points")
    axes.legend(loc="lower right")
    axes.set(xlim=(0, 1.1 * max(cost for _, cost, _ in points)), ylim=(0, 105),
             xlabel="CPU nanoseconds for each frame of a voice (32 moving voices into quad)",
             ylabel="Worst SINAD, dB")
    axes.grid(alpha=0.3)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


@row
def quality(bench):
    """The worst SINAD over seven 16-bit tones, beside the cost of a voice's frame in quad"""
    sinads = {Ffsnd(bench, 32, "quad", isa=isa): our_sinad(bench, isa)
              for isa in instruction_sets()}
    for name in OPENAL_RESAMPLERS:
        sinads[OpenAL(bench, 32, "quad", name)] = peer_sinad(bench, OpenAL, name)
    sinads[FAudio(bench, 32, "quad")] = peer_sinad(bench, FAudio)
    costs = np.median(take_turns(list(sinads), 60), axis=1) / 32
    points = [(mixer.name, cost, sinads[mixer]) for mixer, cost in zip(sinads, costs)]
    for name, cost, decibels in points:
        bench.report(f"{name}: {cost:.2f} ns", decibels, "dB", ">= 90" * name.startswith("ffsnd"))
    bench.plots["performance.svg"] = lambda path: plot(path, points)


@row
def memory(bench):
    """What a second of one channel takes, once it is loaded"""
    client = bench.daemon().connect()
    sounds = [(11025, 2), (22050, 2), (44100, 2), (48000, 2), (44100, 0.1), (44100, 20)]
    for rate, seconds in sounds:
        before = client.call("status")["stats"]["sound_bytes"]
        frames = int(rate * seconds)
        path = write_wav(bench.folder / f"{rate}-{seconds}.wav", noise(frames), rate, bits=16)
        client.call("sound.load", sound=path.name, path=path)
        size = client.call("status")["stats"]["sound_bytes"] - before
        bench.report(f"{seconds} s at {rate} Hz: {size / frames / 2:.1f} times its 16-bit samples",
                     round(size / seconds / 1024), "KiB")
