// Plays one file, as a voice or as music.
#ifndef FFSNDCTL_PLAY_H
#define FFSNDCTL_PLAY_H

#include "ffsndctl/support/session.h"

struct play {
	json_int_t voice; // 0 for music
	json_int_t channel;
	double duration_ms; // it lasts at least about this long, unless it is stopped
	bool repeats;       // a number of times, which the duration leaves out
	bool endless;
	char reason[16];   // why it ended; empty until then
	char warning[512]; // what was untidy in the file, or empty
};

// `options` are those of the play command; what they hold besides is ignored. 0 for `at` is now.
bool play_start(struct play *play, struct session *session, json_t *options, int64_t at,
		struct fault *fault);
// An event handler, whose user is the play.
void play_handle_event(void *user, const struct ffsnd_event *event);
// Fails if it ended without being played out or stopped on purpose.
bool play_check_end(const struct play *play, struct fault *fault);
void play_stop(const struct play *play, struct session *session);

#endif
