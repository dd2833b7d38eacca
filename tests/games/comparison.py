"""Compares two recordings of a game. They are not alike sample for sample: the resamplers differ,
and so does the moment of each of the game's calls."""

from dataclasses import dataclass

import numpy as np
from harness import RATE, db, rms
from scipy import signal

AUDIBLE = 1e-3
OCTAVES_HZ = [125, 250, 500, 1000, 2000, 4000, 8000]
ENVELOPE_STEP = RATE // 200
PART_STEPS = 300  # 1.5 s
SHIFT_STEPS = 200  # a part is looked for up to 1 s away


@dataclass(frozen=True)
class Limits:
    level_db: float = 1.5
    spectrum_db: float = 3
    speakers_db: float = 2
    likeness: float = 0.7
    timing_ms: float = 60


@dataclass
class Difference:
    level_db: float  # ours over the real library's
    spectrum_db: float  # the worst octave, at equal level
    speakers_db: float  # the worst speaker, at equal level
    likeness: float  # the correlation of the loudness curves: the median of the parts
    timing_ms: float  # how far a part lies from where the others put it: the median

    def faults(self, limits):
        over = [name for name in ("level_db", "spectrum_db", "speakers_db", "timing_ms")
                if not abs(getattr(self, name)) <= getattr(limits, name)]
        return over + ([] if self.likeness >= limits.likeness else ["likeness"])


def first_sound(render):
    return int(np.argmax(np.abs(render.samples).max(axis=1) > AUDIBLE))


def _worst(ours, real, within_db):
    """Of two lists of powers. What is far below the strongest in both does not count."""
    ours, real = (db(np.sqrt(np.asarray(each) / np.sum(each))) for each in (ours, real))
    counted = np.maximum(ours, real) > real.max() - within_db
    return float(np.abs(ours - real)[counted].max())


def _octaves(samples):
    hertz, power = signal.welch(samples, RATE, nperseg=4096, axis=0)
    return [power[(hertz >= centre / 2 ** 0.5) & (hertz < centre * 2 ** 0.5)].sum()
            for centre in OCTAVES_HZ]


def _envelope(samples):
    power = signal.upfirdn(np.hanning(6 * ENVELOPE_STEP), np.square(samples).sum(axis=1),
                           down=ENVELOPE_STEP)
    return np.sqrt(power)


def _timing(ours, real):
    """Finds each part of the real loudness curve in ours."""
    likenesses, shifts = [], []
    for start in range(0, len(real) - PART_STEPS + 1, PART_STEPS):
        part = real[start:start + PART_STEPS] - real[start:start + PART_STEPS].mean()
        if rms(part) < 0.01 * rms(real):
            continue  # silent or steady, so it would match anywhere
        first = max(0, start - SHIFT_STEPS)
        places = np.lib.stride_tricks.sliding_window_view(
            ours[first:start + PART_STEPS + SHIFT_STEPS], PART_STEPS)
        places = places - places.mean(axis=1, keepdims=True)
        scores = places @ part / (np.linalg.norm(places, axis=1) * np.linalg.norm(part) + 1e-20)
        offsets = np.arange(len(scores)) + first - start
        # Music repeats, so of matches that are as good the nearest is taken.
        best = np.argmax(scores - 0.05 * np.abs(offsets) / SHIFT_STEPS)
        likenesses.append(scores[best])
        shifts.append(offsets[best] * 1000 * ENVELOPE_STEP / RATE)
    assert shifts, "the real library's recording has no events to compare"
    return float(np.median(likenesses)), float(np.median(np.abs(shifts - np.median(shifts))))


def compare(ours, real):
    frames = min(len(ours), len(real))
    ours, real = ours.samples[:frames], real.samples[:frames]
    return Difference(
        float(db(rms(ours) / rms(real))), _worst(_octaves(ours), _octaves(real), 40),
        _worst(np.square(ours).sum(axis=0), np.square(real).sum(axis=0), 15),
        *_timing(_envelope(ours), _envelope(real)))
