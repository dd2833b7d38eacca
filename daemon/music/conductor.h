// Leads a track's stems along one timeline, and so fills the track's feeds and cues.
// What it writes does not depend on when, or how often, it is asked to.
#ifndef FFSND_CONDUCTOR_H
#define FFSND_CONDUCTOR_H

#include "music/cues.h"
#include "music/stem.h"

enum conductor_state {
	CONDUCTOR_PLAYING,
	CONDUCTOR_RINGING, // the music is over, and its tails die away
	CONDUCTOR_ENDED,
};

struct conductor {
	struct track_buffer *track;
	struct stem *stems[TRACK_STEMS_MAX];
	struct timeline timeline;
	struct cues cues;
	enum conductor_state state;
	double now;        // all is rendered up to this frame of the first stem
	double tail_check; // while ringing: the frame on which to listen again
};

// What a feed at this rate must hold.
size_t conductor_feed_frames(unsigned rate);
// `track` and `stems` must be set.
void conductor_begin(struct conductor *conductor, const struct timeline_plan *plan);
// Renders up to `ahead_ms`, at most TRACK_AHEAD_MS, past what the mixer has consumed. A fault ends
// the feeds.
bool conductor_fill(struct conductor *conductor, unsigned ahead_ms, struct fault *fault);

#endif
