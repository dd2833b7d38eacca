// Sends a trace's calls to a private daemon, each on its own frame.
#ifndef FFSNDCTL_REPLAY_H
#define FFSNDCTL_REPLAY_H

#include "ffsndctl/scripts/trace.h"
#include "ffsndctl/support/progress.h"
#include "ffsndctl/support/session.h"

#define REPLAY_CLIENTS_MAX 64

struct replay_client {
	json_int_t id; // in the trace; 0 for a free place
	struct session session;
};

struct replay {
	const struct trace *trace;
	const char *socket;
	int64_t rate;
	int64_t lead; // frames before the trace's first, for the starting state to settle in
	int64_t clock;
	const char *device_layout;
	struct replay_client clients[REPLAY_CLIENTS_MAX]; // the operator first
	struct progress progress;
	json_t *doubts;
};

// Notes why the render may differ from what was heard.
void replay_doubt(struct replay *replay, const char *format, ...) PRINTF_LIKE(2);
// Plays from the starting state to the frame `end` of the trace.
bool replay_play(struct replay *replay, int64_t end, struct fault *fault);
void replay_close(struct replay *replay);

#endif
