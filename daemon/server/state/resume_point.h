// Where a client left each track, for `resume`.
#ifndef FFSND_RESUME_POINT_H
#define FFSND_RESUME_POINT_H

#include "server/state/track.h"

#define RESUME_POINTS_MAX 256 // for each client; the oldest is forgotten

struct point {
	struct list link;
	uint64_t identity;
	double position_ms;
};

// What tells one track from another: its files or its bytes, and its sequence.
uint64_t resume_point_key(const struct music_request *request);
// Where `piece` should resume. The mixer must have applied the client's earlier commands.
double resume_point_of(const struct track *track);
// When a piece has ended. One that ran to its end will start from the top.
void resume_point_leave(const struct track *track, bool finished);
void resume_point_set(struct client *client, uint64_t key, double position_ms);
void resume_point_forget_all(struct client *client);

#endif
