// Chooses the reverb's delays, gains and filters for an environment. eax_block.h runs them.
#include "dsp/eax.h"

#define SOUND_METRES_PER_MS 0.3433F
#define DECAY_DB (-60.0F)
#define DECAY_STEP 1.01F
#define LEVEL_STEP_MB 15.0F
#define DIFFUSION_STEP 0.01F
#define MATRIX_GAIN 4.0F // the root of EAX_LINES

// A tail sounds metallic when its modal density is too low for its decay time, so the delay lines
// grow with the decay time as well as with the room.
#define LINE_PER_DECAY 0.06F
#define LINE_PER_CROSSING 0.15F
#define LINE_MAX_MS 110.0F
#define LINE_SPREAD 2.6F // the longest over the shortest
#define DIFFUSER_SCALE_MAX_MS 45.0F
#define REFLECTIONS_MIN_MS 8.0F // from the first to the last
#define REFLECTIONS_FALL_DB (-6.0F)
#define DIRECT_MAX_MS 400.0F
#define HIGHEST_CORNER 0.4F // of the rate

// Arbitrary, but chosen among many for even speaker levels in the smallest rooms.
#define INJECTION_SIGNS 0xA1D4U
#define RANDOM_SEED 40

// As shares of the middle delay line's length.
static const float diffuser_lengths[2][EAX_DIFFUSERS] = {
	{0.043F, 0.071F, 0.127F, 0.211F},
	{0.047F, 0.079F, 0.113F, 0.197F},
};

static unsigned frames(float rate, float ms) {
	return (unsigned)lroundf(ms * rate / 1000);
}

// Pseudo-random numbers from 0 to 1, the same on every run.
static float next_random(uint32_t *seed) {
	*seed = *seed * 1664525U + 1013904223U;
	return (float)(*seed >> 8) / (float)(1U << 24);
}

static bool is_prime(unsigned number) {
	for (unsigned factor = 2; factor * factor <= number; factor++) {
		if (number % factor == 0) {
			return false;
		}
	}
	return true;
}

// Loops of different prime lengths share no resonance.
static unsigned loop_length(unsigned wanted, unsigned above) {
	unsigned length = wanted > above ? wanted : above + 1;
	while (!is_prime(length)) {
		length++;
	}
	return length;
}

static float middle_line_ms(const struct eax_environment *environment) {
	float decay_ms = environment->decay_ms;
	float crossing_ms = environment->size_metres / SOUND_METRES_PER_MS;
	// A large room with a short decay still needs short lines.
	crossing_ms = fminf(crossing_ms, decay_ms / 10);
	// Heavy damping is spread over more trips, since a deep shelf also lowers the midrange.
	float damped = fminf(0.2F + 3 * environment->high_decay_ratio, 1);
	return fminf(damped * LINE_PER_DECAY * decay_ms + LINE_PER_CROSSING * crossing_ms,
		     LINE_MAX_MS);
}

static void choose_loops(struct eax *eax, float middle_ms) {
	unsigned length = PLANE_FRAMES;
	for (unsigned i = 0; i < EAX_LINES; i++) {
		float ms = middle_ms * powf(LINE_SPREAD, (float)i / (EAX_LINES - 1) - 0.5F);
		length = eax->line_delays[i] = loop_length(frames(eax->rate, ms), length);
	}
	length = PLANE_FRAMES;
	for (unsigned i = 0; i < 2 * EAX_DIFFUSERS; i++) {
		unsigned stage = i / 2, side = (i ^ stage / 2) % 2;
		float ms = fminf(middle_ms, DIFFUSER_SCALE_MAX_MS) * diffuser_lengths[side][stage];
		length = loop_length(frames(eax->rate, ms), length);
		eax->sides[side].diffuser_delays[stage] = length;
	}
}

// The input enters each line at a different delay, to fill the time before the first feedback.
static void choose_injections(struct eax *eax, float middle_ms, uint32_t *seed) {
	for (unsigned i = 0; i < EAX_LINES; i++) {
		unsigned order = i * 7 % EAX_LINES; // spreads early taps over long lines
		float share = i ? ((float)order + next_random(seed) - 0.5F) / EAX_LINES : 0;
		eax->injections[i].delay = frames(eax->rate, share * middle_ms);
	}
}

static void choose_reflections(struct eax *eax, unsigned output, uint32_t *seed) {
	const struct eax_environment *environment = &eax->environment;
	struct eax_tap *taps = eax->reflections[output];
	float duration_ms = fmaxf(environment->tail_delay_ms, REFLECTIONS_MIN_MS), energy[2] = {0};
	for (unsigned i = 0; i < EAX_REFLECTIONS; i++) {
		// The outputs' taps are interleaved, so that no two have the same reflection.
		unsigned order =
			(i ^ output % 2) * EAX_OUTPUTS + (output + 3 * (i / 2)) % EAX_OUTPUTS;
		float jitter = order ? 0.8F * next_random(seed) : 0;
		float share = ((float)order + jitter) / (EAX_REFLECTIONS * EAX_OUTPUTS);
		taps[i].delay =
			frames(eax->rate, environment->reflections_delay_ms + share * duration_ms);
		taps[i].gain = copysignf(gain_from_db(REFLECTIONS_FALL_DB * share),
					 next_random(seed) - 0.5F);
		energy[i % 2] += taps[i].gain * taps[i].gain;
	}
	float level = gain_from_db((EAX_ROOM_MB + environment->reflections_mb) / 100);
	for (unsigned i = 0; i < EAX_REFLECTIONS; i++) {
		taps[i].gain *= level / sqrtf(energy[i % 2]);
	}
}

static void tune_reflections(struct eax *eax) {
	uint32_t seed = eax->reflections_seed;
	for (unsigned output = 0; output < EAX_OUTPUTS; output++) {
		choose_reflections(eax, output, &seed);
	}
}

static float decay_db(const struct eax *eax, unsigned delay) {
	return DECAY_DB * 1000 * (float)delay / (eax->rate * eax->environment.decay_ms);
}

static float high_frequency(const struct eax *eax) {
	return fminf(EAX_HIGH_HZ / eax->rate, HIGHEST_CORNER);
}

// Gives the share of the tail's energy that one trip round the lines keeps.
static float tune_damping(struct eax *eax) {
	float ratio = eax->environment.high_decay_ratio, kept = 0;
	// A low corner keeps the top octaves close to the figure for 5 kHz, but heavy damping would
	// then shorten the midrange's decay too.
	float corner = fminf(high_frequency(eax) * fmaxf(2 - 3 * ratio, 0.7F), HIGHEST_CORNER);
	for (unsigned i = 0; i < EAX_LINES; i++) {
		float db = decay_db(eax, eax->line_delays[i]), gain = gain_from_db(db);
		struct high_shelf_shape shape = {
			.gain = gain / MATRIX_GAIN,
			.high_gain = gain_from_db(fmaxf(db / ratio - db, DECAY_DB)),
			.reference = high_frequency(eax),
			.corner = corner,
		};
		high_shelf_tune(&eax->damping, i, shape);
		kept += gain * gain / EAX_LINES;
	}
	return kept;
}

// The tail's energy is the environment's, however long it takes to decay.
static void tune_tail(struct eax *eax) {
	float kept = tune_damping(eax), energy = 0;
	for (unsigned i = 0; i < EAX_LINES; i++) {
		float gain = gain_from_db(decay_db(eax, eax->injections[i].delay));
		eax->injections[i].gain = INJECTION_SIGNS >> i & 1 ? -gain : gain;
		energy += gain * gain / 2;
	}
	float level = gain_from_db((EAX_ROOM_MB + eax->environment.tail_mb) / 100);
	for (unsigned i = 0; i < EAX_LINES; i++) {
		eax->injections[i].gain *= level * sqrtf((1 - kept) / energy);
	}
}

// Two shelves share the loss. One alone, 60 dB down at 5 kHz, would leave only the bass.
static void tune_tone(struct eax *eax) {
	struct high_shelf_shape shape = {
		.gain = 1,
		.high_gain = gain_from_db(eax->environment.high_mb / 100 / 2),
		.reference = high_frequency(eax),
		.corner = high_frequency(eax),
	};
	for (unsigned side = 0; side < 2; side++) {
		high_shelf_tune(&eax->tone[0], side, shape);
		high_shelf_tune(&eax->tone[1], side, shape);
	}
}

size_t eax_memory_floats(unsigned rate) {
	struct eax largest = {.rate = (float)rate};
	choose_loops(&largest, LINE_MAX_MS);
	size_t floats = 0;
	for (unsigned side = 0; side < 2; side++) {
		floats += delay_line_floats(frames(largest.rate, DIRECT_MAX_MS));
		floats += delay_line_floats(frames(largest.rate, LINE_MAX_MS));
		for (unsigned i = 0; i < EAX_DIFFUSERS; i++) {
			floats += delay_line_floats(largest.sides[side].diffuser_delays[i]);
		}
	}
	for (unsigned i = 0; i < EAX_LINES; i++) {
		floats += delay_line_floats(largest.line_delays[i]);
	}
	return floats;
}

static void place_lines(struct eax *eax, float *memory, float middle_ms) {
	const struct eax_environment *environment = &eax->environment;
	unsigned direct =
		frames(eax->rate, environment->reflections_delay_ms +
					  fmaxf(environment->tail_delay_ms, REFLECTIONS_MIN_MS));
	for (struct eax_side *side = eax->sides; side < eax->sides + 2; side++) {
		memory = delay_line_init(&side->direct, memory, direct);
		memory = delay_line_init(&side->diffused, memory, frames(eax->rate, middle_ms));
		for (unsigned i = 0; i < EAX_DIFFUSERS; i++) {
			memory = delay_line_init(&side->diffusers[i], memory,
						 side->diffuser_delays[i]);
		}
	}
	for (unsigned i = 0; i < EAX_LINES; i++) {
		memory = delay_line_init(&eax->lines[i], memory, eax->line_delays[i]);
	}
	eax->longest_gap = direct + 2 * eax->line_delays[EAX_LINES - 1];
}

void eax_start(struct eax *eax, float *memory, unsigned rate,
	       const struct eax_environment *environment) {
	*eax = (struct eax){
		.environment = *environment,
		.rate = (float)rate,
		.tail_delay = frames((float)rate, environment->reflections_delay_ms +
							  environment->tail_delay_ms),
	};
	float middle_ms = middle_line_ms(environment);
	uint32_t seed = RANDOM_SEED;
	choose_loops(eax, middle_ms);
	choose_injections(eax, middle_ms, &seed);
	eax->reflections_seed = seed;
	tune_reflections(eax);
	place_lines(eax, memory, middle_ms);
	tune_tone(eax);
	tune_tail(eax);
}

bool eax_same_shape(const struct eax *eax, const struct eax_environment *environment) {
	return eax->environment.reflections_delay_ms == environment->reflections_delay_ms &&
	       eax->environment.tail_delay_ms == environment->tail_delay_ms &&
	       eax->environment.size_metres == environment->size_metres;
}

// Each of these is true if the value moved.
static bool approach_within(float *value, float goal, float low, float high) {
	if (*value == goal) {
		return false;
	}
	*value = fminf(fmaxf(goal, low), high);
	return true;
}

static bool approach_by_ratio(float *value, float goal) {
	return approach_within(value, goal, *value / DECAY_STEP, *value * DECAY_STEP);
}

static bool approach_by_step(float *value, float goal, float step) {
	return approach_within(value, goal, *value - step, *value + step);
}

void eax_approach(struct eax *eax, const struct eax_environment *goal) {
	struct eax_environment *now = &eax->environment;
	bool tail_moved = approach_by_ratio(&now->decay_ms, goal->decay_ms);
	tail_moved |= approach_by_ratio(&now->high_decay_ratio, goal->high_decay_ratio);
	tail_moved |= approach_by_step(&now->tail_mb, goal->tail_mb, LEVEL_STEP_MB);
	if (tail_moved) {
		tune_tail(eax);
	}
	if (approach_by_step(&now->high_mb, goal->high_mb, LEVEL_STEP_MB)) {
		tune_tone(eax);
	}
	if (approach_by_step(&now->reflections_mb, goal->reflections_mb, LEVEL_STEP_MB)) {
		tune_reflections(eax);
	}
	approach_by_step(&now->diffusion, goal->diffusion, DIFFUSION_STEP);
}
