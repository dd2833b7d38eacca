#include "mixer/playback/splice.h"

#include <string.h>
#include <sys/param.h>

void splice_init(struct splice *splice, const struct playhead *head, unsigned length,
		 bool at_start) {
	*splice = (struct splice){
		.length = length,
		.at_start = at_start,
		.skipped_to = playhead_skipped_to(head),
	};
}

static void begin_crossfade(struct splice *splice) {
	memcpy(splice->held, splice->last, sizeof(splice->held));
	splice->left = splice->at_start ? 0 : splice->length;
}

// Gives the count of frames that were changed.
static unsigned crossfade(struct splice *splice, unsigned channels, unsigned first, unsigned end,
			  float planes[][DSP_BLOCK]) {
	unsigned count = MIN(splice->left, end - first);
	for (unsigned channel = 0; channel < channels && end > first; channel++) {
		float *samples = planes[channel] + first;
		for (unsigned i = 0; i < count; i++) {
			float part = (float)(splice->left - i) / (float)(splice->length + 1);
			samples[i] += (splice->held[channel] - samples[i]) * part;
		}
		splice->last[channel] = planes[channel][end - 1];
	}
	splice->left -= count;
	return count;
}

unsigned splice_block(struct splice *splice, const struct playhead *head, unsigned first,
		      unsigned end, float planes[][DSP_BLOCK]) {
	uint64_t skipped_to = playhead_skipped_to(head);
	if (end > first) {
		if (splice->underrun || skipped_to != splice->skipped_to) {
			begin_crossfade(splice);
		}
		splice->at_start = splice->underrun = false;
		crossfade(splice, head->channels, first, end, planes);
		splice->skipped_to = skipped_to;
	}
	if (end < DSP_BLOCK && !splice->underrun) {
		splice->underrun = true;
		// The sound's own ending is left as it is, unless a discontinuity came just before
		// it.
		if (!playhead_ended(head) || splice->left || skipped_to != splice->skipped_to) {
			begin_crossfade(splice);
		}
	}
	return end + crossfade(splice, head->channels, end, DSP_BLOCK, planes);
}

void splice_break(struct splice *splice) {
	splice->underrun = true;
}

void splice_reset(struct splice *splice) {
	splice->at_start = false;
	splice->left = 0;
	memset(splice->last, 0, sizeof(splice->last));
}
