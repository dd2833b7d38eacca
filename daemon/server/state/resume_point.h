// Where a client left each piece of music, for `resume`.
#ifndef FFSND_STATE_RESUME_POINT_H
#define FFSND_STATE_RESUME_POINT_H

#include "common/list.h"
#include "music/player.h"

#define RESUME_POINTS_MAX 256 // for each client; the oldest is forgotten

struct resume_point {
	struct list link;
	uint64_t key;
	double position_ms;
};

struct resume_points {
	struct list points; // oldest first
	unsigned count;
};

// Tells one piece of music from another: by its files or its bytes, and its sequence.
uint64_t resume_point_key(const struct music_request *request);
// 0 if there is none. Setting 0 forgets it.
double resume_point_get(const struct resume_points *points, uint64_t key);
void resume_point_set(struct resume_points *points, uint64_t key, double position_ms);
void resume_points_clear(struct resume_points *points);

#endif
