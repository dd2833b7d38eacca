#include "server/state/resume_point.h"

#include <sys/param.h>

#include "common/hash.h"

// Hashing all of 64 MiB would hold the control thread up. Its size and its ends tell it apart.
#define HASHED_BYTES_MAX (64 << 10)

uint64_t place_track_of(const struct music_request *request) {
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
	return hash;
}

static struct place *find(const struct client *client, uint64_t track) {
	list_for_each(link, &client->places) {
		struct place *place = CONTAINER_OF(link, struct place, link);
		if (place->track == track) {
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
static bool has_place(const struct piece *piece) {
	const struct mixer *mixer = piece->server->mixer;
	bool is_overdue = mixer && !piece->is_cued && piece->at <= mixer_frame(mixer);
	return piece->leaves_place &&
	       (piece->has_started || (is_overdue && !piece->resumes && !piece->has_failed));
}

static double position_of(const struct piece *piece) {
	return piece->has_started ? piece_left_at_ms(piece) : piece->request.offset_ms;
}

double place_of(const struct piece *piece) {
	const struct place *place = find(piece->client, piece->track);
	double position_ms = place ? place->position_ms : 0;
	// One that is still playing, or fading, has left no place yet.
	list_for_each(link, &piece->server->pieces) {
		const struct piece *other = CONTAINER_OF(link, struct piece, link);
		if (other->client == piece->client && other->track == piece->track &&
		    (other->has_started || other->tag < piece->tag) && has_place(other)) {
			position_ms = position_of(other);
		}
	}
	return position_ms;
}

void place_leave(const struct piece *piece, bool finished) {
	struct client *client = piece->client;
	if (!has_place(piece)) {
		return;
	}
	struct place *place = find(client, piece->track);
	if (!place && !finished && client->place_count == PLACES_MAX) {
		place = CONTAINER_OF(client->places.next, struct place, link);
	}
	if (place) {
		forget(client, place);
	}
	if (finished || !(place = calloc(1, sizeof(*place)))) {
		return;
	}
	place->track = piece->track;
	place->position_ms = position_of(piece);
	list_append(&client->places, &place->link);
	client->place_count++;
}

void place_forget_all(struct client *client) {
	list_for_each(link, &client->places) {
		forget(client, CONTAINER_OF(link, struct place, link));
	}
	list_for_each(link, &client->server->pieces) {
		struct piece *piece = CONTAINER_OF(link, struct piece, link);
		piece->leaves_place &= piece->client != client;
	}
}
