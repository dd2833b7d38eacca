"""Starting and playing music, on the manual clock."""

import contextlib
import struct
import time
from pathlib import Path

import numpy as np
from bench import milliseconds, noise, require_sound, row
from builders.dls import bank, instrument, region, release, wave
from builders.scores import notes, program, smf
from fluidsynth_alone import FluidSynth
from harness import RATE, peak, run, wav_bytes
from harness.process import cpu_ns, resident_mib

SONG = Path("/usr/share/games/openttd/baseset/openmsx/keep_on_rolling.mid")  # the largest there
HOUR = 3600 * 44100  # frames
PIANO, STRINGS = 0, 48
BARS = 5  # of two seconds


def write_hour_of_wav(path):
    """Ten seconds of noise at either end, and a hole between."""
    whole = wav_bytes(noise(10 * 44100, 2), 44100, bits=16)
    header, samples, size = whole[:44], whole[44:], 4 * HOUR
    with path.open("wb") as file:
        file.write(b"RIFF" + struct.pack("<I", 36 + size) + header[8:40] + struct.pack("<I", size))
        file.write(samples)
        file.seek(44 + size - len(samples))
        file.write(samples)
    return path


def start_ms(client, **params):
    """Until the first block has been mixed."""
    def start():
        client.call("music.play", **params)
        client.advance(256)
    return milliseconds(start)


@row
def long_track(bench):
    """An hour of stereo at 44.1 kHz, from the page cache; medians of five new daemons"""
    wav, vorbis = write_hour_of_wav(bench.folder / "hour.wav"), bench.folder / "hour.ogg"
    run("oggenc", "--quiet", "--output", vorbis, wav, timeout=600)
    for name, path in (("WAV", wav), ("Vorbis", vorbis)):
        starts, late_starts, growths = [], [], []
        for _ in range(5):
            with bench.part():
                daemon = bench.daemon()
                client = daemon.connect()
                before = resident_mib(daemon.pid)
                starts.append(start_ms(client, path=path))
                require_sound(client)
                client.advance(60 * RATE)
                growths.append(resident_mib(daemon.pid, "VmHWM") - before)
                late_starts.append(start_ms(client, path=path, offset_ms=3595e3))
        bench.report(f"{name}: a start", np.median(starts), "ms", "<= 50")
        bench.report(f"{name}: a start in the last minute", np.median(late_starts), "ms", "<= 50")
        bench.report(f"{name}: more memory, at the peak", np.median(growths), "MiB", "< 8")


def chord(bar):
    """The key, velocity and channel of each note."""
    return [(40 + voice + bar % BARS, 60, voice % 4) for voice in range(32)]


def chords(number):
    """32 notes at all times, struck anew every two seconds."""
    events = [program(0, number, channel) for channel in range(4)]
    for bar in range(BARS):
        for note in chord(bar):
            events += notes(bar * 1920, 1920, *note)
    return smf(events)


def percent_of_core(daemon, client, **params):
    seconds = 20
    client.call("music.play", **params)
    before = cpu_ns(daemon.pid)
    client.advance(seconds * RATE)
    share = (cpu_ns(daemon.pid) - before) / 1e9 / seconds
    with daemon.operator() as operator:
        require_sound(operator)
    return 100 * share


def cost_against_fluidsynth(daemon, client, font, number):
    """They play the chords in turns of a bar. Gives the median of the ratio."""
    ratios = []
    client.call("music.play", data=chords(number), instruments=font, loop=True)
    with contextlib.closing(FluidSynth(font)) as alone:
        for channel in range(4):
            alone.call("program_change", channel, number)
        for bar in range(3 * BARS):
            before = cpu_ns(daemon.pid)
            client.advance(2 * RATE)
            start = time.thread_time_ns()
            heard = alone.play_chord(chord(bar), 2 * RATE)
            its = time.thread_time_ns() - start
            ratios.append((cpu_ns(daemon.pid) - before) / its)
            assert peak(heard) > 1e-3, "the library alone is silent"
    with daemon.operator() as operator:
        require_sound(operator)
    return np.median(ratios)


@row
def first_sequence(bench):
    """A new daemon's first MIDI track, on the system's font; medians of five daemons"""
    for what, preloads in (("its start", False), ("its start after music.preload", True)):
        times = []
        for _ in range(5):
            client = bench.daemon().connect()
            if preloads:
                client.call("music.preload")
            times.append(start_ms(client, path=SONG))
        bench.report(what, np.median(times), "ms", "<= 30" if preloads else "")


@row
def sequence(bench):
    """MIDI on the TimGM6mb font, with reverb and chorus; CPU time is of all the daemon's threads"""
    daemon = bench.daemon()
    client = daemon.connect()
    font = "/usr/share/sounds/sf2/TimGM6mb.sf2"
    bench.report("loading the module and the font",
                 milliseconds(lambda: client.call("music.info", path=SONG, instruments=font)), "ms")
    for what, offset_ms in (("a start", 0), ("a start two minutes in", 120e3)):
        times = [start_ms(client, path=SONG, instruments=font, offset_ms=offset_ms)
                 for _ in range(15)]
        bench.report(f"{what}, once they are ready; median", np.median(times), "ms", "<= 30")

    sines = bench.folder / "sines.dls"
    sines.write_bytes(bank([instrument(0, region(), articulation=[release(0.3)])], [wave()]))
    for what, params, goal in [
        ("32 notes at a time on a DLS bank", {"data": chords(0), "instruments": sines}, "< 3"),
        ("the same on the font's piano", {"data": chords(PIANO), "instruments": font}, "< 3"),
        ("on its strings, which have layers and long releases",
         {"data": chords(STRINGS), "instruments": font}, ""),
        ("the largest song of OpenMSX", {"path": SONG, "instruments": font}, ""),
    ]:
        bench.report(what, percent_of_core(daemon, client, **params), "% of core", goal)
    bench.report("the strings against FluidSynth alone, with its defaults",
                 cost_against_fluidsynth(daemon, client, font, STRINGS), "x", "<= 0.5")
