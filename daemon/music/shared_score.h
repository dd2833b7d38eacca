// A parsed score that all its players share. A seek opens a track again while the old one plays, so
// it finds the score here, and chases from the nearest checkpoint.
#ifndef FFSND_SHARED_SCORE_H
#define FFSND_SHARED_SCORE_H

#include "formats/score/score_file.h"
#include "music/file_cache.h"
#include "music/midi_state.h"

#define CHECKPOINT_EVENTS 32768

struct shared_score {
	struct cached_file file;
	struct score score;
	// The state before the event CHECKPOINT_EVENTS, before twice that, and so on.
	struct midi_state *checkpoints;
	size_t checkpoint_count;
};

// A file that cannot be read holds none.
bool input_holds_score(const struct input *input);
// All the bytes of a score's file, counted in the budget until they are given back.
uint8_t *score_bytes_read(const struct input *input, struct budget *budget, struct fault *fault);
void score_bytes_free(uint8_t *bytes, const struct input *input, struct budget *budget);

// Blocks on the disk. The message names the file.
struct shared_score *shared_score_acquire(struct file_cache *cache, const struct input *input,
					  struct score_options options, struct fault *fault);
// Takes NULL.
void shared_score_release(struct shared_score *score);

#endif
