#include "formats/audio/g726.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "formats/audio/clamp.h"

#define SCALE_MIN 544
#define SCALE_MAX 5120
#define SILENT (-2048) // the logarithm of a difference of 0

// By the code's bits less 2, and then by its magnitude.
static const struct {
	int16_t log_difference[16], scale_change[16], activity[16];
} quantisers[] = {
	{{116, 365}, {-22, 439}, {0, 7}},
	{{SILENT, 135, 273, 373}, {-4, 30, 137, 582}, {0, 1, 2, 7}},
	{{SILENT, 4, 135, 213, 273, 323, 373, 425},
	 {-12, 18, 41, 64, 112, 198, 355, 1122},
	 {0, 0, 0, 1, 1, 1, 3, 7}},
	{{SILENT, -66, 28, 104, 169, 224, 274, 318, 358, 395, 429, 459, 488, 514, 539, 566},
	 {14, 14, 24, 39, 40, 41, 58, 100, 141, 179, 219, 280, 358, 440, 529, 696},
	 {0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 6}},
};

static struct g726_float to_float(int value) {
	int size = abs(value), exponent = size ? 32 - __builtin_clz((unsigned)size) : 0;
	return (struct g726_float){value < 0, exponent, size ? (size << 6) >> exponent : 32};
}

static int weigh(const int *weights, const struct g726_float *history, size_t count) {
	int sum = 0;
	for (size_t i = 0; i < count; i++) {
		struct g726_float weight = to_float(weights[i] >> 2);
		int64_t product = (weight.mantissa * history[i].mantissa + 48) >> 4;
		product = product << (weight.exponent + history[i].exponent) >> 19;
		sum += (int16_t)(weight.is_negative != history[i].is_negative ? -product : product);
	}
	return sum;
}

static void start(struct g726_state *state) {
	*state = (struct g726_state){true, SCALE_MIN, SCALE_MIN << 6};
	state->samples[0] = state->samples[1] = to_float(0);
	for (size_t i = 0; i < COUNT_OF(state->differences); i++) {
		state->differences[i] = to_float(0);
	}
}

// A large difference during a tone: a modem has changed its frequency.
static bool is_transition(const struct g726_state *state, int size) {
	int exponent = state->slow_scale >> 15, fraction = state->slow_scale >> 10 & 31;
	int threshold = exponent > 9 ? 31 << 10 : (32 + fraction) << exponent;
	return state->has_tone && size > 3 * threshold >> 2;
}

// 1 if `value` has the sign given, -1 if it has the other, and 0 for 0.
static int agreement(int value, bool is_negative) {
	if (value == 0) {
		return 0;
	}
	return (value < 0) == is_negative ? 1 : -1;
}

// `partial` is the sample without the poles' share.
static void adapt_predictor(struct g726_state *state, int difference, int partial) {
	int *poles = state->poles;
	int last = agreement(partial, state->was_negative[0]);
	int coupling = clamp_int(-poles[0] * last >> 5, -256, 255);
	poles[1] += 128 * agreement(partial, state->was_negative[1]) + coupling - (poles[1] >> 7);
	poles[1] = clamp_int(poles[1], -12288, 12288);
	poles[0] = clamp_int(poles[0] + 192 * last - (poles[0] >> 8), poles[1] - 15360,
			     15360 - poles[1]);
	for (size_t i = 0; i < COUNT_OF(state->zeros); i++) {
		state->zeros[i] += 128 * agreement(difference, state->differences[i].is_negative) -
				   (state->zeros[i] >> 8);
	}
}

static void adapt_scale(struct g726_state *state, int scale, int change, int activity) {
	state->short_mean += activity * 16 + (-state->short_mean >> 5);
	state->long_mean += activity * 16 + (-state->long_mean >> 7);
	bool is_unsteady = scale < 1536 || state->has_tone ||
			   abs(state->short_mean * 4 - state->long_mean) >= state->long_mean >> 3;
	state->speed += (-state->speed >> 4) + (is_unsteady ? 32 : 0);
	state->fast_scale = clamp_int(scale + change + (-scale >> 5), SCALE_MIN, SCALE_MAX);
	state->slow_scale += state->fast_scale + (-state->slow_scale >> 6);
}

int g726_expand(struct g726_state *state, unsigned code, unsigned bits) {
	if (!state->has_started) {
		start(state);
	}
	bool is_negative = code >> (bits - 1);
	unsigned magnitude = is_negative ? (1U << bits) - 1 - code : code;
	int share = state->speed >= 256 ? 64 : state->speed >> 2;
	int scale =
		(state->slow_scale + (state->fast_scale - (state->slow_scale >> 6)) * share) >> 6;
	int logarithm = quantisers[bits - 2].log_difference[magnitude] + (scale >> 2);
	int size = logarithm < 0 ? 0 : (128 + (logarithm & 127)) << (logarithm >> 7 & 15) >> 7;
	int difference = is_negative ? -size : size;

	int from_zeros = weigh(state->zeros, state->differences, COUNT_OF(state->zeros));
	int from_poles = weigh(state->poles, state->samples, COUNT_OF(state->poles));
	int sample = (int16_t)(((from_zeros + from_poles) >> 1) + difference);
	int partial = (from_zeros >> 1) + difference;

	bool resets = is_transition(state, size);
	adapt_predictor(state, difference, partial);
	if (resets) {
		memset(state->poles, 0, sizeof(state->poles));
		memset(state->zeros, 0, sizeof(state->zeros));
	}
	state->has_tone = state->poles[1] < -11776;
	adapt_scale(state, scale, quantisers[bits - 2].scale_change[magnitude],
		    quantisers[bits - 2].activity[magnitude]);
	state->speed = resets ? 256 : state->speed;

	state->was_negative[1] = state->was_negative[0];
	state->was_negative[0] = partial < 0;
	state->samples[1] = state->samples[0];
	state->samples[0] = to_float(sample);
	memmove(state->differences + 1, state->differences, 5 * sizeof(*state->differences));
	state->differences[0] = to_float(size);
	state->differences[0].is_negative = is_negative;
	return clamp_int16((int64_t)sample * 4);
}
