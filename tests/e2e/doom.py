"""Compares music on the OPL with Chocolate Doom's rendering of it."""

import os
import subprocess
from collections import namedtuple
from pathlib import Path

import numpy as np
from builders.dos import wad
from harness import db, rms, wait_until
from scipy.signal import spectrogram

CHOCOLATE_DOOM = Path("/usr/games/chocolate-doom")
FREEDOOM = Path("/usr/share/games/doom/freedoom2.wad")
OPL_RATE = 49716
AUDIBLE = 0.002  # above the hum of a silent chip

# All in dB: of the whole, then of each third of an octave in each tenth of a second.
Difference = namedtuple("Difference", "level median ninety_fifth")


def from_first_sound(samples):
    loud = np.abs(samples) > AUDIBLE
    return samples[np.argmax(loud):] if loud.any() else samples[:0]


def within_its_volume(midi):
    """Caps controller 7 at 120, as Chocolate Doom's highest volume does. The file must be tidy."""
    data, at, status = bytearray(midi), 14, 0

    def quantity():
        nonlocal at
        value = 0
        while True:
            value, at = value << 7 | data[at] & 0x7F, at + 1
            if data[at - 1] < 0x80:
                return value

    while data[at:at + 4] == b"MTrk":
        track_end, at = at + 8 + int.from_bytes(data[at + 4:at + 8], "big"), at + 8
        while at < track_end:
            quantity()
            if data[at] >= 0xF0:
                at += 1 + (data[at] == 0xFF)
                size = quantity()
                at += size
                continue
            if data[at] >= 0x80:
                status, at = data[at] >> 4, at + 1
            if status == 0xB and data[at] == 7:
                data[at + 1] = min(data[at + 1], 120)
            at += 1 if status in (0xC, 0xD) else 2
    return bytes(data)


def chocolate_doom(folder, song, seconds, *more_lumps):
    """One side of its output, at the chip's rate and its highest volume."""
    (folder / "song.wad").write_bytes(wad(("D_RUNNIN", song), *more_lumps))
    (folder / "default.cfg").write_text("snd_musicdevice 3\nmusic_volume 15\n")
    (folder / "extra.cfg").write_text(
        f"snd_samplerate {OPL_RATE}\nfullscreen 0\nwindow_width 320\nwindow_height 240\n")
    output = folder / "doom.raw"
    output.write_bytes(b"")

    def heard():
        return from_first_sound(np.fromfile(output, "<i2")[::2] / 32768)

    command = [CHOCOLATE_DOOM, "-iwad", FREEDOOM, "-file", "song.wad", "-config", "default.cfg",
               "-extraconfig", "extra.cfg", "-warp", "1", "-nosfx", "-nodraw", "-nomonsters"]
    env = {**os.environ, "HOME": folder, "XDG_DATA_HOME": folder, "SDL_VIDEODRIVER": "dummy",
           "SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": output, "SDL_DISKAUDIODELAY": "1"}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as game:
        try:
            wait_until(lambda: len(heard()) >= seconds * OPL_RATE, "Chocolate Doom's music")
        finally:
            game.kill()
    return heard()[:seconds * OPL_RATE]


def ffsnd(client, song, seconds, instruments=FREEDOOM):
    client.call("decoder.open", decoder="doom", data=song, instruments=instruments, loop=True)
    samples = np.zeros(0)
    while len(samples) < seconds * OPL_RATE:
        data = client.call("decoder.read", decoder="doom", frames=OPL_RATE)["data"]
        samples = from_first_sound(np.append(samples, np.frombuffer(data, "<f4")[::2]))
    return samples[:seconds * OPL_RATE]


def band_levels(samples):
    hertz, _, power = spectrogram(samples, OPL_RATE, "hann", OPL_RATE // 10)
    edges = np.searchsorted(hertz, 63 * 2 ** (np.arange(25) / 3))
    return 10 * np.log10(np.add.reduceat(power, edges)[:-1] + 1e-20)


def difference(ours, theirs):
    """Bands count where either is within 40 dB of the loudest."""
    our_bands, their_bands = band_levels(ours), band_levels(theirs)
    counted = np.maximum(our_bands, their_bands) > their_bands.max() - 40
    return Difference(db(rms(ours - ours.mean()) / rms(theirs - theirs.mean())),
                      *np.percentile(np.abs(our_bands - their_bands)[counted], [50, 95]))
