// What all players share, and how a file becomes a stem.
#ifndef FFSND_MUSIC_H
#define FFSND_MUSIC_H

#include "formats/input.h"
#include "music/instruments.h"
#include "music/player.h"
#include "music/stem.h"

struct music {
	unsigned output_rate;
	struct budget *budget;
	void (*filled)(void *context);
	void *context;
	atomic_uint player_count;
	struct instrument_cache instruments;
};

// The request's file number `index`, or its bytes.
bool music_open_input(const struct music_request *request, unsigned index, struct input *input,
		      struct fault *fault);
// A recording or a sequence, by its content. `input` must outlive the stem.
struct stem *music_open_stem(struct music *music, const struct music_request *request,
			     const struct input *input, bool leads, struct fault *fault);

#endif
