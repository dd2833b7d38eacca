#include "dsp/copies.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/coefficients.h"

#define CHUNK 1024 // outputs of each phase that are made at a time
#define PHASES_MAX 3
#define TAPS_MAX COUNT_OF(odd_copy_taps)
#define QUIETEST_PEAK 1e-20F

// A polyphase filter. It makes `phases` outputs for each `stride` inputs, reading the first
// `streams` of those.
struct stage {
	const float *taps; // by phase, then by stream
	size_t tap_count;  // in all
	int phases, streams, stride;
};

// The first two copies come from the sound. Each later one comes from the copy an octave above,
// which is oversampled, so its even samples suffice.
static const struct stage stages[] = {
	{first_copy_taps, COUNT_OF(first_copy_taps), 2, 1, 1},
	{second_copy_taps, COUNT_OF(second_copy_taps), 3, 2, 2},
	{even_copy_taps, COUNT_OF(even_copy_taps), 1, 1, 2},
	{odd_copy_taps, COUNT_OF(odd_copy_taps), 1, 1, 2},
};

// Silent outside `first` to `end`.
struct signal {
	const float *zero; // where sample 0 is
	int64_t first, end;
};

static void gather(float *out, size_t count, const struct signal *in, int64_t from, int stride) {
	for (size_t i = 0; i < count; i++, from += stride) {
		out[i] = from >= in->first && from < in->end ? in->zero[from] : 0;
	}
}

// `out` starts at sample -COPY_MARGIN. A stage that halves may overwrite its own input, because
// after the first chunk it reads well ahead of where it writes.
static void run_stage(const struct stage *stage, const struct signal *in, float *out,
		      size_t length) {
	size_t phases = (size_t)stage->phases;
	size_t taps = stage->tap_count / phases / (size_t)stage->streams;
	int64_t from = -(COPY_MARGIN / stage->phases + (int64_t)taps / 2 - 1) * stage->stride;
	for (size_t done = 0; done < length; done += CHUNK * phases) {
		size_t wanted = MIN(length - done, CHUNK * phases);
		size_t count = roundup(howmany(wanted, phases), FILTER_GROUP);
		float window[CHUNK + TAPS_MAX], sums[PHASES_MAX][CHUNK];
		memset(sums, 0, phases * sizeof(*sums));
		for (int stream = 0; stream < stage->streams; stream++) {
			gather(window, count + taps, in, from + stream, stage->stride);
			for (int phase = 0; phase < stage->phases; phase++) {
				const float *row =
					stage->taps + (phase * stage->streams + stream) * taps;
				kernels_current()->filter(sums[phase], count, window, row, taps);
			}
		}
		for (size_t phase = 0; phase < phases; phase++) {
			for (size_t i = 0; i * phases + phase < wanted; i++) {
				out[done + i * phases + phase] = sums[phase][i];
			}
		}
		from += (int64_t)CHUNK * stage->stride;
	}
}

static float peak_of(const float *samples, size_t count) {
	// Magnitudes order as their bits do, and a loop over integers can be vectorised.
	int32_t largest = 0;
	for (size_t i = 0; i < count; i++) {
		int32_t bits;
		memcpy(&bits, &samples[i], sizeof(bits));
		largest = MAX(largest, bits & INT32_MAX);
	}
	float peak;
	memcpy(&peak, &largest, sizeof(peak));
	return peak;
}

static void quantise(struct copy *copy, const float *samples) {
	copy->scale = fmaxf(peak_of(samples, copy->count), QUIETEST_PEAK) / INT16_MAX;
	float gain = 1 / copy->scale;
	for (size_t i = 0; i < copy->count; i++) {
		copy->samples[i] = (int16_t)(samples[i] * gain + copysignf(0.5F, samples[i]));
	}
}

void copies_make(struct copy *copies, unsigned copy_count, const float *sound, size_t frames,
		 float *scratch) {
	for (unsigned top = 0; top < COPIES_PER_OCTAVE; top++) {
		struct signal in = {sound, 0, (int64_t)frames};
		for (unsigned number = top; number < copy_count; number += COPIES_PER_OCTAVE) {
			size_t length = copy_length(number, frames);
			run_stage(&stages[number == top ? top : COPIES_PER_OCTAVE + top], &in,
				  scratch, length);
			in = (struct signal){scratch + COPY_MARGIN, -COPY_MARGIN,
					     (int64_t)length - COPY_MARGIN};
			quantise(&copies[number], in.zero + copies[number].first);
		}
	}
}
