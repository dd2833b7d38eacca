#include "dsp/sinc.h"

#include <math.h>
#include <pthread.h>
#include <stdalign.h>

#define KAISER_BETA 10.06 // a stop band of 100 dB
#define CUTOFF 0.866      // of the Nyquist frequency, so that the stop band starts there
#define SHAPE_STEPS 512   // points of the shape from one tap to the next
#define SHAPE_POINTS (SINC_TAPS * SHAPE_STEPS >> 1)
#define TAPS_MULTIPLE 16

// Each octave has twice the taps and half the phases of the one before, so this holds any band.
#define BAND_FLOATS_MAX (3 * SINC_TAPS_MAX)

static struct sinc bands[SINC_BANDS];
static alignas(64) float storage[SINC_BANDS * BAND_FLOATS_MAX];
static float shape[SHAPE_POINTS + 1]; // from the centre outward

static double bessel_i0(double x) {
	double sum = 1, term = 1;
	for (int k = 1; term > sum * 1e-9; k++) {
		term *= x * x / (4.0 * k * k);
		sum += term;
	}
	return sum;
}

static void fill_shape(void) {
	shape[0] = (float)bessel_i0(KAISER_BETA);
	for (int i = 1; i < SHAPE_POINTS; i++) {
		double angle = M_PI * CUTOFF * i / SHAPE_STEPS, out = (double)i / SHAPE_POINTS;
		shape[i] =
			(float)(sin(angle) / angle * bessel_i0(KAISER_BETA * sqrt(1 - out * out)));
	}
}

static float shape_at(double taps_from_centre) {
	double point = fabs(taps_from_centre) * SHAPE_STEPS;
	size_t below = (size_t)point;
	if (below >= (size_t)SHAPE_POINTS) {
		return 0;
	}
	return shape[below] + (shape[below + 1] - shape[below]) * (float)(point - (double)below);
}

static void fill_row(float *row, unsigned taps, double centre, double stretch) {
	double sum = 0;
	for (unsigned tap = 0; tap < taps; tap++) {
		row[tap] = shape_at((tap - centre) / stretch);
		sum += row[tap];
	}
	for (unsigned tap = 0; tap < taps; tap++) {
		row[tap] *= (float)(1 / sum);
	}
}

static void fill_bands(void) {
	fill_shape();
	float *row = storage;
	for (unsigned band = 0; band < SINC_BANDS; band++) {
		double stretch = exp2((double)band / SINC_BANDS_PER_OCTAVE);
		unsigned taps = TAPS_MULTIPLE * (unsigned)ceil(SINC_TAPS * stretch / TAPS_MULTIPLE);
		unsigned phase_bits = SINC_OCTAVES - band / SINC_BANDS_PER_OCTAVE;
		unsigned phases = 1U << phase_bits;
		bands[band] = (struct sinc){row, taps, phase_bits};
		for (unsigned phase = 0; phase <= phases; phase++, row += taps) {
			fill_row(row, taps, taps / 2.0 - 1 + (double)phase / phases, stretch);
		}
	}
}

void sinc_prepare(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, fill_bands);
}

const struct sinc *sinc_band(unsigned band) {
	return &bands[band];
}
