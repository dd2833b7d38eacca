// One block of the EAX reverb. Each instruction set compiles it for its own vectors.
//
// in -> tone -> direct -+-> reflections ------------------------------------------+-> out
//                       +-> diffusers -> injections -> (+) -> Hadamard matrix -+--+
//                                                       ^-- damping <- lines <-+
//
// Every delay inside a loop is a block or longer, so each stage runs over a whole block at a time.
// A filter has a channel in each lane, and the other stages a frame.
#ifndef FFSND_EAX_BLOCK_H
#define FFSND_EAX_BLOCK_H

#include <stdalign.h>

#include "dsp/eax.h"

#define DIFFUSER_GAIN 0.62F
#define RADIX 4 // the matrix is two passes, each over four lines at a time

static inline void apply_tone(struct eax *eax, plane in[2]) {
	struct high_shelf_lanes first = high_shelf_load(&eax->tone[0], 0);
	struct high_shelf_lanes second = high_shelf_load(&eax->tone[1], 0);
	float *left = delay_line_next(&eax->sides[0].direct);
	float *right = delay_line_next(&eax->sides[1].direct);
#pragma GCC unroll 4
	for (int frame = 0; frame < PLANE_FRAMES; frame++) {
		vec once = high_shelf_run(&first, (vec){in[0][frame], in[1][frame]});
		vec twice = high_shelf_run(&second, once);
		left[frame] = twice[0];
		right[frame] = twice[1];
	}
	high_shelf_store(&eax->tone[0], 0, &first);
	high_shelf_store(&eax->tone[1], 0, &second);
	delay_line_advance(&eax->sides[0].direct);
	delay_line_advance(&eax->sides[1].direct);
}

// Schroeder all-passes in series, each of which turns an echo into a train of them.
static inline void diffuse(struct eax_side *side, unsigned delay, float gain) {
	const float *in = delay_line_read(&side->direct, delay), *delayed[EAX_DIFFUSERS];
	float *out = delay_line_next(&side->diffused), *stored[EAX_DIFFUSERS];
	for (unsigned i = 0; i < EAX_DIFFUSERS; i++) {
		delayed[i] = delay_line_read_ahead(&side->diffusers[i], side->diffuser_delays[i]);
		stored[i] = delay_line_next(&side->diffusers[i]);
	}
	for (int frame = 0; frame < PLANE_FRAMES; frame += VEC_LANES) {
		vec sound = vec_load(in + frame);
		for (unsigned i = 0; i < EAX_DIFFUSERS; i++) {
			vec old = vec_load(delayed[i] + frame);
			vec next = vec_mul_add(vec_all(-gain), old, sound);
			vec_store(stored[i] + frame, next);
			sound = vec_mul_add(vec_all(gain), next, old);
		}
		vec_store(out + frame, sound);
	}
	for (unsigned i = 0; i < EAX_DIFFUSERS; i++) {
		delay_line_advance(&side->diffusers[i]);
	}
	delay_line_advance(&side->diffused);
}

// Reads VEC_LANES lines, from `first` on, through their filters.
static inline void damp(struct eax *eax, unsigned first, plane damped[EAX_LINES]) {
	const float *in[VEC_LANES];
	float *out[VEC_LANES];
	for (unsigned i = 0; i < VEC_LANES; i++) {
		in[i] = delay_line_read_ahead(&eax->lines[first + i], eax->line_delays[first + i]);
		out[i] = damped[first + i];
	}
	struct high_shelf_lanes filters = high_shelf_load(&eax->damping, first);
	vec rows[VEC4_LANES], filtered[VEC4_LANES] = {0};
	for (int frame = 0; frame < PLANE_FRAMES; frame += VEC4_LANES) {
		vec_gather(rows, in, frame);
		// Storing a step late gives the recursion time to finish.
		if (frame) {
			vec_scatter(out, frame - VEC4_LANES, filtered);
		}
		for (unsigned i = 0; i < VEC4_LANES; i++) {
			filtered[i] = high_shelf_run(&filters, rows[i]);
		}
	}
	vec_scatter(out, PLANE_FRAMES - VEC4_LANES, filtered);
	high_shelf_store(&eax->damping, first, &filters);
}

static inline void store_butterflies(float *const out[RADIX], int frame, const vec in[RADIX]) {
	vec_store(out[0] + frame, (in[0] + in[1]) + (in[2] + in[3]));
	vec_store(out[1] + frame, (in[0] - in[1]) + (in[2] - in[3]));
	vec_store(out[2] + frame, (in[0] + in[1]) - (in[2] + in[3]));
	vec_store(out[3] + frame, (in[0] - in[1]) - (in[2] - in[3]));
}

// Adds the input to four neighbouring lines, and takes them through the matrix's first pass.
static inline void inject(const struct eax *eax, unsigned first, plane damped[EAX_LINES]) {
	const float *sources[RADIX];
	float *lines[RADIX];
	vec gains[RADIX], sums[RADIX];
	for (unsigned i = 0; i < RADIX; i++) {
		struct eax_tap tap = eax->injections[first + i];
		sources[i] = delay_line_read(&eax->sides[i % 2].diffused, tap.delay);
		gains[i] = vec_all(tap.gain);
		lines[i] = damped[first + i];
	}
	for (int frame = 0; frame < PLANE_FRAMES; frame += VEC_LANES) {
		for (unsigned i = 0; i < RADIX; i++) {
			sums[i] = vec_mul_add(gains[i], vec_load(sources[i] + frame),
					      vec_load(lines[i] + frame));
		}
		store_butterflies(lines, frame, sums);
	}
}

// Takes every fourth line through the second pass, and back into its delay.
static inline void feed_back(struct eax *eax, unsigned first, plane damped[EAX_LINES]) {
	float *out[RADIX];
	vec sums[RADIX];
	for (unsigned i = 0; i < RADIX; i++) {
		out[i] = delay_line_next(&eax->lines[first + i * RADIX]);
	}
	for (int frame = 0; frame < PLANE_FRAMES; frame += VEC_LANES) {
		for (unsigned i = 0; i < RADIX; i++) {
			sums[i] = vec_load(damped[first + i * RADIX] + frame);
		}
		store_butterflies(out, frame, sums);
	}
	for (unsigned i = 0; i < RADIX; i++) {
		unsigned line = first + i * RADIX;
		delay_line_advance(&eax->lines[line]);
		delay_line_prefetch(&eax->lines[line], eax->line_delays[line]);
	}
}

static inline void write_output(const struct eax *eax, size_t output, float *out) {
	// Only the even rows are unlike each other when just one side feeds the lines.
	const float *tail = delay_line_read(&eax->lines[2 * output], 0), *sources[EAX_REFLECTIONS];
	vec gains[EAX_REFLECTIONS];
	for (unsigned i = 0; i < EAX_REFLECTIONS; i++) {
		struct eax_tap tap = eax->reflections[output][i];
		sources[i] = delay_line_read(&eax->sides[i % 2].direct, tap.delay);
		gains[i] = vec_all(tap.gain);
	}
	for (int frame = 0; frame < PLANE_FRAMES; frame += VEC_LANES) {
		vec sum = vec_load(tail + frame);
		for (unsigned i = 0; i < EAX_REFLECTIONS; i++) {
			sum = vec_mul_add(gains[i], vec_load(sources[i] + frame), sum);
		}
		vec_store(out + frame, sum);
	}
}

static inline void eax_block(struct eax *eax, plane in[2], plane out[EAX_OUTPUTS],
			     unsigned wanted) {
	alignas(64) plane damped[EAX_LINES];
	apply_tone(eax, in);
	for (unsigned first = 0; first < EAX_LINES; first += VEC_LANES) {
		damp(eax, first, damped);
	}
	for (unsigned side = 0; side < 2; side++) {
		diffuse(&eax->sides[side], eax->tail_delay,
			DIFFUSER_GAIN * sqrtf(eax->environment.diffusion));
	}
	for (unsigned first = 0; first < EAX_LINES; first += RADIX) {
		inject(eax, first, damped);
	}
	for (unsigned first = 0; first < RADIX; first++) {
		feed_back(eax, first, damped);
	}
	for (size_t output = 0; output < EAX_OUTPUTS; output++) {
		if (wanted >> output & 1) {
			write_output(eax, output, out[output]);
		}
	}
}

#endif
