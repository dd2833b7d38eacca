// Runs the steps of a parsed script, live or for a render.
#ifndef FFSNDCTL_SCRIPT_RUNNER_H
#define FFSNDCTL_SCRIPT_RUNNER_H

#include "ffsndctl/scripts/script.h"
#include "ffsndctl/support/timeline.h"

#define MUSIC_CHANNELS 2

struct script_runner {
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
bool script_runner_open(struct script_runner *runner, struct session *session,
			const struct request *request, struct fault *fault);
void script_runner_close(struct script_runner *runner);

// Runs every step, to the end of the last wait.
bool script_runner_run(struct script_runner *runner, const struct script *script,
		       struct fault *fault);
// Waits for the sounds that will end by themselves, and then for the reverb to die away.
bool script_runner_wait_for_tails(struct script_runner *runner, struct fault *fault);
// Stops what the script started.
void script_runner_stop(struct script_runner *runner);

#endif
