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

static struct place *find(const struct client *client, uint64_t identity) {
	list_for_each(link, &client->places) {
		struct place *place = CONTAINER_OF(link, struct place, link);
		if (place->identity == identity) {
			return place;
		}
	}
	return NULL;
}

static void forget(struct client *client, struct place *place) {
	list_remove(&place->link);
	free(place);
	client->place_count--;
}

// One that would be playing by now, but is still opening, is at its offset.
static bool has_place(const struct track *track) {
	const struct mixer *mixer = track->server->mixer;
	bool is_overdue = mixer && !track->is_cued && track->at <= mixer_frame(mixer);
	return track->leaves_place &&
	       (track->has_started || (is_overdue && !track->resumes && !track->has_failed));
}

static double position_of(const struct track *track) {
	return track->has_started ? track_left_at_ms(track) : track->request.offset_ms;
}

double place_of(const struct track *track) {
	const struct place *place = find(track->client, track->identity);
	double position_ms = place ? place->position_ms : 0;
	// One that is still playing, or fading, has left no place yet.
	list_for_each(link, &track->server->tracks) {
		const struct track *other = CONTAINER_OF(link, struct track, link);
		if (other->client == track->client && other->identity == track->identity &&
		    (other->has_started || other->tag < track->tag) && has_place(other)) {
			position_ms = position_of(other);
		}
	}
	return position_ms;
}

void resume_point_set(struct client *client, uint64_t key, double position_ms) {
	struct place *place = find(client, key);
	if (!place && position_ms > 0 && client->place_count == PLACES_MAX) {
		place = CONTAINER_OF(client->places.next, struct place, link);
	}
	if (place) {
		forget(client, place);
	}
	if (position_ms <= 0 || !(place = calloc(1, sizeof(*place)))) {
		return;
	}
	place->identity = key;
	place->position_ms = position_ms;
	list_append(&client->places, &place->link);
	client->place_count++;
}

void place_leave(const struct track *track, bool finished) {
	if (has_place(track)) {
		resume_point_set(track->client, track->identity, finished ? 0 : position_of(track));
	}
}

void place_forget_all(struct client *client) {
	list_for_each(link, &client->places) {
		forget(client, CONTAINER_OF(link, struct place, link));
	}
	list_for_each(link, &client->server->tracks) {
		struct track *track = CONTAINER_OF(link, struct track, link);
		track->leaves_place &= track->client != client;
	}
}
