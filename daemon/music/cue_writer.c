#include "music/cue_writer.h"

#include <math.h>

#define CUES_PER_SECOND 200
#define LOOP_BURST 8
#define NOTICE_BURST 48
#define LAG_MS 50 // how long the mixer may keep a cue that it has played past

// Each request can cause one position cue, and the start and the end have one each.
_Static_assert(LOOP_BURST + NOTICE_BURST + 2 * CUES_PER_SECOND * (TRACK_AHEAD_MS + LAG_MS) / 1000 +
			       TRACK_REQUESTS + 2 <=
		       TRACK_CUES,
	       "the cue ring could fill");

static bool take_token(struct rate_limit *limit, unsigned burst, double frame, unsigned rate) {
	double earned = (frame - limit->frame) * CUES_PER_SECOND / rate;
	limit->spent = fmax(limit->spent - earned, 0);
	limit->frame = frame;
	if (limit->spent + 1 > burst) {
		return false;
	}
	limit->spent++;
	return true;
}

static bool is_allowed(struct cue_writer *cues, const struct cue *cue) {
	switch (cue->kind) {
	case CUE_LOOPED:
		return take_token(&cues->loops, LOOP_BURST, cue->frame, cues->rate);
	case CUE_BEAT:
	case CUE_MARKER:
		return take_token(&cues->notices, NOTICE_BURST, cue->frame, cues->rate);
	default:
		return true;
	}
}

void cue_writer_put(struct cue_writer *cues, const struct cue *cue) {
	struct track_buffer *track = cues->track;
	unsigned written = atomic_load(&track->cues_written);
	if (!is_allowed(cues, cue) || written - atomic_load(&track->cues_read) == TRACK_CUES) {
		return;
	}
	track->cues[written % TRACK_CUES] = *cue;
	atomic_store(&track->cues_written, written + 1);
}
