#include "mixer/sources/voice_markers.h"

#include <math.h>

// All clients' notices share one queue, which a short loop with a marker in it would fill.
#define MARKERS_MAX 256
#define WINDOW_FRAMES 4096

static bool take_allowance(const struct mixer *mixer, struct mix_client *client) {
	if (client->marker_window != mixer->clock / WINDOW_FRAMES) {
		client->marker_window = mixer->clock / WINDOW_FRAMES;
		client->markers_told = 0;
	}
	return client->markers_told++ < MARKERS_MAX;
}

// Reports those from frame `first` up to `end`. `origin` is where the playhead was, in the frames
// of this pass. False if there were none, or too many.
static bool report_span(struct mixer *mixer, struct source *source, uint64_t first, uint64_t end,
			double origin) {
	const struct playhead *head = &source->inputs[0].head;
	const struct markers *markers = sample_markers(head->sample);
	double step = (double)head->step / (double)WHOLE_STEP;
	bool is_told = false;
	for (unsigned i = markers_find(markers, first);
	     i < markers->count && markers->list[i].frame < end; i++) {
		if (!take_allowance(mixer, source->client)) {
			return false;
		}
		double frame = (double)markers->list[i].frame;
		struct cue cue = {CUE_MARKER, frame,
				  frame * 1000 / sample_shape(head->sample)->rate,
				  .text = markers_text(markers, i)};
		uint64_t heard = mixer->clock + (uint64_t)ceil((frame - origin) / step);
		outbox_hold(&mixer->outbox,
			    &(struct mix_notice){NOTICE_CUE, earlier(heard, mixer->horizon),
						 source->command, cue});
		is_told = true;
	}
	return is_told;
}

static uint64_t next_whole_frame(const struct play_position *position) {
	return position->frame + (position->fraction > 0);
}

void voice_markers_report(struct mixer *mixer, struct source *source, struct play_position from) {
	const struct playhead *head = &source->inputs[0].head;
	uint64_t first = next_whole_frame(&from), length = head->loop.end - head->loop.start;
	uint64_t jumps = head->position.loops_done - from.loops_done;
	double origin = (double)from.frame + (double)from.fraction / (double)WHOLE_STEP;
	for (uint64_t pass = 0; pass < jumps; pass++) {
		if (!report_span(mixer, source, first, head->loop.end,
				 origin - (double)(pass * length)) &&
		    pass > 0) {
			break; // the other whole passes would fare no better
		}
		first = head->loop.start;
	}
	report_span(mixer, source, first, next_whole_frame(&head->position),
		    origin - (double)(jumps * length));
}
