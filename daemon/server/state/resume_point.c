#include "server/state/resume_point.h"

#include <sys/param.h>

#include "common/hash.h"

// Hashing all of 64 MiB would hold the control thread up. Its size and its ends tell it apart.
#define HASHED_BYTES_MAX (64 << 10)

uint64_t resume_point_key(const struct music_request *request) {
	uint64_t hash = hash_bytes(HASH_START, &request->sequence, sizeof(request->sequence));
	for (unsigned i = 0; i < request->path_count; i++) {
		hash = hash_bytes(hash, request->paths[i], strlen(request->paths[i]) + 1);
	}
	if (request->bytes) {
		size_t part = MIN(request->size, HASHED_BYTES_MAX);
		hash = hash_bytes(hash, &request->size, sizeof(request->size));
		hash = hash_bytes(hash, request->bytes, part);
		hash = hash_bytes(hash, request->bytes + (request->size - part) / 2, part);
		hash = hash_bytes(hash, request->bytes + request->size - part, part);
	}
	return hash >> 11; // 53 bits, which any language holds exactly
}

static struct point *find(const struct client *client, uint64_t identity) {
	list_for_each(link, &client->resume_points) {
		struct point *point = CONTAINER_OF(link, struct point, link);
		if (point->identity == identity) {
			return point;
		}
	}
	return NULL;
}

static void forget(struct client *client, struct point *point) {
	list_remove(&point->link);
	free(point);
	client->resume_point_count--;
}

// One that would be playing by now, but is still opening, is at its offset.
static bool has_resume_point(const struct track *track) {
	const struct mixer *mixer = track->server->mixer;
	bool is_overdue = mixer && !track->is_cued && track->at <= mixer_frame(mixer);
	return track->leaves_resume_point &&
	       (track->has_started || (is_overdue && !track->resumes && !track->has_failed));
}

static double position_of(const struct track *track) {
	return track->has_started ? track_left_at_ms(track) : track->request.offset_ms;
}

double resume_point_of(const struct track *track) {
	const struct point *point = find(track->client, track->identity);
	double position_ms = point ? point->position_ms : 0;
	// One that is still playing, or fading, has left no place yet.
	list_for_each(link, &track->server->tracks) {
		const struct track *other = CONTAINER_OF(link, struct track, link);
		if (other->client == track->client && other->identity == track->identity &&
		    (other->has_started || other->tag < track->tag) && has_resume_point(other)) {
			position_ms = position_of(other);
		}
	}
	return position_ms;
}

void resume_point_set(struct client *client, uint64_t key, double position_ms) {
	struct point *point = find(client, key);
	if (!point && position_ms > 0 && client->resume_point_count == RESUME_POINTS_MAX) {
		point = CONTAINER_OF(client->resume_points.next, struct point, link);
	}
	if (point) {
		forget(client, point);
	}
	if (position_ms <= 0 || !(point = calloc(1, sizeof(*point)))) {
		return;
	}
	point->identity = key;
	point->position_ms = position_ms;
	list_append(&client->resume_points, &point->link);
	client->resume_point_count++;
}

void resume_point_leave(const struct track *track, bool finished) {
	if (has_resume_point(track)) {
		resume_point_set(track->client, track->identity, finished ? 0 : position_of(track));
	}
}

void resume_point_forget_all(struct client *client) {
	list_for_each(link, &client->resume_points) {
		forget(client, CONTAINER_OF(link, struct point, link));
	}
	list_for_each(link, &client->server->tracks) {
		struct track *track = CONTAINER_OF(link, struct track, link);
		track->leaves_resume_point &= track->client != client;
	}
}
