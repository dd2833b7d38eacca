// The interface of a stem: one of the recordings or sequences that a track plays together.
#ifndef FFSND_STEM_H
#define FFSND_STEM_H

#include "music/timeline.h"

struct midi_stream;
struct stem;
struct tags;

// Frames are the stem's own, counted from the start of playing, and may have a fraction.
struct stem_class {
	// Stores in the ring every frame before `until`: silence where the file has nothing.
	bool (*render)(struct stem *stem, double until, struct fault *fault);
	// Everything before `frame` has been rendered.
	void (*jump)(struct stem *stem, const struct jump *jump, double frame);
	// Releases all notes, at the end of the music. Optional, as is `has_tail`.
	void (*finish)(struct stem *stem, double frame);
	bool (*has_tail)(const struct stem *stem);
	void (*destroy)(struct stem *stem);
};

struct stem {
	const struct stem_class *class;
	const char *format;
	unsigned rate;
	struct channel_map channels;
	const struct score *form; // its length and loops; a recording's has nothing else
	// Set while it plays, where `form` had only the opening's beats and loops, for a quick
	// start.
	const struct score *full_form;
	const struct tags *tags;  // a recording's
	size_t bytes;             // its working memory, for the budget
	struct midi_stream *midi; // if it plays on a port

	// Set by the player.
	struct frame_ring *ring;
	bool is_first; // the timeline follows `form`
};

#endif
