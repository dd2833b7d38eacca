// Turns measured impulse responses into the filters of hrtf.h. Each node of the grid takes the
// power spectra and the interaural delay of the nearest measurements. The spectra are diffuse-field
// equalised, which removes the loudspeaker, the microphone and the ear canal, and then become
// minimum-phase filters.
#include <math.h>
#include <stdlib.h>

#include "dsp/hrtf.h"
#include "dsp/spectrum.h"

#define FILTER_SECONDS (32 / 48000.0F)
#define DELAY_MAX_SECONDS 0.001F
#define NEIGHBOURS 3
#define NEAR_ENOUGH 1e-6F // the squared distance of a measurement that is right on a node
#define NEGLIGIBLE 0.01F  // a weight, beside the nearest's
#define LEAD_FRAMES 128   // kept before a measurement's peak
#define LAG_MAX_SECONDS 0.0015F
#define LAG_BAND_HZ 2000.0F // the ear tells direction by the delay only at low frequencies
// Outside this band a measurement says more about its loudspeaker than about the head.
#define LOWEST_HZ 200.0F
#define HIGHEST_HZ 18000.0F
#define POWER_FLOOR 1e-4F
#define FADED_SHARE 0.25F // of a filter's taps
#define FRONT ((size_t)HRTF_ELEVATIONS / 2 * HRTF_AZIMUTHS)

struct design {
	const struct hrtf_measurements *measured;
	float rate;
	struct fft fft;
	float power[HRTF_NODES][HRTF_EARS][SPECTRUM_BINS];
	float left_lags[HRTF_NODES]; // seconds by which the left ear is later than the right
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

// Seconds by which the left ear is later than the right: the peak of their cross-correlation.
// Unlike an onset threshold, this is not misled by pre-ringing or noise in the far ear's weak
// response. Only the phase of each bin counts (GCC-PHAT), so the loudspeaker's colouring has no
// say.
static float left_lag(const struct design *design, const struct spectrum ears[HRTF_EARS],
		      float rate) {
	struct spectrum cross = {0};
	float band = fminf(LAG_BAND_HZ, 0.45F * rate), bin_hz = rate / SPECTRUM_FRAMES;
	for (unsigned bin = (unsigned)ceilf(LOWEST_HZ / bin_hz); (float)bin * bin_hz < band;
	     bin++) {
		float complex product = ears[0].bins[bin] * conjf(ears[1].bins[bin]);
		float size = cabsf(product),
		      taper = cosf((float)M_PI_2 * (float)bin * bin_hz / band);
		cross.bins[bin] = size > 0 ? product / size * taper : 0;
	}
	float correlation[SPECTRUM_FRAMES];
	spectrum_to_samples(&design->fft, &cross, correlation, SPECTRUM_FRAMES);
	int reach = (int)fminf(ceilf(LAG_MAX_SECONDS * rate), SPECTRUM_FRAMES / 2.0F - 1), best = 0;
	const unsigned wrap = SPECTRUM_FRAMES - 1;
	for (int lag = -reach; lag <= reach; lag++) {
		best = correlation[lag & wrap] > correlation[best & wrap] ? lag : best;
	}
	// A parabola through three points gives the fraction of a frame.
	float before = correlation[(best - 1) & wrap], after = correlation[(best + 1) & wrap];
	float bend = 2 * correlation[best & wrap] - before - after;
	float fraction = bend > fabsf(after - before) ? (after - before) / (2 * bend) : 0;
	return ((float)best + fraction) / rate;
}

// Both ears from the same frame on, past any silence before the sound arrives.
static void transform_pair(const struct design *design, const float *pair, size_t frames,
			   struct spectrum ears[HRTF_EARS]) {
	size_t peak = 0;
	float highest = 0;
	for (size_t i = 0; i < frames; i++) {
		float level = fabsf(pair[i]) + fabsf(pair[frames + i]);
		if (level > highest) {
			highest = level;
			peak = i;
		}
	}
	size_t first = peak > LEAD_FRAMES ? peak - LEAD_FRAMES : 0;
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		spectrum_from_samples(&design->fft, pair + ear * frames + first, frames - first,
				      &ears[ear]);
	}
}

// Adds a response's power, interpolated from the bins of its rate to those of the mixer's.
static void add_power(const struct design *design, const struct spectrum *spectrum, float weight,
		      float sum[SPECTRUM_BINS]) {
	float power[SPECTRUM_BINS], rate = design->measured->rate;
	for (unsigned bin = 0; bin < SPECTRUM_BINS; bin++) {
		power[bin] = crealf(spectrum->bins[bin] * conjf(spectrum->bins[bin]));
	}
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

static void measure_node(struct design *design, size_t node) {
	const struct hrtf_measurements *measured = design->measured;
	struct neighbour nearest[NEIGHBOURS] = {0};
	find_neighbours(measured, node, nearest);
	unsigned count = 0;
	float total = 0;
	for (; count < NEIGHBOURS && nearest[count].weight > NEGLIGIBLE * nearest[0].weight;
	     count++) {
		total += nearest[count].weight;
	}
	for (unsigned rank = 0; rank < count; rank++) {
		size_t index = nearest[rank].index;
		float weight = nearest[rank].weight / total;
		struct spectrum ears[HRTF_EARS];
		transform_pair(design, measured->responses + index * HRTF_EARS * measured->frames,
			       measured->frames, ears);
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			add_power(design, &ears[ear], weight, design->power[node][ear]);
		}
		float stated = measured->delays[index][0] - measured->delays[index][1];
		design->left_lags[node] +=
			weight * (left_lag(design, ears, measured->rate) + stated / measured->rate);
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
	spectrum_minimum_phase(&design->fft, power, taps, count);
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

// The far ear's filter is duller, and so already delays it a little. The delay supplies the rest.
static void set_delays(const struct design *design, size_t node, struct hrtf *hrtf) {
	struct spectrum ears[HRTF_EARS];
	transform_pair(design, hrtf->responses + node * HRTF_EARS * hrtf->taps, hrtf->taps, ears);
	float lag = (design->left_lags[node] - left_lag(design, ears, design->rate)) * design->rate;
	float longest = fminf(DELAY_MAX_SECONDS * design->rate, HRTF_DELAY_MAX - 1);
	hrtf->delays[node][0] = fminf(fmaxf(lag, 0), longest);
	hrtf->delays[node][1] = fminf(fmaxf(-lag, 0), longest);
}

static void fill(struct hrtf *hrtf, struct design *design) {
	for (size_t node = 0; node < HRTF_NODES; node++) {
		measure_node(design, node);
	}
	equalise(design);
	float gain = front_gain(design), *taps = hrtf->responses, longest_delay = 0;
	for (size_t node = 0; node < HRTF_NODES; node++) {
		for (unsigned ear = 0; ear < HRTF_EARS; ear++, taps += hrtf->taps) {
			make_filter(design, design->power[node][ear], gain, taps, hrtf->taps);
		}
		set_delays(design, node, hrtf);
		longest_delay = fmaxf(longest_delay, hrtf->delays[node][0] + hrtf->delays[node][1]);
	}
	hrtf->longest = (unsigned)ceilf(longest_delay) + hrtf->taps + HRTF_FRACTION_TAPS;
}

struct hrtf *hrtf_design(const struct hrtf_measurements *measured, unsigned rate) {
	float wanted = fminf(FILTER_SECONDS * (float)rate, HRTF_TAPS_MAX);
	unsigned taps = HRTF_TAP_GROUP * (unsigned)fmaxf(roundf(wanted / HRTF_TAP_GROUP), 1) -
			HRTF_FRACTION_TAPS;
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
	fft_init(&design->fft);
	fill(hrtf, design);
	free(design);
	return hrtf;
}
