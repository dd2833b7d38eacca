#include "mixer/values/gain_ramp.h"

void lane_drop(struct lane *lane, unsigned index) {
	unsigned last = --lane->count;
	lane->used &= ~PLANE_BIT(lane->planes[index]);
	lane->planes[index] = lane->planes[last];
	lane->goals[index] = lane->goals[last];
	lane->gains[index] = lane->gains[last];
}

void lane_aim(struct lane *lane, const struct row *row, float *const planes[PLANE_COUNT]) {
	for (unsigned i = lane->count; i-- > 0;) {
		lane->goals[i] = row->gains[lane->planes[i]];
		if (lane->goals[i] == 0 && lane->gains[i].to == 0) {
			lane_drop(lane, i);
		}
	}
	for_each_bit(plane, row->used & ~lane->used) {
		unsigned i = lane->count++;
		lane->planes[i] = plane;
		lane->goals[i] = row->gains[plane];
		lane->gains[i] = (struct mix_gain){.plane = planes[plane]};
	}
	lane->used |= row->used;
}

void lane_enter_at(struct lane *lane, unsigned first) {
	for (unsigned i = 0; i < lane->count; i++) {
		struct mix_gain *gain = &lane->gains[i];
		gain->from -= (gain->to - gain->from) * first / (MIX_BLOCK - first);
	}
}

void lane_cut(struct lane *lane, plane_set planes) {
	for (unsigned i = lane->count; i-- > 0;) {
		if (planes & PLANE_BIT(lane->planes[i])) {
			lane_drop(lane, i);
		}
	}
}

float lane_top_gain(const struct lane *lane) {
	float top = 0;
	for (unsigned i = 0; i < lane->count; i++) {
		if (lane->planes[i] < PLANE_SENDS && lane->gains[i].to > top) {
			top = lane->gains[i].to;
		}
	}
	return top;
}
