// Each node of the grid takes the power spectra and onsets of the measurements nearest to it. What
// all directions share (the loudspeaker, the microphone, the ear canal) is divided out, since the
// listener's own ears add theirs, and what is left becomes a minimum-phase filter.
#include <math.h>
#include <stdlib.h>

#include "dsp/fir.h"
#include "dsp/hrtf.h"
#include "dsp/spectrum.h"

#define FILTER_SECONDS (32 / 48000.0F)
#define DELAY_MAX_SECONDS 0.001F
#define NEIGHBOURS 3
#define NEAR_ENOUGH 1e-6F // the squared distance of a measurement that is right on a node
#define NEGLIGIBLE 0.01F  // a weight, beside the nearest's
#define ONSET_HZ 3000.0F
#define ONSET_LEVEL 0.1F // of the peak
#define LEAD_FRAMES 32   // kept before the onset
// Outside this band a measurement says more about its loudspeaker than about the head.
#define LOWEST_HZ 200.0F
#define HIGHEST_HZ 18000.0F
#define POWER_FLOOR 1e-4F
#define FADED_SHARE 0.25F // of a filter's taps
#define FRONT ((size_t)HRTF_ELEVATIONS / 2 * HRTF_AZIMUTHS)

struct design {
	const struct hrtf_measurements *measured;
	float rate;
	struct spectrum spectrum;
	float power[HRTF_NODES][HRTF_EARS][SPECTRUM_BINS];
};

struct neighbour {
	size_t index;
	float weight;
};

static float elevation_of(size_t node) {
	size_t row = node / HRTF_AZIMUTHS;
	return (float)M_PI * ((float)row / (HRTF_ELEVATIONS - 1) - 0.5F);
}

// Nearest first, weighted by inverse squared distance.
static void find_neighbours(const struct hrtf_measurements *measured, size_t node,
			    struct neighbour nearest[NEIGHBOURS]) {
	float azimuth = (float)(2 * M_PI) * (float)(node % HRTF_AZIMUTHS) / HRTF_AZIMUTHS;
	float up = sinf(elevation_of(node)), across = cosf(elevation_of(node));
	float right = across * sinf(azimuth), forward = across * cosf(azimuth);
	for (size_t index = 0; index < measured->count; index++) {
		const float *direction = measured->directions[index];
		float x = direction[0] - right, y = direction[1] - up, z = direction[2] - forward;
		struct neighbour candidate = {index, 1 / (x * x + y * y + z * z + NEAR_ENOUGH)};
		for (unsigned rank = 0; rank < NEIGHBOURS; rank++) {
			if (candidate.weight > nearest[rank].weight) {
				struct neighbour displaced = nearest[rank];
				nearest[rank] = candidate;
				candidate = displaced;
			}
		}
	}
}

// The first frame of `response`, low-passed, that is above `threshold`; gives the peak up to there.
// The ear tells delay by low frequencies, and the far ear's highs come late, by longer ways.
static float first_above(const struct hrtf_measurements *measured, const float *response,
			 float threshold, float *peak) {
	float step = 1 - expf((float)(-2 * M_PI) * ONSET_HZ / measured->rate), once = 0, twice = 0;
	for (size_t i = 0; i < measured->frames; i++) {
		float before = fabsf(twice);
		once += step * (response[i] - once);
		twice += step * (once - twice);
		float level = fabsf(twice);
		if (level > threshold) {
			return (float)i + (threshold - before) / (level - before);
		}
		*peak = level > *peak ? level : *peak;
	}
	return 0;
}

static float onset_frame(const struct hrtf_measurements *measured, const float *response) {
	float peak = 0;
	first_above(measured, response, INFINITY, &peak);
	return first_above(measured, response, ONSET_LEVEL * peak, &peak);
}

// Adds a response's power, moved from the bins of its rate to those of ours.
static void add_power(const struct design *design, const float *response, size_t frames,
		      float weight, float sum[SPECTRUM_BINS]) {
	float power[SPECTRUM_BINS], rate = design->measured->rate;
	spectrum_power(&design->spectrum, response, frames, power);
	float highest = fminf(HIGHEST_HZ, 0.45F * rate);
	for (unsigned bin = 0; bin < SPECTRUM_BINS; bin++) {
		float hz = (float)bin * design->rate / SPECTRUM_FRAMES;
		hz = hz < LOWEST_HZ ? LOWEST_HZ : hz;
		float place = (hz < highest ? hz : highest) / rate * SPECTRUM_FRAMES;
		unsigned below = (unsigned)place;
		sum[bin] += weight * (power[below] +
				      (power[below + 1] - power[below]) * (place - (float)below));
	}
}

static void measure_node(struct design *design, size_t node, float delays[HRTF_EARS]) {
	const struct hrtf_measurements *measured = design->measured;
	struct neighbour nearest[NEIGHBOURS] = {0};
	find_neighbours(measured, node, nearest);
	unsigned count = 0;
	float total = 0, arrivals[HRTF_EARS] = {0};
	for (; count < NEIGHBOURS && nearest[count].weight > NEGLIGIBLE * nearest[0].weight;
	     count++) {
		total += nearest[count].weight;
	}
	for (unsigned rank = 0; rank < count; rank++) {
		size_t index = nearest[rank].index;
		float weight = nearest[rank].weight / total;
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			const float *response =
				measured->responses + (index * HRTF_EARS + ear) * measured->frames;
			float onset = onset_frame(measured, response);
			size_t first = (size_t)fmaxf(onset - LEAD_FRAMES, 0);
			add_power(design, response + first, measured->frames - first, weight,
				  design->power[node][ear]);
			arrivals[ear] +=
				weight * (onset + measured->delays[index][ear]) / measured->rate;
		}
	}
	float longest = fminf(DELAY_MAX_SECONDS * design->rate, HRTF_DELAY_MAX - 1);
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		delays[ear] =
			fminf(fmaxf(arrivals[ear] - arrivals[!ear], 0) * design->rate, longest);
	}
}

// Divides every spectrum by the average over the sphere.
static void equalise(struct design *design) {
	double shared[SPECTRUM_BINS] = {0}, area = 0;
	for (size_t node = 0; node < HRTF_NODES; node++) {
		double weight = fabsf(cosf(elevation_of(node)));
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			area += weight;
			for (unsigned bin = 0; bin < SPECTRUM_BINS; bin++) {
				shared[bin] += weight * design->power[node][ear][bin];
			}
		}
	}
	for (size_t node = 0; node < HRTF_NODES; node++) {
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			float *power = design->power[node][ear];
			for (unsigned bin = 0; bin < SPECTRUM_BINS; bin++) {
				double relative =
					shared[bin] > 0 ? power[bin] * area / shared[bin] : 1;
				power[bin] = (float)relative + POWER_FLOOR;
			}
		}
	}
}

// The gain at which pink noise from straight ahead is at half power in each ear.
static float front_gain(const struct design *design) {
	float power = 0, total = 0;
	for (unsigned bin = 1; bin < SPECTRUM_BINS; bin++) {
		power += (design->power[FRONT][0][bin] + design->power[FRONT][1][bin]) / (float)bin;
		total += 1 / (float)bin;
	}
	return sqrtf(total / power);
}

static void make_filter(const struct design *design, const float *power, float gain, float *taps,
			unsigned count) {
	spectrum_minimum_phase(&design->spectrum, power, taps, count);
	float sum = 0, fade = FADED_SHARE * (float)count;
	for (unsigned i = 0; i < count; i++) {
		taps[i] *= gain * fminf((float)(count - i) / fade, 1);
		sum += taps[i];
	}
	// Cutting the response short costs it bass, which a slow slope puts back.
	float missing = gain * sqrtf(power[0]) - sum;
	for (unsigned i = 0; i < count; i++) {
		taps[i] += missing * 2 * (float)(count - i) / (float)(count * (count + 1));
	}
}

static void fill(struct hrtf *hrtf, struct design *design) {
	float longest_delay = 0;
	for (size_t node = 0; node < HRTF_NODES; node++) {
		measure_node(design, node, hrtf->delays[node]);
		longest_delay = fmaxf(longest_delay, hrtf->delays[node][0] + hrtf->delays[node][1]);
	}
	hrtf->longest = (unsigned)ceilf(longest_delay) + hrtf->taps + HRTF_FRACTION_TAPS;
	equalise(design);
	float gain = front_gain(design), *taps = hrtf->responses;
	for (size_t node = 0; node < HRTF_NODES; node++) {
		for (unsigned ear = 0; ear < HRTF_EARS; ear++, taps += hrtf->taps) {
			make_filter(design, design->power[node][ear], gain, taps, hrtf->taps);
		}
	}
}

struct hrtf *hrtf_design(const struct hrtf_measurements *measured, unsigned rate) {
	float wanted = fminf(FILTER_SECONDS * (float)rate, HRTF_TAPS_MAX);
	unsigned taps =
		FIR_GROUP * (unsigned)fmaxf(roundf(wanted / FIR_GROUP), 1) - HRTF_FRACTION_TAPS;
	struct hrtf *hrtf = malloc(sizeof(*hrtf) + HRTF_NODES * HRTF_EARS * taps * sizeof(float));
	struct design *design = calloc(1, sizeof(*design));
	if (!hrtf || !design) {
		free(hrtf);
		free(design);
		return NULL;
	}
	hrtf->taps = taps;
	design->measured = measured;
	design->rate = (float)rate;
	spectrum_init(&design->spectrum);
	fill(hrtf, design);
	free(design);
	return hrtf;
}
