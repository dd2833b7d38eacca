#!/usr/bin/python3
"""Designs the resampler's coefficients, and tabulates those of fir_kernels.h.

    daemon/dsp/design.py > daemon/dsp/coefficients.h

The polynomial is fitted for least image power, and left to droop. The filters
that make a sound's copies undo the droop. docs/performance.md has the outline.
"""

import textwrap
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import roots_legendre

Array = NDArray[np.float64]

ORDERS = 6
PAIRS = 3
FITTED_TO = 0.235  # cycles a sample; a copy holds almost nothing above this
ROUNDS = 60
FRACTIONS, FRACTION_WEIGHTS = roots_legendre(16)

KAISER_BETA = 9.8  # a stop band of 98 dB
HALF_WIDTH = 44  # in half-cycles of a copy's top frequency
CUTOFF = 0.928  # of the top, so that the stop band starts there
HALVING_BETA = 11


def responses(frequencies: Array) -> NDArray[np.complex128]:
    """Each coefficient's gain, by frequency, fraction and coefficient."""
    omega = 2 * np.pi * frequencies[:, None]
    fraction = FRACTIONS[None, :] / 2
    columns = []
    for order in range(ORDERS):
        for pair in range(PAIRS):
            late = np.exp(1j * omega * (pair + 0.5 - fraction))
            early = np.exp(-1j * omega * (pair + 0.5 + fraction))
            columns.append(fraction**order * (late + (-1)**order * early))
    return np.stack(columns, axis=-1)


def mean_response(frequencies: Array) -> Array:
    """What is the same at every fraction is signal; the rest is images."""
    mean = np.einsum("ftc,t->fc", responses(frequencies), FRACTION_WEIGHTS)
    return np.asarray(mean.real / 2)


def fit_polynomial() -> Array:
    """Least squares, reweighted each round toward the worst frequency."""
    frequencies = np.linspace(0, FITTED_TO, 95)
    signal = mean_response(frequencies)
    images = responses(frequencies) - signal[:, None, :]
    power = np.einsum("fta,ftb,t->fab", images.conj(), images,
                      FRACTION_WEIGHTS / 2).real
    weights = np.ones(len(frequencies))
    for _ in range(ROUNDS):
        total = np.einsum("f,fab->ab", weights, power)
        fitted = np.linalg.solve(total, signal[0])
        fitted /= signal[0] @ fitted
        error = np.einsum("a,fab,b->f", fitted, power, fitted)
        weights *= (error / (signal @ fitted)**2)**0.25
        weights /= weights.max()
    return np.asarray(fitted)


def low_pass(times: Array, top: float,
             gain: Callable[[Array], Array]) -> Array:
    """Taps at `times` for `gain`, cut off below `top` cycles a sample."""
    nodes, weights = roots_legendre(256)
    frequencies = (nodes + 1) / 2 * top * CUTOFF
    waves = np.cos(2 * np.pi * np.outer(times, frequencies))
    inside = 1 - (times * 2 * top / HALF_WIDTH)**2
    window = np.i0(KAISER_BETA * np.sqrt(inside.clip(0))) * (inside > 0)
    taps = waves @ (weights * gain(frequencies)) * window
    return np.asarray(taps / taps.sum())


def halving(count: int) -> Array:
    """Flat up to 1/8 cycle a sample, and stops what would alias into that."""
    times = np.arange(2 * count) - (count - 2)
    inside = 1 - (times / (count - 1))**2
    window = np.i0(HALVING_BETA * np.sqrt(inside.clip(0))) * (inside > 0)
    taps = np.round(np.sinc(times / 2), 12) * window
    return np.asarray(np.concatenate([taps[0::2], taps[1::2]]) / taps.sum())


def design() -> dict[str, Array]:
    polynomial = fit_polynomial()

    def droop(frequencies: Array) -> Array:
        return mean_response(frequencies) @ polynomial

    def resampling(up: int, down: int, top: float, count: int) -> Array:
        """By phase, then by input frame modulo `down`."""
        times = np.arange(count * down) - (count // 2 - 1) * down
        phases = [low_pass(times - phase * down / up, top,
                           lambda f: 1 / droop(f * down / up))
                  for phase in range(up)]
        return np.concatenate([phase[stream::down] for phase in phases
                               for stream in range(down)])

    def turned(circles: Array) -> Array:
        """The real parts, then the imaginary ones."""
        angles = -2 * np.pi * circles.ravel()
        return np.array([np.cos(angles), np.sin(angles)]).round(12).ravel()

    return {
        "polynomial_weights": polynomial,
        "first_copy_taps": resampling(2, 1, 0.5, 88),
        "second_copy_taps": resampling(3, 2, 0.5**1.5, 64),
        "even_copy_taps": resampling(1, 1, 0.5**2, 176),
        "odd_copy_taps": resampling(3, 4, 0.5**2.5, 64),
        "halving_taps": halving(16),
        "fir_turns": turned(np.arange(64) / 256),
        "fir_twiddles": turned(np.outer(np.arange(8), np.arange(8)) / 64),
        "fir_first_twiddles": turned(np.outer(np.arange(4), np.arange(16)) / 64),
        "fir_second_twiddles": turned(np.outer(np.arange(4), np.arange(16) // 4) / 16),
    }


def main() -> None:
    print("// Written by design.py.")
    print("#ifndef FFSND_COEFFICIENTS_H\n#define FFSND_COEFFICIENTS_H\n")
    print("// clang-format off")
    for name, values in design().items():
        text = " ".join(f"{value:.8e}F," for value in values)
        print(f"static const float {name}[{len(values)}] = {{")
        print(textwrap.indent(textwrap.fill(text, 92), "\t"))
        print("};")
    print("// clang-format on\n\n#endif")


if __name__ == "__main__":
    main()
