#include "mixer/master/calibration.h"

#include <stdlib.h>

#include "base/prefault.h"
#include "mixer/spatial/fold.h"

#define CROSSFADE_MS 4.0F
#define CROSSOVER_MAX 0.4F // of the rate
#define LFE_BIT SPEAKER_BIT(SPEAKER_LFE)
#define ALL_SPEAKERS (SPEAKER_BIT(SPEAKER_COUNT) - 1)

static_assert(CROSSOVER_CHANNELS == SPEAKER_COUNT, "the crossover splits every speaker");

// A value at the start and at the end of this block.
struct block_ramp {
	float from, to;
};

static unsigned delay_frames(const struct calibration *calibration, float ms) {
	return (unsigned)lroundf(ms * (float)calibration->rate / 1000);
}

static size_t line_floats(const struct calibration *calibration) {
	return delay_line_floats(delay_frames(calibration, SPEAKER_DELAY_MAX_MS));
}

bool calibration_init(struct calibration *calibration, unsigned rate) {
	*calibration =
		(struct calibration){.rate = rate, .ramp_blocks = plane_count(CROSSFADE_MS, rate)};
	calibration->memory = malloc(SPEAKER_COUNT * line_floats(calibration) * sizeof(float));
	return calibration->memory;
}

void calibration_release(struct calibration *calibration) {
	free(calibration->memory);
}

void calibration_prefault(struct calibration *calibration) {
	prefault(calibration->memory, SPEAKER_COUNT * line_floats(calibration) * sizeof(float));
}

void calibration_set(struct calibration *calibration, const struct speaker_setup *setup) {
	struct calibration_tuning *next = &calibration->next;
	*next = (struct calibration_tuning){.enabled = setup->device & ~setup->disabled};
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		fold_gains(speaker, next->enabled, next->fold[speaker]);
		for_each_bit(to, next->enabled) {
			next->routes[speaker] |= next->fold[speaker][to] > 0 ? SPEAKER_BIT(to) : 0;
		}
		next->trims[speaker] = gain_from_db(setup->trim_db[speaker]);
	}
	for_each_bit(speaker, next->enabled) {
		next->delays[speaker] = delay_frames(calibration, setup->delay_ms[speaker]);
		next->delayed |= next->delays[speaker] ? SPEAKER_BIT(speaker) : 0;
		next->trimmed |= setup->trim_db[speaker] != 0 ? SPEAKER_BIT(speaker) : 0;
	}
	if (next->enabled & LFE_BIT) {
		next->crossover =
			fminf(setup->crossover_hz / (float)calibration->rate, CROSSOVER_MAX);
	}
	calibration->changed = true;
}

static bool is_crossfading(const struct calibration *calibration) {
	return calibration->blocks_done < calibration->ramp_blocks;
}

void calibration_settle(struct calibration *calibration) {
	if (calibration->changed || is_crossfading(calibration)) {
		calibration->old = calibration->tuning = calibration->next;
		calibration->changed = false;
		calibration->blocks_done = calibration->ramp_blocks;
	}
}

static void begin_crossfade(struct calibration *calibration) {
	calibration->tuning = calibration->next;
	calibration->changed = false;
	calibration->blocks_done = 0;
}

// This block's part of the crossfade from `old` to `new`.
static struct block_ramp crossfade(const struct calibration *calibration, float old, float new) {
	if (old == new) {
		return (struct block_ramp){new, new};
	}
	float step = (new - old) / (float)calibration->ramp_blocks,
	      from = old + step * (float)calibration->blocks_done;
	return (struct block_ramp){from, from + step};
}

static void fold(const struct calibration *calibration, const struct planes *in,
		 struct planes *out) {
	speaker_set unfolded = calibration->old.enabled & calibration->tuning.enabled;
	for_each_bit(from, in->used) {
		if (unfolded & SPEAKER_BIT(from)) {
			planes_add(out, from, in->of[from], 1, 1);
			continue;
		}
		for_each_bit(to, calibration->old.routes[from] | calibration->tuning.routes[from]) {
			struct block_ramp gain =
				crossfade(calibration, calibration->old.fold[from][to],
					  calibration->tuning.fold[from][to]);
			planes_add(out, to, in->of[from], gain.from, gain.to);
		}
	}
}

// The LFE keeps its own sound, and gains the bass of all the others.
static void redirect_bass(struct calibration *calibration, struct planes *out) {
	plane low[SPEAKER_COUNT], high[SPEAKER_COUNT];
	for_each_bit(speaker, ALL_SPEAKERS) {
		plane_sanitize(planes_use(out, speaker));
	}
	float frequency = calibration->tuning.crossover > 0 ? calibration->tuning.crossover
							    : calibration->old.crossover;
	crossover_split(&calibration->crossover, frequency, out->of, low, high);
	out->used = calibration->old.enabled | calibration->tuning.enabled;

	struct block_ramp split = crossfade(calibration, calibration->old.crossover > 0 ? 1 : 0,
					    calibration->tuning.crossover > 0 ? 1 : 0);
	for_each_bit(speaker, out->used & ~LFE_BIT) {
		plane_scale(out->of[speaker], 1 - split.from, 1 - split.to);
		plane_add_ramped(out->of[speaker], high[speaker], split.from, split.to);
		plane_add_ramped(out->of[SPEAKER_LFE], low[speaker], split.from, split.to);
	}
}

static void delay(struct calibration *calibration, unsigned speaker, float *samples) {
	struct delay_line *line = &calibration->lines[speaker];
	if (!(calibration->lines_in_use & SPEAKER_BIT(speaker))) {
		calibration->lines_in_use |= SPEAKER_BIT(speaker);
		delay_line_init(line, calibration->memory + speaker * line_floats(calibration),
				delay_frames(calibration, SPEAKER_DELAY_MAX_MS));
	}
	unsigned old = calibration->old.delays[speaker], new = calibration->tuning.delays[speaker];
	if (old == new) {
		delay_line_write(line, samples);
		plane_copy(samples, delay_line_read(line, new));
		return;
	}
	struct block_ramp share = crossfade(calibration, 0, 1);
	plane in;
	plane_copy(in, samples);
	if (old) {
		plane_clear(samples);
		delay_line_write(line, in);
		plane_add_ramped(samples, delay_line_read(line, old), 1 - share.from, 1 - share.to);
		plane_add_ramped(samples, delay_line_read(line, new), share.from, share.to);
	} else {
		// The delay line is still empty, so its input is faded in, not its output.
		plane_scale(samples, 1 - share.from, 1 - share.to);
		plane_scale(in, share.from, share.to);
		delay_line_write(line, in);
		plane_add(samples, delay_line_read(line, new), 1);
	}
}

static void filter_and_delay(struct calibration *calibration, struct planes *out) {
	bool has_input = out->used;
	if (!has_input && !calibration->tail_blocks) {
		return;
	}
	if (calibration->old.crossover > 0 || calibration->tuning.crossover > 0) {
		redirect_bass(calibration, out);
		has_input = has_input ||
			    planes_exceed((const plane *)out->of, out->used, PLANE_SILENCE);
	}
	for_each_bit(speaker, calibration->old.delayed | calibration->tuning.delayed) {
		delay(calibration, speaker, planes_use(out, speaker));
	}
	calibration->tail_blocks =
		has_input ? plane_count(SPEAKER_DELAY_MAX_MS, calibration->rate) + 1
			  : calibration->tail_blocks - 1;
	if (!calibration->tail_blocks) {
		calibration->crossover = (struct crossover){0};
		calibration->lines_in_use = 0;
	}
}

static bool has_tail(const struct calibration_tuning *tuning) {
	return tuning->crossover > 0 || tuning->delayed;
}

static void end_crossfade(struct calibration *calibration) {
	calibration->old = calibration->tuning;
	calibration->lines_in_use &= calibration->tuning.delayed;
	if (calibration->tuning.crossover == 0) {
		calibration->crossover = (struct crossover){0};
	}
	if (!has_tail(&calibration->tuning)) {
		calibration->tail_blocks = 0;
	}
}

void calibration_run(struct calibration *calibration, const struct planes *in, struct planes *out) {
	if (calibration->changed && !is_crossfading(calibration)) {
		begin_crossfade(calibration);
	}
	fold(calibration, in, out);
	if (has_tail(&calibration->old) || has_tail(&calibration->tuning)) {
		filter_and_delay(calibration, out);
	}
	for_each_bit(speaker,
		     out->used & (calibration->old.trimmed | calibration->tuning.trimmed)) {
		struct block_ramp trim = crossfade(calibration, calibration->old.trims[speaker],
						   calibration->tuning.trims[speaker]);
		plane_scale(out->of[speaker], trim.from, trim.to);
	}
	if (is_crossfading(calibration) && ++calibration->blocks_done == calibration->ramp_blocks) {
		end_crossfade(calibration);
	}
}
