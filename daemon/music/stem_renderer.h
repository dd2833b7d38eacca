// Renders a track's stems in lockstep into their ring buffers, and queues the track's cues.
// The output does not depend on when, or how often, it is called.
#ifndef FFSND_STEM_RENDERER_H
#define FFSND_STEM_RENDERER_H

#include "music/cue_writer.h"
#include "music/stem.h"

enum renderer_state {
	RENDERER_PLAYING,
	RENDERER_TAIL, // the music is over, and released notes and reverb still sound
	RENDERER_ENDED,
};

struct stem_renderer {
	struct track_buffer *track;
	struct stem *stems[TRACK_STEMS_MAX];
	struct timeline timeline;
	struct cue_writer cues;
	enum renderer_state state;
	double now;        // all is rendered up to this frame of the first stem
	double tail_check; // in RENDERER_TAIL: the frame of the next test for silence
};

// The frames that a stem's ring must hold.
size_t stem_renderer_ring_frames(unsigned rate);
// Of the longest stem, in seconds.
double stem_renderer_length(const struct stem_renderer *renderer);
// `track` and `stems` must be set.
void stem_renderer_begin(struct stem_renderer *renderer, const struct timeline_plan *plan);
// Renders up to `ahead_ms`, at most TRACK_AHEAD_MS, past what the mixer has consumed, or until
// `should_stop`, which is asked after each 20 ms of music. A fault ends the rings.
bool stem_renderer_fill(struct stem_renderer *renderer, unsigned ahead_ms,
			bool (*should_stop)(void *), void *context, struct fault *fault);
// Ends the rings where they are, as a fault does.
void stem_renderer_fail(struct stem_renderer *renderer);

#endif
