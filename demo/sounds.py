"""Composes the demo's two tracks and its effect, each of which loops without a seam."""

import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]

RATE = 44100
# Chords as MIDI notes, the bass first.
FIELD_CHORDS = [(48, 64, 67, 72), (45, 64, 69, 72), (41, 65, 69, 72), (43, 62, 67, 71)]
BATTLE_CHORDS = [(33, 57, 60, 64), (29, 57, 60, 65), (31, 55, 59, 62), (28, 56, 59, 64)]


def times(seconds: float) -> Samples:
    return np.arange(round(seconds * RATE), dtype=np.float64) / RATE


def pluck(note: int, seconds: float, harmonics: int) -> Samples:
    """A string: the higher harmonics die first."""
    time = times(seconds)
    hertz = 440 * 2 ** ((note - 69) / 12)
    samples = np.zeros_like(time)
    for harmonic in range(1, harmonics + 1):
        decay = np.exp(-(2 + harmonic) * time / seconds)
        samples += np.sin(2 * np.pi * hertz * harmonic * time) * decay / harmonic
    samples *= np.interp(time, [0, 0.004, seconds * 0.8, seconds], [0, 1, 1, 0])
    return samples


def drum() -> Samples:
    time = times(0.25)
    samples: Samples = np.sin(2 * np.pi * (50 * time + 3 * (1 - np.exp(-35 * time))))
    samples *= (1 - time / 0.25) ** 3
    return samples


def add(track: Samples, sound: Samples, seconds: float, gain: float, pan: float = 0) -> None:
    """What rings past the end of the track comes round to its start."""
    frames = (round(seconds * RATE) + np.arange(len(sound))) % len(track)
    angle = (pan + 1) * np.pi / 4
    track[frames] += gain * np.outer(sound, [np.cos(angle), np.sin(angle)])


def field_theme() -> Samples:
    step = 0.25
    track = np.zeros((round(len(FIELD_CHORDS) * 8 * step * RATE), 2))
    for bar, (bass, *notes) in enumerate(FIELD_CHORDS):
        add(track, pluck(bass, 2.5, 4), bar * 8 * step, 0.25)
        for beat, index in enumerate([0, 1, 2, 1, 0, 2, 1, 2]):
            seconds = (bar * 8 + beat) * step
            add(track, pluck(notes[index], 1.2, 3), seconds, 0.14, 0.6 * (index - 1))
    return track


def battle_theme() -> Samples:
    step = 0.2
    track = np.zeros((round(len(BATTLE_CHORDS) * 8 * step * RATE), 2))
    for bar, (bass, *notes) in enumerate(BATTLE_CHORDS):
        for beat in range(8):
            seconds = (bar * 8 + beat) * step
            add(track, pluck(bass + 12 * (beat % 2), step, 12), seconds, 0.2)
            if beat % 2 == 0:
                add(track, drum(), seconds, 0.3)
            if beat % 3 == 0:
                for index, note in enumerate(notes):
                    add(track, pluck(note, 0.5, 8), seconds, 0.09, 0.7 * (index - 1))
    return track


def rotor() -> Samples:
    """Pulses of noise, which the ear places more easily than a tone."""
    time = times(1)
    hertz = np.fft.rfftfreq(len(time), 1 / RATE)
    noise = np.fft.rfft(np.random.default_rng(1).standard_normal(len(time)))
    samples: Samples = np.fft.irfft(noise * hertz / (hertz + 200) / (hertz + 900))
    samples *= np.sin(np.pi * 12 * time) ** 4
    samples *= 0.6 / np.max(np.abs(samples))
    return samples.reshape(-1, 1)


def write_all(folder: Path) -> None:
    for name, samples in ("field", field_theme()), ("battle", battle_theme()), ("rotor", rotor()):
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setnchannels(samples.shape[1])
            file.setsampwidth(2)
            file.setframerate(RATE)
            file.writeframes(np.round(samples * 32767).astype("<i2").tobytes())
