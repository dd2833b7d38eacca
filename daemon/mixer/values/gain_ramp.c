#include "mixer/values/gain_ramp.h"

void gain_ramp_drop(struct gain_ramp *ramp, unsigned index) {
	unsigned last = --ramp->count;
	ramp->used &= ~PLANE_BIT(ramp->planes[index]);
	ramp->planes[index] = ramp->planes[last];
	ramp->goals[index] = ramp->goals[last];
	ramp->gains[index] = ramp->gains[last];
}

void gain_ramp_set_goals(struct gain_ramp *ramp, const struct channel_gains *gains,
			 float *const planes[PLANE_COUNT]) {
	for (unsigned i = ramp->count; i-- > 0;) {
		ramp->goals[i] = gains->gains[ramp->planes[i]];
		if (ramp->goals[i] == 0 && ramp->gains[i].to == 0) {
			gain_ramp_drop(ramp, i);
		}
	}
	for_each_bit(plane, gains->used & ~ramp->used) {
		unsigned i = ramp->count++;
		ramp->planes[i] = plane;
		ramp->goals[i] = gains->gains[plane];
		ramp->gains[i] = (struct mix_gain){.plane = planes[plane]};
	}
	ramp->used |= gains->used;
}

void gain_ramp_retarget(struct gain_ramp *ramp, float *const planes[PLANE_COUNT]) {
	for (unsigned i = 0; i < ramp->count; i++) {
		ramp->gains[i].plane = planes[ramp->planes[i]];
	}
}

void gain_ramp_enter_at(struct gain_ramp *ramp, unsigned first) {
	for (unsigned i = 0; i < ramp->count; i++) {
		struct mix_gain *gain = &ramp->gains[i];
		gain->from -= (gain->to - gain->from) * first / (MIX_BLOCK - first);
	}
}

void gain_ramp_cut(struct gain_ramp *ramp, plane_set planes) {
	for (unsigned i = ramp->count; i-- > 0;) {
		if (planes & PLANE_BIT(ramp->planes[i])) {
			gain_ramp_drop(ramp, i);
		}
	}
}

float gain_ramp_top_gain(const struct gain_ramp *ramp) {
	float top = 0;
	for (unsigned i = 0; i < ramp->count; i++) {
		if (ramp->planes[i] < PLANE_SENDS && ramp->gains[i].to > top) {
			top = ramp->gains[i].to;
		}
	}
	return top;
}
