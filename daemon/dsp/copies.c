#include "dsp/copies.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/coefficients.h"
#include "dsp/plane.h"

#define WINDOW 768 // inputs that a stage reads at a time
#define PHASES_MAX 3
#define QUIETEST_PEAK 1e-20F

// A polyphase filter. It makes a group of `phases` outputs for each `stride` inputs.
struct stage {
	const float *taps; // by phase, then by input modulo `stride`
	size_t tap_count;  // in all
	size_t phases, stride;
};

// The first four copies come straight from the sound. Each later one is made as the copy an octave
// above is, from the sound at half the rate.
static const struct stage stages[] = {
	{first_copy_taps, COUNT_OF(first_copy_taps), 2, 1},
	{second_copy_taps, COUNT_OF(second_copy_taps), 3, 2},
	{even_copy_taps, COUNT_OF(even_copy_taps), 1, 1},
	{odd_copy_taps, COUNT_OF(odd_copy_taps), 3, 4},
};
static const struct stage halving = {halving_taps, COUNT_OF(halving_taps), 1, 2};

static size_t taps_in_row(const struct stage *stage) {
	return stage->tap_count / stage->phases / stage->stride;
}

// The analyser does not see that a stage fills all that the next one reads.
// NOLINTBEGIN(clang-analyzer-core.*)
static ALWAYS_INLINE void filter_groups(const struct stage *stage, size_t phases, size_t stride,
					const float *restrict window, float *restrict out,
					size_t groups) {
	size_t taps = taps_in_row(stage), count = roundup(groups, FILTER_GROUP);
	float stream[WINDOW], sums[PHASES_MAX * WINDOW];
	memset(sums, 0, phases * count * sizeof(*sums));
	memset(stream + groups + taps, 0, (count - groups) * sizeof(*stream));
	for (size_t offset = 0; offset < stride; offset++) {
		for (size_t i = 0; i < groups + taps; i++) {
			stream[i] = window[i * stride + offset];
		}
		for (size_t phase = 0; phase < phases; phase++) {
			kernels_current()->filter(sums + phase * count, count, stream,
						  stage->taps + (phase * stride + offset) * taps,
						  taps);
		}
	}
	for (size_t i = 0; i < groups; i++) {
		for (size_t phase = 0; phase < phases; phase++) {
			out[i * phases + phase] = sums[phase * count + i];
		}
	}
}

// Constant strides let the compiler vectorise the common cases. Not inlined, so that its buffers
// are on the stack only once.
static NOINLINE void filter_window(const struct stage *stage, const float *window, float *out,
				   size_t groups) {
	if (stage == &stages[0]) {
		filter_groups(stage, 2, 1, window, out, groups);
	} else if (stage == &stages[1]) {
		filter_groups(stage, 3, 2, window, out, groups);
	} else if (stage == &halving) {
		filter_groups(stage, 1, 2, window, out, groups);
	} else {
		filter_groups(stage, stage->phases, stage->stride, window, out, groups);
	}
}

// Makes groups from `first` on, out of the input with its rate halved that many times.
// NOLINTNEXTLINE(misc-no-recursion): once for each halving, of which there are 11 at most
static void run_stage(const struct stage *stage, const struct copy_input *input, unsigned halvings,
		      int64_t first, float *out, size_t groups) {
	size_t taps = taps_in_row(stage);
	size_t most = (WINDOW / stage->stride - taps) / FILTER_GROUP * FILTER_GROUP;
	for (size_t done = 0; done < groups; done += most) {
		size_t count = MIN(groups - done, most), length = (count + taps) * stage->stride;
		int64_t from =
			(first + (int64_t)done + 1 - (int64_t)taps / 2) * (int64_t)stage->stride;
		float window[WINDOW];
		if (halvings > 0) {
			run_stage(&halving, input, halvings - 1, from, window, length);
		} else {
			input->read(input, from, window, length);
		}
		filter_window(stage, window, out + done * stage->phases, count);
	}
}

static float quantise(int16_t *out, const float *samples, size_t count) {
	float scale = fmaxf(samples_peak(samples, count), QUIETEST_PEAK) / INT16_MAX,
	      gain = 1 / scale;
	for (size_t i = 0; i < count; i++) {
		out[i] = (int16_t)(samples[i] * gain + copysignf(0.5F, samples[i]));
	}
	return scale;
}
// NOLINTEND(clang-analyzer-core.*)

float copy_make(unsigned number, const struct copy_input *input, int16_t *out, size_t count) {
	unsigned halvings = MAX(number / COPIES_PER_OCTAVE, 1) - 1;
	const struct stage *stage = &stages[number - halvings * COPIES_PER_OCTAVE];
	float samples[COPY_PART_MAX + PHASES_MAX];
	run_stage(stage, input, halvings, -(int64_t)(COPY_PERIOD / stage->phases), samples,
		  howmany(count, stage->phases));
	return quantise(out, samples, count);
}
