// The effect behind a bus's `lowpass_hz` and `highpass_hz`: a filter on every plane.
#include "mixer/effects/effect.h"
#include "mixer/effects/filter.h"

struct cutoff_ramps {
	struct ramp of[FILTER_PASSES];
};

struct bus_filter {
	struct filter filter;
	unsigned rate, glide_blocks;
	// A set inside a block comes before that block is processed, but holds only from the next.
	struct cutoff_ramps ramps, earlier_ramps;
	uint64_t changed_at;
	uint64_t follows_until; // a block from here on comes after silence, which is not processed
};

static size_t bus_filter_size(unsigned rate) {
	(void)rate;
	return sizeof(struct bus_filter);
}

static void bus_filter_init(void *state, unsigned rate) {
	((struct bus_filter *)state)->rate = rate;
}

static struct cutoffs cutoffs_at(const struct cutoff_ramps *ramps, uint64_t frame) {
	return (struct cutoffs){{cutoff_at(&ramps->of[LOWPASS], LOWPASS, frame),
				 cutoff_at(&ramps->of[HIGHPASS], HIGHPASS, frame)}};
}

static void move_cutoff(struct cutoff_ramps *ramps, enum filter_pass pass, float hz,
			const struct change *change) {
	struct ramp *ramp = &ramps->of[pass];
	*ramp = ramp_steady(cutoff_at(ramp, pass, change->start));
	ramp_to(ramp, hz, change->start, change->frames);
}

static void bus_filter_set(void *state, const union effect_params *params,
			   const struct change *change) {
	struct bus_filter *self = state;
	if (self->follows_until < change->start) {
		filter_start(&self->filter, cutoffs_at(&self->ramps, change->start), self->rate);
	}
	if (self->changed_at != change->start) {
		self->earlier_ramps = self->ramps;
	}
	if (params->bus.named & BUS_LOWPASS) {
		move_cutoff(&self->ramps, LOWPASS, params->bus.lowpass_hz, change);
	}
	if (params->bus.named & BUS_HIGHPASS) {
		move_cutoff(&self->ramps, HIGHPASS, params->bus.highpass_hz, change);
	}
	self->glide_blocks = change->smoothing ? change->smoothing / MIX_BLOCK : 1;
	self->changed_at = change->smoothing ? change->start : 0;
	self->follows_until = change->smoothing ? change->start + MIX_BLOCK : 0;
}

static void bus_filter_process(void *state, const struct effect_input *input, struct planes *out) {
	struct bus_filter *self = state;
	uint64_t frame = input->frame, ahead = frame + (uint64_t)self->glide_blocks * MIX_BLOCK;
	const struct cutoff_ramps *ramps =
		frame < self->changed_at ? &self->earlier_ramps : &self->ramps;
	if (frame >= self->follows_until) {
		filter_start(&self->filter, cutoffs_at(ramps, frame), self->rate);
	}
	self->follows_until = frame + 2 * (uint64_t)MIX_BLOCK;
	filter_glide(&self->filter, cutoffs_at(ramps, ahead), self->rate, self->glide_blocks);

	struct planes audio;
	audio.used = 0;
	for_each_bit(index, input->used) {
		planes_add(&audio, index, input->planes[index], 1, 1);
	}
	for_each_bit(index, filter_ringing(&self->filter)) {
		planes_use(&audio, index);
	}
	filter_run(&self->filter, self->rate, audio.of, audio.used);
	for_each_bit(index, audio.used) {
		planes_add(out, index, audio.of[index], 1, 1);
	}
}

static bool bus_filter_has_tail(const void *state) {
	return filter_ringing(&((const struct bus_filter *)state)->filter);
}

const struct effect_type bus_filter_effect = {
	bus_filter_size, bus_filter_init, bus_filter_set, bus_filter_process, bus_filter_has_tail,
};
