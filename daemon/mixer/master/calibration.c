#include "mixer/master/calibration.h"

#include <stdlib.h>

#include "mixer/spatial/fold.h"

#define GLIDE_MS 4.0F
#define CROSSOVER_MAX 0.4F // of the rate
#define BASS SPEAKER_BIT(SPEAKER_LFE)
#define ALL_SPEAKERS (SPEAKER_BIT(SPEAKER_COUNT) - 1)

static_assert(CROSSOVER_CHANNELS == SPEAKER_COUNT, "the crossover splits every speaker");

// How far a glide has come at each end of this block, from 0 to 1.
struct span {
	float from, to;
};

static unsigned delay_frames(const struct rig *rig, float ms) {
	return (unsigned)lroundf(ms * (float)rig->rate / 1000);
}

static size_t line_floats(const struct rig *rig) {
	return delay_line_floats(delay_frames(rig, SPEAKER_DELAY_MAX_MS));
}

bool rig_init(struct rig *rig, unsigned rate) {
	*rig = (struct rig){.rate = rate, .glide_blocks = plane_count(GLIDE_MS, rate)};
	rig->memory = malloc(SPEAKER_COUNT * line_floats(rig) * sizeof(float));
	return rig->memory;
}

void rig_release(struct rig *rig) {
	free(rig->memory);
}

void rig_set(struct rig *rig, const struct speaker_setup *setup) {
	struct rig_tuning *next = &rig->next;
	*next = (struct rig_tuning){.working = setup->device & ~setup->disabled};
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		fold_gains(speaker, next->working, next->fold[speaker]);
		speakers_for_each(to, next->working) {
			next->routes[speaker] |= next->fold[speaker][to] > 0 ? SPEAKER_BIT(to) : 0;
		}
		next->trims[speaker] = gain_from_db(setup->trim_db[speaker]);
	}
	speakers_for_each(speaker, next->working) {
		next->delays[speaker] = delay_frames(rig, setup->delay_ms[speaker]);
		next->delayed |= next->delays[speaker] ? SPEAKER_BIT(speaker) : 0;
		next->trimmed |= setup->trim_db[speaker] != 0 ? SPEAKER_BIT(speaker) : 0;
	}
	if (next->working & BASS) {
		next->crossover = fminf(setup->crossover_hz / (float)rig->rate, CROSSOVER_MAX);
	}
	rig->changed = true;
}

static bool is_gliding(const struct rig *rig) {
	return rig->glided < rig->glide_blocks;
}

void rig_settle(struct rig *rig) {
	if (rig->changed || is_gliding(rig)) {
		rig->old = rig->tuning = rig->next;
		rig->changed = false;
		rig->glided = rig->glide_blocks;
	}
}

void rig_begin(struct rig *rig) {
	if (rig->changed && !is_gliding(rig)) {
		rig->tuning = rig->next;
		rig->changed = false;
		rig->glided = 0;
	}
}

// A value at each end of this block, on its way from `old` to `new`.
static struct span glide(const struct rig *rig, float old, float new) {
	if (old == new) {
		return (struct span){new, new};
	}
	float step = (new - old) / (float)rig->glide_blocks, from = old + step * (float)rig->glided;
	return (struct span){from, from + step};
}

void rig_fold(const struct rig *rig, const plane *in, speaker_set used, struct planes *out) {
	speakers_for_each(from, used) {
		speakers_for_each(to, rig->old.routes[from] | rig->tuning.routes[from]) {
			struct span gain =
				glide(rig, rig->old.fold[from][to], rig->tuning.fold[from][to]);
			planes_add(out, to, in[from], gain.from, gain.to);
		}
	}
}

// The LFE keeps its own sound, and gains the bass of all the others.
static void redirect_bass(struct rig *rig, struct planes *out) {
	plane low[SPEAKER_COUNT], high[SPEAKER_COUNT];
	speakers_for_each(speaker, ALL_SPEAKERS) {
		plane_tame(planes_use(out, speaker));
	}
	float frequency = rig->tuning.crossover > 0 ? rig->tuning.crossover : rig->old.crossover;
	crossover_split(&rig->crossover, frequency, out->of, low, high);
	out->used = rig->old.working | rig->tuning.working;

	struct span split =
		glide(rig, rig->old.crossover > 0 ? 1 : 0, rig->tuning.crossover > 0 ? 1 : 0);
	speakers_for_each(speaker, out->used & ~BASS) {
		plane_scale(out->of[speaker], 1 - split.from, 1 - split.to);
		plane_add_ramped(out->of[speaker], high[speaker], split.from, split.to);
		plane_add_ramped(out->of[SPEAKER_LFE], low[speaker], split.from, split.to);
	}
}

static void delay(struct rig *rig, unsigned speaker, float *samples) {
	struct delay_line *line = &rig->lines[speaker];
	if (!(rig->lines_in_use & SPEAKER_BIT(speaker))) {
		rig->lines_in_use |= SPEAKER_BIT(speaker);
		delay_line_init(line, rig->memory + speaker * line_floats(rig),
				delay_frames(rig, SPEAKER_DELAY_MAX_MS));
	}
	unsigned old = rig->old.delays[speaker], new = rig->tuning.delays[speaker];
	if (old == new) {
		delay_line_write(line, samples);
		plane_copy(samples, delay_line_read(line, new));
		return;
	}
	struct span share = glide(rig, 0, 1);
	plane in;
	plane_copy(in, samples);
	if (old) {
		plane_clear(samples);
		delay_line_write(line, in);
		plane_add_ramped(samples, delay_line_read(line, old), 1 - share.from, 1 - share.to);
		plane_add_ramped(samples, delay_line_read(line, new), share.from, share.to);
	} else {
		// The line has no past yet, so it is the sound going in that must fade up.
		plane_scale(samples, 1 - share.from, 1 - share.to);
		plane_scale(in, share.from, share.to);
		delay_line_write(line, in);
		plane_add(samples, delay_line_read(line, new), 1);
	}
}

static void filter_and_delay(struct rig *rig, struct planes *out) {
	bool fed = out->used;
	if (!fed && !rig->ringing) {
		return;
	}
	if (rig->old.crossover > 0 || rig->tuning.crossover > 0) {
		redirect_bass(rig, out);
		fed = fed || planes_exceed((const plane *)out->of, out->used, PLANE_SILENCE);
	}
	speakers_for_each(speaker, rig->old.delayed | rig->tuning.delayed) {
		delay(rig, speaker, planes_use(out, speaker));
	}
	rig->ringing = fed ? plane_count(SPEAKER_DELAY_MAX_MS, rig->rate) + 1 : rig->ringing - 1;
	if (!rig->ringing) {
		rig->crossover = (struct crossover){0};
		rig->lines_in_use = 0;
	}
}

static bool has_memory(const struct rig_tuning *tuning) {
	return tuning->crossover > 0 || tuning->delayed;
}

static void end_glide(struct rig *rig) {
	rig->old = rig->tuning;
	rig->lines_in_use &= rig->tuning.delayed;
	if (rig->tuning.crossover == 0) {
		rig->crossover = (struct crossover){0};
	}
	if (!has_memory(&rig->tuning)) {
		rig->ringing = 0;
	}
}

void rig_end(struct rig *rig, struct planes *out) {
	if (has_memory(&rig->old) || has_memory(&rig->tuning)) {
		filter_and_delay(rig, out);
	}
	speakers_for_each(speaker, out->used & (rig->old.trimmed | rig->tuning.trimmed)) {
		struct span trim = glide(rig, rig->old.trims[speaker], rig->tuning.trims[speaker]);
		plane_scale(out->of[speaker], trim.from, trim.to);
	}
	if (is_gliding(rig) && ++rig->glided == rig->glide_blocks) {
		end_glide(rig);
	}
}
