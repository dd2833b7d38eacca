"""Measures of clicks and of reverberation."""

import numpy as np
from harness import RATE, db, peak
from scipy import ndimage, signal


def band(samples, low, high, rate=RATE):
    sections = signal.butter(4, [low, high], "bandpass", fs=rate, output="sos")
    return signal.sosfilt(sections, samples, axis=0)


def click_db(samples):
    """The peak above 4 kHz, in dBFS, of what should be a low tone. The first 20 ms are left out.

    Cutting off a sine of 0.5 at its crest gives -14.
    """
    return db(peak(band(samples, 4000, 20000)[RATE // 50:]))


def energy(samples):
    return float(np.sum(np.square(samples)))


def decay_seconds(response, rate=RATE):
    """RT60, from a line through -5 to -35 dB of the backward-summed energy of all channels."""
    power = np.square(response).reshape(len(response), -1).sum(axis=1)
    curve = db(np.sqrt(np.cumsum(power[::-1])[::-1] / power.sum()))
    frames = np.nonzero((curve <= -5) & (curve >= -35))[0]
    return float(-60 / np.polyfit(frames / rate, curve[frames], 1)[0])


def likeness(first, second):
    """The highest correlation within a millisecond either way, 0 to 1."""
    lags = signal.correlate(first, second)[len(second) - 1 - RATE // 1000:][:RATE // 500 + 1]
    return peak(lags) / np.sqrt(energy(first) * energy(second))


def _steadied(samples):
    """With its decay taken out."""
    return samples / np.sqrt(ndimage.uniform_filter1d(np.square(samples), RATE // 20))


def echo_density(samples):
    """In each 20 ms, the share of samples beyond one standard deviation, over Gaussian noise's."""
    size = RATE // 50
    windows = samples[:len(samples) // size * size].reshape(-1, size)
    deviations = np.sqrt(np.mean(np.square(windows), axis=1, keepdims=True))
    return np.mean(np.abs(windows) > deviations, axis=1) / 0.3173


def flatness(tail):
    """The geometric over the arithmetic mean of the power from 200 Hz to 4 kHz, once the decay
    and the tone colour are taken out. Noise gives 0.56, and a tail that rings gives less."""
    power = np.abs(np.fft.rfft(_steadied(tail) * signal.windows.hann(len(tail)))) ** 2
    hertz = np.fft.rfftfreq(len(tail), 1 / RATE)
    power = (power / ndimage.uniform_filter1d(power, int(400 / hertz[1])))[
        (hertz >= 200) & (hertz <= 4000)]
    return float(np.exp(np.mean(np.log(power))) / np.mean(power))
