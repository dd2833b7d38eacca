"""Speed against SINAD, and the memory that pays for both."""

import itertools
import time

import numpy as np
from bench import MIB, noise, require_sound, row
from harness import RATE, instruction_sets, sinad, tone, wav_bytes, write_wav
from harness.process import cpu_ns, resident_mib
from mixers import (BLOCK, OPENAL_FOLDER, SINC, SLICE_FRAMES, SPLINE, FAudio, Ffsnd, OpenAL,
                    take_turns)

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


def level_sounds():
    """400 as (rate, frames, loops): mostly short, and one in ten a loop of 2 to 4 s."""
    random = np.random.default_rng(1)
    for index in range(400):
        rate, loops = [11025, 22050, 44100, 48000][index % 4], index // 4 % 10 == 0
        seconds = random.uniform(2, 4) if loops else 0.1 * 30**random.uniform()
        yield rate, int(rate * seconds), loops


def play_level(client, pitch):
    sounds = list(enumerate(level_sounds()))
    for first in range(0, len(sounds), 25):
        for index, (_, _, loops) in sounds[first:first + 25]:
            client.call("voice.play", sound=str(index), loop=loops, pitch=pitch, gain=0.02)
        require_sound(client)
        client.advance(int(4.5 * RATE))
        client.call("voice.stop", all=True)
        client.advance(RATE // 10)


@row
def memory(bench):
    """The daemon's growth for a level's 400 sounds at 11 to 48 kHz, over their size in 16 bits"""
    size = sum(2 * frames for _, frames, _ in level_sounds())
    bench.report("their size", size / MIB, "MiB")
    for what, bits, goal in [("files", 16, "<= 3"), ("data", 16, "<= 3"), ("files", 32, "")]:
        daemon = bench.daemon()
        client = daemon.connect()
        before = resident_mib(daemon.pid)

        def report(when, goal=""):
            bench.report(f"{bits}-bit {what}: {when}",
                         (resident_mib(daemon.pid) - before) * MIB / size, "x", goal)

        for index, (rate, frames, _) in enumerate(level_sounds()):
            path = write_wav(bench.folder / "sound.wav", noise(frames), rate, bits=bits)
            source = {"path": path} if what == "files" else {"data": path.read_bytes()}
            client.call("sound.load", sound=str(index), **source)
        report("loaded")
        for pitch in 1, 0.9, 1.1:
            play_level(client, pitch)
        report("all played at pitch 1, 0.9 and 1.1", goal)
        bench.report(f"{bits}-bit {what}: sound_bytes then",
                     client.call("status")["stats"]["sound_bytes"] / size, "x")
        daemon.stop()


def first_block_ns(client, pid, voices, pitch):
    for voice in range(voices):
        client.call("voice.play", sound=str(voice), pitch=pitch, gain=0.01)
    time.sleep(0.02)
    start = cpu_ns(pid)
    client.advance(BLOCK)
    time.sleep(0.002)  # its time is up to date only once it sleeps
    spent = cpu_ns(pid) - start
    require_sound(client)
    client.call("voice.stop", all=True)
    client.advance(RATE // 10)
    return spent


@row
def first_play(bench):
    """The first 256 frames of sounds that all start together, of a period; the least of three"""
    for voices, channels, pitch in [(32, 1, 1), (256, 1, 1), (32, 1, 16), (32, 8, 1)]:
        data = wav_bytes(noise(3 * 44100, channels), 44100, bits=16)
        runs = []
        for _ in range(3):
            with bench.part():
                daemon = bench.daemon(voices=voices)
                client = daemon.connect()
                for voice in range(voices):
                    client.call("sound.load", sound=str(voice), data=data)
                runs.append([first_block_ns(client, daemon.pid, voices, pitch) for _ in range(2)])
        for when, spent in zip(["never played", "played before"], np.min(runs, axis=0)):
            bench.report(f"{voices} of {channels} channels at pitch {pitch}, {when}",
                         100 * spent / 1e9 / (BLOCK / RATE), "%")
