// Carries a script out, live or for a render.
#ifndef FFSNDCTL_PERFORMANCE_H
#define FFSNDCTL_PERFORMANCE_H

#include "script.h"
#include "timeline.h"

#define MUSIC_CHANNELS 2

struct performance {
	struct timeline timeline;
	const struct request *request;

	// What the script has started, so that it can be waited for or stopped.
	json_t *voices;  // by id: how many have not ended
	json_t *counted; // by id: its loop has a count
	bool music_started[MUSIC_CHANNELS];
	double latest_call; // its frame
	double busy_until;  // the frame by which its fade-outs are over and its starts have landed
	bool has_quit;

	unsigned endings;     // of voices and tracks, so far
	struct play *awaited; // by a play step
	double peak;          // of the latest meters
};

// Close it even if opening fails.
bool performance_open(struct performance *performance, struct session *session,
		      const struct request *request, struct fault *fault);
void performance_close(struct performance *performance);

// Takes every step, and waits out the last wait.
bool performance_play(struct performance *performance, const struct script *script,
		      struct fault *fault);
// Waits for the sounds that will end by themselves, and then for the reverb to die away.
bool performance_ring_out(struct performance *performance, struct fault *fault);
// Stops what the script started.
void performance_stop(struct performance *performance);

#endif
