#include "formats/audio/g722.h"

#include <string.h>

#include "common/util.h"
#include "formats/audio/clamp.h"

// The Recommendation's inverse quantisers, in 1024ths of the scale, and its changes of scale. The
// low band is heard by all six bits of its code, and adapts by the top four.
static const int16_t low_fine[64] = {
	-17,   -17,   -17,  -17,  -3101, -2738, -2376, -2088, -1873, -1689, -1535, -1399, -1279,
	-1170, -1072, -982, -899, -822,  -750,  -682,  -618,  -558,  -501,  -447,  -396,  -347,
	-300,  -254,  -211, -170, -130,  -91,   3101,  2738,  2376,  2088,  1873,  1689,  1535,
	1399,  1279,  1170, 1072, 982,   899,   822,   750,   682,   618,   558,   501,   447,
	396,   347,   300,  254,  211,   170,   130,   91,    54,    17,    -54,   -17,
};
static const int16_t low_coarse[16] = {
	0, -2557, -1612, -1121, -786, -530, -323, -150, 2557, 1612, 1121, 786, 530, 323, 150, 0,
};
static const int16_t low_changes[16] = {
	-60, 3042, 1198, 538, 334, 172, 58, -30, 3042, 1198, 538, 334, 172, 58, -30, -60,
};
static const int16_t high_levels[4] = {-926, -202, 926, 202};
static const int16_t high_changes[4] = {798, -214, 798, -214};

// `octaves` is how far below 2048 the band's smallest scale lies.
static int dequantise(const struct g722_band *band, int octaves, int level) {
	static const int16_t powers[32] = {
		2048, 2093, 2139, 2186, 2233, 2282, 2332, 2383, 2435, 2489, 2543,
		2599, 2656, 2714, 2774, 2834, 2896, 2960, 3025, 3091, 3158, 3228,
		3298, 3371, 3444, 3520, 3597, 3676, 3756, 3838, 3922, 4008,
	};
	int scale = powers[band->log_scale >> 6 & 31] << (band->log_scale >> 11) >> octaves;
	return scale * level >> 10;
}

static void push(int *history, size_t count, int value) {
	memmove(history + 1, history, (count - 1) * sizeof(*history));
	history[0] = value;
}

static void adapt_poles(struct g722_band *band, bool is_negative) {
	int last = is_negative == band->was_negative[0] ? 1 : -1;
	int earlier = is_negative == band->was_negative[1] ? 1 : -1;
	int *poles = band->poles;
	int coupling = -last * clamp_int(poles[0], -8191, 8191) >> 5;
	poles[1] = clamp_int(coupling + 128 * earlier + (poles[1] * 127 >> 7), -12288, 12288);
	poles[0] =
		clamp_int(192 * last + (poles[0] * 255 >> 8), poles[1] - 15360, 15360 - poles[1]);
	band->was_negative[1] = band->was_negative[0];
	band->was_negative[0] = is_negative;
}

static void adapt(struct g722_band *band, int difference, int scale_change, int log_scale_max) {
	adapt_poles(band, band->from_zeros + difference < 0);
	for (size_t i = 0; i < COUNT_OF(band->zeros); i++) {
		int pull = (band->differences[i] < 0) == (difference < 0) ? 128 : -128;
		band->zeros[i] = (band->zeros[i] * 255 >> 8) + (difference ? pull : 0);
	}
	push(band->differences, COUNT_OF(band->differences), 2 * difference);
	band->from_zeros = 0;
	for (size_t i = 0; i < COUNT_OF(band->zeros); i++) {
		band->from_zeros += (int)((int64_t)band->differences[i] * band->zeros[i] >> 15);
	}
	int sample = clamp_int16(2 * ((int64_t)band->estimate + difference));
	band->estimate = clamp_int16(band->from_zeros + (band->poles[0] * sample >> 15) +
				     (band->poles[1] * band->last_sample >> 15));
	band->last_sample = sample;
	band->log_scale = clamp_int((band->log_scale * 127 >> 7) + scale_change, 0, log_scale_max);
}

void g722_decode(struct g722_state *state, uint8_t byte, float samples[2]) {
	unsigned fine = byte & 63, coarse = fine >> 2, high_code = byte >> 6;
	int low = clamp_int(state->low.estimate + dequantise(&state->low, 8, low_fine[fine]),
			    -16384, 16383);
	adapt(&state->low, dequantise(&state->low, 8, low_coarse[coarse]), low_changes[coarse],
	      18432);

	int difference = dequantise(&state->high, 10, high_levels[high_code]);
	int high = clamp_int(state->high.estimate + difference, -16384, 16383);
	adapt(&state->high, difference, high_changes[high_code], 22528);

	// The quadrature mirror filter, which joins the bands.
	static const int16_t taps[G722_TAPS] = {3,    -11,  12,  32,   -210, 951,
						3876, -805, 362, -156, 53,   -11};
	push(state->sums, G722_TAPS, low + high);
	push(state->differences, G722_TAPS, low - high);
	int first = 0, second = 0;
	for (size_t i = 0; i < G722_TAPS; i++) {
		first += state->differences[i] * taps[i];
		second += state->sums[i] * taps[G722_TAPS - 1 - i];
	}
	samples[0] = (float)clamp_int16(first >> 11) / 32768;
	samples[1] = (float)clamp_int16(second >> 11) / 32768;
}
